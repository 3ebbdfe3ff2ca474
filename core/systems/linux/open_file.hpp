#pragma once

#include <cstdint>
#include <optional>

#include <simcheck/core/systems/linux/call.hpp>
#include <simcheck/core/systems/linux/memory.hpp>

struct stat;

namespace simcheck::detail::sys {

struct Context;

/// What a descriptor refers to, which POSIX calls an open file description: a file, a directory, a
/// socket, one end of a pipe. Descriptors that come from `dup` or `fork` share one.
class OpenFile {
 public:
  /// `flags` are those of `open`: the access mode, O_NONBLOCK, O_APPEND and so on.
  explicit OpenFile(int flags) : flags_(flags) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  virtual ~OpenFile() = default;

  // The table has checked the access mode. It turns `blocked` into EAGAIN under O_NONBLOCK. By
  // default these fail with EINVAL.
  virtual Result read(Context& context, const Buffers& buffers);
  virtual Result write(Context& context, const Buffers& buffers);

  /// The events of `poll` that hold now. By default it is ready to be read and written.
  [[nodiscard]] virtual std::uint32_t readiness(Context& context) const;
  /// Fills in a zeroed `stat`. By default it has no type and mode 0600, as an eventfd has.
  virtual void describe(Context& context, struct stat& status) const;
  /// A request other than FIONBIO, FIOCLEX and FIONCLEX. By default it fails with ENOTTY.
  virtual Result control(Context& context, std::uint64_t request, Address argument);

  /// Set if this only stands for a descriptor of the real kernel's. A file call on it is `native`,
  /// with this number put in the call's arguments. `close`, `dup` and `fcntl` stay with the table.
  [[nodiscard]] virtual std::optional<int> native_descriptor() const { return std::nullopt; }

  [[nodiscard]] int flags() const { return flags_; }
  void set_flags(int flags) { flags_ = flags; }

  // Each descriptor holds its file, and so may a message that carries one.
  void hold() { ++holders_; }
  /// Returns 0, or the errno for `close` to report.
  virtual int release(Context& context) { return --holders_ == 0 ? closed(context) : 0; }
  [[nodiscard]] bool is_held() const { return holders_ > 0; }

 protected:
  /// The last holder has let go. This is not called when a whole host crashes.
  virtual int closed(Context& /*context*/) { return 0; }

 private:
  int flags_;
  std::uint32_t holders_ = 0;
};

}  // namespace simcheck::detail::sys
