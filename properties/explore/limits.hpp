#pragma once

#include <cstdint>
#include <string>

#include <simcheck/properties/explore/problem.hpp>
#include <simcheck/properties/search/process/stopwatch.hpp>

namespace simcheck::detail::explore {

/// Why a search stops before it is done.
enum class Limit : std::uint8_t { none, states, time, memory, machine, interrupt };

/// Watches the clock and the memory, and reports progress.
class Limits {
 public:
  explicit Limits(const Problem& problem);

  [[nodiscard]] double seconds() const { return problem_->stopwatch.seconds(); }

  /// Any thread may ask.
  [[nodiscard]] bool out_of_time() const {
    return options_->seconds && seconds() >= *options_->seconds;
  }

  /// Cheap enough to call often. The search is about to allocate `growth` more bytes, and
  /// will need `later` more when it ends.
  Limit reached(std::uint64_t growth = 0, std::uint64_t later = 0);

  /// Passes it on, twice a second.
  void show(Progress progress);

  [[nodiscard]] std::string explain(Limit limit) const;

 private:
  const Problem* problem_;
  const ExploreOptions* options_;
  std::uint64_t neighbours_;

  std::uint64_t container_bytes_ = 0;  // What the control group allows; 0 until it has been read.
  double last_look_ = 0;
  double next_progress_ = 0.5;
};

}  // namespace simcheck::detail::explore
