#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/linux/net/stream.hpp>

// What a stream's owner does with it. What travels between two streams is in transport.cpp.
namespace simcheck::detail::net {

void Stream::pair(const std::shared_ptr<Stream>& left, const std::shared_ptr<Stream>& right) {
  left->peer_ = right;
  right->peer_ = left;
  for (Stream* end : {left.get(), right.get()}) {
    end->state_ = State::open;
    end->was_connected_ = true;
    end->destination_ = &end->stack();
  }
}

void Stream::enrol() {
  if (!std::exchange(enrolled_, true)) stack().streams.push_back(shared_from_this());
}

bool Stream::clashes(const Endpoint& endpoint) const {
  return std::ranges::any_of(stack().streams, [&](const std::shared_ptr<Stream>& other) {
    if (other.get() == this || !overlap(other->local_, endpoint)) return false;
    // A name in the file system is guarded by its file, and is free again once that is removed.
    if (is_local()) return endpoint.path[0] == '\0' && !other->was_connected_;
    if (reuses_port && other->reuses_port) return false;
    return !reuses_address || !other->reuses_address || other->is_listening();
  });
}

int Stream::bind(Endpoint endpoint) {
  if (!is_local() && !stack().is_own(endpoint.address)) return EADDRNOTAVAIL;
  if (is_bound() || (!is_local() && state_ != State::closed)) return EINVAL;
  if (!is_local() && endpoint.port == 0) endpoint.port = stack().free_port();
  if ((endpoint.port == 0 && !is_local()) || clashes(endpoint)) return EADDRINUSE;
  local_ = std::move(endpoint);
  enrol();
  return 0;
}

int Stream::listen(int backlog) {
  if (attempting_ || was_connected_ || (is_local() && !is_bound())) return EINVAL;
  if (!is_bound()) {
    if (const int error = bind({})) return error;
  } else if (!is_listening() && !is_local() && clashes(local_)) {
    return EADDRINUSE;
  }
  constexpr std::size_t longest_backlog = 4096;  // net.core.somaxconn
  backlog_ = std::min(static_cast<std::size_t>(static_cast<unsigned>(backlog)), longest_backlog);
  state_ = State::listening;
  return 0;
}

std::shared_ptr<Stream> Stream::accept() {
  if (pending_.empty()) return nullptr;
  std::shared_ptr<Stream> accepted = std::move(pending_.front());
  pending_.pop_front();
  stack().changed = true;
  return accepted;
}

/// The newest that fits, but one that is bound to the very address comes first.
std::shared_ptr<Stream> Stream::find_listener(const Endpoint& endpoint) const {
  std::shared_ptr<Stream> found;
  for (const std::shared_ptr<Stream>& stream : destination_->streams) {
    if (!stream->is_listening() || !overlap(stream->local_, endpoint)) continue;
    if (!found || found->local_.address == 0 || stream->local_.address != 0) found = stream;
  }
  return found;
}

std::shared_ptr<Stream> Stream::spawn_for(const std::shared_ptr<Stream>& client) {
  auto server = std::make_shared<Stream>(stack(), family());
  server->state_ = State::open;
  server->was_connected_ = true;
  server->local_ = client->remote_;
  server->remote_ = client->local_;
  server->destination_ = &client->stack();
  server->peer_ = client;
  server->connection_ = client->connection_;
  server->service_ = client->service_;
  server->reuses_address = reuses_address;
  server->reuses_port = reuses_port;
  server->resets_on_close = resets_on_close;
  server->send_buffer = send_buffer;
  server->receive_buffer = client->peer_buffer_ = receive_buffer;
  server->peer_buffer_ = client->receive_buffer;
  server->enrol();
  client->peer_ = server;
  pending_.push_back(server);
  wake(true, false);
  return server;
}

int Stream::connect(Endpoint endpoint) {
  if (attempting_) return outcome_of_connecting();
  if (is_local()) return connect_locally(std::move(endpoint));
  if (is_listening() || was_connected_) return EISCONN;
  remote_ = std::move(endpoint);
  return connect_over_tcp();
}

int Stream::connect_locally(Endpoint endpoint) {
  destination_ = &stack();
  const std::shared_ptr<Stream> listener = find_listener(endpoint);
  if (!listener || listener->reading_shut_) return ECONNREFUSED;
  if (listener->pending_.size() > listener->backlog_) return EAGAIN;
  if (state_ != State::closed) return is_listening() ? EINVAL : EISCONN;
  remote_ = std::move(endpoint);
  listener->spawn_for(shared_from_this());
  state_ = State::open;
  was_connected_ = true;
  return 0;
}

int Stream::connect_over_tcp() {
  if (remote_.address == 0) remote_.address = loopback_address;
  destination_ = stack().route(remote_.address);
  if (destination_ == nullptr) return ENETUNREACH;
  if (local_.address == 0) local_.address = stack().source_for(remote_.address);
  if (local_.port == 0) local_.port = stack().free_port();
  if (local_.port == 0) return EADDRNOTAVAIL;
  enrol();
  state_ = State::connecting;
  attempting_ = true;
  error_ = 0;
  connection_ = stack().network().new_id();
  service_ = remote_.port;
  transmit({Segment::Kind::syn});
  return EINPROGRESS;
}

int Stream::outcome_of_connecting() {
  if (state_ == State::connecting) return EALREADY;
  attempting_ = false;
  if (state_ == State::open) return 0;
  // The socket is as new, and may try again.
  was_connected_ = reading_shut_ = writing_shut_ = got_fin_ = sent_fin_ = false;
  inbox_.clear();
  consumed_ = unread_ = 0;
  peer_.reset();
  return error_ != 0 ? take_error() : ECONNABORTED;
}

std::size_t Stream::room() const {
  const std::size_t capacity = is_local() ? send_buffer : send_buffer + peer_buffer_;
  if (unread_ < capacity) return capacity - unread_;
  was_full_ = true;
  return 0;
}

int Stream::obstacle_to_sending() {
  if (is_local() && state_ != State::open) return ENOTCONN;
  if (!is_local() && error_ != 0) return take_error();
  if (state_ == State::connecting) return EAGAIN;
  if (state_ != State::open || writing_shut_) return EPIPE;
  return room() == 0 ? EAGAIN : 0;
}

void Stream::send(std::string_view bytes) {
  SIMCHECK_ASSERT(bytes.size() <= room());
  unread_ += bytes.size();
  static_cast<void>(room());  // Notes if that has filled the buffer.
  while (!bytes.empty() && state_ == State::open) {
    const std::size_t size = destination_ == &stack()
                                 ? bytes.size()
                                 : stack().network().conditions().segment_size(bytes.size());
    transmit({Segment::Kind::data, std::string(bytes.substr(0, size))});
    bytes.remove_prefix(size);
  }
}

void Stream::consume(std::size_t count) {
  SIMCHECK_ASSERT(count <= received().size());
  consumed_ += count;
  if (consumed_ * 2 >= inbox_.size()) inbox_.erase(0, std::exchange(consumed_, 0));
  const std::shared_ptr<Stream> peer = live_peer();
  if (!peer || count == 0) return;
  peer->unread_ -= std::min(count, peer->unread_);
  if (std::exchange(peer->was_full_, false) || is_local()) peer->wake(false, true);
}

int Stream::obstacle_to_receiving() {
  if (is_local() && state_ != State::open) return EINVAL;
  if (is_listening()) return ENOTCONN;
  if (got_fin_) return 0;
  if (error_ != 0) return take_error();
  if (reading_shut_) return 0;
  return state_ == State::closed ? ENOTCONN : EAGAIN;
}

int Stream::shut_down(bool reading, bool writing) {
  if (!is_local() && (is_listening() || state_ == State::connecting)) {
    if (is_listening() && !reading) return 0;
    for (const std::shared_ptr<Stream>& waiting : std::exchange(pending_, {})) {
      waiting->resets_on_close = true;
      waiting->close();
    }
    outbox_.clear();
    attempting_ = reading_shut_ = writing_shut_ = false;
    state_ = State::closed;
    wake(true, true);
    return 0;
  }
  if (state_ == State::open) attempting_ = false;
  const int outcome = is_local() || state_ == State::open ? 0 : ENOTCONN;
  reading_shut_ |= reading;
  writing_shut_ |= writing;
  wake(true, true);
  if (const std::shared_ptr<Stream> peer = is_local() ? live_peer() : nullptr) {
    peer->reading_shut_ |= writing;
    peer->writing_shut_ |= reading;
    peer->wake(true, true);
  } else if (!is_local() && state_ == State::open && writing && !std::exchange(sent_fin_, true)) {
    transmit({Segment::Kind::fin});
    if (got_fin_) end(0);
  }
  return outcome;
}

void Stream::close_locally(bool resets) {
  const std::shared_ptr<Stream> peer = live_peer();
  if (!peer) return;
  peer->reading_shut_ = peer->writing_shut_ = true;
  peer->unread_ = 0;
  if (resets) peer->error_ = ECONNRESET;
  peer->wake(true, true);
}

void Stream::close() {
  const std::shared_ptr<Stream> self = shared_from_this();
  for (const std::shared_ptr<Stream>& waiting : std::exchange(pending_, {})) {
    waiting->resets_on_close = true;
    waiting->close();
  }
  abandoned_ = true;
  const bool resets = resets_on_close || !received().empty();
  if (is_local()) {
    close_locally(resets);
  } else if (state_ == State::connecting) {
    outbox_.clear();
  } else if (state_ == State::open && (resets || !sent_fin_)) {
    transmit({resets ? Segment::Kind::reset : Segment::Kind::fin});
  }
  state_ = State::closed;
  std::erase(stack().streams, self);
}

std::shared_ptr<Stream> Stream::live_peer() const {
  std::shared_ptr<Stream> peer = peer_.lock();
  return peer && peer->is_powered() && !peer->abandoned_ ? peer : nullptr;
}

std::uint32_t Stream::readiness() const {
  constexpr std::uint32_t readable = POLLIN | POLLRDNORM;
  if (is_listening() && !is_local()) return pending_.empty() ? 0 : readable;
  std::uint32_t events = error_ != 0 ? POLLERR : 0;
  if (state_ == State::closed || (reading_shut_ && writing_shut_)) events |= POLLHUP;
  if (reading_shut_) events |= readable | POLLRDHUP;
  if (state_ == State::connecting) return events;
  if (is_listening()) return pending_.empty() ? events : events | readable;
  if (!received().empty()) events |= readable;
  if ((writing_shut_ && !is_local()) || room() > 0) events |= POLLOUT | POLLWRNORM;
  return events;
}

}  // namespace simcheck::detail::net
