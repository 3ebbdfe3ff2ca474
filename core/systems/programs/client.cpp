#include <poll.h>

#include <cerrno>
#include <cstring>

#include <simcheck/core/systems/linux/net/stream.hpp>
#include <simcheck/core/systems/programs/client_executor.hpp>

namespace simcheck {
namespace {

using detail::programs::ClientExecutor;
using detail::tasks::SpawnedTask;
using detail::tasks::Unlisted;

/// Waits until something has happened to some socket of a client's.
class SocketEvent final : public detail::tasks::Operation {
 public:
  SocketEvent(ClientExecutor& executor, const char* awaited)
      : executor_(&executor), awaited_(awaited) {}

  bool begin(SpawnedTask& task) override {
    executor_->watchers.push_back(&task);
    return false;
  }
  bool abandon(SpawnedTask& task) override {
    std::erase(executor_->watchers, &task);
    return true;
  }
  void result() const {}
  [[nodiscard]] std::string awaited() const override { return awaited_; }

 private:
  ClientExecutor* executor_;
  const char* awaited_;
};

}  // namespace

ConnectionError::ConnectionError(int code)
    : std::runtime_error(code == 0 ? "the peer has closed the connection" : std::strerror(code)),
      code_(code) {}

Connection& Connection::operator=(Connection other) noexcept {
  std::swap(stream_, other.stream_);
  std::swap(executor_, other.executor_);
  std::swap(received_, other.received_);
  return *this;
}

bool Connection::is_open() const { return stream_ && (stream_->readiness() & POLLRDHUP) == 0; }

void Connection::close() {
  if (stream_ && stream_->is_powered()) stream_->close();
  stream_.reset();
  received_.clear();
}

detail::net::Stream& Connection::stream() const {
  if (!stream_) throw ConnectionError(ENOTCONN);
  return *stream_;
}

Task<> Connection::write(std::string bytes) {
  for (std::string_view rest = bytes; !rest.empty();) {
    const int obstacle = stream().obstacle_to_sending();
    if (obstacle == EAGAIN) {
      co_await Unlisted(SocketEvent(*executor_, "room to write"));
      continue;
    }
    if (obstacle != 0) throw ConnectionError(obstacle);
    const std::string_view part = rest.substr(0, stream().room());
    stream().send(part);
    rest.remove_prefix(part.size());
  }
}

/// False at the end of the stream.
Task<bool> Connection::receive_more() {
  while (stream().received().empty()) {
    const int obstacle = stream().obstacle_to_receiving();
    if (obstacle == 0) co_return false;
    if (obstacle != EAGAIN) throw ConnectionError(obstacle);
    co_await Unlisted(SocketEvent(*executor_, "bytes to read"));
  }
  received_ += stream().received();
  stream().consume(stream().received().size());
  co_return true;
}

std::string Connection::take(std::size_t count) {
  std::string bytes = received_.substr(0, count);
  received_.erase(0, count);
  return bytes;
}

Task<std::string> Connection::read(std::size_t count) {
  while (received_.size() < count) {
    const bool more = co_await Unlisted(receive_more());
    if (!more) throw ConnectionError(0);
  }
  co_return take(count);
}

Task<std::string> Connection::read_until(std::string delimiter) {
  std::size_t end = received_.find(delimiter);
  while (end == std::string::npos) {
    const std::size_t searched = received_.size() - std::min(received_.size(), delimiter.size());
    const bool more = co_await Unlisted(receive_more());
    if (!more) throw ConnectionError(0);
    end = received_.find(delimiter, searched);
  }
  co_return take(end + delimiter.size()).substr(0, end);
}

Task<std::string> Connection::read_some() {
  if (received_.empty()) co_await Unlisted(receive_more());
  co_return take(received_.size());
}

NodeId Client::node() const { return {stack_->host()}; }

Task<Connection> Client::connect(NodeId server, std::uint16_t port) {
  using namespace detail::net;
  Connection connection;
  connection.stream_ = std::make_shared<Stream>(*stack_, Family::internet);
  connection.executor_ = executor_;
  const Endpoint endpoint{first_host_address + server.index, port};
  int outcome = connection.stream_->connect(endpoint);
  if (outcome == EINPROGRESS) outcome = connection.stream_->connect(endpoint);
  while (outcome == EALREADY) {
    co_await Unlisted(SocketEvent(*executor_, "a connection"));
    outcome = connection.stream_->connect(endpoint);
  }
  if (outcome != 0) throw ConnectionError(outcome);
  co_return std::move(connection);
}

}  // namespace simcheck
