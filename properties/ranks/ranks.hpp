#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace simcheck::detail::ranks {

class Transport;

/// The processes that `mpirun` started, or this process alone.
///
/// Every operation is collective: all ranks call it, in the same order, from the thread that
/// joined. A rank that waits long for the others sleeps. If one dies, `mpirun` ends them all.
///
/// Rank 0 alone reports, and exits with the verdict; the others exit with 0.
class Ranks {
 public:
  /// One rank, with no MPI behind it.
  Ranks();

  /// Loads and starts MPI, which a process can do once; start any fork server first. Outside
  /// `mpirun` it gives one rank. Throws UsageError in a build without MPI.
  static Ranks join();

  Ranks(Ranks&&) noexcept;
  Ranks& operator=(Ranks&&) noexcept;

  /// Waits for the other ranks, unless an exception is on its way: they may never come.
  ~Ranks();

  [[nodiscard]] unsigned rank() const { return rank_; }
  [[nodiscard]] unsigned size() const { return size_; }
  [[nodiscard]] bool is_first() const { return rank_ == 0; }

  /// How many of the cores that this rank may use are its fair share, among the machine's ranks.
  [[nodiscard]] unsigned share_of_cores(unsigned available) const;

  /// Sends `outgoing[r]` to rank r, for every r, and fills `incoming[r]` with what rank r sent
  /// here. `incoming` keeps its capacity from call to call.
  void exchange(std::span<const std::string_view> outgoing, std::vector<std::string>& incoming);

  /// Every rank's bytes, in order of rank, at rank 0; nothing at the others.
  std::vector<std::string> gather(std::string_view bytes);
  /// The same, at every rank.
  std::vector<std::string> all_gather(std::string_view bytes);
  /// The bytes of rank `root`, at every rank.
  std::string broadcast(std::string_view bytes, unsigned root = 0);

  // Reductions, whose result every rank gets.
  std::uint64_t sum(std::uint64_t number);
  std::uint64_t min(std::uint64_t number);
  std::uint64_t max(std::uint64_t number);
  bool any(bool holds) { return max(holds ? 1 : 0) != 0; }

  /// What this rank has sent to others, without reductions and the lengths that precede bytes.
  struct Traffic {
    std::uint64_t bytes = 0;
    std::uint64_t messages = 0;
  };
  [[nodiscard]] Traffic traffic() const { return traffic_; }

 private:
  std::unique_ptr<Transport> transport_;  // Null for a rank that is alone.
  unsigned rank_ = 0;
  unsigned size_ = 1;
  Traffic traffic_;
};

}  // namespace simcheck::detail::ranks
