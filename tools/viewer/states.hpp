#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/run/run.hpp>

namespace simcheck::detail::viewer {

/// A field of the state, such as `term` of `n1`, with each text that it took and at which step.
struct StateField {
  std::string owner;
  std::string name;
  std::vector<std::pair<std::size_t, std::optional<std::string>>> history;
};

struct StateHistory {
  std::vector<StateField> fields;

  /// By step, what had changed since the last look. A step that was not looked at is absent.
  std::map<std::size_t, std::vector<fields::Change>> changes;
};

/// Looks at a model's state after each step. A large state in a long run is looked at less often,
/// so that the work grows with the steps and not with their product.
class StateWatcher final : public run::Watcher {
 public:
  explicit StateWatcher(std::size_t last_step) : last_step_(last_step) {}

  void after_step(run::Run& run) override;

  StateHistory take_history() { return std::move(history_); }

 private:
  void note_fields(std::size_t step, const Value& state);
  void note_field(std::size_t step, const std::string& owner, const Value& field);

  std::size_t last_step_;
  StateHistory history_;
  Value previous_;
  std::map<std::pair<std::string, std::string>, std::size_t> positions_;
  std::vector<std::size_t> last_seen_;  // By position.
  std::int64_t credit_ = 2'000'000;     // In values that may still be looked at.
};

}  // namespace simcheck::detail::viewer
