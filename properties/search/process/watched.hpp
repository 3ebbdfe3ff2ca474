#pragma once

#include <functional>
#include <optional>
#include <string>

#include <simcheck/properties/search/process/worker.hpp>

namespace simcheck::detail::process {

/// What came of work in a watched process: either its reply or its death.
struct Watched {
  std::optional<std::string> reply;
  std::optional<model::Failure> death;
  unsigned thread = 0;  // The one that died or hung.
  std::string note;     // What that thread left in `WorkerSide::note`.
  Timeout timeout;      // For a replay of the death: hurried if it was a hang.
};

/// Does `work` in a worker that is forked now, so it may use whatever this process has built. Call
/// it before this process starts a thread or MPI. What `work` throws is thrown here.
Watched run_watched(const std::function<std::string(WorkerSide&)>& work, Timeout timeout,
                    const std::function<void(const std::string&)>& on_progress = {},
                    WorkerOutput output = WorkerOutput::captured);

}  // namespace simcheck::detail::process
