#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include <simcheck/core/systems/programs/tracer/tracee.hpp>

// This code is only ever copied into tracees. The three words at 0x70001000 are the ClockPage.
asm(R"(
  .pushsection .rodata
  .macro simcheck_label name
    .globl simcheck_stub_\name
    .hidden simcheck_stub_\name
    simcheck_stub_\name:
  .endm
  .macro simcheck_read_monotonic otherwise
    decq 0x70001010
    js \otherwise
    addq $100, 0x70001000
    mov 0x70001000, %rax
  .endm

simcheck_label system_call
  syscall
  jmp 2f
simcheck_label map_file
  mov $2, %eax            # open
  syscall
  test %rax, %rax
  js 2f
  mov %rax, %r8
  mov %r12, %rdi
  mov %r13, %rsi
  mov %r14, %rdx
  mov $9, %eax            # mmap
  syscall
  mov %rax, %rbx
  mov %r8, %rdi
  mov $3, %eax            # close
  syscall
  mov %rbx, %rax
simcheck_label stop
2:
  mov %rax, %rdi
  mov $39, %eax           # getpid
  syscall
  ud2

simcheck_label clock_gettime
  cmp $7, %edi
  ja 4f
  mov $0xf3, %eax         # The clocks but those of processor time.
  bt %edi, %eax
  jnc 4f
  simcheck_read_monotonic 4f
  mov $0x21, %ecx         # CLOCK_REALTIME and CLOCK_REALTIME_COARSE.
  bt %edi, %ecx
  jnc 3f
  add 0x70001008, %rax
3:
  xor %edx, %edx
  mov $1000000000, %ecx
  div %rcx
  mov %rax, (%rsi)
  mov %rdx, 8(%rsi)
  xor %eax, %eax
  ret
4:
  mov $228, %eax
  syscall
  ret

simcheck_label gettimeofday
  test %rsi, %rsi
  jnz 5f
  test %rdi, %rdi
  jz 5f
  simcheck_read_monotonic 5f
  add 0x70001008, %rax
  xor %edx, %edx
  mov $1000, %ecx
  div %rcx
  xor %edx, %edx
  mov $1000000, %ecx
  div %rcx
  mov %rax, (%rdi)
  mov %rdx, 8(%rdi)
  xor %eax, %eax
  ret
5:
  mov $96, %eax
  syscall
  ret

simcheck_label time
  simcheck_read_monotonic 7f
  add 0x70001008, %rax
  xor %edx, %edx
  mov $1000000000, %ecx
  div %rcx
  test %rdi, %rdi
  jz 6f
  mov %rax, (%rdi)
6:
  ret
7:
  mov $201, %eax
  syscall
  ret
simcheck_label end
  .popsection
)");

extern "C" const char simcheck_stub_system_call[], simcheck_stub_map_file[], simcheck_stub_stop[],
    simcheck_stub_clock_gettime[], simcheck_stub_gettimeofday[], simcheck_stub_time[],
    simcheck_stub_end[];

namespace simcheck::detail::tracer {
namespace {

constexpr std::size_t code_offset = 0x800;
constexpr std::size_t clock_offset = 0x1000;
constexpr std::size_t arguments_offset = 0x1040;
static_assert(SharedPages::base + clock_offset == 0x7000'1000 && nanoseconds_per_reading == 100,
              "the stubs spell these out");

std::size_t offset_of(const char* label) {
  return code_offset + (reinterpret_cast<std::uintptr_t>(label) -
                        reinterpret_cast<std::uintptr_t>(simcheck_stub_system_call));
}

/// The least that glibc, musl and Go take for a vDSO: a shared object with versioned symbols.
struct Vdso {
  static constexpr std::size_t symbol_count = 4;  // The first is the null symbol.

  Elf64_Ehdr header;
  std::array<Elf64_Phdr, 2> segments;
  std::array<Elf64_Dyn, 9> dynamic;
  std::array<Elf64_Sym, symbol_count> symbols;
  std::array<Elf64_Word, 3 + symbol_count> hash;
  Elf64_Verdef version;
  Elf64_Verdaux version_name;
  std::array<Elf64_Half, symbol_count> symbol_versions;
  std::array<char, 96> strings;
};

void describe_layout(Vdso& image) {
  image.header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, 1},
                  .e_type = ET_DYN,
                  .e_machine = EM_X86_64,
                  .e_version = EV_CURRENT,
                  .e_phoff = offsetof(Vdso, segments),
                  .e_ehsize = sizeof(Elf64_Ehdr),
                  .e_phentsize = sizeof(Elf64_Phdr),
                  .e_phnum = 2};
  constexpr std::size_t dynamic = offsetof(Vdso, dynamic);
  image.segments = {{
      {PT_LOAD, PF_R | PF_X, 0, 0, 0, clock_offset, clock_offset, clock_offset},
      {PT_DYNAMIC, PF_R, dynamic, dynamic, dynamic, sizeof image.dynamic, sizeof image.dynamic, 8},
  }};
  image.dynamic = {{{DT_HASH, {offsetof(Vdso, hash)}},
                    {DT_STRTAB, {offsetof(Vdso, strings)}},
                    {DT_STRSZ, {sizeof image.strings}},
                    {DT_SYMTAB, {offsetof(Vdso, symbols)}},
                    {DT_SYMENT, {sizeof(Elf64_Sym)}},
                    {DT_VERDEF, {offsetof(Vdso, version)}},
                    {DT_VERDEFNUM, {1}},
                    {DT_VERSYM, {offsetof(Vdso, symbol_versions)}},
                    {DT_NULL, {0}}}};
}

void describe_symbols(Vdso& image) {
  Elf64_Word used = 1;
  const auto add_string = [&](std::string_view text) {
    text.copy(&image.strings[used], text.size());
    used += static_cast<Elf64_Word>(text.size() + 1);
    return static_cast<Elf64_Word>(used - text.size() - 1);
  };
  const auto function = [&](std::string_view name, const char* label) {
    return Elf64_Sym{add_string(name), ELF64_ST_INFO(STB_GLOBAL, STT_FUNC), 0, 1, offset_of(label)};
  };
  image.symbols = {{{},
                    function("__vdso_clock_gettime", simcheck_stub_clock_gettime),
                    function("__vdso_gettimeofday", simcheck_stub_gettimeofday),
                    function("__vdso_time", simcheck_stub_time)}};
  image.hash = {1, Vdso::symbol_count, 1, 0, 2, 3, 0};  // One bucket, with a chain through all.

  constexpr Elf64_Half version = 2;
  constexpr Elf64_Word hash_of_its_name = 0x3ae75f6;
  image.version = {VER_DEF_CURRENT, 0, version, 1, hash_of_its_name, sizeof(Elf64_Verdef), 0};
  image.version_name = {add_string("LINUX_2.6"), 0};
  image.symbol_versions = {0, version, version, version};
}

}  // namespace

SharedPages::SharedPages() : file_(::memfd_create("simcheck", MFD_CLOEXEC)) {
  void* mapped = MAP_FAILED;
  if (file_.get() >= 0 && ::ftruncate(file_.get(), size) == 0) {
    mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0);
  }
  if (mapped == MAP_FAILED) {
    throw TracingError(std::string("cannot share memory with a program: ") + std::strerror(errno));
  }
  pages_ = static_cast<char*>(mapped);

  static_assert(sizeof(Vdso) <= code_offset);
  Vdso image{};
  describe_layout(image);
  describe_symbols(image);
  std::memcpy(pages_, &image, sizeof image);
  std::memcpy(pages_ + code_offset, simcheck_stub_system_call,
              offset_of(simcheck_stub_end) - code_offset);
}

SharedPages::~SharedPages() { ::munmap(pages_, size); }

sys::Address SharedPages::address_of(Stub stub) {
  const std::array labels = {simcheck_stub_system_call, simcheck_stub_map_file, simcheck_stub_stop};
  return base + offset_of(labels[static_cast<std::size_t>(stub)]);
}

ClockPage& SharedPages::clock() const {
  return *reinterpret_cast<ClockPage*>(pages_ + clock_offset);
}

sys::Address SharedPages::put_bytes(const void* bytes, std::size_t count) {
  const std::size_t offset = arguments_offset + used_;
  if (count + sizeof(sys::Address) > size - offset) return 0;
  std::memcpy(pages_ + offset, bytes, count);
  std::memset(pages_ + offset + count, 0, sizeof(sys::Address));  // It ends a text or an array.
  used_ += count + sizeof(sys::Address);
  return base + offset;
}

sys::Address SharedPages::put(std::string_view text) { return put_bytes(text.data(), text.size()); }

sys::Address SharedPages::put(const std::vector<std::string>& texts) {
  std::vector<sys::Address> addresses;
  for (const std::string& text : texts) {
    if (addresses.emplace_back(put(text)) == 0) return 0;
  }
  addresses.push_back(0);
  return put_bytes(addresses.data(), addresses.size() * sizeof(sys::Address));
}

}  // namespace simcheck::detail::tracer
