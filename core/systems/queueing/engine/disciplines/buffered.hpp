#pragma once

#include <simcheck/core/systems/queueing/engine/disciplines/service_groups.hpp>

namespace simcheck::queueing::detail::engine::disciplines {

/// The disciplines that give each job in service a whole server, and keep the rest in one line.
class Buffered : public Discipline {
 public:
  /// What a line is sorted by.
  enum class Key : std::uint8_t { none, size, mean, deadline, remaining, shadow };

  struct Order {
    Key key = Key::none;
    bool largest_first = false;
    bool by_priority = false;   // Before the key.
    bool latest_first = false;  // After it.
  };

  Buffered(Station& station, Order order) : station_(station), groups_(station), order_(order) {}

  void add(Job& job) override;
  void remove(Job& job) override;
  void dispatch() override;
  Due plan() override { return groups_.plan(); }

 protected:
  [[nodiscard]] Rank rank_of(const Job& job) const;

  /// The job whose turn it is. Requires that one waits.
  virtual Job& take_next() { return line_.pop(); }

  /// May free a server for a newcomer, when all are busy. Returns whether it did.
  virtual bool make_way_for(const Job& /*newcomer*/) { return false; }

  Station& station_;
  ServiceGroups groups_;
  JobHeap line_;
  Order order_;
};

/// A newcomer that ranks before the last job in service takes its server.
class Preemptive : public Buffered {
 public:
  /// With `restarts`, the victim's work is lost, and it draws a new size.
  Preemptive(Station& station, Order order, bool restarts = false)
      : Buffered(station, order), restarts_(restarts) {}

 protected:
  bool make_way_for(const Job& newcomer) override;
  [[nodiscard]] virtual bool displaces(const Job& newcomer, const Job& victim) const;

 private:
  /// The job in service for which this is largest is the victim.
  [[nodiscard]] Rank exposure(const Job& job, const Job& newcomer) const;

  bool restarts_;
};

}  // namespace simcheck::queueing::detail::engine::disciplines
