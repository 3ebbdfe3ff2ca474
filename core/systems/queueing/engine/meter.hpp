#pragma once

#include <cstdint>

#include <simcheck/core/systems/queueing/network/counts.hpp>

namespace simcheck::queueing::detail::engine {

/// A quantity that changes in steps, and its integral over time.
class Level {
 public:
  [[nodiscard]] double value() const { return value_; }
  [[nodiscard]] double area(double now) const { return area_ + (value_ * (now - since_)); }

  void set(double now, double value) {
    area_ = area(now);
    since_ = now;
    value_ = value;
  }

  void add(double now, double change) { set(now, value_ + change); }

 private:
  double value_ = 0;
  double area_ = 0;
  double since_ = 0;
};

/// All that is measured of one class at one node, since time 0.
struct Meter : Counts {
  Level jobs;
  Level busy;
  Level orbit;
  Level blocked;  // Servers that finished jobs hold.
  Level outside;  // Jobs that wait to enter a region, if `jobs` leaves them out.
  std::uint64_t visits = 0;
  double response = 0;  // Summed over `visits`.
  std::uint64_t hits = 0;

  void add_visit(double duration) {
    ++visits;
    response += duration;
  }
};

}  // namespace simcheck::queueing::detail::engine
