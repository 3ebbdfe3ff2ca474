#include <vector>

#include <simcheck/core/systems/queueing/network/stream.hpp>

namespace simcheck::queueing::detail {
namespace {

constexpr std::size_t log_stream = 127;
constexpr std::size_t log_substream = 76;

/// One of the two recurrences, as the matrices that advance it by 1, 2, 4, ... steps.
class Jumps {
 public:
  using Triple = Stream::Triple;

  Jumps(Triple recurrence, std::uint64_t modulus) : modulus_(modulus) {
    powers_.push_back({{{0, 1, 0}, {0, 0, 1}, recurrence}});
    while (powers_.size() < log_stream + 64) powers_.push_back(squared(powers_.back()));
  }

  [[nodiscard]] Triple advanced(const Triple& state, std::size_t log_steps) const {
    const Square& jump = powers_[log_steps];
    return {dot(jump[0], state), dot(jump[1], state), dot(jump[2], state)};
  }

 private:
  using Square = std::array<Triple, 3>;

  [[nodiscard]] std::uint64_t dot(const Triple& left, const Triple& right) const {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < 3; ++i) sum = (sum + (left[i] * right[i])) % modulus_;
    return sum;
  }

  [[nodiscard]] Square squared(const Square& matrix) const {
    Square product{};
    for (std::size_t j = 0; j < 3; ++j) {
      const Triple column{matrix[0][j], matrix[1][j], matrix[2][j]};
      for (std::size_t i = 0; i < 3; ++i) product[i][j] = dot(matrix[i], column);
    }
    return product;
  }

  std::uint64_t modulus_;
  std::vector<Square> powers_;
};

}  // namespace

void Stream::skip_streams(std::uint64_t count) { skip(count, log_stream); }
void Stream::skip_substreams(std::uint64_t count) { skip(count, log_substream); }

void Stream::skip(std::uint64_t count, std::size_t log_stride) {
  static const Jumps first({m1 - 810728, 1403580, 0}, m1);
  static const Jumps second({m2 - 1370589, 0, 527612}, m2);
  for (; count != 0; count >>= 1, ++log_stride) {
    if ((count & 1) == 0) continue;
    x_ = first.advanced(x_, log_stride);
    y_ = second.advanced(y_, log_stride);
  }
}

}  // namespace simcheck::queueing::detail
