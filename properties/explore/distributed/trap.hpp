#pragma once

#include <functional>
#include <optional>

#include <simcheck/core/kernel/run/run.hpp>

// A rank that dies takes all the others with it, and the search may be too large for one process to
// repeat. So that a failed `assert` or a bad pointer still gives a record there, a rank jumps out
// of the signal. No destructor runs on the way; the record is confirmed in a worker afterwards.
namespace simcheck::detail::explore::distributed {

/// While one lives, a fatal signal within `trapped` returns from that. Elsewhere it is as fatal as
/// ever.
class CrashTraps {
 public:
  CrashTraps();
  CrashTraps(const CrashTraps&) = delete;
  CrashTraps& operator=(const CrashTraps&) = delete;
  ~CrashTraps();
};

/// The failure, if a signal ended the call.
std::optional<model::Failure> trapped(const std::function<void()>& call);

/// The same for a call that steps a run, which then fails.
void trapped(run::Run& run, const std::function<void()>& call);

}  // namespace simcheck::detail::explore::distributed
