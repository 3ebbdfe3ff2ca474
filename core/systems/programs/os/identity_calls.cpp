#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/times.h>
#include <sys/utsname.h>

#include <algorithm>

#include <simcheck/core/systems/programs/os/calls.hpp>
#include <simcheck/core/systems/programs/os/devices.hpp>

// What a program learns of its machine and its user, which is the same wherever it really runs.
namespace simcheck::detail::os {
namespace {

Result tell_names(Context& context) {
  utsname names = {"Linux", "", "6.1.0", "#1 SMP simcheck", "x86_64", "(none)"};
  Word(caller_of(context).machine.node()).text().copy(names.nodename, sizeof names.nodename - 1);
  return context.give(0, names);
}

Result tell_resources(Context& context) {
  struct sysinfo resources = {};
  resources.uptime = context.host.clock().monotonic() / net::second;
  resources.totalram = std::uint64_t{8} << 30;
  resources.freeram = std::uint64_t{6} << 30;
  resources.mem_unit = 1;
  return context.give(0, resources);
}

rlimit limit_of(int resource) {
  // Some programs size tables by the limit on descriptors, or close every one up to it.
  constexpr rlim_t descriptors = 16'384;
  if (resource == RLIMIT_NOFILE) return {descriptors, descriptors};
  if (resource == RLIMIT_CORE) return {0, RLIM_INFINITY};
  return {resource == RLIMIT_STACK ? rlim_t{8} << 20 : RLIM_INFINITY, RLIM_INFINITY};
}

Result set_limit(Context& context) {
  context.step.assumption("limits that programs set on their own resources are not enforced");
  return Result::of(0);
}

Result exchange_limits(Context& context) {
  if (context.argument(2) != 0) set_limit(context);
  return context.argument(3) == 0 ? Result::of(0)
                                  : context.give(3, limit_of(context.argument<int>(1)));
}

Result tell_cores(Context& context) {
  constexpr std::uint64_t first_core = 1;
  if (context.argument<std::uint32_t>(1) < sizeof first_core) return Result::error(EINVAL);
  return context.give(2, first_core).succeeded() ? Result::of(sizeof first_core)
                                                 : Result::error(EFAULT);
}

Result tell_core(Context& context) {
  for (const std::size_t index : {0, 1}) {
    if (context.argument(index) == 0) continue;
    if (!context.give(index, 0).succeeded()) return Result::error(EFAULT);
  }
  return Result::of(0);
}

Result tell_three_ids(Context& context) {
  for (const std::size_t index : {0, 1, 2}) {
    if (!context.give(index, tracer::user_id).succeeded()) return Result::error(EFAULT);
  }
  return Result::of(0);
}

/// An ordinary user may only set the ids that it already has.
template <std::size_t Count>
Result set_ids(Context& context) {
  for (std::size_t index = 0; index < Count; ++index) {
    const auto id = context.argument<std::uint32_t>(index);
    if (id != tracer::user_id && id != ~0U) return Result::error(EPERM);
  }
  return Result::of(0);
}

Result control_process(Context& context) {
  switch (context.argument<int>(0)) {
    case PR_SET_NAME:
    case PR_SET_DUMPABLE:
    case PR_SET_NO_NEW_PRIVS:
    case PR_SET_TIMERSLACK:
    case PR_SET_THP_DISABLE:
    case PR_SET_VMA:
    case PR_CAPBSET_READ:
      return Result::of(0);
    case PR_GET_NAME: {
      const std::string& path = caller_of(context).own_process().executable;
      std::array<char, 16> name = {};
      path.copy(name.data(), name.size() - 1, path.rfind('/') + 1);
      return context.give(1, name);
    }
    default:
      return unsupported(EINVAL, fmt::format("prctl with option {}", context.argument<int>(0)));
  }
}

void add_user_calls(sys::Table& table) {
  for (const int number : {SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid}) {
    table.add(number, [](Context&) { return Result::of(tracer::user_id); });
  }
  for (const int number : {SYS_getresuid, SYS_getresgid}) table.add(number, tell_three_ids);
  for (const int number : {SYS_setuid, SYS_setgid}) table.add(number, set_ids<1>);
  for (const int number : {SYS_setreuid, SYS_setregid}) table.add(number, set_ids<2>);
  for (const int number : {SYS_setresuid, SYS_setresgid}) table.add(number, set_ids<3>);
  for (const int number : {SYS_setgroups, SYS_chroot, SYS_mount, SYS_sethostname, SYS_settimeofday,
                           SYS_clock_settime, SYS_reboot}) {
    table.add(number, [](Context&) { return Result::error(EPERM); });
  }
}

}  // namespace

void add_identity_calls(sys::Table& table) {
  add_user_calls(table);
  table.add(SYS_uname, tell_names);
  table.add(SYS_sysinfo, tell_resources);
  table.add(SYS_getrlimit,
            [](Context& context) { return context.give(1, limit_of(context.argument<int>(0))); });
  table.add(SYS_setrlimit, set_limit);
  table.add(SYS_prlimit64, exchange_limits);
  table.add(SYS_sched_getaffinity, tell_cores);
  table.add(SYS_getcpu, tell_core);
  table.add(SYS_prctl, control_process);
  table.add(SYS_arch_prctl, [](Context& context) {
    return unsupported(EINVAL, fmt::format("arch_prctl with code {:#x}", context.argument(0)));
  });
  table.add(SYS_getrandom, [](Context& context) {
    return fill_at_random(context, {context.memory, context.argument(0), context.argument(1)});
  });

  // Computing takes no simulated time.
  table.add(SYS_getrusage, [](Context& context) { return context.give(1, rusage{}); });
  table.add(SYS_times, [](Context& context) {
    constexpr Nanoseconds tick = 10 * net::millisecond;
    const bool stored = context.argument(0) == 0 || context.give(0, tms{}).succeeded();
    return stored ? Result::of(context.host.clock().monotonic() / tick) : Result::error(EFAULT);
  });

  // The user is in no further group, and priorities and locked memory change only the speed.
  for (const int number : {SYS_getgroups, SYS_sched_setaffinity, SYS_sched_getscheduler,
                           SYS_setpriority, SYS_sched_get_priority_min, SYS_sched_get_priority_max,
                           SYS_mlock, SYS_munlock, SYS_mlockall, SYS_munlockall}) {
    table.add(number, [](Context&) { return Result::of(0); });
  }
  table.add(SYS_sched_getparam, [](Context& context) { return context.give(1, 0); });
  table.add(SYS_getpriority, [](Context&) { return Result::of(20); });  // It stands for 0.
}

}  // namespace simcheck::detail::os
