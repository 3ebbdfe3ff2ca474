#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include <simcheck/core/codec/descriptor.hpp>

// The means by which a search and its workers talk.
namespace simcheck::detail::process {

/// Passes on a system call's result, unless it is negative: then it throws, with errno's cause.
int checked(long result, const char* doing);

/// One end of a pair of sockets that carry whole messages.
class Channel {
 public:
  static std::pair<Channel, Channel> open();

  explicit Channel(codec::Descriptor socket) : socket_(std::move(socket)) {}

  /// Does nothing if the other end has gone, which the next `receive` shows.
  void send(std::string_view message) const;
  [[nodiscard]] std::optional<std::string> receive() const;

  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  codec::Descriptor socket_;
};

/// A file in memory. What a worker appends to it is still there when the worker has died.
class MemoryFile {
 public:
  MemoryFile();
  explicit MemoryFile(codec::Descriptor file) : file_(std::move(file)) {}

  void append(std::string_view text) const;
  void resize(std::size_t bytes) const;

  /// At most that many bytes, from the end.
  [[nodiscard]] std::string tail(std::size_t bytes = std::string::npos) const;

  [[nodiscard]] int descriptor() const { return file_.get(); }

 private:
  codec::Descriptor file_;
};

}  // namespace simcheck::detail::process
