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

/// A field of the state, such as `term` of `n1`, with each text that it took.
struct StateField {
  /// A log that grows would otherwise be stored whole at every step.
  struct Edit {
    std::size_t step = 0;
    std::size_t start = 0;  // The characters that are kept from each end of the text before.
    std::size_t end = 0;
    std::optional<std::string> middle = {};  // Nothing while there is no such field.
    bool changed = false;                    // False if it has only come back as it was.
  };

  std::string owner;
  std::string name;
  std::vector<Edit> history = {};
};

struct StateHistory {
  std::vector<StateField> fields;

  /// By step, what had changed since the last look. A step that was not looked at is absent.
  std::map<std::size_t, std::vector<detail::text::Change>> changes;

  /// The goals that the run never met, and the step that first stated each.
  std::map<std::string, std::size_t> unmet_goals;
};

/// Looks at a model's state after each step. A large state in a very long run is looked at less
/// often, so that the work grows with the steps and not with their product.
class StateWatcher final : public run::Watcher {
 public:
  explicit StateWatcher(std::size_t last_step) : last_step_(last_step) {}

  void after_step(run::Run& run) override;

  StateHistory take_history() { return std::move(history_); }

 private:
  struct LastSeen {
    std::size_t step = 0;
    std::string text;
  };

  void note_goals(const run::Run& run);
  void restore_returning_members(const Value& state);
  void note_fields(std::size_t step, const Value& state);
  void note_field(std::size_t step, const std::string& owner, const Value& field);

  std::size_t last_step_;
  StateHistory history_;
  Value previous_;
  std::map<std::string, Value> vanished_;  // Members of the state that have lost their fields.
  std::map<std::pair<std::string, std::string>, std::size_t> positions_;
  std::vector<LastSeen> last_seen_;  // By position.
  std::int64_t values_seen_ = 0;
};

}  // namespace simcheck::detail::viewer
