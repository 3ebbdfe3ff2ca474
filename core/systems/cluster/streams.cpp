#include <algorithm>
#include <stdexcept>

#include <simcheck/core/systems/cluster/streams.hpp>

// The protocol is TCP's in outline. A handshake tells the opener which life of its peer it talks
// to. A receiver takes only the bytes that come next, and acknowledges them. When the timer fires,
// a sender repeats all that has not been acknowledged.
namespace simcheck {

bool Streams::End::awaits_answer() const {
  return state == State::connecting || state == State::accepting ||
         (state == State::open && (!unacknowledged.empty() || (closing && !fin_acknowledged)));
}

void Streams::emit(StreamId stream, const End& end, Segment::Kind kind, std::uint64_t offset,
                   std::string bytes) {
  outgoing_.emplace_back(
      end.peer, Segment{kind, stream, end.acceptor_life, offset, std::move(bytes), end.received});
}

/// Sends the unacknowledged bytes after the first `skipped`, perhaps in two parts.
void Streams::transmit(const NodeContext& context, StreamId stream, const End& end,
                       std::size_t skipped) {
  if (end.state != End::State::open) return;
  const std::size_t size = end.unacknowledged.size();
  if (size - skipped > 1 && context.step().flip("split", {1, 4})) {
    const std::size_t part = 1 + context.step().one_of("split-at", size - skipped - 1);
    emit(stream, end, Segment::Kind::data, end.acknowledged + skipped,
         end.unacknowledged.substr(skipped, part));
    skipped += part;
  }
  const bool sends_fin = end.closing && !end.fin_acknowledged;
  emit(stream, end, sends_fin ? Segment::Kind::fin : Segment::Kind::data,
       end.acknowledged + skipped, end.unacknowledged.substr(skipped));
}

void Streams::update_timer(const NodeContext& context) const {
  if (std::ranges::none_of(ends_, [](const auto& entry) { return entry.second.awaits_answer(); })) {
    context.cancel_timer(timer);
  } else if (!context.has_timer(timer)) {
    context.set_timer(timer, settings_.resend_after);
  }
}

StreamId Streams::open(const NodeContext& context, NodeId peer) {
  if (peer == context.self())
    throw std::invalid_argument("simcheck: a node cannot connect to itself");
  const StreamId stream{context.self(), context.life(), ++opened_};
  emit(stream, ends_[stream] = {End::State::connecting, peer}, Segment::Kind::open);
  return stream;
}

std::size_t Streams::append(const NodeContext& context, StreamId stream, std::string_view bytes) {
  const auto found = ends_.find(stream);
  if (found == ends_.end()) return 0;
  End& end = found->second;
  if (end.closing || end.state == End::State::broken) return 0;
  const std::size_t before = end.unacknowledged.size();
  bytes = bytes.substr(0, settings_.buffer - before);
  end.unacknowledged += bytes;
  if (!bytes.empty()) transmit(context, stream, end, before);
  return bytes.size();
}

void Streams::finish(const NodeContext& context, StreamId stream) {
  const auto found = ends_.find(stream);
  if (found == ends_.end() || std::exchange(found->second.closing, true)) return;
  transmit(context, stream, found->second, found->second.unacknowledged.size());
}

void Streams::take_open(const NodeContext& context, NodeId from, const Segment& segment) {
  if (segment.stream.opener == from) {
    const End& end =
        ends_.try_emplace(segment.stream, End{End::State::accepting, from, context.life()})
            .first->second;
    emit(segment.stream, end, Segment::Kind::open);
    return;
  }
  const auto found = ends_.find(segment.stream);
  if (found == ends_.end()) return;
  End& end = found->second;
  if (end.state == End::State::connecting) {
    end.state = End::State::open;
    end.acceptor_life = segment.acceptor_life;
    end.resends = 0;
  }
  transmit(context, segment.stream, end, 0);  // Even with no bytes, this completes the handshake.
}

void Streams::take_data(End& end, const Segment& segment, std::vector<StreamEvent>& events) {
  if (segment.received > end.acknowledged) {
    const std::uint64_t newly = segment.received - end.acknowledged;
    end.fin_acknowledged = newly > end.unacknowledged.size();
    end.unacknowledged.erase(0, newly);
    end.acknowledged = segment.received;
    end.resends = 0;
  }
  const bool is_fin = segment.kind == Segment::Kind::fin;
  const std::uint64_t end_of_bytes = segment.offset + segment.bytes.size();
  if (segment.offset <= end.received && end.received < end_of_bytes) {
    events.push_back({StreamEvent::Kind::data, segment.stream, end.peer,
                      segment.bytes.substr(end.received - segment.offset)});
    end.received = end_of_bytes;
  }
  if (is_fin && end.received == end_of_bytes) {
    events.push_back({StreamEvent::Kind::closed, segment.stream, end.peer});
    ++end.received;
  }
  if (is_fin || !segment.bytes.empty()) emit(segment.stream, end, Segment::Kind::data);
}

std::vector<StreamEvent> Streams::take(const NodeContext& context, NodeId from,
                                       const Segment& segment) {
  std::vector<StreamEvent> events;
  if (segment.kind == Segment::Kind::open) {
    take_open(context, from, segment);
    return events;
  }
  const auto found = ends_.find(segment.stream);
  if (found == ends_.end() || found->second.state == End::State::broken ||
      found->second.acceptor_life != segment.acceptor_life) {
    if (segment.kind == Segment::Kind::reset) return events;
    emit(segment.stream, {End::State::broken, from, segment.acceptor_life}, Segment::Kind::reset);
    return events;
  }
  End& end = found->second;
  const bool was_accepting = end.state == End::State::accepting;
  if (segment.kind == Segment::Kind::reset) {
    end.state = End::State::broken;
    if (!was_accepting) events.push_back({StreamEvent::Kind::reset, segment.stream, from});
    return events;
  }
  end.state = End::State::open;
  if (was_accepting) events.push_back({StreamEvent::Kind::accepted, segment.stream, from});
  take_data(end, segment, events);
  return events;
}

std::vector<StreamEvent> Streams::resend(const NodeContext& context) {
  std::vector<StreamEvent> events;
  for (auto& [stream, end] : ends_) {
    if (!end.awaits_answer()) continue;
    if (end.resends++ == settings_.resends) {
      if (std::exchange(end.state, End::State::broken) == End::State::accepting) continue;
      events.push_back({StreamEvent::Kind::timed_out, stream, end.peer});
    } else if (end.state != End::State::open) {
      emit(stream, end, Segment::Kind::open);
    } else {
      transmit(context, stream, end, 0);
    }
  }
  return events;
}

}  // namespace simcheck
