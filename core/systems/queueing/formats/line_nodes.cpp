#include <simcheck/core/kernel/fields/names.hpp>
#include <simcheck/core/systems/queueing/formats/line_context.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

Scheduling line_scheduling(const Json& name) {
  const std::vector<std::string>& names = simcheck::detail::fields::enumerator_names<Scheduling>();
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (name.is(names[i])) return static_cast<Scheduling>(i);
  }
  using enum Scheduling;
  return name.choice<Scheduling>({{"FCFSPRIO", hol}, {"RAND", siro}, {"OI", pas}});
}

class LineNodeReader {
 public:
  LineNodeReader(const Json& object, Node& node, LineContext& context)
      : object_(object), node_(node), context_(context) {}

  void read() {
    if (is_station(node_)) {
      read_discipline();
      read_admission();
      read_server_state();
    } else {
      read_defaults_of_stations();
    }
    if (node_.kind == NodeKind::source) read_source();
    if (node_.kind == NodeKind::class_switch) read_class_switch();
    if (node_.kind == NodeKind::logger) read_logger();
    if (node_.kind == NodeKind::fork) read_count("tasksPerLink", node_.tasks_per_link);
    if (node_.kind == NodeKind::join) read_join();
    if (node_.kind == NodeKind::cache) read_cache();
    if (node_.kind == NodeKind::transition) {
      for (const Json& mode : object_.get("modes").items()) node_.modes.push_back(read_mode(mode));
    }
    if (node_.kind == NodeKind::place) {
      read_place();
    } else {
      object_.warn_of_no_effect({"initialState"});  // It is in LINE's own encoding.
    }
  }

 private:
  Visit& visit_for(const Json& member) { return node_.visits[context_.class_for(member)]; }

  void read_laws(const Json& parent, std::string_view key, Law Visit::* field) {
    for (const Json& member : parent.members(key)) visit_for(member).*field = context_.law(member);
  }

  void read_count(std::string_view key, std::size_t& field) const {
    if (const auto value = object_.find(key)) field = value->count();
  }

  /// LINE writes these for nodes that serve nobody too. They are harmless if they limit nothing.
  void read_defaults_of_stations() {
    if (const auto servers = object_.find("servers");
        servers && servers->limit() > 1 && servers->limit() != unlimited) {
      servers->warn("the number of servers has no effect at this kind of node");
    }
    for (const Json& rule : object_.members("dropRule")) {
      if (!rule.is("drop") && !rule.is("waitingQueue"))
        rule.warn("the rule has no effect at this kind of node");
    }
    if (node_.kind != NodeKind::place) object_.ignore({"scheduling"});
    std::vector<Json> capacities = object_.members("classCap");
    if (const auto buffer = object_.find("buffer")) capacities.push_back(*buffer);
    for (const Json& capacity : capacities) {
      if (capacity.limit() != unlimited)
        capacity.fail("a capacity is implemented only at a Queue or a Delay");
    }
    if (node_.kind == NodeKind::source) return;
    for (const Json& member : object_.members("service")) {
      const Law time = context_.law(member);
      if (time && time.mean() != 0)
        member.fail("a service time is not implemented at this kind of node");
    }
  }

  void read_source() {
    read_laws(object_, "service", &Visit::time);
    read_laws(object_, "arrivalBatch", &Visit::batch);
    for (const Json& name : object_.items("markedClasses"))
      node_.marked_classes.push_back(context_.class_in(name));
  }

  void read_discipline() {
    read_laws(object_, "service", &Visit::time);
    const std::optional<Json> scheduling = object_.find("scheduling");
    if (scheduling) node_.scheduling = line_scheduling(*scheduling);
    if (node_.kind == NodeKind::delay && scheduling && node_.scheduling != Scheduling::inf) {
      scheduling->fail("a Delay's scheduling is INF");
    }
    if (const auto servers = object_.find("servers")) {
      node_.servers = servers->limit();
      const bool has_all = node_.kind == NodeKind::delay || node_.scheduling == Scheduling::inf;
      if (has_all && node_.servers > 1 && node_.servers != unlimited)
        servers->warn("the number of servers has no effect under INF");
    }
    // With a server for each job nobody waits, in whatever order.
    if (node_.servers == unlimited && node_.scheduling != Scheduling::polling &&
        node_.scheduling != Scheduling::pas && node_.scheduling != Scheduling::lps) {
      node_.scheduling = Scheduling::inf;
    }
    read_scheduling_parameters();
    for (const Json& entry : object_.items("switchoverTimes")) {
      if (const auto to = entry.find("to"))
        to->fail("a switchover time between two given classes is not implemented");
      node_.visits[context_.class_in(entry.get("from"))].switchover =
          context_.law(entry.get("distribution"));
    }
    if (node_.scheduling == Scheduling::polling) read_polling();
    if (node_.scheduling == Scheduling::pas) read_pass_and_swap(scheduling->is("OI"));
  }

  void read_scheduling_parameters() {
    using enum Scheduling;
    const Scheduling order = node_.scheduling;
    const bool weighted = order == dps || order == gps || order == dpsprio || order == gpsprio;
    std::optional<std::size_t> limit;
    for (const Json& member : object_.members("schedParams")) {
      Visit& visit = visit_for(member);
      if (weighted) visit.weight = member.number();
      if (!weighted && order != lps && member.number() != 0 && member.number() != 1) {
        member.warn(fmt::format("the parameter has no effect under {}", name_of(order)));
      }
      if (order != lps || member.count() == 0) continue;
      if (limit.value_or(member.count()) != member.count())
        member.fail("LPS has one limit for all classes");
      limit = member.count();
    }
    if (order == lps && !limit) {
      object_.fail(
          "LPS needs its limit on the jobs that share, which LINE leaves out of its files; add it "
          "for any class, as in \"schedParams\": {\"Class1\": 4}");
    }
    node_.limit = limit.value_or(1);
  }

  void read_polling() {
    using enum Polling;
    if (const auto type = object_.find("pollingType")) {
      node_.polling = type->choice<Polling>({{"EXHAUSTIVE", exhaustive},
                                             {"GATED", gated},
                                             {"KLIMITED", limited},
                                             {"K-LIMITED", limited},
                                             {"DECREMENTING", decrementing}});
    }
    if (node_.polling == limited) {
      read_count("pollingPar", node_.limit);
    } else {
      object_.warn_of_no_effect({"pollingPar"});
    }
  }

  void read_pass_and_swap(bool without_swaps) {
    node_.total_rates = table_of(object_.get("oiServiceRate"), object_.find("oiCutoffs"));
    const std::optional<Json> graph = object_.find("swapGraph");
    if (!graph || graph->items().empty()) return;
    const Matrix edges = graph->matrix();
    const std::size_t classes = node_.visits.size();
    for (std::size_t i = 0; i < classes; ++i) {
      if (edges.size() != classes || edges[i].size() != classes)
        graph->fail("expected a row and a column for each class");
      for (std::size_t j = 0; j <= i; ++j) {
        if (edges[i][j] != edges[j][i] || (edges[i][j] != 0 && edges[i][j] != 1)) {
          graph->fail("expected a symmetric matrix of zeros and ones");
        }
        if (edges[i][j] == 1) node_.swaps.emplace_back(i, j);
      }
    }
    if (without_swaps && !node_.swaps.empty()) graph->fail("OI has no swaps; write PAS");
  }

  static CountTable table_of(const Json& entries, const std::optional<Json>& cutoffs) {
    CountTable table;
    if (cutoffs) table.cutoffs = cutoffs->counts();
    for (const Json& entry : entries.members()) {
      std::vector<std::size_t> counts;
      const std::string_view key = entry.key();
      for (std::size_t start = 0, end = 0; end != std::string_view::npos; start = end + 1) {
        end = key.find(',', start);
        const auto count = count_from(real_from(key.substr(start, end - start)).value_or(-1));
        if (!count || counts.size() == max_classes)
          entry.fail("expected a key of counts, such as \"1,0\"");
        counts.push_back(*count);
      }
      if (!table.entries.emplace(std::move(counts), entry.numbers()).second)
        entry.fail("these counts are given twice");
    }
    return table;
  }

  void read_admission() {
    if (const auto buffer = object_.find("buffer")) node_.capacity = buffer->limit();
    for (const Json& member : object_.members("classCap"))
      visit_for(member).capacity = line_capacity(member);
    for (const Json& member : object_.members("dropRule")) {
      using enum WhenFull;
      // At a station, as opposed to a region, LINE's `waitingQueue` is the absence of a rule.
      visit_for(member).when_full =
          member.choice<WhenFull>({{"drop", drop},
                                   {"waitingQueue", unset},
                                   {"blockingAfterService", block_after_service},
                                   {"blockingBeforeService", block_before_service},
                                   {"retrial", retry},
                                   {"retrialWithLimit", retry}});
    }
    for (const Json& member : object_.members("retrial")) {
      Visit& visit = visit_for(member);
      visit.retrial = context_.law(member.get("delay"));
      const std::optional<Json> attempts = member.find("maxAttempts");
      if (attempts && attempts->number() > 0) visit.max_attempts = attempts->limit();
      if (visit.retrial && is_blocking(visit.when_full))
        member.fail("a class cannot both retry and be blocked");
      if (visit.retrial) visit.when_full = WhenFull::retry;
    }
    for (const Json& member : object_.members("balking")) read_balking(member);
    for (std::size_t r = 0; r < node_.visits.size(); ++r) {
      if (node_.kind == NodeKind::queue) node_.visits[r].patience = context_.patience[r];
    }
    for (const Json& member : object_.members("patience")) {
      visit_for(member).patience = read_line_patience(member, "distribution", context_);
    }
  }

  void read_balking(const Json& balking) {
    const std::optional<Json> strategy = balking.find("strategy");
    if (strategy && !strategy->is("QUEUE_LENGTH")) strategy->refuse_value();
    for (const Json& threshold : balking.get("thresholds").items()) {
      Balking& range = visit_for(balking).balking.emplace_back();
      if (const auto least = threshold.find("minJobs")) range.least = least->count();
      if (const auto most = threshold.find("maxJobs")) range.most = most->limit();
      if (const auto probability = threshold.find("probability"))
        range.probability = probability->number();
    }
  }

  void read_server_state() {
    read_laws(object_, "setupTime", &Visit::setup);
    read_laws(object_, "delayOffTime", &Visit::delay_off);
    if (const auto breakdown = object_.find("breakdown")) {
      node_.up_time = context_.law(breakdown->get("failure"));
      node_.down_time = context_.law(breakdown->get("repair"));
      read_laws(*breakdown, "downService", &Visit::time_while_down);
    }
    if (const auto load = dependence("loadDependence", "loadDependent")) {
      node_.load_dependence = load->get("scaling").numbers();
    }
    if (const auto mix = dependence("classDependence", "classDependent")) {
      node_.class_dependence = table_of(mix->get("scaling"), mix->find("cutoffs"));
      mix->warn_of_no_effect({"peak"});
    }
  }

  [[nodiscard]] std::optional<Json> dependence(std::string_view key,
                                               std::string_view expected) const {
    std::optional<Json> object = object_.find(key);
    const std::optional<Json> type = object ? object->find("type") : std::nullopt;
    if (type && !type->is(expected)) type->refuse_value();
    return object;
  }

  void read_class_switch() {
    const std::optional<Json> matrix = object_.find("classSwitchMatrix", "csMatrix");
    if (!matrix || matrix->items().empty()) return;
    if (!matrix->is_object()) {
      const Matrix rows = matrix->matrix();
      for (std::size_t r = 0; r < node_.visits.size(); ++r) {
        if (rows.size() != node_.visits.size() || rows[r].size() != rows.size())
          matrix->fail("expected a row and a column for each class");
        node_.visits[r].switches = rows[r];
      }
      return;
    }
    for (const Json& row : matrix->members()) {
      for (const Json& cell : row.members()) {
        std::vector<double>& switches = visit_for(row).switches;
        switches.resize(node_.visits.size());
        switches[context_.class_for(cell)] = cell.number();
      }
    }
  }

  // Every column is written, and the folder is the user's to choose.
  void read_logger() {
    if (const auto file = object_.find("fileName")) node_.file = file->text();
    object_.warn_of_no_effect({"filePath", "startTime", "loggerName", "timestamp", "jobID",
                               "jobClass", "timeSameClass", "timeAnyClass"});
  }

  void read_join() {
    node_.fork = context_.node_in(object_.get("forkNode"));
    const std::optional<Json> strategy = object_.find("joinStrategy");
    if (strategy && strategy->choice<bool>({{"STD", false}, {"PARTIAL", true}, {"QUORUM", true}})) {
      node_.quorum = object_.get("joinQuorum").limit();
    } else if (const auto quorum = object_.find("joinQuorum"); quorum && quorum->number() > 0) {
      if (strategy) quorum->fail("a quorum needs the strategy PARTIAL");
      node_.quorum = quorum->limit();
    }
  }

  void read_cache() {
    if (const auto nested = object_.find("cache")) {
      read_cache(*nested, "items", "capacity", "replacement");
      nested->warn_of_no_effect({"initialState"});
    }
    read_cache(object_, "items", "capacity", "replacement");
    read_cache(object_, "numItems", "itemLevelCap", "replacementStrategy");
    if (!has_replacement_) {
      object_.warn(
          "no replacement strategy is given, so it is RR as for LINE's C++ reader; its Python "
          "reader takes LRU");
    }
  }

  void read_cache(const Json& cache, std::string_view items, std::string_view lists,
                  std::string_view strategy) {
    using enum Replacement;
    if (const auto value = cache.find(items)) node_.items = value->count();
    if (const auto value = cache.find(lists)) node_.lists = value->counts();
    if (const auto value = cache.find(strategy)) {
      has_replacement_ = true;
      node_.replacement =
          value->choice<Replacement>({{"RR", rr}, {"FIFO", fifo}, {"SFIFO", sfifo}, {"LRU", lru}});
    }
    if (const auto value = cache.find("admissionProb"); value && value->number() != 1) {
      value->fail("a probability of admission other than 1 is not implemented");
    }
    read_laws(cache, "popularity", &Visit::popularity);
    for (const Json& member : cache.members("hitClass"))
      visit_for(member).hit_class = context_.class_in(member);
    for (const Json& member : cache.members("missClass"))
      visit_for(member).miss_class = context_.class_in(member);
  }

  void read_place() {
    if (const auto scheduling = object_.find("scheduling"); scheduling && !scheduling->is("INF")) {
      scheduling->fail("a queueing place is not implemented");
    }
    const std::optional<Json> tokens = object_.find("initialState", "numberOfTokens");
    if (!tokens) return;
    const std::vector<Json> counts = tokens->items();
    if (counts.size() > node_.visits.size()) tokens->fail("there are more counts than classes");
    for (std::size_t r = 0; r < counts.size(); ++r) node_.visits[r].initial = counts[r].count();
  }

  Mode read_mode(const Json& object) {
    Mode mode{.name = fmt::format("Mode{}", node_.modes.size() + 1)};
    if (const auto name = object.find("name")) mode.name = name->text();
    const std::optional<Json> timing = object.find("timingStrategy");
    if (timing && timing->choice<bool>({{"TIMED", false}, {"IMMEDIATE", true}})) {
      object.ignore({"distribution"});
    } else {
      const Json distribution = object.get("distribution");
      const Law time = context_.law(distribution);
      if (!time) distribution.fail("a disabled mode is not implemented");
      if (!distribution.get("type").is("Immediate")) mode.time = time;
    }
    if (const auto servers = object.find("numServers")) mode.servers = servers->limit();
    if (const auto priority = object.find("firingPriority")) mode.priority = priority->integer();
    if (const auto weight = object.find("firingWeight")) mode.weight = weight->number();
    mode.inputs = arcs_of(object, "enablingConditions");
    mode.inhibitors = arcs_of(object, "inhibitingConditions");
    mode.outputs = arcs_of(object, "firingOutcomes");
    std::erase_if(mode.inhibitors, [](const Arc& arc) { return arc.count == unlimited; });
    return mode;
  }

  [[nodiscard]] std::vector<Arc> arcs_of(const Json& mode, std::string_view key) const {
    std::vector<Arc> arcs;
    for (const Json& item : mode.items(key)) {
      Arc& arc = arcs.emplace_back(Arc{context_.node_in(item.get("node"))});
      if (const auto job_class = item.find("class")) arc.job_class = context_.class_in(*job_class);
      if (const auto count = item.find("count")) arc.count = count->limit();
    }
    return arcs;
  }

  const Json& object_;
  Node& node_;
  LineContext& context_;
  bool has_replacement_ = false;
};

}  // namespace

std::size_t line_capacity(const Json& limit) {
  if (limit.number() != 0) return limit.limit();
  limit.warn("a limit of 0 is no limit, as in LINE");
  return unlimited;
}

Law read_line_patience(const Json& object, std::string_view key, LineContext& context) {
  const std::optional<Json> type = object.find("impatienceType");
  if (type && !type->is("RENEGING")) type->refuse_value();
  const std::optional<Json> distribution = object.find(key);
  return distribution ? context.law(*distribution) : Law();
}

void read_line_node(const Json& object, Node& node, LineContext& context) {
  LineNodeReader(object, node, context).read();
  object.refuse_unread();
}

}  // namespace simcheck::queueing::detail::formats
