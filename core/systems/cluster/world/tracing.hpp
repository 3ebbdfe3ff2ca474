#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include <simcheck/core/kernel/model/step.hpp>

// How the parts of a world tell a trace what they did. Nothing is formatted unless there is one.
namespace simcheck::detail::world {

inline void mark(Step& step, Word node, Word kind, std::string_view text = {}) {
  if (Trace* trace = step.trace()) [[unlikely]] {
    trace->mark(node, kind, std::string(text));
  }
}

/// The id of the span for which a node is in a condition such as `down`. A condition that concerns
/// a link has the other node too. The top bit keeps these apart from the ids of a system's own
/// spans.
inline std::uint64_t span_id(Word condition, NodeId node, NodeId other = {}) {
  const std::uint64_t link = (std::uint64_t{node.index} << 32) | other.index;
  return base::combine(condition.key(), link) | (std::uint64_t{1} << 63);
}

}  // namespace simcheck::detail::world
