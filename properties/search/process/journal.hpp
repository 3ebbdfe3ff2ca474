#pragma once

#include <simcheck/core/kernel/run/run.hpp>
#include <simcheck/core/kernel/run/unfinished_draws.hpp>
#include <simcheck/properties/search/process/channel.hpp>

namespace simcheck::detail::process {

/// Writes each step down before it is taken, so that a crash cannot take the record with it.
class Journal final : public run::Watcher, private run::UnfinishedDraws {
 public:
  explicit Journal(const MemoryFile& file) : file_(&file) {}

  /// For a crash before the run's start is complete.
  void begin(const run::Setup& setup, const std::optional<run::RecordedStep>& start = {});

  void during_start(run::Run& run) override;
  void before_step(run::Run& run) override;
  void during_step(run::Run& run) override;
  void after_step(run::Run& run) override;

  /// The set-up and steps of the last run that was written to the file.
  static run::Record read(const MemoryFile& file);

 private:
  void note_unfinished(const run::Choice& so_far) override;
  void note_rules(const run::Run& run);

  const MemoryFile* file_;
  bool has_rules_ = false;
  std::size_t choices_written_ = 0;  // Of the step in progress.
};

}  // namespace simcheck::detail::process
