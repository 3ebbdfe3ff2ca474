#include <algorithm>
#include <numeric>

#include <simcheck/shrink/steps/edits.hpp>
#include <simcheck/shrink/steps/passes.hpp>

namespace simcheck::detail::shrink::steps {
namespace {

using Casting = std::vector<Word>;

std::vector<Casting> castings_of(Casting members) {
  std::vector<Casting> castings;
  std::vector<std::size_t> order(members.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    Casting& casting = castings.emplace_back();
    for (const std::size_t index : order) casting.push_back(members[index]);
  } while (std::ranges::next_permutation(order).found);
  return castings;
}

}  // namespace

void drop_epochs(gate::Gate& gate) {
  for (const Family& family : families_in(gate.steps())) {
    if (family.stem.empty() || family.members.size() > 4) continue;
    for (const Casting& casting : castings_of(family.members)) {
      for (std::size_t first = 0; first < gate.steps().size(); ++first) {
        for (std::size_t last = first + 1; last < gate.steps().size(); ++last) {
          run::Record candidate =
              without(gate.best(), [&](std::size_t i) { return first <= i && i < last; });
          for (run::RecordedStep& step : std::span(candidate.steps).subspan(first)) {
            prefer_newest(step);
            for (Word& word : step.action.arguments) {
              const auto found = std::ranges::find(family.members, word);
              if (found != family.members.end()) word = casting[found - family.members.begin()];
            }
          }
          if (gate.offer(candidate)) return;
        }
      }
    }
  }
}

}  // namespace simcheck::detail::shrink::steps
