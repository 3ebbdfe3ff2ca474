#pragma once

#include <cstdint>

#include <simcheck/properties/explore/explore.hpp>
#include <simcheck/properties/search/process/watchdog.hpp>

// The search in a worker process, so that a model which exits, crashes, hangs or trips a sanitizer
// gives a record like any other failure, and what it prints goes nowhere.
//
// Writing down every step would make a search many times slower. So the worker only keeps its
// `Position` in shared memory. When it dies, the supervisor has a new worker repeat the search,
// which on one thread goes the same way. At that position the new worker takes ordinary runs from
// the start, and journals their steps. It dies again, and the journal is the record.
namespace simcheck::detail::explore {

struct Supervision {
  process::Timeout timeout;
  bool mpi = false;  // The worker joins the other ranks of mpirun.
};

struct SupervisedReport {
  ExploreReport report;

  // With MPI. The traffic is that of all ranks.
  unsigned rank = 0;
  unsigned ranks = 1;
  std::uint64_t bytes_sent = 0;
  std::uint64_t messages_sent = 0;

  SIMCHECK_FIELDS(report, rank, ranks, bytes_sent, messages_sent)
};

/// As `explore`. A fatal failure has yet to be confirmed and traced. This process must have no
/// other thread.
SupervisedReport explore_in_worker(const registry::Model& model, const run::Setup& setup,
                                   const ExploreOptions& options,
                                   const Supervision& supervision = {});

}  // namespace simcheck::detail::explore
