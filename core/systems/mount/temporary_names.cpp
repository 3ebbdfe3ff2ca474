#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/systems/mount/temporary_names.hpp>

namespace simcheck::detail::mount {
namespace {

thread_local bool names_are_fixed = false;

/// Threads under the search have thread-local variables of their own.
bool takes_fixed_names() { return names_are_fixed || base::in_code_under_test; }

/// Returns what `make` returned for the first name that was free.
template <class Make>
int make_with_free_name(char* path, int suffix_length, const Make& make) {
  constexpr std::string_view pattern = "XXXXXX";
  const std::size_t length = std::strlen(path);
  const bool fits = suffix_length >= 0 && length >= pattern.size() + suffix_length;
  char* const digits = fits ? path + (length - suffix_length - pattern.size()) : path;
  if (!fits || std::string_view(digits, pattern.size()) != pattern) {
    errno = EINVAL;
    return -1;
  }
  int result = -1;
  for (int number = 0; number < 1'000'000; ++number) {
    int left = number;
    for (std::size_t place = pattern.size(); place-- > 0; left /= 10) {
      digits[place] = static_cast<char>('0' + (left % 10));
    }
    result = make();
    if (result >= 0 || errno != EEXIST) break;
  }
  return result;
}

int make_temporary_file(char* path, int suffix_length, int flags) {
  if (!takes_fixed_names()) {
    const auto real = reinterpret_cast<decltype(&mkostemps)>(dlsym(RTLD_NEXT, "mkostemps"));
    return real(path, suffix_length, flags);
  }
  return make_with_free_name(path, suffix_length, [path, flags] {
    return open(path, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
  });
}

char* make_temporary_directory(char* path) {
  if (!takes_fixed_names()) {
    return reinterpret_cast<decltype(&mkdtemp)>(dlsym(RTLD_NEXT, "mkdtemp"))(path);
  }
  return make_with_free_name(path, 0, [path] { return mkdir(path, 0700); }) == 0 ? path : nullptr;
}

}  // namespace

FixedTemporaryNames::FixedTemporaryNames() { names_are_fixed = true; }

FixedTemporaryNames::~FixedTemporaryNames() { names_are_fixed = false; }

}  // namespace simcheck::detail::mount

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" {

using simcheck::detail::mount::make_temporary_file;

int mkstemp(char* path) { return make_temporary_file(path, 0, 0); }
int mkstemp64(char* path) { return make_temporary_file(path, 0, 0); }
int mkostemp(char* path, int flags) { return make_temporary_file(path, 0, flags); }
int mkostemp64(char* path, int flags) { return make_temporary_file(path, 0, flags); }
int mkstemps(char* path, int suffix) { return make_temporary_file(path, suffix, 0); }
int mkstemps64(char* path, int suffix) { return make_temporary_file(path, suffix, 0); }
int mkostemps(char* path, int suffix, int flags) {
  return make_temporary_file(path, suffix, flags);
}
int mkostemps64(char* path, int suffix, int flags) {
  return make_temporary_file(path, suffix, flags);
}
char* mkdtemp(char* path) noexcept {
  return simcheck::detail::mount::make_temporary_directory(path);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
