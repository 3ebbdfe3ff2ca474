#include <cstddef>
#include <span>
#include <string_view>

#include <simcheck/core/systems/threads/machine/modules.hpp>

// Two of libbacktrace's own functions, whose calls the linker is told to send here.

namespace simcheck::detail::threads {
namespace {

/// How libbacktrace notes that some code belongs to a source file or to a function.
struct CodeOwner {
  machine::Range code;
  void* owner;
};

/// When two files have a copy of one inline function, the GNU linker says that the copy which it
/// keeps is in both. One file's range of code then lies within another's, and libbacktrace finds no
/// source line for the rest of the outer range. So the inner range takes that rest over.
void flatten(std::span<CodeOwner> sorted) {
  const machine::Range program = machine::known_code.program;
  const CodeOwner* outer = nullptr;
  for (CodeOwner& entry : sorted) {
    // Tables of lines and of symbols have entries of the same size, which this passes over.
    if (!program.contains(entry.code.begin) || !program.contains(entry.code.end - 1)) continue;
    if (outer != nullptr && entry.code.end < outer->code.end) {
      entry = {{entry.code.begin, outer->code.end}, outer->owner};
    }
    outer = &entry;
  }
}

}  // namespace
}  // namespace simcheck::detail::threads

extern "C" {

using ErrorCallback = void (*)(void* data, const char* message, int number);

int __real_backtrace_open(const char* path, ErrorCallback on_error, void* data, int* is_missing);

/// The system's own debugging packages are passed over: unpacking libc's takes a tenth of a second
/// in every worker, and reports would depend on which packages a machine has.
int __wrap_backtrace_open(const char* path, ErrorCallback on_error, void* data, int* is_missing) {
  if (is_missing == nullptr || !std::string_view(path).starts_with("/usr/lib/debug/")) {
    return __real_backtrace_open(path, on_error, data, is_missing);
  }
  *is_missing = 1;
  return -1;
}

using Comparison = int (*)(const void* left, const void* right);

void __real_backtrace_qsort(void* table, std::size_t count, std::size_t size, Comparison compare);

void __wrap_backtrace_qsort(void* table, std::size_t count, std::size_t size, Comparison compare) {
  using simcheck::detail::threads::CodeOwner;
  __real_backtrace_qsort(table, count, size, compare);
  if (size != sizeof(CodeOwner)) return;
  simcheck::detail::threads::flatten({static_cast<CodeOwner*>(table), count});
}

}  // extern "C"
