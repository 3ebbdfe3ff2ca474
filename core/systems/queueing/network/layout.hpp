#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/network/network.hpp>

namespace simcheck::queueing::detail {

inline constexpr std::size_t max_nodes = 2000;
inline constexpr std::size_t max_classes = 256;
inline constexpr std::size_t max_pairs = 20'000;  // Nodes times classes.
inline constexpr std::size_t max_regions = 64;
inline constexpr std::size_t max_modes = 256;  // Of one transition.
inline constexpr std::size_t max_count = 1'000'000'000;

/// Refuses a network of this size. Readers ask before they build one.
void require_size_within_limits(std::size_t nodes, std::size_t classes);

/// A queue or a delay.
inline bool is_station(const Node& node) {
  return node.kind == NodeKind::queue || node.kind == NodeKind::delay;
}

inline bool is_signal(const JobClass& job_class) {
  return job_class.kind == ClassKind::negative_signal || job_class.kind == ClassKind::catastrophe;
}

inline bool is_blocking(WhenFull rule) {
  return rule == WhenFull::block_after_service || rule == WhenFull::block_before_service;
}

/// Whether the strategy looks at the destinations, so that no fixed share goes down each link.
inline bool depends_on_state(Routing routing) { return routing >= Routing::shortest_queue; }

inline bool is_bounded(const Node& node, std::size_t job_class) {
  return node.capacity != unlimited || node.visits[job_class].capacity != unlimited;
}

/// The rule for a job that comes from a station with the rule `origin`.
inline WhenFull rule_between(WhenFull origin, WhenFull destination) {
  if (destination != WhenFull::unset) return destination;
  return is_blocking(origin) ? origin : WhenFull::drop;
}

bool preempts(Scheduling scheduling);
bool shares(Scheduling scheduling);
bool uses_priorities(Scheduling scheduling);

/// As LINE spells it.
std::string name_of(Scheduling scheduling);

/// A network whose indices are sound, in one canonical form, and where its jobs can go.
class Layout {
 public:
  /// What is known of the jobs that can arrive at a node in a class.
  enum Flag : std::uint8_t {
    open = 1,
    closed = 2,
    unprotected = 4,   // A closed job, from a station without a blocking rule.
    from_station = 8,  // Its last station is still there to be blocked.
    from_bbs = 16,     // That station blocks before service.
    indirect = 32,     // It has passed a node that takes no time since that station.
  };

  /// Throws InputError for a wrong index or a size past the limits; `validate` does the rest.
  explicit Layout(Network description);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const std::vector<Node>& nodes() const { return network_.nodes; }
  [[nodiscard]] const std::vector<JobClass>& classes() const { return network_.classes; }
  [[nodiscard]] std::size_t pair(std::size_t node, std::size_t job_class) const {
    return (node * classes().size()) + job_class;
  }

  /// Flags, or 0 if no job can.
  [[nodiscard]] unsigned arrives(std::size_t node, std::size_t job_class) const {
    return arrives_[pair(node, job_class)];
  }
  [[nodiscard]] unsigned leaves(std::size_t node, std::size_t job_class) const {
    return leaves_[pair(node, job_class)];
  }

  /// Whether jobs of the class, as opposed to signals, can arrive.
  [[nodiscard]] bool serves(std::size_t node, std::size_t job_class) const {
    return arrives(node, job_class) != 0 && !is_signal(classes()[job_class]);
  }
  [[nodiscard]] bool gets_signals(std::size_t node) const;

  /// The rule that a job meets along a link; `unset` if it leads to nothing that can be full.
  [[nodiscard]] WhenFull rule_along(const Visit& from, const Link& link) const;

  /// Whether the class picks its destination before service here.
  [[nodiscard]] bool picks_early(std::size_t node, std::size_t job_class) const;

  [[nodiscard]] bool has_blocking() const { return has_blocking_; }
  [[nodiscard]] bool follows_jmt() const { return network_.conventions == Conventions::jmt; }

  /// In JMT a source, a delay or a node that takes no time sends nothing more while a job that it
  /// has sent is blocked.
  [[nodiscard]] bool blocks_senders() const { return has_blocking_ && follows_jmt(); }

  /// A bit for each region that holds the node.
  [[nodiscard]] std::uint64_t regions_of(std::size_t node) const { return regions_of_[node]; }

  /// The jobs a unit of time that a source sends in the long run, or NaN if that is not known.
  [[nodiscard]] double nominal_rate(std::size_t node, std::size_t job_class) const;

  /// The share of its normal speed that a class keeps while the station is down.
  [[nodiscard]] double speed_while_down(std::size_t node, std::size_t job_class) const;

 private:
  void check_indices() const;
  void normalise();
  void seed_flows();
  void arrive(std::size_t node, std::size_t job_class, unsigned flags);
  void leave(std::size_t node, std::size_t job_class, unsigned flags);
  void pass_through(std::size_t node, std::size_t job_class);

  Network network_;
  std::vector<unsigned> arrives_;
  std::vector<unsigned> leaves_;
  std::vector<std::size_t> unexplored_;
  std::vector<std::uint64_t> regions_of_;
  bool has_blocking_ = false;
};

/// Throws InputError, naming the place, for whatever cannot be simulated as it is written. Only
/// what jobs can reach is looked at, since real files have leftovers.
void validate(const Layout& layout);

/// The same, for what a slotted run cannot do.
void validate_slotted(const Layout& layout);

}  // namespace simcheck::queueing::detail
