#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/core/kernel/model/step.hpp>
#include <simcheck/core/systems/tasks/task.hpp>

// Clients of real programs, written as coroutines.
namespace simcheck {
namespace detail::net {
class Stack;
class Stream;
}  // namespace detail::net
namespace detail::programs {
class ClientExecutor;
}

class DiskIo;

/// A connection was refused, was reset or timed out, or it ended before all that was awaited came.
class ConnectionError : public std::runtime_error {
 public:
  /// An errno, or 0 for the end of the stream.
  explicit ConnectionError(int code);

  [[nodiscard]] int code() const { return code_; }

 private:
  int code_;
};

/// A TCP connection, which is closed when it is destroyed. What it awaits throws ConnectionError,
/// and may wait for ever on a peer that has lost power, so wrap that in `timeout`.
class Connection {
 public:
  Connection() = default;
  Connection(Connection&& other) noexcept = default;
  Connection& operator=(Connection other) noexcept;
  ~Connection() { close(); }

  /// False if it is empty or closed, or the peer is known to have closed or reset it.
  [[nodiscard]] bool is_open() const;
  void close();

  Task<> write(std::string bytes);
  /// Exactly this many bytes.
  Task<std::string> read(std::size_t count);
  /// The bytes before the next delimiter, which is consumed too.
  Task<std::string> read_until(std::string delimiter);
  /// All that has arrived, once anything has. It is empty at the end of the stream.
  Task<std::string> read_some();

 private:
  friend class Client;

  [[nodiscard]] detail::net::Stream& stream() const;
  Task<bool> receive_more();
  std::string take(std::size_t count);

  std::shared_ptr<detail::net::Stream> stream_;
  detail::programs::ClientExecutor* executor_ = nullptr;
  std::string received_;
};

/// A node that performs operations, one at a time. No fault strikes it.
class Client {
 public:
  /// From 0, among the client tasks.
  [[nodiscard]] std::size_t index() const { return index_; }
  [[nodiscard]] NodeId node() const;

  /// The step in progress, for choices, properties and the trace. An operation can outlast a step,
  /// so ask again after each `co_await`.
  [[nodiscard]] static Step& step() { return Step::current(); }

  Task<Connection> connect(NodeId server, std::uint16_t port);

 private:
  friend class detail::programs::ClientExecutor;

  Client(detail::programs::ClientExecutor& executor, detail::net::Stack& stack, std::size_t index)
      : executor_(&executor), stack_(&stack), index_(index) {}

  detail::programs::ClientExecutor* executor_;
  detail::net::Stack* stack_;
  std::size_t index_;
};

/// Something that a client can do. Its name is the verb of its steps.
struct ClientOperation {
  Word name;
  std::function<Task<>(Client&)> perform;
};

/// The C++ side of a test of programs: what client tasks do, and what must hold. Each run has one.
class Workload {
 public:
  Workload() = default;
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;
  virtual ~Workload() = default;

  /// A search picks among these. An operation draws its own arguments from `Client::step`.
  virtual std::vector<ClientOperation> operations() = 0;

  /// Names the properties that not every run states.
  virtual void declare(Check& /*check*/) const {}
  /// Writes to a node's disk before its first boot. Its working directory is `node/` there.
  virtual void install(NodeId /*node*/, DiskIo& /*disk*/) {}
  /// The first client does this before any operation or fault.
  virtual Task<> prepare(Client& /*client*/) { co_return; }
  /// The first client does this once faults and operations have ended.
  virtual Task<> conclude(Client& /*client*/) { co_return; }
  /// After every step.
  virtual void check(Check& /*check*/) const {}
};

}  // namespace simcheck
