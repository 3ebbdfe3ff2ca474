#include <array>
#include <cstdio>
#include <cstdlib>

#include <simcheck/core/kernel/base/assert.hpp>

namespace simcheck::detail::base {
namespace {

void (*assertion_handler)(const char* message) = nullptr;

}  // namespace

void on_broken_assertion(void (*handler)(const char* message)) { assertion_handler = handler; }

void fail_assertion(const char* condition, const char* file, int line) {
  // The heap may be what is broken, so the message is built on the stack.
  std::array<char, 1024> message{};
  std::snprintf(message.data(), message.size(),
                "internal error: %s:%d: `%s` does not hold. This is a bug in simcheck, not in the "
                "code under test",
                file, line, condition);
  if (assertion_handler != nullptr) assertion_handler(message.data());
  std::fprintf(stderr, "simcheck: %s\n", message.data());
  std::_Exit(internal_error_exit_code);
}

}  // namespace simcheck::detail::base
