#include <algorithm>

#include <simcheck/properties/explore/stateful/expander.hpp>
#include <simcheck/properties/explore/stateful/witness.hpp>
#include <simcheck/properties/explore/trap.hpp>
#include <simcheck/properties/search/crash.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

struct Move {
  Action action;
  EveryChoice::Outcome outcome;
  std::optional<std::uint64_t> fingerprint;  // Of the model afterwards; none if the step fails.
  std::size_t like = 0;                      // Which of the like actions it is in a live run.
};

/// Goes from the start as the search did, from one packed state to the next.
class PathWalker {
 public:
  explicit PathWalker(const Problem& problem) : expander_(problem) { settle(); }

  /// Takes the first step for which `wanted(index of its action, name of its target)` holds.
  template <class Wanted>
  void take(const Wanted& wanted) {
    const model::CurrentStep current(expander_.step());
    fields::Unpacker unpacker(state_.data());
    expander_.enter(unpacker, moves.size());
    const std::uint64_t here = expander_.name();
    for (std::size_t index = 0; index < expander_.enabled().size(); ++index) {
      const Action& action = expander_.enabled()[index];
      const bool missed = expander_.for_each_outcome(action, [&](std::uint64_t name) {
        if (!wanted(index, name == Expander::unchanged ? here : name)) return true;
        moves.push_back({action, expander_.outcome()});
        if (!expander_.failure()) {
          moves.back().fingerprint = expander_.fingerprint();
          settle();
        }
        return false;
      });
      if (!missed) return;
    }
  }

  [[nodiscard]] const Expander& expander() const { return expander_; }

  std::vector<Move> moves;

 private:
  void settle() {
    fields::Packer packer;
    expander_.pack(packer);
    state_.assign(packer.bytes().begin(), packer.bytes().end());
  }

  Expander expander_;
  std::vector<std::uint8_t> state_;
};

/// A model that was never unpacked may list like actions in another order and under other handles,
/// so each is tried until one leads to the right state. Returns how many moves went right, or
/// nothing if the first that did not has no such action left.
std::optional<std::size_t> play(run::Run& run, const std::vector<Move>& moves) {
  std::set<std::string> doubts;
  EveryChoice choices(doubts);
  run.start();
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (!run.can_step()) return std::nullopt;
    std::vector<Action> like;
    for (const Action& action : run.enabled()) {
      if (action.is_like(moves[i].action)) like.push_back(action);
    }
    if (moves[i].like >= like.size()) return std::nullopt;
    choices.follow_timing_of(*run.instance());
    choices.set(moves[i].outcome);
    trapped(run, [&] { run.take(like[moves[i].like], choices); });
    std::optional<std::uint64_t> reached;
    if (!run.failure()) reached = run.instance()->fingerprint(run.instance()->time_frame());
    if (reached != moves[i].fingerprint) return i;
  }
  return moves.size();
}

}  // namespace

run::Record record_of_path(const Problem& problem, std::span<const Branch> path,
                           std::span<const WaitingGraph::Edge> cycle) {
  PathWalker walker(problem);
  const Expander& expander = walker.expander();
  for (const Branch& branch : path) {
    walker.take([&](std::size_t index, std::uint64_t /*name*/) {
      return index == branch.action && expander.outcome().number == branch.outcome;
    });
  }
  // These states may differ in bookkeeping from those that the search kept, so go by name.
  for (const WaitingGraph::Edge& edge : cycle) {
    walker.take([&](std::size_t index, std::uint64_t name) {
      const Action& action = expander.enabled()[index];
      return !expander.failure() && name == edge.target &&
             edge.action == (action.fault ? WaitingGraph::Edge::fault : action.key());
    });
  }

  while (true) {
    run::Run run(problem.type(), problem.setup);
    const std::optional<std::size_t> played = play(run, walker.moves);
    if (played && *played < walker.moves.size()) {
      ++walker.moves[*played].like;
      continue;
    }
    run::Record record = run.take_record();
    if (!cycle.empty()) {
      record.loop = path.size();
      record.failure = {expander.unmet_goal().value_or(Word()).text(), "it never comes true"};
    }
    return record;
  }
}

search::Finding confirm(const model::ModelType& type, run::Record record) {
  if (search::is_fatal(record.failure.value())) {
    const std::size_t events = record.steps.size();
    return {.record = std::move(record), .original_events = events};
  }
  run::TraceRecorder recorder;
  run::Outcome outcome = run::replay(type, record, recorder.options());
  const std::optional<model::Failure>& failure = outcome.record.failure;
  search::Finding finding;
  finding.nondeterministic = !failure || !failure->is_like(record.failure.value());
  finding.record = std::move(finding.nondeterministic ? record : outcome.record);
  finding.original_events = finding.events();
  finding.trace =
      run::trace_text(finding.record, finding.nondeterministic ? std::vector<run::StepTrace>()
                                                               : recorder.step_traces());
  return finding;
}

}  // namespace simcheck::detail::explore::stateful
