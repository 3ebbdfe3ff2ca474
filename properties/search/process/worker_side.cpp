#include <sys/single_threaded.h>

#include <cstdio>
#include <cstring>
#include <ctime>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/base/own_threads.hpp>
#include <simcheck/properties/search/process/message.hpp>
#include <simcheck/properties/search/process/worker_side.hpp>

namespace simcheck::detail::process {
namespace {

SharedPage* own_page = nullptr;

void note_broken_assertion(const char* message) {
  auto& room = own_page->broken_assertion;
  std::string_view(message).copy(room.data(), room.size() - 1);
}

std::int64_t nanoseconds_on(clockid_t clock) {
  timespec time = {};
  ::clock_gettime(clock, &time);
  return (std::int64_t{time.tv_sec} * 1'000'000'000) + time.tv_nsec;
}

}  // namespace

run::RunOptions WorkerSide::run_options() {
  link_->page().has_failed.store(false, std::memory_order_relaxed);
  return {.heartbeat = &link_->page().threads[0].heartbeat, .watchers = {this}};
}

/// Whatever kills the worker before the run is over, this is the failure that is reported.
void WorkerSide::on_failure(run::Run& run) {
  SharedPage& page = link_->page();
  model::Failure failure = run.failure().value();
  if (failure.message.size() > page.failure.size() / 2)
    failure.message.resize(page.failure.size() / 2);
  const std::string bytes = encode(failure);
  if (bytes.size() > page.failure.size()) return;
  bytes.copy(page.failure.data(), bytes.size());
  page.has_failed = true;
}

run::RunOptions WorkerSide::journalled_run_options(const run::Setup& setup,
                                                   const std::optional<run::RecordedStep>& start) {
  journal_.begin(setup, start);
  run::RunOptions options = run_options();
  options.watchers.push_back(&journal_);
  return options;
}

void WorkerSide::announce_run(std::uint64_t number) const {
  link_->page().run.store(number, std::memory_order_relaxed);
}

void WorkerSide::check_for_leaks() const {
  link_->page().has_failed = false;
  die_if_leaking();
}

model::Heartbeat& WorkerSide::attach_thread(unsigned index) const {
  SIMCHECK_ASSERT(index < SharedPage::max_threads);
  SharedPage& page = link_->page();
  unsigned last = page.last_thread;
  while (last < index && !page.last_thread.compare_exchange_weak(last, index)) continue;
  note_crashes_of_this_thread(index);
  return page.threads[index].heartbeat;
}

std::span<char> WorkerSide::note(unsigned index) const {
  return link_->page().threads.at(index).note;
}

void WorkerSide::send(MessageKind kind, std::string_view text) const {
  link_->channel.send(static_cast<char>(kind) + std::string(text));
}

void WorkerSide::serve() {
  own_page = &link_->page();
  base::on_broken_assertion(note_broken_assertion);
  note_crashes_in(own_page->crash);
  while (const std::optional<std::string> request = link_->channel.receive()) {
    Performer perform = nullptr;
    std::memcpy(static_cast<void*>(&perform), request->data(), sizeof perform);
    MessageKind kind = MessageKind::reply;
    std::string answer;
    try {
      answer = perform(std::string_view(*request).substr(sizeof perform), *this);
    } catch (const base::UsageError& error) {
      kind = MessageKind::usage_error;
      answer = error.what();
    } catch (...) {
      kind = MessageKind::error;
      answer = model::current_exception_failure().message;
    }
    own_page->has_failed = false;
    // Only a dying worker's output is ever read.
    std::fflush(stdout);
    link_->output.resize(0);
    send(kind, answer);
  }
}

bool other_threads_ran() {
  // The flag is inherited through a fork, so it can only rule threads out. The process's clock
  // includes threads that have ended. It is read first, so with one thread it is never ahead.
  if (__libc_single_threaded != 0 || base::has_own_threads) return false;
  const std::int64_t of_process = nanoseconds_on(CLOCK_PROCESS_CPUTIME_ID);
  return of_process > nanoseconds_on(CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace simcheck::detail::process
