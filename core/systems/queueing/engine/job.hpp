#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <vector>

#include <simcheck/core/systems/queueing/engine/calendar.hpp>

namespace simcheck::queueing::detail::engine {

class Element;
class Station;
struct Family;

enum class JobState : std::uint8_t {
  gone,
  moving,
  waiting,
  in_service,
  blocked,   // By a full station. With an `origin`, it keeps its server there.
  shut_out,  // By a region.
  orbiting,
  forked,  // Its tasks stand for it.
  joining,
  held_up,  // At a node that sends nothing while an earlier job is blocked.
};

/// Tickets come from one counter, so they order whatever happens at the same instant.
using Ticket = std::uint64_t;

struct Job {
  static constexpr double undrawn = -1;
  static constexpr std::uint32_t unpicked = ~std::uint32_t{0};

  // Its visit to a station.
  std::uint32_t heap_position = 0;
  std::uint32_t group = 0;  // Where the discipline keeps it.
  std::uint16_t job_class = 0;
  JobState state = JobState::gone;
  bool counted = false;           // In the queue length of `at`.
  std::uint32_t link = unpicked;  // The way out, if that is picked before service.
  Ticket arrival = 0;
  Ticket start = 0;  // Of its latest spell of service.
  double arrived = 0;
  double size = undrawn;
  double remaining = undrawn;  // Not kept up to date during service.
  Element* at = nullptr;       // Where it is, or what it waits to enter.

  Job* ahead = nullptr;  // Its neighbours in a line that is in order of arrival.
  Job* behind = nullptr;

  // The station that it has just finished at, until it has found a place elsewhere.
  Station* origin = nullptr;
  std::uint16_t origin_class = 0;
  bool holds_server = false;

  bool closed = false;
  std::uint16_t region_class = 0;  // That the regions count it as.
  std::uint64_t regions = 0;       // A bit for each that it is inside.

  std::uint64_t id = 0;
  double entered = 0;  // The network.
  double deadline = never;
  Family* family = nullptr;  // If it is a task.
  double shadow_finish = 0;  // Under FSP.
  std::uint32_t attempts = 0;
  std::uint32_t target_position = 0;
  Timer timer;  // Of its patience, its retrial or its move.

  // The node that it has just left, if blocking the job would hold that node up.
  Element* sender = nullptr;
  bool holds_sender = false;
};

/// The tasks that one job was forked into.
struct Family {
  Job* parent = nullptr;  // Null once a join has released it.
  std::size_t fork = 0;
  std::size_t size = 0;
  std::size_t outstanding = 0;  // Tasks that have neither ended nor reached a join.
  bool lost_task = false;       // A task was lost.
  std::vector<Job*> joining;
};

/// Objects that keep their addresses, and are reused so that a warm run allocates nothing.
template <class T>
class Pool {
 public:
  /// As it was left.
  T& take() {
    if (spare_.empty()) return all_.emplace_back();
    T* const object = spare_.back();
    spare_.pop_back();
    return *object;
  }

  void give_back(T& object) { spare_.push_back(&object); }

  /// Spare ones included.
  [[nodiscard]] const std::deque<T>& all() const { return all_; }

 private:
  std::deque<T> all_;
  std::vector<T*> spare_;
};

/// A place in line. The smallest goes first.
struct Rank {
  double key = 0;
  std::int64_t order = 0;
  int priority = 0;  // Counts before the other two.

  bool operator<(const Rank& other) const {
    if (priority != other.priority) return priority < other.priority;
    return key != other.key ? key < other.key : order < other.order;
  }
};

/// Jobs by rank. A job is in at most one at a time.
class JobHeap {
 public:
  struct Entry {
    Rank rank;
    Job* job;

    bool operator<(const Entry& other) const { return rank < other.rank; }
  };

  [[nodiscard]] bool empty() const { return entries_.empty(); }
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] const Entry& top() const { return entries_.top(); }
  const Entry& operator[](std::size_t position) const { return entries_[position]; }
  [[nodiscard]] auto begin() const { return entries_.begin(); }
  [[nodiscard]] auto end() const { return entries_.end(); }

  // Passing a rank through memory, just after writing it, stalls the processor.
  [[gnu::always_inline]] void push(Job& job, Rank rank) { entries_.push({rank, &job}, Placed{}); }
  Job& pop() { return *entries_.pop(Placed{}).job; }
  Rank remove(const Job& job) { return entries_.remove(job.heap_position, Placed{}).rank; }

 private:
  struct Placed {
    void operator()(const Entry& entry, std::size_t position) const {
      entry.job->heap_position = static_cast<std::uint32_t>(position);
    }
  };

  simcheck::detail::base::EventQueue<Entry> entries_;
};

/// By `key`, and then by arrival.
inline Rank earliest_first(const Job& job, double key = 0) {
  return {key, static_cast<std::int64_t>(job.arrival)};
}

}  // namespace simcheck::queueing::detail::engine
