#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <stdexcept>
#include <utility>

#include <simcheck/core/systems/cluster/world/actions.hpp>
#include <simcheck/core/systems/programs/nemesis.hpp>
#include <simcheck/core/systems/programs/programs.hpp>

namespace simcheck::detail::programs {
namespace {

constexpr Word clients_end_property = "clients-end";

/// How long clients wait for servers that never listen, such as those that only connect.
constexpr Ticks time_to_listen = 5000;
constexpr std::int64_t last_schedule = 999;

/// Trouble on the real machine, such as a lack of memory, is no finding.
void unless_tracing_fails(Step& step, const std::function<void()>& work) {
  try {
    work();
  } catch (const tracer::TracingError& error) {
    step.inconclusive(error.what());
  }
}

}  // namespace

class ProgramModel::State {
 public:
  State(const ProgramPlan& plan, std::unique_ptr<Workload> workload)
      : plan_(&plan), nodes_(plan, std::move(workload)), script_(plan.script) {
    if (nodes_.workload() != nullptr) operations_ = nodes_.workload()->operations();
    std::ranges::stable_sort(script_, {}, &ScriptedFault::at);
    for (const ClientOperation& operation : operations_) {
      const Word name = operation.name;
      if (name == wait_verb || name == finish_verb || world::find_fault_kind(name) != nullptr ||
          std::ranges::count(operations_, name, &ClientOperation::name) > 1) {
        throw std::invalid_argument(
            fmt::format("simcheck: the operation {} has the name of another step", name.text()));
      }
    }
  }

  [[nodiscard]] const ProgramPlan& plan() const { return *plan_; }
  [[nodiscard]] Nodes& nodes() { return nodes_; }

  void start(Step& step) {
    // Only a record names its executables.
    plan_->executables.empty() ? warn_of_little_to_find(step) : warn_of_changes(step);
    if (nodes_.workload() != nullptr && operations_.empty()) {
      step.inconclusive("the workload has no operations");
    }
    const Nodes::InStep in_step(nodes_, step, 0);
    nodes_.install_files();
    nodes_.start_servers();
    nodes_.run_until(Instant{time_to_listen}, [this] { return nodes_.servers_listen(); });
    if (!nodes_.is_over()) nodes_.run_until(now() + plan_->warm_up, [] { return false; });
    perform_alone(step, &Workload::prepare, "start");
    horizon_ = now() + plan_->horizon;
    nodes_.allow_faults();
    if (!nodes_.is_over()) nodes_.start_clients();
  }

  void list(Actions& enabled) const {
    if (has_ended()) return;
    enabled.add(finish_verb);
    enabled.add(wait_verb);
    for (const ClientOperation& operation : operations_) {
      for (std::size_t index = 0; index < nodes_.tasks().size(); ++index) {
        if (performed_ == plan_->operations || nodes_.tasks().is_busy(index)) continue;
        enabled.add(operation.name, nodes_.tasks().client(index).node()).handle = index;
      }
    }
    Actions of_cluster;
    if (enabled.sought() != nullptr) of_cluster.seek(*enabled.sought());
    world::list_actions(nodes_.world(), of_cluster);
    for (const Action& action : of_cluster) {
      if (!action.is(world::kind_of(Fault::stabilise).verb)) enabled.add(action);
    }
  }

  void apply(const Action& action, Step& step) {
    std::optional<Intent> intent = std::exchange(intent_, std::nullopt);
    if (intent && !intent->action.is_like(action)) intent.reset();

    step.note_clock_read();

    const std::optional<ScriptedFault> fault = world::parse_fault(action);
    if (fault && is_next_in_script(action)) ++script_done_;
    const bool is_calm = fault || action.is(finish_verb) || (intent && intent->calm);
    const std::int64_t schedule = is_calm ? 0 : step.integer("schedule", 0, last_schedule);
    const Nodes::InStep in_step(nodes_, step, static_cast<std::uint64_t>(schedule));
    if (fault) {
      nodes_.inflict(*fault);
    } else if (action.is(wait_verb)) {
      wait(intent, step);
    } else if (action.is(finish_verb)) {
      finish(step);
    } else {
      perform(action, intent, step);
    }
  }

  std::optional<Action> calm() {
    if (has_ended()) return std::nullopt;
    intent_ = next_scripted().value_or(Intent{Action(finish_verb)});
    return intent_->action;
  }

  std::optional<Action> draw(Scheduler& scheduler) {
    if (has_ended()) return std::nullopt;
    const std::optional<Intent> scripted = next_scripted();
    const bool is_spent = plan_->client_tasks > 0 && performed_ == plan_->operations &&
                          nodes_.client_commands_ended();
    if (scripted && (!scripted->action.is(wait_verb) || is_spent)) return calm();
    if (is_spent || now() >= horizon_) return calm();

    Options options = list_options();
    if (scripted) options.deadline = std::min(options.deadline, scripted->until);
    intent_ = scheduler.strategy<Nemesis>(*plan_, scheduler).draw(options);
    return intent_->action;
  }

 private:
  [[nodiscard]] Instant now() const { return nodes_.now(); }

  [[nodiscard]] bool has_ended() const {
    const bool ends_with_commands = !plan_->clients.empty() && plan_->client_tasks == 0;
    return finished_ || (ends_with_commands && nodes_.client_commands_ended());
  }

  /// No step goes beyond it, so that no record can keep a fault in force for too long.
  [[nodiscard]] Instant deadline() const {
    const std::optional<Instant> since = nodes_.faulted_since();
    return std::max(now(), since ? std::min(horizon_, *since + plan_->outage) : horizon_);
  }

  void warn_of_little_to_find(Step& step) const {
    if (plan_->clients.empty() && plan_->client_tasks == 0) {
      step.warn("there is no client, so only a server's exit or hang can fail");
    }
    if (script_.empty() && fields::equal(plan_->faults, ProgramPlan().faults)) {
      step.warn("no fault is allowed; give a budget, such as --set faults.crashes=1");
    }
  }

  void warn_of_changes(Step& step) const {
    for (const ProgramPlan::FileHash& file : hash_executables(*plan_)) {
      const auto old =
          std::ranges::find(plan_->executables, file.path, &ProgramPlan::FileHash::path);
      if (old != plan_->executables.end() && old->hash == file.hash) continue;
      step.warn(fmt::format("{} has changed since the record was made", file.path));
    }
  }

  [[nodiscard]] bool is_next_in_script(const Action& action) const {
    if (script_done_ == script_.size()) return false;
    const ScriptedFault& next = script_[script_done_];
    return world::fault_action(next.fault, next.nodes, next.amount).is_like(action);
  }

  /// The script's next fault, or the wait for it. One that makes no sense by then is passed over.
  std::optional<Intent> next_scripted() {
    for (; script_done_ < script_.size(); ++script_done_) {
      const ScriptedFault& fault = script_[script_done_];
      if (fault.at > now().ticks && now() < deadline()) {
        return Intent{.action = Action(wait_verb), .until = {fault.at}};
      }
      if (const std::optional<Action> action = world::enabled_action(nodes_.world(), fault)) {
        return Intent{*action};
      }
    }
    return std::nullopt;
  }

  /// While a script has faults to come, chance adds none.
  [[nodiscard]] Options list_options() const {
    Options options{.now = now(), .deadline = deadline()};
    Actions enabled;
    list(enabled);
    for (const Action& action : enabled) {
      if (action.is(wait_verb) || action.is(finish_verb)) continue;
      if (world::find_fault_kind(action.verb) == nullptr) {
        options.operations.push_back(action);
      } else if (script_done_ == script_.size()) {
        (action.fault ? options.faults : options.recoveries).push_back(action);
      }
    }
    return options;
  }

  /// Runs until `done`, and stops early if the clients end or a node goes down by itself.
  void run_until(Instant limit, const std::function<bool()>& done) {
    const bool was_faulted = nodes_.faulted_since().has_value();
    nodes_.run_until(std::min(limit, deadline()), [&] {
      return done() || has_ended() || (!was_faulted && nodes_.faulted_since());
    });
  }

  /// A record gives the time at which the wait ends. In a search that is known only afterwards.
  void wait(const std::optional<Intent>& intent, Step& step) {
    constexpr Ticks most_doublings = 12;
    const Instant planned =
        intent ? intent->until : now() + (Ticks{1} << step.delay("wait", 0, most_doublings));
    const Instant until = step.when(now(), deadline(), planned);
    const std::uint64_t enough =
        intent && intent->activity != 0 ? nodes_.activity() + intent->activity : UINT64_MAX;
    if (Trace* trace = step.trace()) trace->idle();
    run_until(until, [&] { return nodes_.activity() >= enough; });
  }

  void perform(const Action& action, const std::optional<Intent>& intent, Step& step) {
    ++performed_;
    // The nemesis has decided, and this puts its decision in the record.
    constexpr Ratio all_but_certain = {UINT64_MAX - 1, UINT64_MAX};
    const bool detached = (!intent || intent->detached) &&
                          step.flip("detach", intent ? all_but_certain : Ratio{1, 4});
    const auto operation = std::ranges::find(operations_, action.verb, &ClientOperation::name);
    nodes_.tasks().begin(action.handle, operation->perform);
    run_until(now() + plan_->outage,
              [&] { return detached || !nodes_.tasks().is_busy(action.handle); });
  }

  void finish(Step& step) {
    finished_ = true;
    nodes_.end_faults();
    if (plan_->clients.empty() && plan_->client_tasks == 0 && !nodes_.is_over()) {
      nodes_.run_until(horizon_, [] { return false; });
    }
    await_clients(step, "end",
                  [this] { return nodes_.client_commands_ended() && nodes_.tasks().is_idle(); });
    perform_alone(step, &Workload::conclude, "end");
  }

  void perform_alone(Step& step, Task<> (Workload::*work)(Client&), const char* purpose) {
    if (nodes_.workload() == nullptr || nodes_.is_over()) return;
    nodes_.tasks().begin(0, std::bind_front(work, nodes_.workload()));
    await_clients(step, purpose, [this] { return nodes_.tasks().is_idle(); });
  }

  void await_clients(Step& step, const char* purpose, const std::function<bool()>& done) {
    // One long sleep is no sign of being stuck, and costs next to nothing.
    constexpr int most_long_sleeps = 100;
    for (int sleeps = 0; sleeps < most_long_sleeps && !nodes_.is_over(); ++sleeps) {
      const Instant from = now();
      nodes_.run_until(std::max(from, nodes_.end_of_clients_sleep()) + plan_->settle, done);
      if (done() || nodes_.end_of_clients_sleep() < now() + (plan_->settle / 10)) break;
    }
    if (nodes_.is_over() || done()) return;
    step.fail(clients_end_property,
              fmt::format("the clients did not {} within settle, {} ms, with no fault in force:{}",
                          purpose, plan_->settle, nodes_.describe_clients()));
  }

  const ProgramPlan* plan_;
  Nodes nodes_;
  std::vector<ClientOperation> operations_;
  std::vector<ScriptedFault> script_;
  std::size_t script_done_ = 0;
  Instant horizon_;
  std::uint32_t performed_ = 0;
  bool finished_ = false;
  std::optional<Intent> intent_;  // From `calm` or `draw`, for the `apply` that follows.
};

ProgramModel::ProgramModel(const ProgramPlan& plan, std::unique_ptr<Workload> workload)
    : state_(std::make_unique<State>(plan, std::move(workload))) {}

ProgramModel::~ProgramModel() = default;

void ProgramModel::declare(Check& check) const {
  ClusterPlan plan = state_->nodes().world().plan();
  // There is a budget for damage by default, which only a loss of power can spend.
  if (plan.faults.crashes == 0 && plan.faults.disk.crashes == 0) plan.faults.disk.damage = 0;
  world::declare_faults(plan, check);
  if (const Workload* workload = state_->nodes().workload()) workload->declare(check);
}

void ProgramModel::start(Step& step) {
  unless_tracing_fails(step, [&] { state_->start(step); });
}

void ProgramModel::actions(Actions& enabled) const { state_->list(enabled); }

void ProgramModel::apply(const Action& action, Step& step) {
  unless_tracing_fails(step, [&] { state_->apply(action, step); });
}

void ProgramModel::check(Check& check) const {
  // These fail in the midst of a step, so they have held if it has come this far.
  const ProgramPlan& plan = state_->plan();
  if (!plan.servers.empty()) check.always(server_exit_property, true);
  if (!plan.clients.empty()) check.always(client_exit_property, true);
  if (!plan.clients.empty() || plan.client_tasks > 0) check.always(clients_end_property, true);
  if (const Workload* workload = state_->nodes().workload()) workload->check(check);
}

std::optional<Action> ProgramModel::calm() const { return state_->calm(); }

std::optional<Action> ProgramModel::draw(Scheduler& scheduler) const {
  return state_->draw(scheduler);
}

Instant ProgramModel::now() const { return state_->nodes().now(); }

/// A run ends at its horizon long before this, unless its budget of faults is unlimited.
std::uint64_t ProgramModel::max_steps() const { return 100'000 + state_->plan().operations; }

void ProgramModel::simcheck_on_break() { state_->nodes().offer_to_debugger(); }

}  // namespace simcheck::detail::programs
