#include <algorithm>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>
#include <simcheck/properties/suites/queueing/plan.hpp>

namespace simcheck::queueing::detail::suite {
namespace {

constexpr std::size_t ordinary = 0;
constexpr std::size_t urgent = 1;
constexpr std::size_t signals = 2;
constexpr std::size_t returning = 3;
constexpr std::size_t closed = 4;
constexpr std::array served = {ordinary, urgent, returning, closed};

std::size_t limit_or_none(int limit) {
  return limit > 0 ? static_cast<std::size_t>(limit) : unlimited;
}
Law time_or_none(int time) { return time > 0 ? law::deterministic(time) : Law(); }

Law law_of(Spread spread, double mean) {
  switch (spread) {
    case Spread::exponential:
      return law::exponential(1 / mean);
    case Spread::erlang:
      return law::erlang(2, 2 / mean);
    case Spread::geometric:
      return law::geometric(1 / mean);
    case Spread::bursty:
      return law::mmpp2(1.8 / mean, 0.2 / mean, 0.1, 0.1);
    case Spread::fixed:
      break;
  }
  return law::deterministic(mean);
}

class Builder {
 public:
  explicit Builder(const NetworkPlan& plan) : plan_(plan) {}

  Network build() {
    add_classes();
    // The stations come first, so that their indices are those of the plan.
    for (const StationPlan& station : plan_.stations) add_station(station);
    const std::size_t source = network_.add_node("source", NodeKind::source);
    const std::size_t sink = network_.add_node("sink", NodeKind::sink);
    add_arrivals(source);

    ends_ = {source};
    std::optional<std::size_t> start;
    for (std::size_t i = 0; i < plan_.stations.size();) {
      const bool branches = plan_.stations[i].junction >= Junction::shortest_queue;
      const std::size_t count = branches && i + 1 < plan_.stations.size() ? 2 : 1;
      const std::size_t entry = add_stage(i, count);
      start = start.value_or(entry);
      i += count;
    }
    for (const std::size_t end : ends_) {
      for (const std::size_t r : served) network_.link(r, end, r == closed ? *start : sink);
    }
    for (std::size_t i = 0; i < plan_.stations.size(); ++i) add_loop(i, *start);
    network_.classes[closed].reference = *start;
    add_region();
    return std::move(network_);
  }

 private:
  void add_classes() {
    network_.classes = {
        {.name = "ordinary", .priority = 1, .deadline = 20},
        {.name = "urgent", .deadline = 8},
        {.name = "signal",
         .kind = plan_.catastrophes ? ClassKind::catastrophe : ClassKind::negative_signal,
         .removal = plan_.removal},
        {.name = "returning", .priority = 1},
        {.name = "closed",
         .kind = ClassKind::closed,
         .priority = 1,
         .population = static_cast<std::size_t>(plan_.closed_jobs)}};
    if (plan_.closed_jobs > 0) network_.classes[signals].target = ordinary;
  }

  std::size_t add_node(std::string_view stem, std::size_t station, NodeKind kind) {
    return network_.add_node(std::string(stem) + std::to_string(station + 1), kind);
  }

  void add_station(const StationPlan& plan) {
    const std::size_t index = add_node("q", network_.nodes.size(), NodeKind::queue);
    Node& node = network_.nodes[index];
    node.scheduling = plan.scheduling;
    node.servers =
        plan.scheduling == Scheduling::polling ? 1 : static_cast<std::size_t>(plan.servers);
    node.capacity = limit_or_none(plan.capacity);
    node.limit = 2;
    node.polling = plan.polling;
    if (plan.load_dependent) node.load_dependence = {1, 2, 0.5};
    if (plan.up > 0) {
      node.up_time = time_or_none(plan.up);
      node.down_time = time_or_none(plan.down);
    }
    if (plan.scheduling == Scheduling::pas) make_pass_and_swap(node, plan);
    for (const std::size_t r : served) fill_in(network_.at(index, r), r, plan);
  }

  /// Each class that is present adds as much to the rate.
  static void make_pass_and_swap(Node& node, const StationPlan& plan) {
    node.capacity = std::min<std::size_t>(node.capacity, 6);
    node.swaps = {{ordinary, urgent}, {urgent, closed}};
    node.total_rates.cutoffs.assign(closed + 1, 1);
    for (std::size_t present = 1; present < 1U << (closed + 1); ++present) {
      std::vector<std::size_t> counts;
      for (std::size_t r = 0; r <= closed; ++r) counts.push_back((present >> r) & 1);
      node.total_rates.entries[counts] = {static_cast<double>(std::ranges::count(counts, 1)) /
                                          plan.service};
    }
  }

  static void fill_in(Visit& visit, std::size_t job_class, const StationPlan& plan) {
    using enum Scheduling;
    visit.time = law_of(plan.spread, job_class == urgent ? plan.urgent_service : plan.service);
    visit.weight = job_class == urgent ? 3 : 1;
    visit.when_full = plan.when_full;
    if (job_class == urgent) visit.capacity = limit_or_none(plan.urgent_capacity);
    if (plan.when_full == WhenFull::retry) visit.retrial = law::deterministic(2);
    if (plan.scheduling == polling) {
      visit.switchover = time_or_none(plan.setup);
    } else if (!shares(plan.scheduling) && plan.scheduling != inf && plan.scheduling != pas) {
      visit.setup = visit.delay_off = time_or_none(plan.setup);
    }
    if (job_class == closed) {
      if (plan.when_full <= WhenFull::drop) visit.when_full = WhenFull::block_after_service;
      return;
    }
    visit.max_attempts = 3;
    visit.patience = time_or_none(plan.patience);
    if (plan.balk_at > 0)
      visit.balking = {{.least = limit_or_none(plan.balk_at), .probability = 0.75}};
  }

  void add_arrivals(std::size_t source) {
    std::vector<ArrivalPlan> arrivals = plan_.arrivals;
    std::ranges::sort(arrivals, {}, [](const ArrivalPlan& arrival) {
      return std::pair(arrival.time, arrival.station);
    });
    for (const std::size_t r : {ordinary, urgent, signals, returning}) {
      Visit& visit = network_.at(source, r);
      std::vector<double> gaps;
      int last = 0;
      for (const ArrivalPlan& arrival : arrivals) {
        if (static_cast<std::size_t>(arrival.kind) != r) continue;
        // No interval of a slotted run may be 0.
        const int time = std::max(arrival.time, last + (plan_.slotted ? 1 : 0));
        gaps.push_back(time - std::exchange(last, time));
        if (r == signals)
          visit.links.push_back(
              {static_cast<std::size_t>(arrival.station) % plan_.stations.size(), r});
      }
      if (gaps.empty()) continue;
      gaps.push_back(never);
      visit.time = law::trace(std::move(gaps));
      if (r == signals) visit.routing = Routing::round_robin;
    }
  }

  /// Leads the loose ends to these nodes, which become the loose ends.
  void lead_to(std::vector<std::size_t> nodes, Routing routing = Routing::probabilities) {
    for (const std::size_t end : ends_) {
      for (const std::size_t r : served) {
        network_.at(end, r).routing = routing;
        for (const std::size_t node : nodes) network_.link(r, end, node);
      }
    }
    ends_ = std::move(nodes);
  }

  /// A junction and one or two stations. Returns the node at which jobs enter.
  std::size_t add_stage(std::size_t first, std::size_t count) {
    using enum Junction;
    const Junction junction = plan_.stations[first].junction;
    std::vector<std::size_t> stations = {first};
    if (count == 2) stations.push_back(first + 1);
    if (junction == none) {
      lead_to(stations);
      return first;
    }
    const bool forks = junction == quorum || junction == fork;
    const NodeKind kind = forks                      ? NodeKind::fork
                          : junction == cache        ? NodeKind::cache
                          : junction == class_switch ? NodeKind::class_switch
                                                     : NodeKind::router;
    const std::size_t entry = add_node(forks ? "fork" : "junction", first, kind);
    lead_to({entry});
    lead_to(stations, junction == shortest_queue ? Routing::shortest_queue : Routing::round_robin);
    if (junction == class_switch) network_.at(entry, ordinary).switches = {0.5, 0.5};
    if (junction == cache) make_cache(entry);
    if (junction == petri_net) add_petri_net(entry, first);
    if (!forks) return entry;

    network_.nodes[entry].tasks_per_link = count == 1 ? 2 : 1;
    const std::size_t join = add_node("join", first, NodeKind::join);
    network_.nodes[join].fork = entry;
    if (junction == quorum) network_.nodes[join].quorum = 1;
    lead_to({join});
    in_fork_.insert(in_fork_.end(), stations.begin(), stations.end());
    return entry;
  }

  void make_cache(std::size_t index) {
    Node& cache = network_.nodes[index];
    cache.items = 4;
    cache.lists = {1, 1};
    cache.replacement = static_cast<Replacement>(plan_.seed % 4);
    Visit& visit = network_.at(index, ordinary);
    visit.popularity = law::zipf(1, cache.items);
    visit.hit_class = urgent;
    visit.miss_class = ordinary;
  }

  /// Ordinary jobs wait as tokens, and go on in pairs at once or alone after a while.
  void add_petri_net(std::size_t entry, std::size_t station) {
    const std::size_t place = add_node("place", station, NodeKind::place);
    const std::size_t transition = add_node("transition", station, NodeKind::transition);
    network_.at(entry, ordinary).links = {{place, ordinary}};
    network_.nodes[transition].modes = {
        {.name = "alone",
         .time = law::deterministic(2),
         .inputs = {{place, ordinary}},
         .outputs = {{station, ordinary}}},
        {.name = "pair", .inputs = {{place, ordinary, 2}}, .outputs = {{station, ordinary, 2}}}};
  }

  void add_loop(std::size_t station, std::size_t start) {
    const Loop loop = plan_.stations[station].loop;
    std::vector<Link>& links = network_.at(station, ordinary).links;
    if (loop == Loop::once) links = {{station, returning}};
    if (loop <= Loop::once) return;
    const bool goes_back = loop == Loop::to_the_start && std::ranges::count(in_fork_, station) == 0;
    links.front().weight = 0.5;
    links.push_back({goes_back ? start : station, ordinary, 0.5});
  }

  void add_region() {
    if (plan_.region_limit == 0) return;
    Region region{.name = "region", .max_jobs = limit_or_none(plan_.region_limit)};
    for (std::size_t i = 0; i < plan_.stations.size(); ++i) {
      if (plan_.stations[i].in_region) region.nodes.push_back(i);
    }
    if (plan_.region_drops) region.dropped_classes = {ordinary, returning};
    network_.regions.push_back(std::move(region));
  }

  const NetworkPlan& plan_;
  Network network_;
  std::vector<std::size_t> ends_;  // The nodes that have yet to be linked onwards.
  std::vector<std::size_t> in_fork_;
};

}  // namespace

Network network_of(const NetworkPlan& plan) { return Builder(plan).build(); }

std::string problem_with(const NetworkPlan& plan) {
  const auto is_random = [](const StationPlan& station) {
    return station.spread != Spread::fixed && station.spread != Spread::geometric;
  };
  const auto is_early = [](const ArrivalPlan& arrival) {
    return arrival.time < 1 || arrival.station < 0;
  };
  if (plan.stations.empty()) return "a network needs a station";
  if (std::ranges::any_of(plan.arrivals, is_early))
    return "an arrival needs a time from 1, and a station from 0";
  if (std::ranges::count(plan.arrivals, Kind::closed, &ArrivalPlan::kind) > 0)
    return "a closed job cannot arrive";
  if (plan.slotted && std::ranges::any_of(plan.stations, is_random))
    return "a slotted run needs whole service times";
  try {
    const Layout layout(network_of(plan));
    validate(layout);
    if (plan.slotted) validate_slotted(layout);
  } catch (const InputError& error) {
    return error.what();
  }
  return {};
}

}  // namespace simcheck::queueing::detail::suite
