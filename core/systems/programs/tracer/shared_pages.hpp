#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/codec/descriptor.hpp>
#include <simcheck/core/systems/linux/memory.hpp>

namespace simcheck::detail::tracer {

/// A node's clocks, as its processes read them without a system call.
struct ClockPage {
  std::int64_t monotonic = 0;  // Each reading adds `nanoseconds_per_reading`.
  std::int64_t realtime_offset = 0;
  std::int64_t readings_left = 0;  // Past these, a reading is a system call.
};

/// It is above zero so that a loop on the clock ends, and about what a real reading takes.
inline constexpr std::int64_t nanoseconds_per_reading = 100;

/// The routines that the tracer makes a tracee run. Each ends in a call that stops it again.
enum class Stub : std::uint8_t {
  system_call,  // Makes the call in rax for real.
  map_file,     // Opens rdi with the flags in rsi, maps it at r12, r13, r14, r10, r9 and closes it.
  stop,         // Only stops, with rax in rdi.
};

/// Memory that the tracer shares with every process of one node, at the same address in each. It
/// holds a vDSO that reads the simulated clock, the stubs, the clock and room for arguments.
class SharedPages {
 public:
  /// Below 2 GiB, where neither the loader nor a sanitizer's shadow memory goes.
  static constexpr sys::Address base = 0x7000'0000;
  /// As much as Linux allows for the arguments of `execve` by default.
  static constexpr std::size_t size = std::size_t{2} << 20;
  /// The only real descriptor that a tracee keeps open.
  static constexpr int descriptor_in_tracee = 3;

  SharedPages();
  SharedPages(const SharedPages&) = delete;
  SharedPages& operator=(const SharedPages&) = delete;
  ~SharedPages();

  /// Calls that return to an address from `Stub::system_call` up to `Stub::stop` are not traced.
  static sys::Address address_of(Stub stub);

  [[nodiscard]] int descriptor() const { return file_.get(); }
  [[nodiscard]] ClockPage& clock() const;

  /// Frees the room for the next call's arguments.
  void clear_arguments() { used_ = 0; }
  /// These return the tracee's address of the copy, or 0 if there is no room.
  sys::Address put(std::string_view text);
  sys::Address put(const std::vector<std::string>& texts);

 private:
  sys::Address put_bytes(const void* bytes, std::size_t count);

  codec::Descriptor file_;
  char* pages_ = nullptr;
  std::size_t used_ = 0;
};

}  // namespace simcheck::detail::tracer
