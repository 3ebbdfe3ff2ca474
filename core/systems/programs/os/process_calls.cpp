#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>

#include <simcheck/core/systems/programs/os/calls.hpp>

// Starting threads and processes, ending them, and waiting for them.
namespace simcheck::detail::os {
namespace {

/// The real kernel would store real ids, so these are left to us.
constexpr std::uint64_t id_flags = CLONE_PARENT_SETTID | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID;
constexpr std::uint64_t thread_flags =
    CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD;
constexpr std::uint64_t detached = 0x0040'0000;  // Linux ignores it, and musl still passes it.

/// A bound on what a runaway program can take of the real machine.
constexpr std::size_t most_threads = 1000;

bool is_modelled(std::uint64_t flags) {
  flags &= ~(id_flags | CLONE_SETTLS | CLONE_SYSVSEM | detached);
  return flags == thread_flags || (flags & ~std::uint64_t{CLONE_VFORK}) == SIGCHLD ||
         flags == (CLONE_VM | CLONE_VFORK | SIGCHLD);
}

Thread& start_process(Caller& caller, const tracer::Tracee& tracee, bool holds_parent) {
  const Process& parent = caller.own_process();
  Process& child = caller.machine.add_process(parent);
  child.parent = parent.id;
  child.group = parent.group;
  child.session = parent.session;
  child.executable = parent.executable;
  child.actions = parent.actions;
  child.holds_parent = holds_parent;
  return caller.machine.add_thread(child, tracee, child.id);
}

/// The caller of `vfork` waits, with the child's id as its progress.
Result await_vfork(Caller& caller) {
  const auto id = static_cast<int>(caller.call.progress);
  const Process* child = caller.machine.find_process(id);
  return child != nullptr && child->holds_parent ? Result::blocked() : Result::of(id);
}

Result clone_caller(Context& context) {
  Caller& caller = caller_of(context);
  if (context.call.progress != 0) return await_vfork(caller);
  const bool is_clone = context.call.number == SYS_clone;
  std::uint64_t flags = is_clone ? context.argument<std::uint32_t>(0) : SIGCHLD;
  if (context.call.number == SYS_vfork) flags |= CLONE_VM | CLONE_VFORK;
  // Go tries this once, to learn whether the kernel has it.
  if ((flags & CLONE_PIDFD) != 0) return unsupported(EINVAL, "CLONE_PIDFD");
  if (!is_modelled(flags))
    return Result::not_modelled(fmt::format("clone with flags {:#x}", flags));
  std::size_t threads = 0;
  for (const Process& process : caller.machine.processes()) threads += process.threads.size();
  if (threads >= most_threads) {
    return Result::not_modelled(fmt::format("more than {} threads on a node", most_threads));
  }

  const tracer::Tracee tracee = caller.thread.tracee.clone(
      flags & ~(id_flags | CLONE_VFORK), is_clone ? context.argument(1) : 0, context.argument(4));
  Thread& child =
      (flags & CLONE_THREAD) != 0
          ? caller.machine.add_thread(caller.own_process(), tracee, caller.machine.new_id())
          : start_process(caller, tracee, (flags & CLONE_VFORK) != 0);
  // Like the kernel, we ignore a bad address here.
  if ((flags & CLONE_PARENT_SETTID) != 0) static_cast<void>(context.give(2, child.id));
  if ((flags & CLONE_CHILD_SETTID) != 0) {
    static_cast<void>(
        tracer::TraceeMemory(tracee.process_id()).store(context.argument(3), child.id));
  }
  if ((flags & CLONE_CHILD_CLEARTID) != 0) child.clear_at_exit = context.argument(3);
  context.call.progress = static_cast<std::uint64_t>(child.id);
  return (flags & CLONE_VFORK) != 0 ? Result::blocked() : Result::of(child.id);
}

Result exit_process(Context& context) {
  Caller& caller = caller_of(context);
  caller.machine.end_process(caller.own_process(), W_EXITCODE(context.argument<int>(0) & 0xff, 0));
  return {};
}

Result exit_thread(Context& context) {
  Caller& caller = caller_of(context);
  Thread& thread = caller.thread;
  const std::list<Thread>& threads = caller.own_process().threads;
  const auto is_living = [](const Thread& other) { return other.state != Thread::State::ended; };
  if (std::ranges::count_if(threads, is_living) == 1) return exit_process(context);

  // The first thread stays stopped for good, since its id names the process's memory.
  if (&thread != &threads.front()) thread.tracee.exit();
  thread.state = Thread::State::ended;
  if (thread.clear_at_exit != 0 && context.memory.store(thread.clear_at_exit, 0)) {
    wake_futex(caller, thread.clear_at_exit, false, 1);
  }
  return {};
}

/// Finds an ended child. `which` is as `waitpid` has it. Without one, `result` is the call's.
Process* find_ended_child(Caller& caller, int which, int options, Result& result) {
  const Process& parent = caller.own_process();
  result = Result::error(ECHILD);
  for (Process& child : caller.machine.processes()) {
    if (child.parent != parent.id || child.reaped) continue;
    const int group = which == 0 ? parent.group : -which;
    if (which > 0 ? child.id != which : which != -1 && child.group != group) continue;
    if (child.has_ended()) return &child;
    result = (options & WNOHANG) != 0 ? Result::of(0) : Result::blocked();
  }
  return nullptr;
}

Result wait_for_child(Context& context) {
  Result result;
  Process* child = find_ended_child(caller_of(context), context.argument<int>(0),
                                    context.argument<int>(2), result);
  if (child == nullptr) return result;
  child->reaped = true;
  if ((context.argument(1) != 0 && !context.give(1, *child->status).succeeded()) ||
      (context.argument(3) != 0 && !context.give(3, rusage{}).succeeded())) {
    return Result::error(EFAULT);
  }
  return Result::of(child->id);
}

Result wait_for_child_by_id(Context& context) {
  const int type = context.argument<int>(0);
  const int id = context.argument<int>(1);
  const int options = context.argument<int>(3);
  if (type != P_ALL && type != P_PID && type != P_PGID) return Result::error(EINVAL);
  if ((options & WEXITED) == 0) return Result::not_modelled("waitid for a child that stops");
  Result result;
  Process* child = find_ended_child(
      caller_of(context), type == P_ALL ? -1 : (type == P_PID ? id : -id), options, result);
  if (child == nullptr && !result.succeeded()) return result;
  siginfo_t information = {};
  if (child != nullptr) {
    const int status = *child->status;
    information = make_signal(SIGCHLD, WIFEXITED(status) ? CLD_EXITED : CLD_KILLED, child->id);
    information.si_status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    child->reaped = (options & WNOWAIT) == 0;
  }
  return context.argument(2) == 0 ? Result::of(0) : context.give(2, information);
}

/// The process that the first argument names, where 0 is the caller.
Process* named_process(Context& context) {
  const int id = context.argument<int>(0);
  return caller_of(context).machine.find_process(id == 0 ? context.process.id : id);
}

void add_group_calls(sys::Table& table) {
  table.add(SYS_getpgrp,
            [](Context& context) { return Result::of(caller_of(context).own_process().group); });
  for (const int number : {SYS_getpgid, SYS_getsid}) {
    table.add(number, [](Context& context) {
      const Process* process = named_process(context);
      if (process == nullptr) return Result::error(ESRCH);
      return Result::of(context.call.number == SYS_getsid ? process->session : process->group);
    });
  }
  table.add(SYS_setpgid, [](Context& context) {
    Process* process = named_process(context);
    if (process == nullptr) return Result::error(ESRCH);
    process->group = context.argument<int>(1) == 0 ? process->id : context.argument<int>(1);
    return Result::of(0);
  });
  table.add(SYS_setsid, [](Context& context) {
    Process& process = caller_of(context).own_process();
    if (process.group == process.id) return Result::error(EPERM);
    return Result::of(process.group = process.session = process.id);
  });
}

}  // namespace

void add_process_calls(sys::Table& table) {
  for (const int number : {SYS_clone, SYS_fork, SYS_vfork}) table.add(number, clone_caller);
  table.add(SYS_exit, exit_thread);
  table.add(SYS_exit_group, exit_process);
  table.add(SYS_wait4, wait_for_child);
  table.add(SYS_waitid, wait_for_child_by_id);
  table.add(SYS_getpid, [](Context& context) { return Result::of(context.process.id); });
  table.add(SYS_gettid, [](Context& context) { return Result::of(caller_of(context).thread.id); });
  table.add(SYS_getppid,
            [](Context& context) { return Result::of(caller_of(context).own_process().parent); });
  table.add(SYS_set_tid_address, [](Context& context) {
    caller_of(context).thread.clear_at_exit = context.argument(0);
    return Result::of(caller_of(context).thread.id);
  });
  table.add(SYS_sched_yield, [](Context& context) {
    caller_of(context).machine.yield();
    return Result::of(0);
  });
  add_group_calls(table);
}

}  // namespace simcheck::detail::os
