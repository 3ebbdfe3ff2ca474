#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/threads/machine/layout.hpp>

namespace simcheck::detail::threads::machine {

void map_at(Range range) {
  void* const wanted = pointer_to(range.begin);
  if (::mmap(wanted, range.size(), PROT_READ | PROT_WRITE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0) != wanted) {
    refuse_program(
        "cannot reserve address space for threads; lift `ulimit -v`, and set "
        "vm.overcommit_memory to 0 or 1");
  }
}

void refuse_program(const char* reason) {
  std::fprintf(stderr, "simcheck: %s\n", reason);
  std::_Exit(base::internal_error_exit_code);
}

}  // namespace simcheck::detail::threads::machine
