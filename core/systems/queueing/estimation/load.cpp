#include <algorithm>
#include <cmath>

#include <simcheck/core/systems/queueing/estimation/load.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::estimation {
namespace {

/// Whether a station serves every job that comes, once and at a fixed speed.
bool takes_all_work(const Layout& layout, std::size_t index) {
  using enum Scheduling;
  const Node& node = layout.nodes()[index];
  const bool sheds_jobs = std::ranges::any_of(node.visits, [](const Visit& visit) {
    return visit.capacity != unlimited || visit.patience || !visit.balking.empty();
  });
  const Scheduling order = node.scheduling;
  const bool redraws =
      order == fcfspi || order == fcfspiprio || order == lcfspi || order == lcfspiprio;
  return node.capacity == unlimited && !sheds_jobs && !redraws && !layout.gets_signals(index) &&
         node.load_dependence.empty() && node.class_dependence.entries.empty();
}

/// Follows the open jobs from the sources, one hop at a time.
class Traffic {
 public:
  explicit Traffic(const Layout& layout)
      : layout_(layout),
        classes_(layout.classes().size()),
        flows_(layout.nodes().size() * classes_),
        wave_(flows_) {
    for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
      lossless_.push_back(takes_all_work(layout, node) && !may_drop_at(node));
    }
    for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
      for (std::size_t r = 0; r < classes_ && layout.nodes()[node].kind == NodeKind::source; ++r) {
        const double rate = layout.leaves(node, r) != 0 ? layout.nominal_rate(node, r) : 0;
        if (std::isfinite(rate)) send(node, r, rate);
      }
    }
    constexpr std::size_t max_work = 20'000'000;
    for (bool moved = true; moved && work_ < max_work;) moved = advance();
  }

  /// The work offered to each server in a unit of time.
  [[nodiscard]] double load(std::size_t index) const {
    const Node& node = layout_.nodes()[index];
    if (!is_station(node) || node.servers == unlimited || !lossless_[index]) return 0;
    const double up =
        node.up_time ? node.up_time.mean() / (node.up_time.mean() + node.down_time.mean()) : 1;
    double work = 0;
    for (std::size_t r = 0; r < classes_; ++r) {
      const double flow = flows_[layout_.pair(index, r)];
      const double speed = up + ((1 - up) * layout_.speed_while_down(index, r));
      if (flow > 0) work += flow * node.visits[r].time.mean() / speed;
    }
    return work / static_cast<double>(node.servers);
  }

 private:
  [[nodiscard]] bool may_drop_at(std::size_t node) const {
    return std::ranges::any_of(layout_.network().regions, [node](const Region& region) {
      return !region.dropped_classes.empty() && std::ranges::count(region.nodes, node) > 0;
    });
  }

  bool advance() {
    bool moved = false;
    work_ += wave_.size();
    for (std::size_t pair = 0; pair < wave_.size(); ++pair) {
      const double flow = std::exchange(wave_[pair], 0);
      if (flow <= 1e-13 * flows_[pair]) continue;
      flows_[pair] += flow;
      moved = true;
      if (lossless_[pair / classes_]) pass(pair / classes_, pair % classes_, flow);
    }
    return moved;
  }

  void pass(std::size_t index, std::size_t job_class, double flow) {
    const Node& node = layout_.nodes()[index];
    const std::vector<double>& switches = node.visits[job_class].switches;
    if (node.kind == NodeKind::class_switch && !switches.empty()) {
      for (std::size_t to = 0; to < switches.size(); ++to) send(index, to, flow * switches[to]);
    } else if (node.kind != NodeKind::join && node.kind != NodeKind::cache) {
      send(index, job_class, flow);
    }
  }

  void send(std::size_t index, std::size_t job_class, double flow) {
    if (layout_.leaves(index, job_class) == 0) return;
    const Node& node = layout_.nodes()[index];
    const Visit& visit = node.visits[job_class];
    if (depends_on_state(visit.routing) && visit.links.size() > 1) return;
    const bool evenly = visit.routing == Routing::random || visit.routing == Routing::round_robin;
    double total = 0;
    for (const Link& link : visit.links) total += evenly ? 1 : link.weight;
    for (const Link& link : visit.links) {
      const double share = node.kind == NodeKind::fork ? static_cast<double>(node.tasks_per_link)
                                                       : (evenly ? 1 : link.weight) / total;
      wave_[layout_.pair(link.node, link.job_class)] += flow * share;
    }
    work_ += visit.links.size();
  }

  const Layout& layout_;
  std::size_t classes_;
  std::vector<double> flows_;
  std::vector<double> wave_;  // Has arrived, and has yet to be passed on.
  std::vector<bool> lossless_;
  std::size_t work_ = 0;
};

}  // namespace

std::vector<std::string> overload_warnings(const Layout& layout) {
  const Traffic traffic(layout);
  std::vector<std::string> warnings;
  for (std::size_t node = 0; node < layout.nodes().size(); ++node) {
    if (const double load = traffic.load(node); load >= 1 - 1e-9) {
      warnings.push_back(fmt::format(
          "the load offered to {} is {:.4g}: at 1 or more the network is unstable, unless nothing "
          "in it is random, and its numbers depend on the length of the run",
          excerpt(layout.nodes()[node].name), load));
    }
  }
  return warnings;
}

}  // namespace simcheck::queueing::detail::estimation
