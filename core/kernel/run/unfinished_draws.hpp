#pragma once

#include <simcheck/core/kernel/model/choice_source.hpp>

namespace simcheck::detail::run {

/// A generator may call the user's code, as `gen::map` does, and that may crash before the draw is
/// in the record. This is told the value so far before each such call.
class UnfinishedDraws {
 public:
  virtual void note_unfinished(const model::Choice& so_far) = 0;

 protected:
  ~UnfinishedDraws() = default;
};

/// Set only while a step is in progress whose choices must survive a crash.
inline constinit thread_local UnfinishedDraws* unfinished_draws = nullptr;

}  // namespace simcheck::detail::run
