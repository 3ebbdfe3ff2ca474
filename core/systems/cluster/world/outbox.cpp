#include <algorithm>
#include <stdexcept>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/world/outbox.hpp>
#include <simcheck/core/systems/cluster/world/tracing.hpp>

namespace simcheck::detail::world {
namespace {

[[gnu::cold, gnu::noinline]] void trace_send(Trace& trace, std::uint32_t serial, Network::Link link,
                                             const std::string& description, const char* obstacle) {
  trace.send(serial, link.first, link.second, description);
  if (obstacle != nullptr) trace.lose(serial, obstacle);
}

[[noreturn, gnu::cold, gnu::noinline]] void refuse_delay(const char* what, Word name, Ticks low,
                                                         Ticks high) {
  if (name.empty()) throw std::invalid_argument(fmt::format("a {} needs a name", what));
  throw std::invalid_argument(fmt::format("the {} {} has a least delay, {}, above its greatest, {}",
                                          what, name.text(), low, high));
}

bool changes_timer(const Event& event) {
  return event.is_timer() || event.kind == Event::Kind::none;
}

}  // namespace

[[gnu::flatten]] bool Outbox::send(const World& world, NodeId from, NodeId to, Word name,
                                   const std::string* description) {
  SIMCHECK_ASSERT(to.index < world.hosts().size());
  step_->count("messages-sent");
  const std::uint32_t serial = next_serial(world);
  const char* const obstacle = world.network().obstacle(from, to);
  if (description != nullptr)
    trace_send(*step_->trace(), serial, {from, to}, *description, obstacle);
  if (obstacle != nullptr) {
    step_->count("messages-dropped");
    return false;
  }
  const NetworkSettings& network = world.plan().network;
  const Ticks latency = step_->delay("latency", network.min_latency, network.max_latency);
  const Instant now = world.now();
  events_.push_back({Event::Kind::message, from, to, name, now + network.min_latency,
                     now + network.max_latency, now + latency, step_->number(), serial});
  return true;
}

[[gnu::flatten]] void Outbox::set_timer(const World& world, NodeId node, Word name, Ticks low,
                                        Ticks high) {
  if (name.empty() || low > high) refuse_delay("timer", name, low, high);
  low = std::max<Ticks>(low, 0);
  high = std::max<Ticks>(high, 0);
  const Ticks delay = low == high ? low : step_->delay(name, low, high);
  const NodeClock& clock = world.hosts()[node].clock;
  const auto after = [&](Ticks local) { return world.now() + clock.true_length(local); };
  events_.push_back({Event::Kind::timer, node, node, name, after(low), after(high), after(delay),
                     step_->number(), next_serial(world)});
  step_->count("timers-set");
}

void Outbox::cancel_timer(NodeId node, Word name) {
  events_.push_back({.kind = Event::Kind::none, .from = node, .to = node, .name = name});
}

void Outbox::submit(const World& world, NodeId node, Word name, Submission submission, Ticks low,
                    Ticks high) {
  if (name.empty() || low > high) refuse_delay("disk request", name, low, high);
  low = std::max<Ticks>(low, 0);
  high = std::max<Ticks>(high, 0);
  const Ticks delay = step_->delay("disk-latency", low, high);
  const Instant now = world.now();
  events_.push_back({Event::Kind::disk_completion, node, node, name, now + low, now + high,
                     now + delay, step_->number(), next_serial(world)});
  if (step_->trace() != nullptr) {
    const DiskRequest& request = submission.request;
    mark(*step_, node, "submits",
         fmt::format("{}: {} {}", name.text(), show(request.kind), request.path));
  }
  submissions_.push_back(std::move(submission));
}

bool Outbox::has_timer(const World& world, NodeId node, Word name) {
  // Most handlers add only a few events, and those are searched without allocating.
  constexpr std::size_t most_to_search = 16;

  for (; events_.size() - indexed_ > most_to_search; ++indexed_) {
    const Event& event = events_[indexed_];
    if (changes_timer(event)) index_[{event.to, event.name.key()}] = event.is_timer();
  }
  for (std::size_t i = events_.size(); i-- > indexed_;) {
    const Event& event = events_[i];
    if (changes_timer(event) && event.to == node && event.name == name) return event.is_timer();
  }
  const auto found = index_.find({node, name.key()});
  return found != index_.end() ? found->second : world.timers().is_set(node, name);
}

[[gnu::flatten]] const std::vector<Slot>& Outbox::post(World& world) {
  world.agenda().set_serial(world.agenda().serial() + std::exchange(serials_, 0));
  sent_.clear();
  auto submission = submissions_.begin();
  for (const Event& event : events_) {
    if (event.is_message()) {
      sent_.push_back(world.network().add(event));
    } else if (event.is_timer()) {
      world.timers().set(event);
    } else if (event.is_disk_completion()) {
      world.disk_queue().add(event, std::move(*submission++));
    } else {
      world.timers().cancel(event.to, event.name);
    }
  }
  events_.clear();
  submissions_.clear();
  if (std::exchange(indexed_, 0) > 0) index_.clear();
  return sent_;
}

}  // namespace simcheck::detail::world
