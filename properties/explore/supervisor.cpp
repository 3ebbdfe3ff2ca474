#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <memory>
#include <new>

#include <simcheck/core/kernel/base/thread_pool.hpp>
#include <simcheck/properties/explore/distributed/trap.hpp>
#include <simcheck/properties/explore/monitor.hpp>
#include <simcheck/properties/explore/supervisor.hpp>
#include <simcheck/properties/ranks/ranks.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/process/watched.hpp>

namespace simcheck::detail::explore {
namespace {

/// A position that a worker writes, and that is still there when the worker has died.
class SharedPosition {
 public:
  SharedPosition()
      : page_(::mmap(nullptr, sizeof(Position), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                     -1, 0)) {
    if (page_ == MAP_FAILED) throw std::bad_alloc();
    std::construct_at(&get());
  }
  SharedPosition(const SharedPosition&) = delete;
  SharedPosition& operator=(const SharedPosition&) = delete;
  ~SharedPosition() { ::munmap(page_, sizeof(Position)); }

  [[nodiscard]] Position& get() const { return *static_cast<Position*>(page_); }

 private:
  void* page_;
};

/// What came of one worker: a report, or else its death.
struct Attempt {
  std::optional<SupervisedReport> result;
  model::Failure death;
  Position position;
  run::Record journal;  // Meaningful if the position is journalled.
};

SupervisedReport search_with_peers(const registry::Model& model, const run::Setup& setup,
                                   ExploreOptions options) {
  options.monitor->before_threads();
  ranks::Ranks ranks = ranks::Ranks::join();
  options.peers = &ranks;
  if (!ranks.is_first()) options.progress = {};
  const distributed::CrashTraps traps;
  ExploreReport report = explore(model, setup, options);
  const ranks::Ranks::Traffic traffic = ranks.traffic();
  return {std::move(report), ranks.rank(), ranks.size(), ranks.sum(traffic.bytes),
          ranks.sum(traffic.messages)};
}

class Supervisor {
 public:
  Supervisor(const registry::Model& model, const run::Setup& setup, const ExploreOptions& options,
             const Supervision& supervision)
      : model_(&model), setup_(&setup), options_(options), supervision_(supervision) {}

  SupervisedReport run() {
    Attempt attempt = search();
    if (attempt.result) return std::move(*attempt.result);

    // A death has a position only if the search goes the same way again.
    const model::Failure first_death = attempt.death;
    supervision_.mpi = false;
    options_.jobs = 1;
    if (options_.seconds) *options_.seconds *= 2 * base::available_cores();
    orders_.hunt_leaks = first_death.property == process::leak_property;
    if (attempt.position.threaded || orders_.hunt_leaks) attempt = search();
    if (attempt.result) return without_record(first_death, std::move(*attempt.result));

    std::optional<SupervisedReport> found = record_of(attempt);
    if (attempt.position.vetting && (!found || first_death.property != process::hang_property)) {
      if (std::optional<SupervisedReport> shorter = search_past_vetting())
        return std::move(*shorter);
    }
    return found ? std::move(*found) : without_record(first_death, {});
  }

 private:
  /// Has a new worker search under the present options and orders.
  [[nodiscard]] Attempt search(bool hurried = false) const {
    const SharedPosition position;
    const process::MemoryFile journal_file;
    const auto work = [&](process::WorkerSide& worker) {
      process::Journal journal(journal_file);
      Monitor monitor(worker, journal, position.get(), orders_);
      return process::encode(search_in(worker, monitor));
    };
    const auto show = [this](const std::string& bytes) {
      options_.progress(process::decode<Progress>(bytes));
    };
    process::Timeout timeout = supervision_.timeout;
    timeout.hurried = hurried;

    process::Watched watched = process::run_watched(work, timeout, show);
    if (watched.reply) return {process::decode<SupervisedReport>(*watched.reply)};
    return {
        {}, std::move(watched.death.value()), position.get(), process::Journal::read(journal_file)};
  }

  SupervisedReport search_in(process::WorkerSide& worker, Monitor& monitor) const {
    ExploreOptions options = options_;
    options.monitor = &monitor;
    if (options.progress) {
      options.progress = [&worker](const Progress& progress) {
        worker.progress(process::encode(progress));
      };
    }
    if (supervision_.mpi) return search_with_peers(*model_, *setup_, options);
    SupervisedReport result{explore(*model_, *setup_, options)};
    monitor.leave_model();
    if (!result.report.finding) worker.check_for_leaks();
    return result;
  }

  /// Repeats a search that died, this time with a journal at that position.
  std::optional<SupervisedReport> record_of(const Attempt& died) {
    if (died.position.in == Position::In::neither || process::interrupted()) return std::nullopt;
    orders_.suspect = died.position;
    const bool hung = died.death.property == process::hang_property;
    Attempt attempt = search(hung);
    // A hurried watchdog may have taken an earlier, slow step for the hang.
    if (hung && !attempt.result && !attempt.position.journalled) attempt = search();
    orders_.suspect.reset();
    if (attempt.result) return attempt.result->report.finding ? attempt.result : std::nullopt;
    if (!attempt.position.journalled) return std::nullopt;

    ExploreReport report{died.position.progress};
    report.verdict = verdict::Verdict::failed;
    report.traversal = traversal_for(*model_, options_);
    attempt.journal.failure = attempt.death;
    const std::size_t events = attempt.journal.steps.size();
    report.shortest =
        events == 0 || (died.position.in == Position::In::state && died.position.shortest);
    report.finding = {.record = std::move(attempt.journal), .original_events = events};
    return SupervisedReport{std::move(report)};
  }

  /// A random walk died. The search itself would find the same by a shorter way.
  std::optional<SupervisedReport> search_past_vetting() {
    constexpr std::uint64_t most_states = 1'000'000;  // A second or so. Shrinking does the rest.
    orders_.skip_vetting = true;
    options_.max_states = std::min(options_.max_states.value_or(most_states), most_states);
    Attempt attempt = search();
    if (!attempt.result) return record_of(attempt);
    const std::optional<verdict::Finding>& finding = attempt.result->report.finding;
    return finding && !finding->nondeterministic ? std::move(attempt.result) : std::nullopt;
  }

  [[nodiscard]] SupervisedReport without_record(const model::Failure& death,
                                                SupervisedReport result) const {
    ExploreReport& report = result.report;
    report.traversal = traversal_for(*model_, options_);
    if (report.verdict == verdict::Verdict::failed) return result;
    report.verdict = verdict::Verdict::inconclusive;
    report.complete = false;
    report.doubts.push_back(fmt::format(
        "the search died, but no run of the model on one thread does. A model that touches global "
        "variables needs --jobs 1. The cause was: {}",
        death.message));
    return result;
  }

  const registry::Model* model_;
  const run::Setup* setup_;
  ExploreOptions options_;
  Supervision supervision_;
  Orders orders_;
};

}  // namespace

SupervisedReport explore_in_worker(const registry::Model& model, const run::Setup& setup,
                                   const ExploreOptions& options, const Supervision& supervision) {
  if (process::under_debugger() && !supervision.mpi) return {explore(model, setup, options)};
  const process::Stopwatch stopwatch;
  SupervisedReport result = Supervisor(model, setup, options, supervision).run();
  if (result.report.finding) {
    result.report.seconds = result.report.finding->seconds_to_find = stopwatch.seconds();
  }
  return result;
}

}  // namespace simcheck::detail::explore
