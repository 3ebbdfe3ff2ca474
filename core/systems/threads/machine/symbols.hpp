#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/threads/machine/layout.hpp>

// Addresses in the user's terms, from the program's debugging information.
namespace simcheck::detail::threads::machine {

/// Return addresses, innermost first.
using Stack = std::vector<Address>;

/// This thread's stack, from the frame that `return_address` returns to.
Stack capture_stack(Address return_address);

/// One function on a stack, which may have been inlined.
struct Frame {
  std::string function;  // Without its parameters.
  std::string file;      // Without its folder, which differs between machines.
  int line = 0;
  std::string library;  // Empty in the program itself.
  bool is_users = false;

  /// Such as "bank.cpp:12".
  [[nodiscard]] std::string place() const;
};

/// The frames that a reader cares about, innermost first: the user's own, and the function of a
/// prebuilt library in which the stack ends. The standard library's and simcheck's are left out.
std::vector<Frame> frames_of(const Stack& stack);

/// Such as " at bank.cpp:12". Empty if the stack shows nothing of the user's.
std::string place_of(const Stack& stack);

/// Some of those frames, each on a new indented line.
std::string backtrace_of(const Stack& stack);

/// Whether `text` is part of the name of any function, file or library on the stack.
bool mentions(const Stack& stack, std::string_view text);

/// A library on the stack that has no debugging information, and so was most likely not
/// instrumented either. Empty if there is none but the language's own.
std::string prebuilt_library_on(const Stack& stack);

/// The outermost of the functions of libc in which the stack ends, such as "read".
std::optional<std::string> libc_function_of(const Stack& stack);

struct Variable {
  std::string name;
  std::size_t offset = 0;
};

/// The global or static variable that holds the address.
std::optional<Variable> variable_at(Address address);

}  // namespace simcheck::detail::threads::machine
