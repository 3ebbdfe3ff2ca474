#include <string_view>

// libbacktrace opens files through this function, which the linker is told to send here. The
// system's own debugging packages are passed over: unpacking libc's takes a tenth of a second in
// every worker, and reports would depend on which packages a machine has.
extern "C" {

using ErrorCallback = void (*)(void* data, const char* message, int number);

int __real_backtrace_open(const char* path, ErrorCallback on_error, void* data, int* is_missing);

int __wrap_backtrace_open(const char* path, ErrorCallback on_error, void* data, int* is_missing) {
  if (is_missing == nullptr || !std::string_view(path).starts_with("/usr/lib/debug/")) {
    return __real_backtrace_open(path, on_error, data, is_missing);
  }
  *is_missing = 1;
  return -1;
}

}  // extern "C"
