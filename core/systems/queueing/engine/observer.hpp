#pragma once

#include <cstdint>

namespace simcheck::queueing::detail::engine {

class Element;
struct Job;

// clang-format off
enum class Happening : std::uint8_t {
  create, enter, start, preempt, complete,
  // A job ends.
  depart, drop, balk, renege, remove, absorb,
  // A job is kept waiting, or waits no more.
  block, shut_out, orbit, fork, join,
  // It passes a logger or a cache.
  log, hit, miss,
  // These concern no job.
  fail, repair, fire,
};
// clang-format on

/// Is told all that happens in a simulation, as it happens.
class Observer {
 public:
  Observer() = default;
  Observer(const Observer&) = delete;
  Observer& operator=(const Observer&) = delete;
  virtual ~Observer() = default;

  virtual void notice(Happening what, const Element& where, const Job* job) = 0;
};

}  // namespace simcheck::queueing::detail::engine
