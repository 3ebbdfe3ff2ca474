#include <sys/syscall.h>

#include <simcheck/core/systems/programs/os/calls.hpp>

namespace simcheck::detail::os {
namespace {

/// Old kernels and sandboxes lack these, so the programs that use them have another way.
void add_optional_calls(sys::Table& table) {
  constexpr int cachestat = 451;
  constexpr int fchmodat2 = 452;
  for (const int number : {SYS_clone3,
                           SYS_rseq,
                           SYS_membarrier,
                           SYS_io_uring_setup,
                           SYS_io_setup,
                           SYS_openat2,
                           SYS_pidfd_open,
                           SYS_pidfd_send_signal,
                           SYS_sendmmsg,
                           SYS_recvmmsg,
                           SYS_splice,
                           SYS_timer_create,
                           SYS_inotify_init,
                           SYS_inotify_init1,
                           SYS_memfd_create,
                           SYS_get_mempolicy,
                           SYS_set_mempolicy,
                           SYS_mbind,
                           SYS_perf_event_open,
                           SYS_pkey_alloc,
                           SYS_futex_waitv,
                           SYS_landlock_create_ruleset,
                           SYS_sched_getattr,
                           SYS_mincore,
                           SYS_capget,
                           cachestat,
                           fchmodat2}) {
    table.add(number, [](Context& context) {
      return unsupported(ENOSYS, sys::name_of_call(context.call.number));
    });
  }
  for (const int number : {SYS_getxattr, SYS_lgetxattr, SYS_fgetxattr, SYS_listxattr,
                           SYS_llistxattr, SYS_flistxattr}) {
    table.add(number, [](Context&) { return unsupported(ENOTSUP, "extended attributes"); });
  }
}

}  // namespace

Result make_own_call(Caller& caller, sys::Call call) {
  sys::OwnMemory memory;
  Caller own{{call, memory, caller.process, caller.host, caller.step, caller.disk},
             caller.machine,
             caller.thread};
  Result result = call_table().handle(own);
  const bool is_partial = result.kind == Result::Kind::blocked && call.progress > 0;
  return is_partial ? Result::of(static_cast<std::int64_t>(call.progress)) : result;
}

const sys::Table& call_table() {
  static const sys::Table table = [] {
    sys::Table calls;
    sys::add_file_calls(calls);
    add_real_file_calls(calls);
    sys::add_clock_calls(calls);
    net::add_network_calls(calls);
    add_process_calls(calls);
    add_exec_call(calls);
    add_futex_call(calls);
    add_signal_calls(calls);
    add_identity_calls(calls);
    add_optional_calls(calls);
    return calls;
  }();
  return table;
}

}  // namespace simcheck::detail::os
