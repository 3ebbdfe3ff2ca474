#include <simcheck/core/systems/adapters/stateful.hpp>

namespace simcheck {

Stateful::Command& Stateful::command(Word name, std::function<void(Step&)> run) {
  Command& added = commands_.emplace_back();
  added.name_ = name;
  added.run_ = std::move(run);
  return added;
}

void Stateful::actions(Actions& enabled) const {
  for (std::size_t i = 0; i < commands_.size(); ++i) {
    const Command& candidate = commands_[i];
    if (candidate.precondition_ && !candidate.precondition_()) continue;
    enabled.add(candidate.name_).handle = i;
  }
}

}  // namespace simcheck
