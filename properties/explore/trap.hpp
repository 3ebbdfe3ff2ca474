#pragma once

#include <functional>
#include <optional>

#include <simcheck/core/kernel/run/run.hpp>

// The checker runs the model in its own process, since a process for each step would be far too
// slow. So that a failed `assert` or a bad pointer is still a finding, it jumps out of the signal.
// No destructor runs on the way; the record is confirmed in a worker afterwards.
namespace simcheck::detail::explore {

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

}  // namespace simcheck::detail::explore
