#include <algorithm>
#include <deque>
#include <unordered_map>
#include <unordered_set>

#include <simcheck/properties/explore/stateful/expander.hpp>
#include <simcheck/properties/explore/stateful/vetting.hpp>
#include <simcheck/properties/explore/trap.hpp>

namespace simcheck::detail::explore::stateful {
namespace {

/// Whether the copy, which has entered a state, can take the step that the original just took.
bool can_follow(Expander& copy, const Action& action, const run::Run& original) {
  const model::Instance& model = *original.instance();
  bool follows = false;
  for (const Action& like : copy.enabled()) {
    if (follows || !like.is_like(action)) continue;
    copy.for_each_outcome(like, [&](std::uint64_t /*name*/) {
      follows = original.failure() ? copy.failure().has_value()
                                   : !copy.failure() && copy.fingerprint() ==
                                                            model.fingerprint(model.time_frame());
      return false;
    });
  }
  return follows;
}

}  // namespace

void vet_field_list(const Problem& problem) {
  constexpr int walks = 12;
  constexpr std::uint64_t walk_steps = 40;
  Expander copy(problem);  // One for all the walks, so that what is not listed goes stale in it.
  const model::CurrentStep current(copy.step());
  std::set<std::string> doubts;
  EveryChoice choices(doubts);
  Random random;
  for (int walk = 0; walk < walks; ++walk) {
    run::Run run(problem.type(), problem.setup, {.recording = false, .max_steps = walk_steps});
    run.start();
    const auto stepper = problem.model->explorable.create_stepper(*run.instance());
    while (run.can_step() && !run.enabled().empty()) {
      fields::Packer packer;
      packer.number(0);  // No goals.
      stepper->pack(packer);
      fields::Unpacker unpacker(packer.bytes().data());
      copy.enter(unpacker, run.events());

      const Actions& enabled = run.enabled();
      const bool same_actions = enabled.size() == copy.enabled().size();
      const Action action = enabled[random.below(enabled.size())];
      choices.follow_timing_of(*run.instance());
      choices.set({});
      trapped(run, [&] { run.take(action, choices); });
      if (same_actions && can_follow(copy, action, run)) continue;
      throw base::UsageError(fmt::format(
          "a restored copy of the model does not go on as the original does, at the step {}. "
          "Some state is missing from a field list, or `loaded` does not rebuild it: "
          "`check --thorough` says where. `--search rerun` needs no field list",
          action.text()));
    }
  }
}

void vet_symmetry(const Problem& problem) {
  constexpr std::uint64_t step_budget = 20'000;
  Expander expander(problem);
  const model::CurrentStep current(expander.step());
  std::deque<std::pair<std::vector<std::uint8_t>, std::uint64_t>> queue;  // With their depths.
  std::unordered_set<std::uint64_t> seen;
  const auto add = [&](std::uint64_t depth) {
    if (!seen.insert(expander.fingerprint()).second) return;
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
    const std::uint64_t here = expander.name();
    std::set<std::uint64_t> future;
    for (const Action& action : expander.enabled()) {
      expander.for_each_outcome(action, [&](std::uint64_t name) {
        ++steps;
        future.insert(expander.failure() ? 0 : name == Expander::unchanged ? here : name);
        if (!expander.failure()) add(depth + 1);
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
