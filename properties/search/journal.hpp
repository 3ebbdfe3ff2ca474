#pragma once

#include <simcheck/core/kernel/run/run.hpp>
#include <simcheck/properties/search/channel.hpp>

namespace simcheck::detail::search {

/// Writes each step down before it is taken, so that a crash cannot take the record with it.
class Journal final : public run::Watcher {
 public:
  explicit Journal(const Spool& spool) : spool_(&spool) {}

  /// For a crash before the run's start is complete.
  void begin(const run::Setup& setup);

  void before_step(run::Run& run) override { write_step(run); }
  void during_step(run::Run& run) override { write_step(run); }
  void after_step(run::Run& run) override;

  /// The set-up and steps of the last run that was written to the spool.
  static run::Record read(const Spool& spool);

 private:
  void write_step(const run::Run& run);

  const Spool* spool_;
};

}  // namespace simcheck::detail::search
