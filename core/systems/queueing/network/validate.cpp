#include <set>

#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail {
namespace {

/// Runs `check`, and names the thing that it looks at in any error.
template <class Thing, class Check>
void about(std::string_view noun, const Thing& thing, const Check& check) {
  try {
    check();
  } catch (const InputError& error) {
    std::size_t line = error.line();
    if constexpr (!std::same_as<Thing, Mode>) line = thing.line;
    throw InputError(fmt::format("{} {}: {}", noun, excerpt(thing.name), error.cause()), line);
  }
}

template <class Thing>
void require_distinct_names(std::string_view noun, const std::vector<Thing>& things) {
  std::set<std::string_view> seen;
  for (const Thing& thing : things) {
    about(noun, thing, [&] {
      if (thing.name.empty()) refuse("the name is empty");
      if (!seen.insert(thing.name).second) refuse("the name is used twice");
    });
  }
}

void require_count(std::string_view what, std::size_t count, std::size_t least = 1) {
  if (count < least || count > max_count) {
    refuse("{} must be from {} to {}, not {}", what, least, max_count, count);
  }
}

void require_unmarked(std::initializer_list<const Law*> laws) {
  for (const Law* law : laws) {
    if (*law && (*law)->facts.marks != Distribution::Marks::none) {
      refuse("an MMAP or a BMAP is implemented only as a source's law of arrivals");
    }
  }
}

void require_whole(std::string_view what, const Law& law) {
  if (law && !law->facts.whole) refuse("{} must be a law on whole numbers", what);
}

void check_table(std::string_view what, const CountTable& table, std::size_t classes,
                 std::size_t width) {
  if (!table.cutoffs.empty() && table.cutoffs.size() != classes) {
    refuse("{} needs a cutoff for each of the {} classes", what, classes);
  }
  for (const auto& [counts, numbers] : table.entries) {
    if (counts.size() != classes || numbers.size() != width) {
      refuse("each entry of {} needs {} counts and {} numbers", what, classes, width);
    }
    for (const double number : numbers) require_not_negative(what, number);
  }
}

class Validator {
 public:
  explicit Validator(const Layout& layout) : layout_(layout), classes_(layout.classes()) {
    for (const JobClass& job_class : classes_) {
      if (job_class.kind == ClassKind::closed)
        closed_jobs_ += std::min(job_class.population, max_count);
    }
    for (const Node& node : layout.nodes()) forks_ = forks_ || node.kind == NodeKind::fork;
  }

  void check_all() {
    require_distinct_names("class", classes_);
    require_distinct_names("node", layout_.nodes());
    for (class_ = 0; class_ < classes_.size(); ++class_) {
      about("class", classes_[class_], [&] { check_class(); });
    }
    for (node_ = 0; node_ < layout_.nodes().size(); ++node_) {
      about("node", node(), [&] { check_node(); });
    }
    for (const Region& region : layout_.network().regions) {
      about("region", region, [&] { check_region(region); });
    }
  }

 private:
  [[nodiscard]] const Node& node() const { return layout_.nodes()[node_]; }
  [[nodiscard]] const Visit& visit() const { return node().visits[class_]; }
  [[nodiscard]] bool arrives_with(unsigned flag) const {
    return (layout_.arrives(node_, class_) & flag) != 0;
  }

  void check_class() const {
    const JobClass& job_class = classes_[class_];
    if (job_class.deadline != never) require_not_negative("the deadline", job_class.deadline);
    require_whole("the number of jobs to remove", job_class.removal_batch);
    if (job_class.kind != ClassKind::closed) return;
    require_count("the population", job_class.population, 0);
    std::size_t placed = 0;
    for (const Node& other : layout_.nodes()) {
      if (other.kind == NodeKind::place && other.visits[class_].initial > 0) return;
      placed += other.visits[class_].initial;
    }
    if (placed != job_class.population) {
      refuse("the population is {}, but {} jobs are placed at the start", job_class.population,
             placed);
    }
  }

  void check_node() {
    if (is_station(node())) check_station();
    if (node().kind == NodeKind::fork) require_count("the tasks per link", node().tasks_per_link);
    if (node().kind == NodeKind::join) check_join();
    if (node().kind == NodeKind::cache) check_cache();
    if (node().kind == NodeKind::logger) check_log_name();
    if (node().kind == NodeKind::transition) check_transition();
    speed_while_down_.reset();
    for (class_ = 0; class_ < classes_.size(); ++class_) {
      about("class", classes_[class_], [&] {
        if (node().kind == NodeKind::source && visit().time) check_arrival_law();
        if (layout_.arrives(node_, class_) != 0) check_arrival();
        if (layout_.leaves(node_, class_) != 0) check_links();
      });
    }
  }

  void check_station() const {
    const Node& station = node();
    if (station.scheduling != Scheduling::inf)
      require_count("the number of servers", station.servers);
    require_count("the limit", station.limit);
    for (const double speed : station.load_dependence) require_not_negative("a speed", speed);
    check_table("the class dependence", station.class_dependence, classes_.size(), classes_.size());
    require_unmarked({&station.up_time, &station.down_time});
    if (static_cast<bool>(station.up_time) != static_cast<bool>(station.down_time)) {
      refuse("a breakdown needs the laws of both failure and repair");
    }
    if (station.up_time && station.up_time.mean() + station.down_time.mean() == 0) {
      refuse("up and down periods cannot both take no time");
    }
    if (station.scheduling == Scheduling::polling && station.servers != 1) {
      refuse("POLLING has one server, not {}", station.servers);
    }
    if (station.scheduling == Scheduling::pas) {
      if (station.capacity == unlimited) refuse("PAS needs a finite capacity");
      if (station.total_rates.entries.empty()) refuse("PAS needs a table of total rates");
      check_table("the total rates", station.total_rates, classes_.size(), 1);
    }
    if (needs_one_speed() && !station.class_dependence.entries.empty())
      refuse_with("class dependence");
  }

  /// These disciplines keep jobs of different classes level with each other, or with a shadow.
  [[nodiscard]] bool needs_one_speed() const {
    const Scheduling scheduling = node().scheduling;
    return scheduling == Scheduling::fb || scheduling == Scheduling::lrpt ||
           scheduling == Scheduling::fsp;
  }

  [[noreturn]] void refuse_with(std::string_view feature) const {
    refuse("{} is not implemented under {}", feature, name_of(node().scheduling));
  }

  void check_join() const {
    bool needs_none = node().quorum == 0;
    for (std::size_t r = 0; r < classes_.size(); ++r) {
      needs_none = needs_none || (layout_.leaves(node_, r) != 0 && node().visits[r].quorum == 0U);
    }
    if (needs_none) refuse("the quorum must be at least 1");
    if (node().fork && layout_.nodes()[*node().fork].kind != NodeKind::fork) {
      refuse("{} is not a fork", excerpt(layout_.nodes()[*node().fork].name));
    }
  }

  void check_cache() {
    cached_items_ += std::min(node().items, max_count);
    if (node().items == 0 || cached_items_ > max_table) {
      refuse("a cache needs items, and all caches together may have at most {}", max_table);
    }
    if (node().lists.empty()) refuse("a cache needs at least one list");
    for (const std::size_t size : node().lists) require_count("the size of a list", size);
  }

  void check_log_name() const {
    const std::string& file = node().file;
    const auto is_unsafe = [](unsigned char byte) {
      return byte < ' ' || byte == '/' || byte == '\\';
    };
    if (file.starts_with('.') || std::ranges::any_of(file, is_unsafe)) {
      refuse("a log's name must have no folder and no leading dot, unlike {}", excerpt(file));
    }
  }

  void check_transition() const {
    if (node().modes.empty() || node().modes.size() > max_modes) {
      refuse("a transition has from 1 to {} modes, not {}", max_modes, node().modes.size());
    }
    for (const Mode& mode : node().modes) about("mode", mode, [&] { check_mode(mode); });
  }

  void check_mode(const Mode& mode) const {
    require_unmarked({&mode.time});
    if (!mode.time) require_positive("the weight", mode.weight);
    if (mode.servers != unlimited) require_count("the number of servers", mode.servers);
    if (mode.time && mode.inputs.empty() && mode.servers > max_modes) {
      refuse("without an input place, a mode may have at most {} servers", max_modes);
    }
    for (const Arc& arc : mode.outputs) require_count("the count of an arc", arc.count);
    for (const auto* arcs : {&mode.inputs, &mode.inhibitors}) {
      std::set<std::size_t> seen;
      for (const Arc& arc : *arcs) {
        const Node& place = layout_.nodes()[arc.node];
        require_count("the count of an arc", arc.count);
        if (place.kind != NodeKind::place) refuse("{} is not a place", excerpt(place.name));
        if (!seen.insert(layout_.pair(arc.node, arc.job_class)).second) {
          refuse("two arcs come from {} in the same class", excerpt(place.name));
        }
      }
    }
  }

  void check_arrival_law() const {
    const Distribution::Facts& facts = visit().time->facts;
    if (classes_[class_].kind == ClassKind::closed) refuse("a closed class has no arrivals");
    if (facts.mean == 0) refuse("the time between arrivals is always 0");
    if (facts.marks == Distribution::Marks::classes &&
        facts.mark_shares.size() != node().marked_classes.size()) {
      refuse("the law has {} marks, but {} marked classes are named", facts.mark_shares.size(),
             node().marked_classes.size());
    }
  }

  void check_arrival() {
    const NodeKind kind = node().kind;
    require_count("the number of jobs at the start", visit().initial, 0);
    if (kind == NodeKind::source) refuse("jobs are sent here, but a source takes none");
    if (kind == NodeKind::transition) refuse("jobs are sent here, but they must go to a place");
    if (arrives_with(Layout::closed)) {
      if (kind == NodeKind::sink) refuse_loss("the sink");
      if (classes_[class_].kind != ClassKind::closed) refuse_loss("switching to this class");
    }
    if (is_station(node()) && layout_.serves(node_, class_)) {
      check_service();
      check_admission();
    }
    if (kind == NodeKind::class_switch && !visit().switches.empty())
      weighted_choice_of(visit().switches);
    if (kind == NodeKind::cache && visit().popularity) {
      const Distribution::Facts& facts = visit().popularity->facts;
      if (!facts.whole || facts.least < 1 || facts.most > static_cast<double>(node().items)) {
        refuse("the popularity must be a law on the items 1 to {}", node().items);
      }
      if (!visit().hit_class || !visit().miss_class) refuse("a hit and a miss class are needed");
    }
  }

  void check_service() {
    const Visit& here = visit();
    const Scheduling scheduling = node().scheduling;
    const bool is_pas = scheduling == Scheduling::pas;
    if (!here.time && !is_pas) refuse("jobs can arrive, but their service is disabled");
    require_unmarked({&here.time, &here.patience, &here.retrial, &here.setup, &here.delay_off,
                      &here.switchover});
    require_positive("the weight", here.weight);
    if (here.time && here.time->facts.tied_to_clock) {
      if (shares(scheduling) || preempts(scheduling)) refuse_with("PHt service");
      if (!node().load_dependence.empty() || !node().class_dependence.entries.empty()) {
        refuse("PHt service is not implemented with load or class dependence");
      }
    }
    const bool by_mean = scheduling == Scheduling::sept || scheduling == Scheduling::lept;
    if (by_mean && std::isnan(here.time.mean())) refuse_with("a law without a known mean");
    if (here.switchover && scheduling != Scheduling::polling) refuse_with("a switchover time");
    if (here.setup && !here.delay_off) refuse("a setup time needs a delay-off time");
    if (here.delay_off && (shares(scheduling) || is_pas || scheduling == Scheduling::polling ||
                           scheduling == Scheduling::inf)) {
      refuse_with("setup and delay-off");
    }
    if (layout_.picks_early(node_, class_) && (needs_one_speed() || is_pas)) {
      refuse_with("blocking before service");
    }
    const double speed = layout_.speed_while_down(node_, class_);
    require_not_negative("the rate while down over the normal rate", speed);
    if (needs_one_speed() && std::abs(speed - speed_while_down_.value_or(speed)) > 1e-9 * speed) {
      refuse_with("a breakdown that slows classes unequally");
    }
    speed_while_down_ = speed;
  }

  void check_admission() const {
    const Visit& here = visit();
    for (const Balking& balking : here.balking) {
      require_probability("the probability of balking", balking.probability);
      if (balking.least > balking.most) refuse("a range of balking ends before it begins");
    }
    if (here.when_full == WhenFull::retry && !here.retrial) refuse("retrials need a delay");
    if (here.when_full == WhenFull::retry && here.retrial.mean() == 0 &&
        here.max_attempts == unlimited) {
      refuse("unlimited retrials cannot all take no time");
    }
    const bool before_service =
        here.when_full == WhenFull::block_before_service ||
        (here.when_full == WhenFull::unset && arrives_with(Layout::from_bbs));
    if (before_service && is_bounded(node(), class_) && arrives_with(Layout::indirect)) {
      refuse("blocking before service is implemented only along a direct link between stations");
    }
    if (arrives_with(Layout::closed)) check_closed_jobs_stay();
  }

  [[noreturn]] static void refuse_loss(std::string_view by) {
    refuse("a closed population must stay constant, but {} would take jobs from it", by);
  }

  void check_closed_jobs_stay() const {
    const Visit& here = visit();
    if (here.patience) refuse_loss("reneging");
    if (!here.balking.empty()) refuse_loss("balking");
    bool others_come = forks_;
    for (std::size_t r = 0; r < classes_.size(); ++r) {
      const bool comes = (layout_.arrives(node_, r) & Layout::open) != 0;
      if (comes && is_signal(classes_[r]) && classes_[r].target.value_or(class_) == class_) {
        refuse_loss("a signal");
      }
      others_come = others_come || (comes && !is_signal(classes_[r]));
    }
    const bool can_fill = std::min(node().capacity, here.capacity) < closed_jobs_ ||
                          (others_come && node().capacity != unlimited) ||
                          (forks_ && here.capacity != unlimited);
    const bool drops = here.when_full == WhenFull::drop ||
                       (here.when_full == WhenFull::retry && here.max_attempts != unlimited) ||
                       (here.when_full == WhenFull::unset && arrives_with(Layout::unprotected));
    if (can_fill && drops) {
      refuse(
          "a closed job can find this station full and must not be dropped; give a blocking rule");
    }
  }

  void check_links() const {
    const Visit& here = visit();
    if (here.links.empty()) refuse("jobs can leave, but no route leads on");
    if (node().kind == NodeKind::source) require_whole("the size of a batch", here.batch);
    double total = 0;
    for (const Link& link : here.links) {
      require_positive("the probability or weight of a link", link.weight);
      total += link.weight;
      if (here.routing == Routing::weighted_round_robin && link.weight != std::floor(link.weight)) {
        refuse("the weights of round robin must be whole numbers, unlike {}", link.weight);
      }
    }
    if (node().kind == NodeKind::fork) return;
    if (here.routing == Routing::probabilities)
      require_sum_of_one("the routing probabilities", total);
    if (here.routing == Routing::shortest_of_sample) require_count("the sample", here.sample);
  }

  void check_region(const Region& region) const {
    for (const Region::Constraint& constraint : region.constraints) {
      if (constraint.costs.size() != classes_.size())
        refuse("a constraint has more costs than there are classes");
      if (std::isnan(constraint.bound)) refuse("a constraint's bound is not a number");
      for (const double cost : constraint.costs) {
        if (!std::isfinite(cost)) refuse("a constraint has a cost that is not finite");
      }
    }
    for (const std::size_t member : region.nodes) {
      const Node& inside = layout_.nodes()[member];
      const NodeKind kind = inside.kind;
      if (!is_station(inside) && kind != NodeKind::router && kind != NodeKind::class_switch &&
          kind != NodeKind::logger && kind != NodeKind::cache) {
        refuse("a source, sink, fork, join, place or transition in a region is not implemented: {}",
               excerpt(inside.name));
      }
      for (const std::size_t r : region.dropped_classes) {
        if ((layout_.arrives(member, r) & Layout::closed) != 0) {
          refuse_loss(fmt::format("dropping class {}", excerpt(classes_[r].name)));
        }
      }
    }
  }

  const Layout& layout_;
  const std::vector<JobClass>& classes_;
  std::size_t closed_jobs_ = 0;
  bool forks_ = false;
  std::size_t cached_items_ = 0;

  // What is being looked at.
  std::size_t node_ = 0;
  std::size_t class_ = 0;
  std::optional<double> speed_while_down_;
};

}  // namespace

void validate(const Layout& layout) { Validator(layout).check_all(); }

void validate_slotted(const Layout& layout) {
  for (const Node& node : layout.nodes()) {
    about("node", node, [&] {
      const auto forbid = [](bool present, std::string_view feature) {
        if (present) refuse("a slotted run cannot have {}", feature);
      };
      forbid(shares(node.scheduling) || node.scheduling == Scheduling::pas, "shared servers");
      forbid(static_cast<bool>(node.up_time), "breakdowns");
      forbid(!node.load_dependence.empty() || !node.class_dependence.entries.empty(),
             "load or class dependence");
      for (const Visit& visit : node.visits) {
        forbid(visit.time && visit.time->facts.poisson_in_time, "an NHPP");
      }
    });
  }
}

}  // namespace simcheck::queueing::detail
