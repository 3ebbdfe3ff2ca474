#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include <simcheck/core/kernel/model/instance.hpp>
#include <simcheck/properties/search/channel.hpp>
#include <simcheck/properties/search/crash.hpp>

namespace simcheck::detail::search {

/// What a worker and its search both see at once.
struct Vitals {
  model::Heartbeat heartbeat;
  std::atomic<std::uint64_t> run;  // The run in progress.
  std::atomic<bool> stop;          // The search's wish that the worker end its task early.
  CrashNote crash;
};

/// One side's end of all that joins a worker to its search.
class Link {
 public:
  Link(Channel messages, Spool page, Spool steps, Spool printed);

  [[nodiscard]] Vitals& vitals() const { return *vitals_; }
  [[nodiscard]] const Spool& page() const { return page_; }

  Channel channel;
  Spool journal;  // The steps of the run in progress, if the search asked for them.
  Spool output;   // The worker's standard output and error.

 private:
  struct Unmap {
    void operator()(Vitals* vitals) const;
  };

  Spool page_;
  std::unique_ptr<Vitals, Unmap> vitals_;
};

}  // namespace simcheck::detail::search
