#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/linux/net/mailbox.hpp>
#include <simcheck/core/systems/linux/net/stream.hpp>

namespace simcheck::detail::net {
namespace {

bool is_loopback(std::uint32_t address) { return address >> 24 == loopback_address >> 24; }

}  // namespace

Port::Port(Stack& stack, Family family) : stack_(&stack), family_(family), boot_(stack.boots()) {}

bool Port::is_powered() const { return boot_ == stack_->boots(); }

int Port::take_error() { return std::exchange(error_, 0); }

void Port::wake(bool readers, bool writers) {
  edges_.in += readers ? 1 : 0;
  edges_.out += writers ? 1 : 0;
  stack_->changed = true;
}

bool Stack::is_own(std::uint32_t address) const {
  return address == 0 || is_loopback(address) || address == this->address();
}

Stack* Stack::route(std::uint32_t address) {
  if (is_own(address)) return this;
  const std::uint32_t host = address - first_host_address;
  return host < network_->hosts() ? &network_->stack(host) : nullptr;
}

std::uint32_t Stack::source_for(std::uint32_t destination) const {
  return is_loopback(destination) ? loopback_address : address();
}

void Stack::lose_power() {
  powered_ = false;
  ++boots_;
  streams.clear();
  mailboxes.clear();
}

bool Stack::serves() const {
  return !mailboxes.empty() ||
         std::ranges::any_of(streams, [](const auto& stream) { return stream->is_listening(); });
}

std::uint16_t Stack::free_port() {
  constexpr std::uint16_t first = 32768;
  constexpr std::uint16_t last = 60999;
  const auto has_it = [this](const auto& socket) { return socket->local().port == last_port_; };
  for (int tries = first; tries <= last; ++tries) {
    last_port_ = last_port_ < first || last_port_ == last ? first : std::uint16_t(last_port_ + 1);
    if (std::ranges::none_of(streams, has_it) && std::ranges::none_of(mailboxes, has_it)) {
      return last_port_;
    }
  }
  return 0;
}

Network::Network(std::uint32_t hosts, Conditions& conditions) : conditions_(&conditions) {
  for (std::uint32_t host = 0; host < hosts; ++host) stacks_.emplace_back(*this, host);
}

bool Network::carries(const Stack& from, const Stack& to) const {
  return to.is_powered() && (&from == &to || conditions_->reaches(from.host(), to.host()));
}

Nanoseconds Network::next_event() const {
  return events_.empty() ? sys::forever : events_.begin()->first;
}

void Network::advance_to(Nanoseconds time) {
  SIMCHECK_ASSERT(time >= now_);
  while (!events_.empty() && next_event() <= time) {
    const auto event = events_.extract(events_.begin());
    now_ = event.key();
    event.mapped()();
  }
  now_ = time;
}

void Network::schedule(Nanoseconds time, std::function<void()> event) {
  events_.emplace(std::max(time, now_), std::move(event));
}

bool overlap(const Endpoint& left, const Endpoint& right) {
  return left.port == right.port && left.path == right.path &&
         (left.address == 0 || right.address == 0 || left.address == right.address);
}

}  // namespace simcheck::detail::net
