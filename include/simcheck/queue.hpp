#pragma once

// The single-server job queue as a library. Link simcheck::queue; see docs/examples/queue.md.

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/queue/job_queue.hpp>

namespace simcheck {

using JobQueue = detail::simlab::JobQueue;

}  // namespace simcheck
