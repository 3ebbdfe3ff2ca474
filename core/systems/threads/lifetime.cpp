#include <fmt/format.h>
#include <unwind.h>

#include <array>
#include <cerrno>
#include <climits>
#include <exception>
#include <utility>

#include <simcheck/core/systems/threads/accesses.hpp>
#include <simcheck/core/systems/threads/findings.hpp>
#include <simcheck/core/systems/threads/lifetime.hpp>
#include <simcheck/core/systems/threads/locks.hpp>
#include <simcheck/core/systems/threads/memory/snapshot.hpp>
#include <simcheck/core/systems/threads/runtime.hpp>

namespace simcheck::detail::threads {
namespace {

std::array<void (*)(void*), first_key_of_a_run> older_key_destructors = {};

/// What partial-order reduction knows a thread's end and its cancellation as.
std::uint64_t life_object_of(const Thread& thread) { return thread.name.key(); }

void call(Thread& thread, Cleanup cleanup) {
  const UserScope scope(thread);
  cleanup.function(cleanup.argument);
}

/// The newest first. One may add another.
void run_cleanups(Thread& thread, std::vector<Cleanup>& cleanups) {
  while (!cleanups.empty()) {
    const Cleanup cleanup = cleanups.back();
    cleanups.pop_back();
    call(thread, cleanup);
  }
}

/// `Thread::specific` interleaves the keys of the run with the older ones, to stay short.
void run_key_destructors(Thread& thread) {
  for (int round = 0; round < PTHREAD_DESTRUCTOR_ITERATIONS; ++round) {
    for (std::size_t i = 0; i < thread.specific.size(); ++i) {
      void* const value = std::exchange(thread.specific[i], nullptr);
      if (value == nullptr) continue;
      const auto destructor =
          i % 2 == 0 ? older_key_destructors[i / 2] : thread.runtime->key_destructors.at(i / 2);
      if (destructor != nullptr) call(thread, {destructor, value});
    }
  }
}

[[noreturn]] void finish_thread(Thread& thread) {
  Runtime& runtime = *thread.runtime;
  thread.cancel_enabled = false;
  run_cleanups(thread, thread.destructors);
  run_key_destructors(thread);
  // After `pthread_exit` in `main`, the process ends with its last thread.
  if (runtime.living() == 1) {
    for (const auto& ended : runtime.threads()) acquire(thread, ended->clock);
    exit_process(thread, 0, true);
  }
  runtime.step().writes(life_object_of(thread));
  if (Trace* trace = runtime.step().trace()) trace->log("ends");
  if (thread.joiner != nullptr && thread.joiner->state == Thread::State::blocked) {
    runtime.wake(*thread.joiner);
  }
  runtime.end_thread(thread);
}

/// Nothing here catches an exception, so `std::terminate` still sees the stack that threw it.
void run_thread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  thread.runtime->enter(thread);
  void* result = nullptr;
  base::in_code_under_test = true;
  result = thread.function(thread.argument);
  base::in_code_under_test = false;
  thread.result = result;
  finish_thread(thread);
}

void run_main_thread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  const std::function<void()>& main = thread.runtime->main;
  thread.runtime->enter(thread);
  std::set_terminate(report_termination);  // The snapshot undoes this.
  base::in_code_under_test = true;
  main();
  base::in_code_under_test = false;
  thread.caller = 0;
  exit_process(thread, 0, true);
}

/// A thread is named after its parent, so that its name does not depend on the schedule: the
/// children of `main` are t1 and t2, and those of t2 are t2.1 and t2.2.
Word name_of_child(Thread& parent) {
  // Threads that each start the next would otherwise get names of quadratic length in all.
  constexpr std::size_t longest_stem = 64;
  ++parent.children;
  if (parent.index == 0) return {"t", parent.children};
  const std::string stem = parent.name.text() + '.';
  if (stem.size() > longest_stem) return {"thread", parent.runtime->threads().size()};
  return {Word::intern(stem), parent.children};
}

}  // namespace

void start_main_thread(Runtime& runtime, std::function<void()> main) {
  runtime.main = std::move(main);
  runtime.add_thread("main", run_main_thread).clock.advance(0);
}

void create_thread(Thread& parent, pthread_t* handle, void* (*function)(void*), void* argument,
                   bool detached) {
  Runtime& runtime = *parent.runtime;
  if (runtime.threads().size() == machine::most_threads) {
    report_unmodelled(parent,
                      fmt::format("starts more than {} threads in one run", machine::most_threads));
  }
  Thread& child = runtime.add_thread(name_of_child(parent), run_thread);
  child.function = function;
  child.argument = argument;
  child.detached = detached;
  child.signal_mask = parent.signal_mask;
  *handle = child.fiber->handle();
  release(parent, child.clock);
  child.clock.advance(child.index);
  runtime.note_progress();
  if (runtime.step().trace() != nullptr) narrate(parent, "starts " + child.name.text());
  runtime.point(parent, {"goes on"});
}

Thread* thread_of(Runtime& runtime, pthread_t handle) {
  if (!machine::stacks.contains(handle)) return nullptr;
  const std::size_t index = machine::Fiber::index_of(handle);
  return index < runtime.threads().size() ? runtime.threads()[index].get() : nullptr;
}

int join_thread(Thread& thread, pthread_t handle, void** result, Nanoseconds deadline) {
  Runtime& runtime = *thread.runtime;
  Thread* const target = thread_of(runtime, handle);
  if (target == nullptr) return ESRCH;
  if (target == &thread) return EDEADLK;
  // A join that waits for ever does the same whenever it begins, so it needs no scheduling point.
  if (deadline != never) runtime.point(thread, {"tries to join a thread"});
  if (target->detached || target->joiner != nullptr) return EINVAL;
  runtime.step().reads(life_object_of(*target));
  while (target->state != Thread::State::ended) {
    if (deadline == at_once) return EBUSY;
    exit_if_cancelled(thread);
    target->joiner = &thread;
    thread.next = {"goes on"};
    const bool woken = runtime.block(thread, {nullptr, target, deadline, true});
    target->joiner = nullptr;
    runtime.step().reads(life_object_of(*target));
    if (!woken) return ETIMEDOUT;
  }
  target->detached = true;
  acquire(thread, target->clock);
  if (result != nullptr) *result = target->result;
  if (runtime.step().trace() != nullptr) narrate(thread, "joins " + target->name.text());
  return 0;
}

int detach_thread(Thread& thread, pthread_t handle) {
  Thread* const target = thread_of(*thread.runtime, handle);
  if (target == nullptr) return ESRCH;
  return std::exchange(target->detached, true) ? EINVAL : 0;
}

int cancel_thread(Thread& thread, pthread_t handle) {
  Runtime& runtime = *thread.runtime;
  Thread* const target = thread_of(runtime, handle);
  if (target == nullptr) return ESRCH;
  runtime.point(thread, {"cancels a thread"});
  runtime.step().writes(life_object_of(*target));
  if (runtime.step().trace() != nullptr) narrate(thread, "cancels " + target->name.text());
  const bool is_waiting = target->state == Thread::State::blocked && target->wait.can_be_cancelled;
  if (target->cancels_anywhere && !is_waiting && target->state != Thread::State::ended) {
    report_unmodelled(thread, "cancels a running thread asynchronously");
  }
  target->cancel_requested = true;
  runtime.note_progress();
  if (is_waiting && target->cancel_enabled) {
    if (target->wait.object != nullptr) runtime.step().writes(target->wait.object->address);
    target->woken_to_cancel = true;
    runtime.wake(*target);
  }
  return 0;
}

void exit_thread(Thread& thread, void* result) {
  thread.result = result;
  thread.cancel_enabled = false;
  const auto at_each_frame = [](int /*version*/, _Unwind_Action action,
                                _Unwind_Exception_Class /*kind*/, _Unwind_Exception* /*exception*/,
                                _Unwind_Context* /*frame*/, void* exiting) {
    if ((action & _UA_END_OF_STACK) == 0) return _URC_NO_REASON;
    base::in_code_under_test = false;
    finish_thread(*static_cast<Thread*>(exiting));
  };
  // Thread-local, since the frames that could hold it are about to be used again.
  static constinit thread_local _Unwind_Exception unwinding = {};
  unwinding.exception_cleanup = [](_Unwind_Reason_Code, _Unwind_Exception*) { std::abort(); };
  _Unwind_ForcedUnwind(&unwinding, at_each_frame, &thread);
  std::abort();
}

void exit_if_cancelled(Thread& thread) {
  thread.runtime->step().reads(life_object_of(thread));
  if (thread.cancel_requested && thread.cancel_enabled) exit_thread(thread, PTHREAD_CANCELED);
}

void exit_process(Thread& thread, int status, bool cleanly) {
  Runtime& runtime = *thread.runtime;
  if (status != 0) {
    report_crash(thread, fmt::format("exit({})", status),
                 fmt::format("exits with status {}", status));
  }
  const auto let_others_run = [&] {
    if (runtime.living() > 1) runtime.point(thread, {"exits", nullptr, Operation::Kind::exit});
  };
  let_others_run();
  if (cleanly && (!thread.destructors.empty() || !runtime.exit_handlers.empty())) {
    run_cleanups(thread, thread.destructors);
    run_cleanups(thread, runtime.exit_handlers);
    let_others_run();
  }
  if (cleanly) memory::Snapshot::instance().flush_new_streams();
  if (Trace* trace = runtime.step().trace()) trace->log("exits");
  runtime.end_process(thread);
}

void remember_key_destructor(pthread_key_t key, void (*destructor)(void*)) {
  older_key_destructors.at(key) = destructor;
}

bool is_key(const Runtime& runtime, pthread_key_t key) {
  return key < first_key_of_a_run + runtime.key_destructors.size();
}

void*& specific_value(Thread& thread, pthread_key_t key) {
  const std::size_t index = key < first_key_of_a_run
                                ? 2 * std::size_t{key}
                                : (2 * std::size_t{key - first_key_of_a_run}) + 1;
  if (index >= thread.specific.size()) thread.specific.resize(index + 1);
  return thread.specific[index];
}

}  // namespace simcheck::detail::threads
