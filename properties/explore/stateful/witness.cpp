#include <algorithm>

#include <simcheck/properties/explore/distributed/trap.hpp>
#include <simcheck/properties/explore/stateful/witness.hpp>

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
  PathWalker(const Problem& problem, const Path& path) : expander_(problem, path.start) {
    settle();
    for (const Branch& branch : path.branches) {
      take([&](std::size_t index, std::uint64_t /*fingerprint*/) {
        return index == branch.action && expander_.outcome().number == branch.outcome;
      });
    }
  }

  /// These states may differ in bookkeeping from those that the search kept, so it goes by keys.
  void follow(const WaitingGraph::Edge& edge, std::uint64_t from, VertexKeys& keys) {
    take([&](std::size_t index, std::uint64_t fingerprint) {
      const Action& action = expander_.enabled()[index];
      return expander_.arrived() &&
             edge.action == (action.fault ? WaitingGraph::Edge::fault : action.key()) &&
             edge.answers == WaitingGraph::key_of(action.key(), expander_.fair_answers()) &&
             edge.target ==
                 (fingerprint == Expander::unchanged ? from : keys.key_of(expander_, fingerprint));
    });
  }

  [[nodiscard]] const Expander& expander() const { return expander_; }

  std::vector<Move> moves;

 private:
  /// Takes the first step for which `wanted(index of its action, fingerprint)` holds.
  template <class Wanted>
  void take(const Wanted& wanted) {
    const model::CurrentStep current(expander_.step());
    entered_ = state_;
    fields::Unpacker unpacker(entered_.data());
    expander_.enter(unpacker, moves.size());
    for (std::size_t index = 0; index < expander_.enabled().size(); ++index) {
      const Action& action = expander_.enabled()[index];
      const bool missed = expander_.for_each_outcome(action, [&](std::uint64_t fingerprint) {
        if (!wanted(index, fingerprint)) return true;
        moves.push_back({action, expander_.outcome()});
        if (!expander_.failure()) {
          moves.back().fingerprint = expander_.instance_fingerprint();
          settle();
        }
        return false;
      });
      if (!missed) return;
    }
  }

  void settle() {
    fields::Packer packer;
    expander_.pack(packer);
    state_.assign(packer.bytes().begin(), packer.bytes().end());
  }

  Expander expander_;
  std::vector<std::uint8_t> entered_;
  std::vector<std::uint8_t> state_;
};

/// Returns how many moves went right, or nothing if the first that did not has no such action left.
std::optional<std::size_t> play(run::Run& run, const std::vector<Move>& moves) {
  std::set<std::string> doubts;
  EveryChoice choices(doubts);
  for (std::size_t i = 0; i < moves.size(); ++i) {
    if (!run.can_step()) return std::nullopt;
    std::vector<Action> like;
    for (const Action& action : run.enabled()) {
      if (action.is_like(moves[i].action)) like.push_back(action);
    }
    if (moves[i].like >= like.size()) return std::nullopt;
    choices.follow_timing_of(*run.instance());
    choices.set(moves[i].outcome);
    distributed::trapped(run, [&] { run.take(like[moves[i].like], choices); });
    std::optional<std::uint64_t> reached;
    if (!run.failure()) reached = run.instance()->fingerprint(run.instance()->time_frame());
    if (reached != moves[i].fingerprint) return i;
  }
  return moves.size();
}

/// Calls `then` with an ordinary run that has made the moves, and returns its record.
///
/// A model that was never unpacked may list like actions in another order and under other handles,
/// so each is tried until one leads to the right state.
run::Record rerun(const Problem& problem, std::size_t start, std::vector<Move>& moves,
                  const std::function<void(run::Run&)>& then = {}) {
  while (true) {
    run::Run run(problem.type(), problem.setup,
                 problem.monitor().next_run(problem.setup, {.min_steps = moves.size() + 1}));
    problem.start(run, start);
    const std::optional<std::size_t> played = play(run, moves);
    if (played && *played < moves.size()) {
      ++moves[*played].like;
      continue;
    }
    if (then && run.can_step()) then(run);
    return run.take_record();
  }
}

}  // namespace

run::Record record_of_path(const Problem& problem, const Path& path) {
  std::vector<Move> moves = PathWalker(problem, path).moves;
  return rerun(problem, path.start, moves);
}

run::Record record_of_lasso(const Problem& problem, const Path& path,
                            std::span<const WaitingGraph::Edge> cycle, VertexKeys& keys) {
  PathWalker walker(problem, path);
  std::uint64_t from = cycle.back().target;
  for (const WaitingGraph::Edge& edge : cycle)
    walker.follow(edge, std::exchange(from, edge.target), keys);
  run::Record record = rerun(problem, path.start, walker.moves);
  record.loop = path.branches.size();
  record.failure = {walker.expander().unmet_goal().value_or(Word()).text(), "it never comes true"};
  return record;
}

void rerun_around(const Problem& problem, const Path& path) {
  std::vector<Move> moves = PathWalker(problem, path).moves;
  problem.monitor().journal_every_run();
  std::size_t actions = 0;
  rerun(problem, path.start, moves, [&actions](run::Run& run) {
    actions = run.enabled().size();
    run.end_if_idle();
  });
  std::set<std::string> doubts;
  for (std::size_t index = 0; index < actions; ++index) {
    EveryChoice choices(doubts);
    do {
      rerun(problem, path.start, moves, [&](run::Run& run) {
        choices.follow_timing_of(*run.instance());
        const Actions& enabled = run.enabled();
        if (index < enabled.size()) run.take(Action(enabled[index]), choices);
      });
    } while (choices.advance());
  }
  problem.monitor().leave_model();
}

}  // namespace simcheck::detail::explore::stateful
