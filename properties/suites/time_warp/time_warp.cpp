#include <deque>

#include <simcheck/core/systems/parallel/engine.hpp>
#include <simcheck/properties/generate/plans.hpp>
#include <simcheck/properties/search/registry/registry.hpp>
#include <simcheck/properties/suites/time_warp/faulty_exchange.hpp>

namespace simcheck::time_warp {
namespace {

/// The optimistic engine's real workers on a generated universe. The search takes the place of
/// their threads, and whatever it does they must give what the sequential engine gives.
class TimeWarp {
 public:
  struct Plan {
    unsigned workers = 2;
    unsigned optimism = 8;
    Script universe;
    SIMCHECK_FIELDS(range(workers, 2, 3), range(optimism, 1, 32), universe)
  };

  using Bug = time_warp::Bug;

  static std::string validate(const Plan& plan) {
    const Script& script = plan.universe;
    if (plan.workers == 0 || plan.workers > 8) return "workers must be from 1 to 8";
    if (plan.optimism == 0) return "optimism must be positive";
    if (script.founders == 0 || script.founders > 64) return "founders must be from 1 to 64";
    if (script.rules.empty()) return "there must be a rule";
    if (script.openings.size() > 8) return "there may be at most 8 openings";
    for (const Script::Opening& opening : script.openings) {
      if (opening.delay < 1 || opening.delay > 100) return "a delay must be from 1 to 100";
      if (opening.hops > 4) return "a signal may make at most 4 hops";
    }
    for (const Script::Rule& rule : script.rules) {
      if (rule.deeds.size() > 2) return "a rule may have at most 2 deeds";
    }
    return {};
  }

  TimeWarp(const Plan& plan, Bug bug)
      : plan_(plan), exchange_(plan.workers, listener(released_), bug) {}

  void start(Step& step) {
    UniverseOptions options{.optimism = plan_.optimism, .keep_history = true};
    options.on_output = listener(expected_outputs_);
    detail::parallel::InitialState<Script> initial =
        detail::parallel::initial_state_of(plan_.universe, step);
    detail::parallel::run_in_sequence(plan_.universe, initial, options, expected_);
    for (unsigned index = 0; index < plan_.workers; ++index) {
      workers_.emplace_back(plan_.universe, initial, options, exchange_, index);
    }
    step.declare(PropertyKind::always, "same-output");
    for (const Word name : {Word("rolled-back"), Word("cancelled-remotely"), Word("throttled"),
                            Word("failure-undone"), Word("failure-committed")}) {
      step.declare(PropertyKind::sometimes, name);
    }
  }

  void actions(Actions& enabled) const {
    for (const Move& move : moves) {
      for (unsigned index = 0; index < plan_.workers; ++index) {
        if (can(move, index)) enabled.add(move.verb, Word("w", index));
      }
    }
  }

  [[nodiscard]] std::optional<Action> calm() const {
    for (const Move& move : moves) {
      for (unsigned index = 0; index < plan_.workers; ++index) {
        if (can(move, index)) return Action(move.verb, Word("w", index));
      }
    }
    return std::nullopt;
  }

  void apply(const Action& action, Step& step) {
    OptimisticWorker& worker = workers_[action[0].key() - Word("w", 0).key()];
    const std::uint64_t undone_before = worker.speculation().events_undone;
    const detail::parallel::Stamp next = worker.earliest_waiting();
    (worker.*std::ranges::find(moves, action.verb, &Move::verb)->make)();
    ++moves_made_;

    if (step.trace() != nullptr && action.is("advance")) {
      step.log("the letter from {} for time {}", next.sender.word().text(), next.time.ticks);
    }
    if (const std::uint64_t undone = worker.speculation().events_undone - undone_before) {
      step.log("events undone: {}", undone);
      step.sometimes("rolled-back", action.is("advance"));
    }
    if (step.trace() != nullptr && action.is("commit")) {
      step.log("global time is {}", text_of(worker.committed_bound()));
    }
    step.sometimes("throttled", plan_.universe.traps.empty() &&
                                    worker.earliest_waiting() != detail::parallel::Stamp::never() &&
                                    !worker.can_advance());
    for (; checked_ < released_.size(); ++checked_) {
      const bool expected = checked_ < expected_outputs_.size();
      step.equal("same-output", expected ? expected_outputs_[checked_] : std::optional<Heard>(),
                 std::optional(released_[checked_]));
    }
  }

  void check(Check& check) const {
    check.always("terminates", moves_made_ < max_steps());
    for (const OptimisticWorker& worker : workers_) {
      check.always("bounded-history", worker.speculation().most_uncommitted <= plan_.optimism);
    }
  }

  void finish(Check& check) {
    UniverseOutcome<Script> actual;
    for (OptimisticWorker& worker : workers_) std::move(worker).add_to(actual);
    check.equal("same-failure", expected_.failure, actual.failure);
    check.equal("same-result", result_of(expected_, expected_outputs_),
                result_of(actual, released_));
    check.sometimes("cancelled-remotely", exchange_.has_carried_cancellation());
    check.sometimes("failure-undone", exchange_.earliest_reported_failure().successor() <
                                          workers_[0].committed_bound());
    check.sometimes("failure-committed", actual.failure.has_value());
  }

  /// Many times what the largest universe needs.
  static std::uint64_t max_steps() { return 10'000; }

 private:
  using OptimisticWorker = detail::parallel::optimistic::OptimisticWorker<Script, FaultyExchange>;

  struct Heard {
    Instant time;
    ActorId actor;
    Value value;
    SIMCHECK_FIELDS(time, actor, value)
  };

  struct Result {
    std::uint64_t events = 0;
    std::uint64_t outputs = 0;
    Census<Script> actors;
    std::map<std::string, std::uint64_t> counters;
    std::vector<std::tuple<ActorId, Instant, std::optional<Script::Actor>>> history;
    std::uint64_t digest = 0;
    SIMCHECK_FIELDS(events, outputs, actors, counters, history, digest)
  };

  struct Move {
    Word verb;
    bool (OptimisticWorker::*is_possible)() const;
    void (OptimisticWorker::*make)();
  };

  /// The calm move is the first that is possible: mail is prompt, and rounds wait for a lull.
  static constexpr std::array<Move, 6> moves = {{
      {"post", &OptimisticWorker::can_post, &OptimisticWorker::post},
      {"collect", &OptimisticWorker::has_mail, &OptimisticWorker::collect},
      {"commit", &OptimisticWorker::can_commit, &OptimisticWorker::commit},
      {"advance", &OptimisticWorker::can_advance, &OptimisticWorker::advance},
      {"report", &OptimisticWorker::can_report, &OptimisticWorker::report},
      {"see-round", &OptimisticWorker::can_see_new_round, &OptimisticWorker::collect},
  }};

  [[nodiscard]] bool can(const Move& move, unsigned index) const {
    const OptimisticWorker& worker = workers_[index];
    return !worker.finished() && (worker.*move.is_possible)();
  }

  static detail::parallel::optimistic::OutputMerger::Listener listener(
      std::vector<Heard>& outputs) {
    return [&outputs](const Output& output) {
      outputs.push_back({output.time, output.actor, output.value});
    };
  }

  static std::string text_of(detail::parallel::Stamp stamp) {
    return stamp == detail::parallel::Stamp::never() ? "the end" : show(stamp);
  }

  static Result result_of(const UniverseOutcome<Script>& outcome, const std::vector<Heard>& heard) {
    Result result{outcome.events, heard.size(), outcome.actors, outcome.counters};
    result.digest = outcome.digest;
    for (const ActorId actor : outcome.history.actors()) {
      for (const auto& version : outcome.history.versions(actor)) {
        result.history.emplace_back(actor, version.since, version.state);
      }
    }
    return result;
  }

  Plan plan_;
  UniverseOutcome<Script> expected_;
  std::vector<Heard> expected_outputs_;
  std::vector<Heard> released_;
  std::size_t checked_ = 0;
  std::uint64_t moves_made_ = 0;
  FaultyExchange exchange_;
  std::deque<OptimisticWorker> workers_;
};

std::optional<Value> random_plan(std::uint64_t seed, int /*size*/) {
  Random random(seed);
  TimeWarp::Plan plan;
  plan.workers = static_cast<unsigned>(random.between(2, 3));
  plan.optimism = 1U << random.between(0, 5);
  plan.universe = random_script(random);
  return to_value(plan);
}

SIMCHECK_MODEL(TimeWarp, "time-warp")
    .plans(simcheck::shrunk_by_fields(random_plan))
    .summary("The optimistic engine's workers, in any interleaving, against the sequential result");

}  // namespace
}  // namespace simcheck::time_warp
