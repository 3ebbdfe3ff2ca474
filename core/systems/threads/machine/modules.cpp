#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <string_view>

#include <simcheck/core/systems/threads/machine/modules.hpp>

namespace simcheck::detail::threads::machine {
namespace {

/// Empty for the program itself.
std::string_view file_name_of(const dl_phdr_info& module) {
  const std::string_view path = module.dlpi_name;
  return path.substr(path.rfind('/') + 1);
}

bool is_loader(const dl_phdr_info& module) { return file_name_of(module).starts_with("ld-"); }

Range range_of(const dl_phdr_info& module, const ElfW(Phdr) & segment) {
  const Address begin = module.dlpi_addr + segment.p_vaddr;
  return {begin, begin + segment.p_memsz};
}

/// The slots that the loader fills as functions are first called. Copying them back would only make
/// it look the functions up again.
Range lazy_bindings(Range dynamic_section) {
  constexpr std::size_t reserved_slots = 3;
  Address table = 0;
  std::size_t slots = 0;
  for (const auto* entry = pointer_to<ElfW(Dyn)>(dynamic_section.begin); entry->d_tag != DT_NULL;
       ++entry) {
    if (entry->d_tag == DT_PLTGOT) table = entry->d_un.d_ptr;
    if (entry->d_tag == DT_PLTRELSZ) slots = entry->d_un.d_val / sizeof(ElfW(Rela));
  }
  return {table, table + ((reserved_slots + slots) * sizeof(Address))};
}

/// Whether the mangled name is that of a variable in the namespace simcheck, of a static variable
/// within a function there, or of the guard of either.
bool is_ours(std::string_view name) {
  for (const std::string_view prefix : {"_Z", "GV", "Z", "Z", "Z", "N", "K"}) {
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  }
  return name.starts_with("8simcheck");
}

void add_our_variables(Address load_address, std::vector<Range>& ranges) {
  const int file = ::open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  struct stat status = {};
  ::fstat(file, &status);
  void* const image = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
  ::close(file);
  if (image == MAP_FAILED) refuse_program("cannot read /proc/self/exe");

  const Address base = address_of(image);
  const auto& header = *pointer_to<ElfW(Ehdr)>(base);
  const std::span sections(pointer_to<ElfW(Shdr)>(base + header.e_shoff), header.e_shnum);
  const std::size_t before = ranges.size();
  for (const ElfW(Shdr) & section : sections) {
    if (section.sh_type != SHT_SYMTAB) continue;
    const char* const names = pointer_to<char>(base + sections[section.sh_link].sh_offset);
    for (const ElfW(Sym) & symbol : std::span(pointer_to<ElfW(Sym)>(base + section.sh_offset),
                                              section.sh_size / sizeof(ElfW(Sym)))) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || !is_ours(names + symbol.st_name)) continue;
      const Address begin = load_address + symbol.st_value;
      ranges.push_back({begin, begin + symbol.st_size});
    }
  }
  ::munmap(image, status.st_size);
  if (ranges.size() == before) {
    refuse_program("a program that tests real threads needs its symbols; do not strip it");
  }
}

std::vector<Range> difference(const std::vector<Range>& wanted, std::vector<Range> unwanted) {
  std::ranges::sort(unwanted, {}, &Range::begin);
  std::vector<Range> rest;
  for (Range range : wanted) {
    for (const Range hole : unwanted) {
      if (hole.end <= range.begin || hole.begin >= range.end) continue;
      if (hole.begin > range.begin) rest.push_back({range.begin, hole.begin});
      range.begin = std::min(hole.end, range.end);
    }
    if (range.size() > 0) rest.push_back(range);
  }
  return rest;
}

std::vector<Range> find_program_globals() {
  struct Found {
    std::vector<Range> writable;
    std::vector<Range> left_out;
  } all;
  const auto visit = [](dl_phdr_info* module, std::size_t /*size*/, void* data) {
    Found& found = *static_cast<Found*>(data);
    const std::string_view name = file_name_of(*module);
    if (is_libc(*module) || is_loader(*module) || name.starts_with("libgcc_s.") ||
        name.starts_with("linux-")) {
      return 0;
    }
    if (name.empty()) add_our_variables(module->dlpi_addr, found.left_out);
    for (const ElfW(Phdr) & segment : segments_of(*module)) {
      const Range range = range_of(*module, segment);
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
        found.writable.push_back(range);
      }
      if (segment.p_type == PT_GNU_RELRO) found.left_out.push_back(range);
      if (segment.p_type == PT_DYNAMIC) found.left_out.push_back(lazy_bindings(range));
    }
    return 0;
  };
  ::dl_iterate_phdr(visit, &all);
  return difference(all.writable, all.left_out);
}

}  // namespace

bool is_libc(const dl_phdr_info& module) { return file_name_of(module).starts_with("libc.so"); }

void find_known_code() {
  const auto visit = [](dl_phdr_info* module, std::size_t /*size*/, void* /*data*/) {
    for (const ElfW(Phdr) & segment : segments_of(*module)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      const Range code = range_of(*module, segment);
      if (file_name_of(*module).empty()) known_code.program = code;
      if (is_libc(*module)) known_code.libc = code;
      if (is_loader(*module)) known_code.loader = code;
      if (file_name_of(*module).starts_with("libstdc++.")) known_code.cxx_library = code;
    }
    return 0;
  };
  ::dl_iterate_phdr(visit, nullptr);
}

const std::vector<Range>& program_globals() {
  static const std::vector<Range> ranges = find_program_globals();
  return ranges;
}

}  // namespace simcheck::detail::threads::machine
