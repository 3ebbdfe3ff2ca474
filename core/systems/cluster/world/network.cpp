#include <algorithm>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/cluster/world/network.hpp>
#include <simcheck/core/systems/cluster/world/tracing.hpp>

namespace simcheck::detail::world {

bool Network::is_cut(Link link) const { return std::ranges::binary_search(cuts_, link); }

bool Network::is_open(Link link) const {
  const auto [from, to] = link;
  if (hosts_.is_client(from) || hosts_.is_client(to)) return true;
  return hosts_[from].side == hosts_[to].side && !is_cut(link);
}

void Network::partition(const std::vector<NodeId>& group, Step& step) {
  const std::uint32_t side = std::ranges::max_element(hosts_.all(), {}, &Host::side)->side + 1;
  for (const NodeId node : group) {
    mark(step, node, "partition");
    hosts_.set_side(node, side, step);
  }
}

void Network::cut(Link link, Step& step) {
  SIMCHECK_ASSERT(!is_cut(link));
  cuts_.insert(std::ranges::lower_bound(cuts_, link), link);
  if (Trace* trace = step.trace()) {
    const auto [from, to] = link;
    trace->mark(from, "cut");
    trace->begin(span_id("cut", from, to), from, "cannot reach " + show(to), SpanStyle::cut_off);
  }
}

void Network::heal_cuts(const std::function<bool(Link)>& heals, Step& step) {
  if (Trace* trace = step.trace()) {
    for (const Link& link : cuts_) {
      if (heals(link)) trace->end(span_id("cut", link.first, link.second));
    }
  }
  std::erase_if(cuts_, heals);
}

void Network::lose(Slot slot, const char* why, Step& step) {
  if (Trace* trace = step.trace()) trace->lose(agenda_[slot].serial, why);
  step.count("messages-dropped");
  remove(slot);
}

Slot Network::duplicate(Slot slot, Step& step) {
  Event copy = agenda_[slot];
  const Instant earliest = std::max(agenda_.now(), copy.earliest);
  copy.due = {step.delay("latency", earliest.ticks, std::max(earliest, copy.deadline).ticks)};
  copy.cause = step.number();
  copy.serial = agenda_.serial() + 1;
  agenda_.set_serial(copy.serial);
  step.count("messages-duplicated");
  return add(copy, slot);
}

}  // namespace simcheck::detail::world
