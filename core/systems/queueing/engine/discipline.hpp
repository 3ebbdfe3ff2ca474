#pragma once

#include <memory>

#include <simcheck/core/systems/queueing/engine/job.hpp>

namespace simcheck::queueing::detail::engine {

/// The next thing that service alone brings about.
struct Due {
  double time = never;
  Job* job = nullptr;  // That completes then, if that is known.
};

/// Decides which of a station's jobs are served, and how fast. It tells the station through
/// `begin_service` and `suspend_service`. Each event that changes anything ends with `dispatch` and
/// then `plan`.
class Discipline : public Part {
 public:
  /// A job has entered.
  virtual void add(Job& job) = 0;

  /// A job goes, whether waiting or in service, finished or not.
  virtual void remove(Job& job) = 0;

  /// Gives work to the servers that have fallen free.
  virtual void dispatch() {}

  /// Sets the speeds that hold from now on, and the station's levels of busy servers.
  virtual Due plan() = 0;

  /// What was due has come. Returns the job that has completed, if any.
  virtual Job* finish(Job* expected) { return expected; }
};

/// For the station's scheduling.
std::unique_ptr<Discipline> make_discipline(Station& station);

namespace disciplines {

std::unique_ptr<Discipline> make_buffered(Station& station);
std::unique_ptr<Discipline> make_sharing(Station& station);
std::unique_ptr<Discipline> make_levelling(Station& station);
std::unique_ptr<Discipline> make_polling(Station& station);
std::unique_ptr<Discipline> make_pass_and_swap(Station& station);

}  // namespace disciplines

}  // namespace simcheck::queueing::detail::engine
