#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include <simcheck/core/kernel/model/trace.hpp>
#include <simcheck/core/kernel/run/record.hpp>

namespace simcheck::detail::run {

/// A step's unusual choices, each after a space.
std::string choices_text(const RecordedStep& step);

/// A step's action and its unusual choices.
std::string headline(const RecordedStep& step);

/// Puts events into words. The end of a message or span is told with the text of its beginning.
class EventFormatter {
 public:
  /// Empty for an event that the step's own line already tells.
  std::string format(const model::TraceEvent& event, const Action& action);

 private:
  std::unordered_map<std::uint64_t, std::string> messages_;
  std::unordered_map<std::uint64_t, std::string> spans_;
};

}  // namespace simcheck::detail::run
