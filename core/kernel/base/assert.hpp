#pragma once

/// States what must hold if simcheck itself is right. It is checked in every build. A mistake in
/// the user's code is no case for it: that gets an exception with a message.
#define SIMCHECK_ASSERT(...)                                \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) != 0 \
       ? void()                                             \
       : ::simcheck::detail::base::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))

namespace simcheck::detail::base {

/// The exit code of a process in which an assertion broke. It is that of any other error, so it can
/// never be taken for a verdict.
inline constexpr int internal_error_exit_code = 1;

/// Says that simcheck is at fault, and ends the process. It throws nothing, because the model under
/// test could catch that, or the run could report it as the model's own failure.
[[noreturn, gnu::cold]] void fail_assertion(const char* condition, const char* file, int line);

/// Has `handler` called with the message before the process ends. A worker uses this to tell its
/// search that the death which follows is no finding.
void on_broken_assertion(void (*handler)(const char* message));

}  // namespace simcheck::detail::base
