#pragma once

#include <map>
#include <optional>
#include <vector>

#include <simcheck/core/systems/queueing/engine/job.hpp>
#include <simcheck/core/systems/queueing/network/network.hpp>
#include <simcheck/core/systems/queueing/network/stream.hpp>

namespace simcheck::queueing::detail::engine {

/// The jobs at a station that signals can reach, whatever its discipline does with them.
class SignalTargets {
 public:
  SignalTargets(std::size_t classes, const Stream& stream) : classes_(classes), stream_(stream) {}

  /// A job's state must not change between these two.
  void add(Job& job);
  void remove(const Job& job);

  /// The job that a signal removes, or null if there is none.
  Job* pick(Removal policy, std::optional<std::size_t> target);

 private:
  using ByArrival = std::map<Ticket, Job*>;

  struct Members {
    std::vector<Job*> all;
    ByArrival waiting;
    ByArrival in_service;

    ByArrival& like(const Job& job) {
      return job.state == JobState::waiting ? waiting : in_service;
    }
  };

  std::vector<Members> classes_;
  Stream stream_;
};

}  // namespace simcheck::queueing::detail::engine
