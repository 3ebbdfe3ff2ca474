#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace simcheck::queueing::detail {

/// L'Ecuyer's generator MRG32k3a. Streams lie 2^127 steps apart, and substreams 2^76.
class Stream {
 public:
  using Triple = std::array<std::uint64_t, 3>;  // The oldest first.

  static constexpr std::uint64_t m1 = 4294967087;
  static constexpr std::uint64_t m2 = 4294944443;

  void skip_streams(std::uint64_t count);
  /// A stream has 2^51 of them.
  void skip_substreams(std::uint64_t count);

  /// From 1 to m1.
  std::uint64_t next() {
    const std::uint64_t x = ((1403580 * x_[1]) + (810728 * (m1 - x_[0]))) % m1;
    const std::uint64_t y = ((527612 * y_[2]) + (1370589 * (m2 - y_[0]))) % m2;
    x_ = {x_[1], x_[2], x};
    y_ = {y_[1], y_[2], y};
    // A mask, because a branch here would be mispredicted half the time.
    return x - y + (m1 & -static_cast<std::uint64_t>(x <= y));
  }

  /// Strictly between 0 and 1.
  double uniform() { return static_cast<std::uint32_t>(next()) * 2.328306549295727688e-10; }

  /// Of mean 1.
  double exponential() { return -std::log(1 - uniform()); }

  std::size_t below(std::size_t bound) {
    return static_cast<std::size_t>(uniform() * static_cast<double>(bound));
  }

  [[nodiscard]] const Triple& x() const { return x_; }
  [[nodiscard]] const Triple& y() const { return y_; }

 private:
  void skip(std::uint64_t count, std::size_t log_stride);

  Triple x_{12345, 12345, 12345};
  Triple y_{12345, 12345, 12345};
};

}  // namespace simcheck::queueing::detail
