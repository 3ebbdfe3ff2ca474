#include <poll.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include <simcheck/core/systems/linux/net/mailbox.hpp>

namespace simcheck::detail::net {
namespace {

constexpr std::size_t largest_udp_datagram = 65'507;

/// Linux charges a buffer for its own bookkeeping too, so that 256 small datagrams fill it.
std::size_t weight_of(const Datagram& datagram) { return datagram.bytes.size() + 832; }

}  // namespace

void Mailbox::pair(const std::shared_ptr<Mailbox>& left, const std::shared_ptr<Mailbox>& right) {
  left->peer_ = right;
  right->peer_ = left;
  left->remote_ = right->remote_ = Endpoint();
}

std::shared_ptr<Mailbox> Mailbox::find(const Stack& stack, const Endpoint& endpoint) {
  for (std::size_t i = stack.mailboxes.size(); i-- > 0;) {
    if (overlap(stack.mailboxes[i]->local_, endpoint)) return stack.mailboxes[i];
  }
  return nullptr;
}

int Mailbox::bind(Endpoint endpoint) {
  const bool is_udp = family() == Family::internet;
  if (is_udp && !stack().is_own(endpoint.address)) return EADDRNOTAVAIL;
  if (is_bound()) return EINVAL;
  if (is_udp && endpoint.port == 0) endpoint.port = stack().free_port();
  if (const auto other = is_udp || endpoint.path[0] == '\0' ? find(stack(), endpoint) : nullptr) {
    const bool share =
        (reuses_address && other->reuses_address) || (reuses_port && other->reuses_port);
    if (!is_udp || !share) return EADDRINUSE;
  }
  local_ = std::move(endpoint);
  stack().mailboxes.push_back(shared_from_this());
  return 0;
}

int Mailbox::connect(std::optional<Endpoint> endpoint) {
  if (endpoint && family() == Family::local) {
    const std::shared_ptr<Mailbox> peer = find(stack(), *endpoint);
    if (!peer) return ECONNREFUSED;
    peer_ = peer;
  } else if (endpoint) {
    if (endpoint->address == 0) endpoint->address = loopback_address;
    if (stack().route(endpoint->address) == nullptr) return ENETUNREACH;
    if (!is_bound()) bind({});
    if (local_.address == 0) local_.address = stack().source_for(endpoint->address);
  }
  remote_ = std::move(endpoint);
  return 0;
}

int Mailbox::send(std::string bytes, std::optional<Endpoint> to) {
  if (family() == Family::local) return send_locally(std::move(bytes), to);
  if (!is_bound()) bind({});
  if (!to) to = remote_;
  if (!to) return EDESTADDRREQ;
  if (to->port == 0) return EINVAL;
  if (to->address == 0) to->address = loopback_address;
  Stack* const destination = stack().route(to->address);
  if (destination == nullptr) return ENETUNREACH;
  if (bytes.size() > largest_udp_datagram) return EMSGSIZE;
  if (error_ != 0) return take_error();
  if (writing_shut_) return EPIPE;

  Network& network = stack().network();
  Datagram datagram{local_, std::move(bytes)};
  if (local_.address == 0) datagram.from.address = stack().source_for(to->address);
  const int copies = destination == &stack() ? 1 : network.conditions().copies_of_datagram();
  for (int copy = 0; copy < std::max(copies, 1); ++copy) {
    Traffic traffic{Traffic::Kind::sent, 0,        network.new_id(), stack().host(),
                    destination->host(), to->port, datagram.bytes};
    network.conditions().observe(traffic);
    if (copies == 0) {
      traffic.kind = Traffic::Kind::lost;
      network.conditions().observe(traffic);
    } else if (destination == &stack()) {
      arrive(*destination, *to, datagram, traffic);
    } else {
      network.schedule(network.now() + network.conditions().latency(),
                       [self = shared_from_this(), destination, to, datagram, traffic] {
                         self->arrive(*destination, *to, datagram, traffic);
                       });
    }
  }
  return 0;
}

void Mailbox::arrive(Stack& destination, const Endpoint& to, const Datagram& datagram,
                     Traffic traffic) {
  const Network& network = stack().network();
  const bool reaches = network.carries(stack(), destination);
  std::shared_ptr<Mailbox> receiver = reaches ? find(destination, to) : nullptr;
  if (receiver && receiver->remote_ && *receiver->remote_ != datagram.from) receiver = nullptr;

  const bool taken = receiver && receiver->has_room();
  traffic.kind = taken ? Traffic::Kind::arrived : Traffic::Kind::lost;
  traffic.bytes = datagram.bytes;
  network.conditions().observe(traffic);
  if (taken) receiver->push(datagram);
  // Only a connected socket hears of ICMP's "port unreachable".
  if (reaches && !receiver && remote_ == to && network.carries(destination, stack())) {
    error_ = ECONNREFUSED;
    wake(true, true);
  }
}

int Mailbox::send_locally(std::string bytes, const std::optional<Endpoint>& to) {
  if (!to && !remote_) return ENOTCONN;
  if (bytes.size() > send_buffer) return EMSGSIZE;
  if (writing_shut_) return EPIPE;
  const std::shared_ptr<Mailbox> receiver = to ? find(stack(), *to) : peer_.lock();
  if (!receiver || receiver->closed_) {
    if (!to) {  // The pair is dissolved, with all that the peer had sent.
      remote_.reset();
      while (!queue_.empty()) pop();
    }
    return ECONNREFUSED;
  }
  if (receiver->reading_shut_) return EPIPE;
  if (!receiver->has_room()) return EAGAIN;
  receiver->push({local_, std::move(bytes)});
  return 0;
}

void Mailbox::push(Datagram datagram) {
  queued_bytes_ += weight_of(datagram);
  queue_.push_back(std::move(datagram));
  wake(true, false);
}

void Mailbox::pop() {
  queued_bytes_ -= weight_of(queue_.front());
  queue_.pop_front();
  if (const std::shared_ptr<Mailbox> peer = peer_.lock()) peer->wake(false, true);
}

int Mailbox::shut_down(bool reading, bool writing) {
  reading_shut_ |= reading;
  writing_shut_ |= writing;
  wake(true, true);
  return remote_ || family() == Family::local ? 0 : ENOTCONN;
}

void Mailbox::close() {
  closed_ = true;
  std::erase(stack().mailboxes, shared_from_this());
}

std::uint32_t Mailbox::readiness() const {
  std::uint32_t events = error_ != 0 ? POLLERR : 0;
  if (reading_shut_) events |= POLLRDHUP;
  if (reading_shut_ && writing_shut_) events |= POLLHUP;
  if (reading_shut_ || !queue_.empty()) events |= POLLIN | POLLRDNORM;
  const std::shared_ptr<Mailbox> peer = peer_.lock();
  if (!peer || peer->has_room()) events |= POLLOUT | POLLWRNORM;
  return events;
}

}  // namespace simcheck::detail::net
