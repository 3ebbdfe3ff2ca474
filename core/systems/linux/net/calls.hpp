#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <simcheck/core/systems/linux/linux.hpp>
#include <simcheck/core/systems/linux/net/network.hpp>

// The system calls on sockets, pipes, eventfd and timerfd, and those that wait for several files.
namespace simcheck::detail::net {

using sys::Address;
using sys::Buffers;
using sys::Context;
using sys::Result;

/// A host with a network. The calls on sockets need their context to have one.
class NetworkHost : public sys::Host {
 public:
  NetworkHost(std::string mount_point, sys::Clock& clock, Stack& stack)
      : Host(std::move(mount_point), clock), stack_(&stack) {}

  [[nodiscard]] Stack& stack() const { return *stack_; }

  // A Unix socket's name in the file system, as an absolute path. Each returns 0 or an errno.
  virtual int create_socket_file(Context& context, const std::string& path) = 0;
  virtual int find_socket_file(Context& context, const std::string& path) = 0;

 private:
  Stack* stack_;
};

/// A file that epoll can watch.
class Pollable : public sys::OpenFile {
 public:
  using OpenFile::OpenFile;

  [[nodiscard]] virtual Edges edges(Context& context) const = 0;
  /// The monotonic time at which it becomes ready by itself.
  [[nodiscard]] virtual Nanoseconds next_change(Context& /*context*/) const { return sys::forever; }
};

/// What is not modelled, where programs expect that some kernels refuse it with this errno.
inline Result unsupported(int error, std::string what) {
  return {Result::Kind::not_modelled, -error, std::move(what)};
}

/// Gives a new file a descriptor. Of `flags`, only O_CLOEXEC counts.
Result install(Context& context, std::shared_ptr<sys::OpenFile> file, int flags);
/// The same for two files, whose descriptors are stored at `numbers`.
Result install_pair(Context& context, std::shared_ptr<sys::OpenFile> first,
                    std::shared_ptr<sys::OpenFile> other, int flags, Address numbers);

/// A sum that stops at `forever`.
Nanoseconds after(Nanoseconds time, Nanoseconds length);
/// The length of a `timespec`, or with a `unit` of 1000 of a `timeval`. A failure is a negated
/// errno.
Nanoseconds read_length(sys::Memory& memory, Address address, Nanoseconds unit = 1);
[[nodiscard]] bool write_length(sys::Memory& memory, Address address, Nanoseconds length,
                                Nanoseconds unit = 1);

// Each adds a group of calls. `add_network_calls` adds all of them. The calls that take a signal
// mask, such as `ppoll`, leave that to the front end.
void add_network_calls(sys::Table& table);
void add_socket_calls(sys::Table& table);
void add_socket_option_calls(sys::Table& table);
void add_pipe_calls(sys::Table& table);
void add_counter_calls(sys::Table& table);
void add_poll_calls(sys::Table& table);
void add_epoll_calls(sys::Table& table);

}  // namespace simcheck::detail::net
