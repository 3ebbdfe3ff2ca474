#pragma once

#include <atomic>
#include <cstdint>

namespace simcheck::detail::model {

/// Shows another process how a run is getting on, so that it can tell a hang from slow work. The
/// lowest bit is set while the model's code runs, and the rest counts up as the run makes progress.
/// Only one thread writes it.
using Heartbeat = std::atomic<std::uint64_t>;

inline void beat(Heartbeat& heartbeat) {
  heartbeat.store(heartbeat.load(std::memory_order_relaxed) + 2, std::memory_order_relaxed);
}

/// The two parts of a value that was read from a heartbeat. A hang is time that passes in the model
/// with no progress. Time in simcheck's own code never counts.
constexpr std::uint64_t progress_of(std::uint64_t heartbeat) { return heartbeat >> 1; }
constexpr bool is_in_model(std::uint64_t heartbeat) { return (heartbeat & 1) != 0; }

/// Says whose code runs for as long as it lives.
class TimeCharge {
 public:
  enum class To : std::uint8_t { simcheck, model };

  TimeCharge(Heartbeat& heartbeat, To whom)
      : heartbeat_(&heartbeat), outer_(is_in_model(heartbeat.load(std::memory_order_relaxed))) {
    set(whom == To::model);
  }
  TimeCharge(const TimeCharge&) = delete;
  TimeCharge& operator=(const TimeCharge&) = delete;
  ~TimeCharge() { set(outer_); }

 private:
  void set(bool in_model) {
    const std::uint64_t progress = progress_of(heartbeat_->load(std::memory_order_relaxed));
    heartbeat_->store((progress << 1) | (in_model ? 1 : 0), std::memory_order_relaxed);
  }

  Heartbeat* heartbeat_;
  bool outer_;
};

}  // namespace simcheck::detail::model
