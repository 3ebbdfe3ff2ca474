#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace simcheck::detail::ranks {

/// The little that Ranks needs of MPI.
class Transport {
 public:
  enum class Reduction : std::uint8_t { sum, min, max };

  Transport() = default;
  Transport(const Transport&) = delete;
  Transport& operator=(const Transport&) = delete;
  virtual ~Transport() = default;

  [[nodiscard]] virtual unsigned rank() const = 0;
  [[nodiscard]] virtual unsigned size() const = 0;

  /// Both have an element for each rank. Returns the number of messages sent to other ranks.
  virtual std::uint64_t exchange(std::span<const std::string_view> outgoing,
                                 std::span<std::string> incoming) = 0;
  virtual std::uint64_t reduce(Reduction reduction, std::uint64_t number) = 0;
};

/// Null if `mpirun` did not start this process. Throws UsageError in a build without Open MPI.
std::unique_ptr<Transport> start_open_mpi();

}  // namespace simcheck::detail::ranks
