#include <algorithm>
#include <array>

#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail {
namespace {

bool has_marks(const Law& law) { return law && law->facts.marks == Distribution::Marks::classes; }

/// LINE gives a marked law to each of its classes. It is one process, so only the first keeps it.
void keep_one_marked_law(Node& source) {
  bool found = false;
  for (std::size_t r = 0; r < source.visits.size(); ++r) {
    const bool listed = std::ranges::count(source.marked_classes, r) > 0;
    if (!listed || !has_marks(source.visits[r].time)) continue;
    if (std::exchange(found, true)) source.visits[r].time = {};
  }
}

}  // namespace

void require_size_within_limits(std::size_t nodes, std::size_t classes) {
  if (nodes == 0 || classes == 0) refuse("a network needs at least one node and one class");
  if (nodes > max_nodes || classes > max_classes || nodes * classes > max_pairs) {
    refuse(
        "{} nodes and {} classes are past the limits: {} nodes, {} classes, and {} for their "
        "product",
        nodes, classes, max_nodes, max_classes, max_pairs);
  }
}

bool preempts(Scheduling scheduling) {
  return scheduling >= Scheduling::fcfspr && scheduling <= Scheduling::fsp;
}

bool shares(Scheduling scheduling) {
  return scheduling >= Scheduling::fb && scheduling <= Scheduling::lps;
}

bool uses_priorities(Scheduling scheduling) {
  using enum Scheduling;
  constexpr std::array all = {hol,        lcfsprio,   fcfspr,   fcfspi, fcfsprprio, fcfspiprio,
                              lcfsprprio, lcfspiprio, srptprio, psprio, dpsprio,    gpsprio};
  return std::ranges::count(all, scheduling) > 0;
}

std::string name_of(Scheduling scheduling) {
  std::string name = simcheck::detail::fields::enumerator_names<Scheduling>().at(
      static_cast<std::size_t>(scheduling));
  for (char& letter : name) letter = static_cast<char>(letter - 'a' + 'A');
  return name;
}

Layout::Layout(Network description) : network_(std::move(description)) {
  require_size_within_limits(nodes().size(), classes().size());
  if (network_.regions.size() > max_regions) {
    refuse("{} regions are past the limit of {}", network_.regions.size(), max_regions);
  }
  for (Node& node : network_.nodes) node.visits.resize(classes().size());
  check_indices();
  normalise();

  arrives_.resize(nodes().size() * classes().size());
  leaves_.resize(arrives_.size());
  seed_flows();
  while (!unexplored_.empty()) {
    const std::size_t next = unexplored_.back();
    unexplored_.pop_back();
    pass_through(next / classes().size(), next % classes().size());
  }
}

void Layout::check_indices() const {
  const std::string* owner = nullptr;
  const auto require = [&](std::size_t node, std::size_t job_class) {
    if (node >= nodes().size())
      refuse("{} refers to node {}, which is not there", excerpt(*owner), node);
    if (job_class >= classes().size()) {
      refuse("{} refers to class {}, which is not there", excerpt(*owner), job_class);
    }
  };
  for (const JobClass& job_class : classes()) {
    owner = &job_class.name;
    require(job_class.reference, job_class.target.value_or(0));
  }
  for (const Region& region : network_.regions) {
    owner = &region.name;
    for (const std::size_t node : region.nodes) require(node, 0);
    for (const std::size_t job_class : region.dropped_classes) require(0, job_class);
  }
  for (const Node& node : nodes()) {
    owner = &node.name;
    require(node.fork.value_or(0), 0);
    for (const std::size_t job_class : node.marked_classes) require(0, job_class);
    for (const auto& [one, other] : node.swaps) require(0, std::max(one, other));
    for (const Visit& visit : node.visits) {
      for (const Link& link : visit.links) require(link.node, link.job_class);
      require(0, std::max(visit.hit_class.value_or(0), visit.miss_class.value_or(0)));
      if (!visit.switches.empty()) require(0, visit.switches.size() - 1);
    }
    for (const Mode& mode : node.modes) {
      for (const auto* arcs : {&mode.inputs, &mode.inhibitors, &mode.outputs}) {
        for (const Arc& arc : *arcs) require(arc.node, arc.job_class);
      }
    }
  }
}

void Layout::normalise() {
  std::vector<bool> placed(classes().size());
  for (Node& node : network_.nodes) {
    if (node.kind == NodeKind::delay) node.scheduling = Scheduling::inf;
    // JMT's FCFSPR ignores priorities, so nothing ever preempts.
    const bool lacks_prio =
        node.scheduling == Scheduling::fcfspr || node.scheduling == Scheduling::fcfspi;
    if (lacks_prio && follows_jmt()) node.scheduling = Scheduling::fcfs;
    if (node.scheduling == Scheduling::inf) node.servers = unlimited;
    if (node.kind == NodeKind::source) keep_one_marked_law(node);
    for (std::size_t r = 0; r < classes().size(); ++r) {
      Visit& visit = node.visits[r];
      if (visit.retrial && visit.when_full == WhenFull::unset) visit.when_full = WhenFull::retry;
      std::erase_if(visit.links, [](const Link& link) { return link.weight == 0; });
      has_blocking_ = has_blocking_ || is_blocking(visit.when_full);
      if (visit.initial > 0) placed[r] = true;
    }
    for (Mode& mode : node.modes) {
      for (auto* arcs : {&mode.inputs, &mode.inhibitors, &mode.outputs}) {
        std::erase_if(*arcs, [](const Arc& arc) { return arc.count == 0; });
      }
    }
  }
  for (std::size_t r = 0; r < classes().size(); ++r) {
    const JobClass& job_class = classes()[r];
    if (job_class.kind == ClassKind::closed && !placed[r]) {
      network_.at(job_class.reference, r).initial = job_class.population;
    }
  }
  regions_of_.resize(nodes().size());
  for (std::size_t i = 0; i < network_.regions.size(); ++i) {
    std::vector<std::size_t>& members = network_.regions[i].nodes;
    std::ranges::sort(members);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    for (const std::size_t node : members) regions_of_[node] |= 1ULL << i;
    for (auto& constraint : network_.regions[i].constraints) {
      if (constraint.costs.size() < classes().size()) constraint.costs.resize(classes().size());
    }
  }
}

void Layout::seed_flows() {
  for (std::size_t i = 0; i < nodes().size(); ++i) {
    const Node& node = nodes()[i];
    for (std::size_t r = 0; r < classes().size(); ++r) {
      const Visit& visit = node.visits[r];
      if (visit.initial > 0) arrive(i, r, classes()[r].kind == ClassKind::closed ? closed : open);
      if (node.kind != NodeKind::source || !visit.time) continue;
      for (const std::size_t sent : has_marks(visit.time) ? node.marked_classes : std::vector{r}) {
        leave(i, sent, open);
      }
    }
    // A transition makes and destroys tokens, so even those of a closed class are not conserved.
    for (const Mode& mode : node.modes) {
      for (const Arc& arc : mode.outputs) arrive(arc.node, arc.job_class, open);
    }
  }
}

void Layout::arrive(std::size_t node, std::size_t job_class, unsigned flags) {
  unsigned& known = arrives_[pair(node, job_class)];
  if ((known | flags) == known) return;
  known |= flags;
  unexplored_.push_back(pair(node, job_class));
}

void Layout::leave(std::size_t node, std::size_t job_class, unsigned flags) {
  unsigned& known = leaves_[pair(node, job_class)];
  if ((known | flags) == known) return;
  known |= flags;
  for (const Link& link : nodes()[node].visits[job_class].links) {
    // A closed job may be forked into tasks of an open class, since it goes on in its own.
    const bool is_open_task =
        nodes()[node].kind == NodeKind::fork && classes()[link.job_class].kind == ClassKind::open;
    arrive(link.node, link.job_class, is_open_task ? unsigned{open} : flags);
  }
}

void Layout::pass_through(std::size_t node, std::size_t job_class) {
  const Visit& visit = nodes()[node].visits[job_class];
  const unsigned flags = arrives(node, job_class);
  const unsigned kinds = flags & (open | closed);
  const unsigned afresh = kinds | ((flags & closed) != 0 ? unprotected : 0);
  const unsigned onward = flags | ((flags & from_station) != 0 ? indirect : 0);
  switch (nodes()[node].kind) {
    case NodeKind::queue:
    case NodeKind::delay:
      if (is_signal(classes()[job_class])) break;
      leave(node, job_class,
            (is_blocking(visit.when_full) ? kinds : afresh) | from_station |
                (visit.when_full == WhenFull::block_before_service ? from_bbs : 0));
      break;
    case NodeKind::class_switch:
      if (visit.switches.empty()) leave(node, job_class, onward);
      for (std::size_t to = 0; to < visit.switches.size(); ++to) {
        if (visit.switches[to] > 0) leave(node, to, onward);
      }
      break;
    case NodeKind::cache:
      leave(node, visit.popularity ? visit.hit_class.value_or(job_class) : job_class, onward);
      if (visit.popularity) leave(node, visit.miss_class.value_or(job_class), onward);
      break;
    case NodeKind::fork:
      leave(node, job_class, afresh);
      // The parent goes on in the class that it had here, whatever became of its tasks.
      for (std::size_t join = 0; join < nodes().size(); ++join) {
        const Node& other = nodes()[join];
        const bool may_join =
            other.fork ? other.fork == node : !other.visits[job_class].links.empty();
        if (other.kind == NodeKind::join && may_join) leave(join, job_class, afresh);
      }
      break;
    case NodeKind::join:
      if (!visit.links.empty()) leave(node, job_class, afresh);
      break;
    case NodeKind::router:
    case NodeKind::logger:
      leave(node, job_class, onward);
      break;
    default:
      break;
  }
}

bool Layout::gets_signals(std::size_t node) const {
  for (std::size_t r = 0; r < classes().size(); ++r) {
    if (is_signal(classes()[r]) && arrives(node, r) != 0) return true;
  }
  return false;
}

WhenFull Layout::rule_along(const Visit& from, const Link& link) const {
  const Node& to = nodes()[link.node];
  const bool can_be_full = is_station(to) && is_bounded(to, link.job_class);
  if (!can_be_full || is_signal(classes()[link.job_class])) return WhenFull::unset;
  return rule_between(from.when_full, to.visits[link.job_class].when_full);
}

bool Layout::picks_early(std::size_t node, std::size_t job_class) const {
  const Visit& visit = nodes()[node].visits[job_class];
  return std::ranges::any_of(visit.links, [&](const Link& link) {
    return rule_along(visit, link) == WhenFull::block_before_service;
  });
}

double Layout::nominal_rate(std::size_t node, std::size_t job_class) const {
  const Node& source = nodes()[node];
  double rate = 0;
  for (std::size_t r = 0; r < classes().size(); ++r) {
    const Law& law = source.visits[r].time;
    if (!law || (r != job_class && !has_marks(law))) continue;
    for (std::size_t k = 0; k < law->facts.mark_shares.size(); ++k) {
      if (has_marks(law) && source.marked_classes[k] != job_class) continue;
      const double jobs = has_marks(law) ? 1 : static_cast<double>(k + 1);
      rate += jobs * law->facts.mark_shares[k] / law.mean();
    }
  }
  const Law& batch = source.visits[job_class].batch;
  return batch ? rate * batch.mean() : rate;
}

double Layout::speed_while_down(std::size_t node, std::size_t job_class) const {
  const Visit& visit = nodes()[node].visits[job_class];
  return visit.time_while_down ? visit.time.mean() / visit.time_while_down.mean() : 0;
}

}  // namespace simcheck::queueing::detail
