#include <algorithm>
#include <cerrno>
#include <utility>

#include <simcheck/core/systems/linux/net/stream.hpp>

// What travels between two streams, and what becomes of it.
namespace simcheck::detail::net {
namespace {

// Linux's own: TCP_RTO_MIN, TCP_TIMEOUT_INIT, TCP_RTO_MAX, and what six more SYNs take.
constexpr Nanoseconds first_backoff = 200 * millisecond;
constexpr Nanoseconds first_backoff_of_syn = second;
constexpr Nanoseconds longest_backoff = 120 * second;
constexpr Nanoseconds timeout_of_syn = 127 * second;

}  // namespace

void Stream::observe(Traffic::Kind kind, const Segment* segment) const {
  if (is_local()) return;
  Traffic traffic{kind, connection_, 0, stack().host(), destination_->host(), service_};
  if (segment != nullptr) {
    traffic.message = segment->id;
    traffic.bytes = segment->bytes;
  }
  stack().network().conditions().observe(traffic);
}

void Stream::transmit(Segment segment) {
  Network& network = stack().network();
  segment.due = network.now() + (destination_ == &stack() ? 0 : network.conditions().latency());
  segment.id = network.new_id();
  if (segment.kind == Segment::Kind::data) observe(Traffic::Kind::sent, &segment);
  outbox_.push_back(std::move(segment));
  if (!std::exchange(delivering_, true)) deliver_due();
}

void Stream::deliver_due() {
  const std::shared_ptr<Stream> self = shared_from_this();
  Network& network = stack().network();
  while (!outbox_.empty()) {
    if (outbox_.front().due > network.now()) {
      network.schedule(outbox_.front().due, [self] { self->deliver_due(); });
      return;
    }
    Segment segment = std::move(outbox_.front());
    outbox_.pop_front();
    if (deliver(segment)) {
      backoff_ = 0;
    } else if (segment.kind != Segment::Kind::reset) {
      outbox_.push_front(std::move(segment));
      retransmit();
    }
  }
  delivering_ = false;
}

/// Makes the head of the outbox due again later, or gives the connection up.
void Stream::retransmit() {
  const Nanoseconds now = stack().network().now();
  Segment& head = outbox_.front();
  const bool is_syn = head.kind == Segment::Kind::syn;
  if (backoff_ == 0) stuck_since_ = now;
  Nanoseconds patience = is_syn ? std::min(timeout, timeout_of_syn) : timeout;
  if (head.kind == Segment::Kind::probe && outbox_.size() == 1) patience = keep_alive_patience_;

  if (!is_powered()) {
    outbox_.clear();
  } else if (now - stuck_since_ >= patience) {
    observe(Traffic::Kind::timeout);
    backoff_ = 0;
    end(ETIMEDOUT);
  } else {
    backoff_ = backoff_ != 0 ? std::min(2 * backoff_, longest_backoff)
                             : (is_syn ? first_backoff_of_syn : first_backoff);
    head.due = std::min(now + backoff_, stuck_since_ + patience);
  }
}

/// False if the segment must be sent again.
bool Stream::deliver(const Segment& segment) {
  const Network& network = stack().network();
  if (!network.carries(stack(), *destination_)) return false;
  const bool can_answer = !is_powered() || network.carries(*destination_, stack());
  if (segment.kind == Segment::Kind::syn) return can_answer && deliver_syn();
  if (segment.kind == Segment::Kind::probe && !can_answer) return false;

  const std::shared_ptr<Stream> peer = live_peer();
  if (peer && peer->state_ != State::closed) {
    if (segment.kind == Segment::Kind::data) observe(Traffic::Kind::arrived, &segment);
    if (segment.kind == Segment::Kind::fin) observe(Traffic::Kind::closed);
    peer->take(segment);
    return true;
  }
  // Nobody has the connection any more. A socket that was closed in order still takes a FIN.
  if (segment.kind == Segment::Kind::reset || (segment.kind == Segment::Kind::fin && got_fin_)) {
    return true;
  }
  if (!can_answer) return false;
  if (segment.kind == Segment::Kind::data) observe(Traffic::Kind::lost, &segment);
  answer_with_reset();
  return true;
}

bool Stream::deliver_syn() {
  if (!is_powered()) return true;  // The handshake would never be completed.
  const std::shared_ptr<Stream> listener = find_listener(remote_);
  if (!listener) {
    answer_with_reset();
    return true;
  }
  if (listener->pending_.size() > listener->backlog_) return false;
  observe(Traffic::Kind::connected);
  listener->spawn_for(shared_from_this())->transmit({Segment::Kind::syn_ack});
  return true;
}

void Stream::take(const Segment& segment) {
  switch (segment.kind) {
    case Segment::Kind::syn_ack:
      state_ = State::open;
      was_connected_ = true;
      wake(true, true);
      break;
    case Segment::Kind::data:
      if (reading_shut_ && sent_fin_) {
        take_reset();
        transmit({Segment::Kind::reset});
        break;
      }
      inbox_ += segment.bytes;
      wake(true, false);
      break;
    case Segment::Kind::fin:
      got_fin_ = reading_shut_ = true;
      wake(true, true);
      if (sent_fin_) end(0);
      break;
    case Segment::Kind::reset:
      take_reset();
      break;
    case Segment::Kind::syn:
    case Segment::Kind::probe:
      break;
  }
}

/// The other host answers this stream, on behalf of a socket that it does not have.
void Stream::answer_with_reset() {
  if (destination_ == &stack()) {
    take_reset();
    return;
  }
  Network& network = stack().network();
  network.schedule(network.now() + network.conditions().latency(),
                   [self = shared_from_this(), connection = connection_] {
                     if (self->is_powered() && self->connection_ == connection) self->take_reset();
                   });
}

void Stream::take_reset() {
  if (state_ == State::closed) return;
  const bool refused = state_ == State::connecting;
  observe(refused ? Traffic::Kind::refused : Traffic::Kind::reset);
  end(refused ? ECONNREFUSED : (got_fin_ ? EPIPE : ECONNRESET));
}

void Stream::end(int error) {
  state_ = State::closed;
  reading_shut_ = writing_shut_ = true;
  if (error != 0) {
    error_ = error;
    outbox_.clear();
  }
  wake(true, true);
}

void Stream::keep_alive(Nanoseconds idle, Nanoseconds patience) {
  keep_alive_idle_ = idle;
  keep_alive_patience_ = patience;
  ++keep_alive_setting_;
  if (idle > 0 && !is_local()) probe_later(keep_alive_setting_);
}

void Stream::probe_later(std::uint32_t setting) {
  Network& network = stack().network();
  network.schedule(network.now() + keep_alive_idle_, [weak = weak_from_this(), setting] {
    const std::shared_ptr<Stream> self = weak.lock();
    if (!self || !self->is_powered() || self->abandoned_ || self->is_listening()) return;
    if (self->keep_alive_setting_ != setting) return;
    if (self->is_connected() && self->outbox_.empty()) self->transmit({Segment::Kind::probe});
    self->probe_later(setting);
  });
}

}  // namespace simcheck::detail::net
