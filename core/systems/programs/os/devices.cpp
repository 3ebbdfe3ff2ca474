#include <fcntl.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <algorithm>

#include <simcheck/core/systems/programs/os/devices.hpp>
#include <simcheck/core/systems/programs/os/machine.hpp>

namespace simcheck::detail::os {
namespace {

/// A read or write may be short, and this keeps a huge one from taking our memory.
constexpr std::uint64_t largest_transfer = 1 << 24;

Result give_bytes(const sys::Buffers& buffers, const std::string& bytes) {
  return buffers.scatter(bytes) ? Result::of(std::ssize(bytes)) : Result::error(EFAULT);
}

class MemoryDevice final : public sys::OpenFile {
 public:
  /// Their minor numbers.
  enum Kind : std::uint8_t { null = 3, zero = 5, random = 8, urandom = 9 };

  MemoryDevice(Kind kind, int flags) : OpenFile(flags), kind_(kind) {}

  Result read(Context& context, const sys::Buffers& buffers) override {
    if (kind_ == null) return Result::of(0);
    if (kind_ != zero) return fill_at_random(context, buffers);
    return give_bytes(buffers, std::string(std::min(buffers.size(), largest_transfer), '\0'));
  }

  Result write(Context& /*context*/, const sys::Buffers& buffers) override {
    return Result::of(static_cast<std::int64_t>(buffers.size()));
  }

  void describe(Context& context, struct stat& status) const override {
    OpenFile::describe(context, status);
    status.st_mode = S_IFCHR | 0666;
    status.st_rdev = makedev(1, kind_);
  }

 private:
  Kind kind_;
};

class Console final : public sys::OpenFile {
 public:
  Console() : OpenFile(O_WRONLY) {}

  Result write(Context& context, const sys::Buffers& buffers) override {
    constexpr std::size_t longest_line = 4096;
    const std::optional<std::string> bytes = buffers.gather(0, largest_transfer);
    if (!bytes) return Result::error(EFAULT);
    for (const char byte : *bytes) {
      if (byte != '\n') line_ += byte;
      if (byte == '\n' || line_.size() == longest_line) end_line(context);
    }
    return Result::of(std::ssize(*bytes));
  }

  /// glibc flushes each line to a device with a pseudo-terminal's number, so lines get their true
  /// times. Yet `isatty` says no, so programs print no colours.
  void describe(Context& context, struct stat& status) const override {
    constexpr unsigned pseudo_terminal = 136;
    OpenFile::describe(context, status);
    status.st_mode = S_IFCHR | 0620;
    status.st_rdev = makedev(pseudo_terminal, 0);
  }

 private:
  void end_line(Context& context) {
    const Machine& machine = caller_of(context).machine;
    if (line_.ends_with('\r')) line_.pop_back();
    machine.surroundings().journal.print(machine.node(), line_);
    line_.clear();
  }

  int closed(Context& context) override {
    if (!line_.empty()) end_line(context);
    return 0;
  }

  std::string line_;
};

}  // namespace

std::shared_ptr<sys::OpenFile> open_device(std::string_view path, int flags) {
  using enum MemoryDevice::Kind;
  for (const auto& [name, kind] : {std::pair{"/dev/null", null},
                                   {"/dev/zero", zero},
                                   {"/dev/random", random},
                                   {"/dev/urandom", urandom}}) {
    if (path == name) return std::make_shared<MemoryDevice>(kind, flags & (O_ACCMODE | O_NONBLOCK));
  }
  return nullptr;
}

std::shared_ptr<sys::OpenFile> open_console() { return std::make_shared<Console>(); }

Result fill_at_random(Context& context, const sys::Buffers& buffers) {
  Random& entropy = caller_of(context).own_process().entropy;
  std::string bytes(std::min(buffers.size(), largest_transfer), '\0');
  for (char& byte : bytes) byte = static_cast<char>(entropy.next());
  return give_bytes(buffers, bytes);
}

}  // namespace simcheck::detail::os
