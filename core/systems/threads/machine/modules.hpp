#pragma once

#include <link.h>

#include <span>
#include <vector>

#include <simcheck/core/systems/threads/machine/layout.hpp>

// The program and its shared libraries, as they lie in memory.
namespace simcheck::detail::threads::machine {

/// Where the code of some modules is, so that a call can be judged by who made it.
struct KnownCode {
  Range program;
  Range libc;
  Range loader;
  Range cxx_library;
};

inline constinit KnownCode known_code;

/// Fills in `known_code`. It allocates nothing, and can run before any constructor.
void find_known_code();

inline std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& module) {
  return {module.dlpi_phdr, module.dlpi_phnum};
}

bool is_libc(const dl_phdr_info& module);

/// The global variables of the code under test: those of every module but libc and its kin, less
/// simcheck's own, which the program's symbol table names.
const std::vector<Range>& program_globals();

}  // namespace simcheck::detail::threads::machine
