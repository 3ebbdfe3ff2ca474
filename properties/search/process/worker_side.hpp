#pragma once

#include <span>
#include <string>
#include <string_view>

#include <simcheck/properties/search/process/journal.hpp>
#include <simcheck/properties/search/process/link.hpp>

namespace simcheck::detail::process {

/// What a task may use of the worker in which it runs.
class WorkerSide final : private run::Watcher {
 public:
  explicit WorkerSide(const Link& link) : link_(&link), journal_(link.journal) {}

  /// Options for one run, with which the search can see a hang and learn the first failure.
  run::RunOptions run_options();

  /// The same, and the steps survive a crash too. That costs a system call for each. `start`
  /// is what the journal says of the start's choices until it has seen one.
  run::RunOptions journalled_run_options(const run::Setup& setup,
                                         const std::optional<run::RecordedStep>& start);

  /// Says which numbered run is next, for the case that it kills the worker.
  void announce_run(std::uint64_t number) const;

  /// Under LeakSanitizer, ends this process with a report if memory has leaked.
  void check_for_leaks() const;

  /// Whether the search wants the task to end early, with a reply.
  [[nodiscard]] bool should_stop() const { return link_->page().stop; }

  /// Sends a line to the search while the task goes on. Only one thread may call this at a time.
  void progress(std::string_view text) const { send(MessageKind::progress, text); }

  /// Has the calling thread watched for crashes and hangs. The worker's first thread is number 0.
  model::Heartbeat& attach_thread(unsigned index) const;

  /// Memory of a thread's own that the search can read after the worker has died.
  [[nodiscard]] std::span<char> note(unsigned index) const;

  /// A worker's life: it performs tasks until its search closes the channel.
  void serve();

 private:
  void on_failure(run::Run& run) override;
  void send(MessageKind kind, std::string_view text) const;

  const Link* link_;
  Journal journal_;
};

/// Turns a task's bytes into its reply's. A worker is a copy of the process that asks, so a request
/// can name one of these by its address.
using Performer = std::string (*)(std::string_view task, WorkerSide& worker);

/// Whether any thread but the calling one has run in this process since it was forked.
bool other_threads_ran();

}  // namespace simcheck::detail::process
