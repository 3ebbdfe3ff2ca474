#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/explore/distributed/trap.hpp>
#include <simcheck/properties/explore/stateful/expander.hpp>
#include <simcheck/properties/explore/stateful/vetting.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

/// Answers a step's choices at random, whatever their odds, and can then give the same answers
/// again.
class WalkChoices final : public model::ChoiceSource {
 public:
  explicit WalkChoices(Random& random) : random_(&random) {}

  void begin_step(bool asynchronous) {
    asynchronous_ = asynchronous;
    offsets_.clear();
    repeated_.reset();
  }
  void repeat_step() { repeated_ = 0; }
  [[nodiscard]] std::uint64_t hash() const { return fields::fingerprint(offsets_); }

  std::int64_t answer(const model::ChoiceRequest& request) override {
    using Kind = model::ChoiceRequest::Kind;
    if (request.kind == Kind::delay) return request.usual;
    // The search itself tries no other time than the earliest in these two cases.
    const bool is_time = request.kind == Kind::time;
    if (is_time && (asynchronous_ || request.high == Instant::never().ticks)) return request.low;

    // An answer is kept as its offset from the lowest, since a copy may count time from elsewhere.
    const auto low = static_cast<std::uint64_t>(request.low);
    const std::uint64_t last = static_cast<std::uint64_t>(request.high) - low;
    if (!repeated_) offsets_.push_back(pick(request.label, last));
    const std::size_t index = repeated_ ? (*repeated_)++ : offsets_.size() - 1;
    return static_cast<std::int64_t>(
        low + (index < offsets_.size() ? std::min(offsets_[index], last) : 0));
  }

 private:
  /// Half the answers go through a choice's range in turn, so that none of a small range is missed.
  std::uint64_t pick(Word label, std::uint64_t last) {
    const std::uint64_t number = random_->below(2) == 0 ? turns_[label]++ : random_->next();
    return last + 1 == 0 ? number : number % (last + 1);
  }

  Random* random_;
  base::WordMap<std::uint64_t> turns_;
  bool asynchronous_ = false;
  std::vector<std::uint64_t> offsets_;
  std::optional<std::size_t> repeated_;  // How many answers have been given again.
};

std::vector<std::uint64_t> sorted_keys(const Actions& actions) {
  std::vector<std::uint64_t> keys;
  for (const Action& action : actions) keys.push_back(action.key());
  std::ranges::sort(keys);
  return keys;
}

/// A step that a run took.
struct Taken {
  fields::Packer whole;     // The state before it.
  fields::Packer interned;  // The same, for the model's own stepper.
  std::vector<std::uint64_t> enabled;
  Action action;
  std::uint64_t number = 0;
  std::optional<std::uint64_t> reached;  // A fingerprint, unless it failed or was of no interest.
};

class FieldVetter {
 public:
  explicit FieldVetter(const Problem& problem) : problem_(problem), choices_(random_) {
    problem_.options.partial_order = false;  // The copies must take every step.
    used_.emplace(problem_, 0, choices_, problem_.interned);
  }

  std::optional<run::Record> run() {
    // A small model soon has no new step to show. Stopping then keeps its search instant.
    constexpr std::uint64_t patience = 500;
    for (std::uint64_t walks = 0; effort_ < problem_.options.vetting && stale_ < patience;
         ++walks) {
      // Most mistakes show within a few steps, so most walks are short.
      walk(walks % problem_.starts.size(), walks % 8 == 7 ? 400 : 40);
      ++effort_;
      ++stale_;
    }
    return std::move(failed_);
  }

 private:
  void walk(std::size_t start, std::uint64_t steps) {
    run::Run run(problem_.type(), problem_.setup,
                 problem_.monitor().next_run(problem_.setup, {.max_steps = steps}));
    problem_.start(run, start);
    const auto within_bounds = problem_.explorable().within_bounds;
    while (run.can_step() && !run.enabled().empty() && effort_ < problem_.options.vetting &&
           (within_bounds == nullptr || within_bounds(*run.instance()))) {
      if (!run.can_step() || !compare_step(run)) break;
    }
    // A walk is not fair, so it must not be judged just because its time has run out.
    if (run.can_step() && std::ranges::all_of(run.enabled(), &Action::fault)) {
      distributed::trapped(run, [&run] { run.end_if_idle(); });
    }
    if (run.ended()) run.close();
    if (run.failure() && !failed_) failed_ = run.take_record();
  }

  /// Takes one step, in the run and in copies of it. False if the walk should end.
  bool compare_step(run::Run& run) {
    model::Instance& model = *run.instance();
    Taken taken;
    create_stepper(problem_, model, choices_, false)->pack(taken.whole);
    if (problem_.interned) create_stepper(problem_, model, choices_, true)->pack(taken.interned);
    const Actions& enabled = run.enabled();
    taken.enabled = sorted_keys(enabled);
    taken.action = enabled[random_.below(enabled.size())];
    taken.number = run.events() + 1;
    // Past the end of a run only faults matter, such as a crash of a system that has gone quiet.
    const bool was_idle = problem_.type().has_calm && !model.calm();
    if (was_idle && !taken.action.fault && problem_.explorable().shifts_time) return false;

    const std::uint64_t before = model.fingerprint(model.time_frame());
    choices_.begin_step(model.time_frame().ignored);
    distributed::trapped(run, [&] { run.take(taken.action, choices_); });
    if (!run.failure() && !run.rejected()) taken.reached = model.fingerprint(model.time_frame());

    // What is not listed has its first value in a new copy, and any old value in a used one.
    ModelCopy fresh(problem_, 0, choices_, false);
    if (!follows(fresh, taken.whole, taken)) refuse(taken.action);
    if (!follows(*used_, problem_.interned ? taken.interned : taken.whole, taken)) {
      if (problem_.interned)
        throw explorable::Unsuitable{"its parts do not go on as the whole does"};
      refuse(taken.action);
    }

    // Making the copies costs a few microseconds, and every 8 bytes of state about one more.
    effort_ += 4 + (taken.whole.size() / 8);
    const bool is_new =
        seen_.insert(base::combine(before ^ taken.action.key(), choices_.hash())).second;
    stale_ = is_new ? 0 : stale_ + 1;
    return true;
  }

  /// Whether the copy has the same actions, and can take one like the run's to the same end.
  bool follows(ModelCopy& copy, const fields::Packer& state, const Taken& taken) {
    const model::CurrentStep current(copy.step);
    const model::TimeCharge charge(heartbeat(), model::TimeCharge::To::model);
    fields::Unpacker unpacker(state.bytes().data());
    copy.stepper().enter(unpacker);
    copy.context.begin_step(static_cast<std::uint32_t>(taken.number));
    Actions enabled;
    copy.stepper().survey(enabled);
    return sorted_keys(enabled) == taken.enabled &&
           std::ranges::any_of(enabled, [&](const Action& like) {
             return like.is_like(taken.action) && try_step(copy, like) == taken.reached;
           });
  }

  std::optional<std::uint64_t> try_step(ModelCopy& copy, const Action& action) {
    copy.context.failure.reset();
    copy.context.undecided = false;
    choices_.repeat_step();
    model::beat(heartbeat());
    try {
      if (distributed::trapped([&] { copy.stepper().try_step(action, copy.step); }))
        return std::nullopt;
    } catch (...) {
      copy.fail_by_exception();
      return std::nullopt;
    }
    if (copy.context.failure || copy.context.undecided) return std::nullopt;
    return copy.instance_fingerprint();
  }

  model::Heartbeat& heartbeat() { return problem_.monitor().heartbeat(); }

  [[noreturn]] static void refuse(const Action& action) {
    throw base::UsageError(fmt::format(
        "a restored copy of the model does not go on as the original does, at the step {}. "
        "Some state is missing from a field list, or `loaded` does not rebuild it: "
        "`check --thorough` says where. `--search rerun` needs no field list",
        action.text()));
  }

  Problem problem_;
  Random random_;
  WalkChoices choices_;
  std::optional<ModelCopy> used_;

  std::unordered_set<std::uint64_t> seen_;  // Hashes of a state with a step from it.
  std::uint64_t effort_ = 0;
  std::uint64_t stale_ = 0;  // Steps since one was new.
  std::optional<run::Record> failed_;
};

}  // namespace

std::optional<run::Record> vet_field_list(const Problem& problem) {
  return FieldVetter(problem).run();
}

void vet_symmetry(const Problem& problem) {
  constexpr std::uint64_t step_budget = 20'000;  // About a tenth of a second for a small cluster.
  Expander expander(problem);
  const model::CurrentStep current(expander.step());
  model::Heartbeat& heartbeat = problem.monitor().heartbeat();
  const model::TimeCharge charge(heartbeat, model::TimeCharge::To::model);
  std::deque<std::pair<std::vector<std::uint8_t>, std::uint64_t>> queue;  // With their depths.
  std::unordered_set<std::uint64_t> seen;
  const auto add = [&](std::uint64_t depth) {
    if (!seen.insert(expander.instance_fingerprint()).second) return;
    fields::Packer packer;
    expander.pack(packer);
    queue.emplace_back(std::vector(packer.bytes().begin(), packer.bytes().end()), depth);
  };

  std::unordered_map<std::uint64_t, std::set<std::uint64_t>> futures;
  add(0);
  for (std::uint64_t steps = 0; !queue.empty() && steps < step_budget; queue.pop_front()) {
    const std::uint64_t depth = queue.front().second;
    fields::Unpacker unpacker(queue.front().first.data());
    expander.enter(unpacker, depth);
    const std::uint64_t here = expander.fingerprint();
    std::set<std::uint64_t> future;
    for (const Action& action : expander.enabled()) {
      expander.for_each_outcome(action, [&](std::uint64_t there) {
        ++steps;
        model::beat(heartbeat);
        future.insert(!expander.arrived() ? 0 : there == Expander::unchanged ? here : there);
        if (expander.arrived()) add(depth + 1);
        return true;
      });
    }
    if (futures.try_emplace(here, future).first->second != future) {
      throw base::UsageError(fmt::format(
          "--symmetry is unsound for this model: two states at depth {} differ only in the names "
          "of nodes, yet go on differently. Nodes must be treated alike, and held only as NodeId, "
          "in a NodeSet or in a field marked per_node",
          depth));
    }
  }
}

}  // namespace simcheck::detail::explore::stateful
