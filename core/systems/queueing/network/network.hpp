#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/systems/queueing/network/law.hpp>

// The description of a queueing network: plain data, which a program or a reader fills in. Nodes
// and classes refer to each other by index. A `Visit` says how one node treats one class, and holds
// the laws of its times and the links by which it leaves. `Layout` checks a description and works
// out where its jobs can go; the engine and the estimators see a network only through that.
namespace simcheck::queueing {

inline constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

// clang-format off
enum class NodeKind : std::uint8_t {
  source, sink, queue, delay, router, class_switch, logger, fork, join, cache, place, transition
};

enum class Scheduling : std::uint8_t {
  // Without preemption.
  fcfs, lcfs, siro, hol, lcfsprio, sjf, ljf, sept, lept, edd, setf, inf,
  // With preemption.
  fcfspr, fcfspi, fcfsprprio, fcfspiprio, lcfspr, lcfspi, lcfsprprio, lcfspiprio,
  edf, srpt, srptprio, psjf, fsp,
  // Sharing the servers.
  fb, lrpt, ps, dps, gps, psprio, dpsprio, gpsprio, lps,
  // Others.
  polling, pas
};

enum class Routing : std::uint8_t {
  probabilities, random, round_robin, weighted_round_robin, shortest_queue, shortest_of_sample,
  // The least mean so far for the job's class, among the empty destinations if there are any.
  shortest_response_time, fastest_service
};

/// What becomes of a job that finds a station full. With `unset`, a blocking rule at the station
/// that the job comes from applies; without one the job is dropped.
enum class WhenFull : std::uint8_t {
  unset, drop, block_after_service, block_before_service, wait_outside, retry
};
// clang-format on

/// Whose meaning a network gives to the features on which LINE and JMT differ, such as the order of
/// admission to a region. docs/reference/queueing-files.md lists them.
enum class Conventions : std::uint8_t { line, jmt };

enum class Polling : std::uint8_t { exhaustive, gated, limited, decrementing };
enum class Replacement : std::uint8_t { rr, fifo, sfifo, lru };
enum class ClassKind : std::uint8_t { open, closed, negative_signal, catastrophe };
enum class Removal : std::uint8_t { random, fcfs, lcfs };

struct JobClass {
  std::string name;
  ClassKind kind = ClassKind::open;
  int priority = 0;         // The smaller goes first.
  double deadline = never;  // From entry to the network.

  // A closed class. It starts at its reference node, unless some `Visit::initial` is set.
  std::size_t population = 0;
  std::size_t reference = 0;

  // A signal.
  std::optional<std::size_t> target;
  Removal removal = Removal::random;
  Law removal_batch;  // By default 1.

  std::size_t line = 0;  // In its file, for messages.
};

struct Link {
  std::size_t node = 0;
  std::size_t job_class = 0;  // That the job has on arrival there.
  double weight = 1;          // A probability, or the jobs in a turn of weighted round robin.
};

/// An arrival that finds from `least` to `most` jobs leaves with this probability.
struct Balking {
  std::size_t least = 0;
  std::size_t most = unlimited;
  double probability = 1;
};

/// How one node treats one class.
struct Visit {
  Law time;                 // Of service, or at a source between arrivals.
  std::size_t initial = 0;  // Jobs or tokens here at time 0.

  Routing routing = Routing::probabilities;
  std::vector<Link> links;
  std::size_t sample = 2;  // For `shortest_of_sample`.

  // At a source.
  Law batch;

  // At a queue or a delay.
  double weight = 1;  // Under DPS and GPS.
  std::size_t capacity = unlimited;
  WhenFull when_full = WhenFull::unset;
  Law retrial;
  std::size_t max_attempts = unlimited;
  std::vector<Balking> balking;
  Law patience;
  Law setup;
  Law delay_off;
  Law switchover;       // On leaving this class's buffer, under polling.
  Law time_while_down;  // Only its mean counts.

  // At a class switch: the probability of each new class. Empty keeps the class.
  std::vector<double> switches;

  // At a cache.
  Law popularity;
  std::optional<std::size_t> hit_class;
  std::optional<std::size_t> miss_class;

  // At a join: for jobs that were forked in this class, in place of the node's own.
  std::optional<std::size_t> quorum;
};

/// Numbers that depend on how many jobs of each class are present.
struct CountTable {
  std::map<std::vector<std::size_t>, std::vector<double>> entries;
  std::vector<std::size_t> cutoffs;  // If given, larger counts are looked up as these.
};

struct Arc {
  std::size_t node = 0;
  std::size_t job_class = 0;
  std::size_t count = 1;
};

/// One way in which a transition fires.
struct Mode {
  std::string name;
  Law time;  // Without one, the mode is immediate.
  std::size_t servers = 1;
  int priority = 1;  // The larger goes first.
  double weight = 1;
  std::vector<Arc> inputs;
  std::vector<Arc> inhibitors;
  std::vector<Arc> outputs;
};

struct Node {
  std::string name;
  NodeKind kind = NodeKind::queue;
  std::vector<Visit> visits;  // By class.

  // A queue or a delay.
  Scheduling scheduling = Scheduling::fcfs;
  std::size_t servers = 1;
  std::size_t capacity = unlimited;  // Jobs in service included.
  std::size_t limit = 1;             // Of the jobs that share under LPS, or of a limited visit.
  Polling polling = Polling::exhaustive;
  CountTable total_rates;                                  // Under PAS: one number each.
  std::vector<std::pair<std::size_t, std::size_t>> swaps;  // Under PAS: neighbouring classes.
  std::vector<double> load_dependence;                     // The speed with 1, 2, ... jobs.
  CountTable class_dependence;                             // A speed for each class.
  Law up_time;
  Law down_time;

  // A source with a marked law.
  std::vector<std::size_t> marked_classes;

  // A logger.
  std::string file;

  // A fork, and a join. A join without a fork joins the tasks of whichever fork made them.
  std::size_t tasks_per_link = 1;
  std::optional<std::size_t> fork;
  std::size_t quorum = unlimited;

  // A cache.
  std::size_t items = 0;
  std::vector<std::size_t> lists;  // Their sizes.
  Replacement replacement = Replacement::rr;

  // A transition.
  std::vector<Mode> modes;

  std::size_t line = 0;
};

/// A set of nodes that a job enters only if every constraint holds with it counted.
struct Region {
  /// The sum over classes of cost times jobs is at most `bound`.
  struct Constraint {
    std::vector<double> costs;
    double bound = 0;
  };

  std::string name;
  std::vector<std::size_t> nodes;
  std::size_t max_jobs = unlimited;
  std::vector<Constraint> constraints;
  std::vector<std::size_t> dropped_classes;  // The others wait outside.
  std::size_t line = 0;
};

struct Network {
  std::string name;
  std::vector<JobClass> classes;
  std::vector<Node> nodes;
  std::vector<Region> regions;
  Conventions conventions = Conventions::line;
  std::vector<std::string> warnings;  // From the reader of its file. Results repeat them.

  // Each returns the index of what it added.
  std::size_t add_class(std::string class_name, ClassKind kind = ClassKind::open);
  std::size_t add_closed_class(std::string class_name, std::size_t population,
                               std::size_t reference);
  std::size_t add_node(std::string node_name, NodeKind kind);
  std::size_t add_queue(std::string node_name, Scheduling scheduling = Scheduling::fcfs,
                        std::size_t servers = 1);

  /// The reference lasts until a class is added. Throws std::out_of_range for a wrong index.
  Visit& at(std::size_t node, std::size_t job_class);

  void link(std::size_t job_class, std::size_t from, std::size_t to, double weight = 1);

  /// Links each node to the next.
  void chain(std::size_t job_class, const std::vector<std::size_t>& path);
};

}  // namespace simcheck::queueing
