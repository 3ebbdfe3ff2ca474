#include <cpuid.h>
#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <sstream>

#include <simcheck/core/systems/programs/tracer/session.hpp>
#include <simcheck/core/systems/programs/tracer/tracee.hpp>

// The instructions that would tell a program the real time, its real core or real random numbers.
namespace simcheck::detail::tracer {
namespace {

struct Identification {
  std::uint32_t eax = 0, ebx = 0, ecx = 0, edx = 0;
};

/// The real processor's, without what differs between its cores or from one run to the next.
Identification identify_processor(std::uint32_t leaf, std::uint32_t subleaf) {
  const bool had_traps = SameTraps::end();
  Identification answer;
  __cpuid_count(leaf, subleaf, answer.eax, answer.ebx, answer.ecx, answer.edx);
  if (had_traps) SameTraps::begin();
  constexpr std::uint32_t transactional_memory = (1U << 4) | (1U << 11);
  switch (leaf) {
    case 1:
      answer.ebx &= 0x00ff'ffff;  // The core's number.
      answer.ecx &= ~std::uint32_t{bit_RDRND};
      break;
    case 7:
      if (subleaf != 0) break;
      answer.ebx &= ~(std::uint32_t{bit_RDSEED} | transactional_memory);
      answer.ecx &= ~std::uint32_t{bit_RDPID};
      break;
    case 0xb:
    case 0x1f:
    case 0x8000'0026:
      answer.edx = 0;  // The core's number again.
      break;
    case 0x8000'001e:
      answer = {};
      break;
    default:
      break;
  }
  return answer;
}

/// In a virtual machine the real instruction takes tens of microseconds.
const Identification& cached_identification(std::uint32_t leaf, std::uint32_t subleaf) {
  thread_local std::map<std::pair<std::uint32_t, std::uint32_t>, Identification> answers;
  // Most leaves have no subleaves, and programs leave anything at all in ecx for those.
  constexpr std::uint32_t most_subleaves = 64;
  subleaf = std::min(subleaf, most_subleaves);
  const auto [place, is_new] = answers.try_emplace({leaf, subleaf});
  if (is_new) place->second = identify_processor(leaf, subleaf);
  return place->second;
}

}  // namespace

bool Tracee::emulate_instruction() {
  if (fault_.si_signo != SIGSEGV || fault_.si_code != SI_KERNEL) return false;
  std::array<char, 3> bytes = {};
  if (!TraceeMemory(process_).read(registers_.rip, bytes.data(), bytes.size())) return false;
  const std::string_view code(bytes.data(), bytes.size());

  if (code.starts_with("\x0f\xa2")) {
    const Identification& answer = cached_identification(
        static_cast<std::uint32_t>(registers_.rax), static_cast<std::uint32_t>(registers_.rcx));
    registers_.rax = answer.eax;
    registers_.rbx = answer.ebx;
    registers_.rcx = answer.ecx;
    registers_.rdx = answer.edx;
    registers_.rip += 2;
    return true;
  }
  const bool with_core = code == "\x0f\x01\xf9";  // rdtscp
  if (!with_core && !code.starts_with("\x0f\x31")) return false;
  const auto cycles =
      static_cast<std::uint64_t>(pages_->clock().monotonic += nanoseconds_per_reading);
  registers_.rax = cycles & 0xffff'ffff;
  registers_.rdx = cycles >> 32;
  if (with_core) registers_.rcx = 0;
  registers_.rip += with_core ? 3 : 2;
  return true;
}

std::string Tracee::place() const {
  // A file's lowest mapping is where it was loaded, from which addr2line counts.
  std::map<std::string, sys::Address> loaded_at;
  std::ifstream maps(fmt::format("/proc/{}/maps", process_));
  for (std::string line; std::getline(maps, line);) {
    sys::Address low = 0;
    sys::Address high = 0;
    char dash = 0;
    std::istringstream(line) >> std::hex >> low >> dash >> high;
    const std::size_t slash = line.rfind('/');
    if (slash == std::string::npos) continue;
    const auto file = loaded_at.try_emplace(line.substr(slash + 1), low).first;
    if (low <= registers_.rip && registers_.rip < high) {
      return fmt::format("{:#x} ({}+{:#x})", registers_.rip, file->first,
                         registers_.rip - file->second);
    }
  }
  return fmt::format("{:#x}", registers_.rip);
}

}  // namespace simcheck::detail::tracer
