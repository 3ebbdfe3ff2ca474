#include <algorithm>

#include <simcheck/core/kernel/model/scheduler.hpp>

namespace simcheck {

const Action* Scheduler::pick(const Actions& enabled) {
  if (enabled.empty()) return nullptr;
  const Action& first_try = enabled[random_.below(enabled.size())];
  if (!first_try.fault || random_.flip(rate(first_try.verb, 0, 4))) return &first_try;

  const auto ordinary =
      static_cast<std::uint64_t>(std::ranges::count(enabled, false, &Action::fault));
  std::uint64_t wanted = random_.below(ordinary);
  for (const Action& action : enabled) {
    if (!action.fault && wanted-- == 0) return &action;
  }
  return nullptr;
}

}  // namespace simcheck
