#include <algorithm>

#include <simcheck/core/systems/queueing/formats/line_context.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

NodeKind line_node_kind(const Json& type) {
  using enum NodeKind;
  return type.choice<NodeKind>({{"Source", source},
                                {"Sink", sink},
                                {"Queue", queue},
                                {"Delay", delay},
                                {"Router", router},
                                {"ClassSwitch", class_switch},
                                {"Logger", logger},
                                {"LogTunnel", logger},
                                {"Fork", fork},
                                {"Join", join},
                                {"Cache", cache},
                                {"Place", place},
                                {"Transition", transition}});
}

/// A region's limit, of which -1 is none.
double line_bound(const Json& limit) {
  if (limit.number() < 0 && limit.number() != -1) limit.fail("expected a limit, or -1 for none");
  return limit.number() == -1 ? never : limit.number();
}

class LineReader : LineContext {
 public:
  using LineContext::LineContext;

  Network read(const Json& model) {
    if (const auto type = model.find("type"); type && !type->is("Network")) type->refuse_value();
    if (const auto name = model.find("name")) network.name = name->text();
    model.warn_of_no_effect({"rewards", "logPath"});
    const std::vector<Json> class_objects = model.get("classes").items();
    const std::vector<Json> node_objects = model.get("nodes").items();
    model.blame([&] { require_size_within_limits(node_objects.size(), class_objects.size()); });

    // Anything may refer to what comes after it.
    for (const Json& object : class_objects) {
      network.classes.push_back({.name = declare(classes, object), .line = object.line()});
    }
    for (const Json& object : node_objects) {
      network.nodes.push_back({.name = declare(nodes, object),
                               .kind = line_node_kind(object.get("type")),
                               .visits = std::vector<Visit>(class_objects.size()),
                               .line = object.line()});
    }
    for (std::size_t r = 0; r < class_objects.size(); ++r)
      read_class(class_objects[r], network.classes[r]);
    for (std::size_t i = 0; i < node_objects.size(); ++i)
      read_line_node(node_objects[i], network.nodes[i], *this);
    if (const auto routing = model.find("routing")) read_matrix(*routing);
    read_strategies(model);
    let_origins_block();
    for (const Json& region : model.items("finiteCapacityRegions")) read_region(region);
    return std::move(network);
  }

 private:
  static std::string declare(Names& names, const Json& object) {
    const Json name = object.get("name");
    name.blame([&] { names.add(name.text()); });
    return name.text();
  }

  void read_class(const Json& object, JobClass& job_class) {
    using enum ClassKind;
    job_class.kind = object.get("type").choice<ClassKind>(
        {{"Open", open}, {"Closed", closed}, {"SelfLooping", closed}, {"Signal", negative_signal}});
    if (const auto priority = object.find("priority")) job_class.priority = priority->integer();
    if (const auto deadline = object.find("deadline")) job_class.deadline = deadline->number();
    patience.push_back(read_line_patience(object, "patience", *this));
    object.warn_of_no_effect({"isReferenceClass"});
    if (job_class.kind == closed) {
      job_class.population = object.get("population").count();
      job_class.reference = node_in(object.get("refNode"));
    } else {
      object.ignore({"refNode"});
      if (const auto population = object.find("population");
          population && population->limit() != unlimited) {
        population->fail("only a closed class has a population");
      }
    }
    if (job_class.kind == negative_signal) read_signal(object, job_class);
    object.refuse_unread();
  }

  void read_signal(const Json& object, JobClass& signal) {
    if (const auto type = object.find("signalType")) {
      signal.kind = type->choice<ClassKind>(
          {{"negative", ClassKind::negative_signal}, {"catastrophe", ClassKind::catastrophe}});
    }
    if (const auto side = object.find("openOrClosed"); side && !side->is("Open")) {
      side->fail("a signal of a closed chain is not implemented");
    }
    if (const auto target = object.find("targetClass")) signal.target = class_in(*target);
    if (const auto policy = object.find("removalPolicy")) {
      using enum Removal;
      signal.removal =
          policy->choice<Removal>({{"RANDOM", random}, {"FCFS", fcfs}, {"LCFS", lcfs}});
    }
    if (const auto batch = object.find("removalDistribution")) signal.removal_batch = law(*batch);
  }

  /// From a key "from,to", in which either name may have commas of its own.
  [[nodiscard]] std::pair<std::size_t, std::size_t> classes_for(const Json& block) const {
    const std::string_view key = block.key();
    std::size_t commas = 0;
    for (std::size_t comma = key.find(','); comma != std::string_view::npos && ++commas < 64;
         comma = key.find(',', comma + 1)) {
      const std::string_view from = key.substr(0, comma);
      std::string_view to = key.substr(comma + 1);
      if (!classes.contains(to)) to.remove_prefix(std::min(to.find_first_not_of(' '), to.size()));
      if (!classes.contains(from) || !classes.contains(to)) continue;
      return {classes.index_of(from), classes.index_of(to)};
    }
    if (commas == 1 && !classes.contains(key)) {
      const std::string_view from = key.substr(0, key.find(','));
      block.blame([&] {
        return classes.index_of(classes.contains(from) ? key.substr(from.size() + 1) : from);
      });
    }
    return {class_for(block), class_for(block)};
  }

  /// LINE may write a cache's own switch to its hit or miss class as a link to itself.
  [[nodiscard]] bool is_switch_of_cache(std::size_t from, std::size_t from_class, std::size_t to,
                                        std::size_t to_class) const {
    const Visit& visit = network.nodes[from].visits[from_class];
    return from == to && from_class != to_class &&
           (visit.hit_class == to_class || visit.miss_class == to_class);
  }

  void read_matrix(const Json& routing) {
    if (const auto type = routing.find("type"); type && !type->is("matrix")) type->refuse_value();
    for (const Json& block : routing.get("matrix").members()) {
      const auto [from_class, to_class] = classes_for(block);
      for (const Json& row : block.members()) {
        Visit& visit = network.at(node_for(row), from_class);
        for (const Json& cell : row.members()) {
          if (cell.number() < 0) cell.fail("a probability cannot be negative");
          if (is_switch_of_cache(node_for(row), from_class, node_for(cell), to_class)) continue;
          visit.links.push_back({node_for(cell), to_class, cell.number()});
        }
      }
    }
  }

  /// Calls `read(visit, value)` for each of `{node: {class: value}}`.
  template <class Read>
  void for_each_visit(const Json& model, std::string_view key, const Read& read) {
    for (const Json& node : model.members(key)) {
      for (const Json& value : node.members())
        read(network.at(node_for(node), class_for(value)), value);
    }
  }

  void read_strategies(const Json& model) {
    using enum Routing;
    for_each_visit(model, "routingStrategies", [](Visit& visit, const Json& strategy) {
      visit.routing = strategy.choice<Routing>({{"PROB", probabilities},
                                                {"RAND", random},
                                                {"RROBIN", round_robin},
                                                {"WRROBIN", weighted_round_robin},
                                                {"JSQ", shortest_queue},
                                                {"SQ", shortest_of_sample},
                                                {"KCHOICES", shortest_of_sample},
                                                {"FIRING", probabilities},
                                                {"DISABLED", probabilities}});
      for (Link& link : visit.links) {
        if (visit.routing != probabilities && link.weight > 0) link.weight = 1;
      }
    });
    for_each_visit(model, "routingWeights", [this](Visit& visit, const Json& weights) {
      if (visit.routing != weighted_round_robin) {
        weights.warn("weights make the strategy WRROBIN, as they do in LINE");
        visit.routing = weighted_round_robin;
      }
      std::map<std::size_t, double> by_node;
      for (const Json& weight : weights.members())
        by_node[node_for(weight)] = static_cast<double>(weight.count());
      for (Link& link : visit.links) link.weight = link.weight > 0 ? by_node[link.node] : 0;
    });
    for_each_visit(model, "routingParams", [](Visit& visit, const Json& parameters) {
      visit.sample = parameters.get("d", "k").count();
      if (visit.routing != shortest_of_sample)
        parameters.warn("the sample size has no effect without the strategy SQ");
    });
  }

  /// At a station that is never full, a blocking rule can only be meant for the next one, even if
  /// that says `drop`.
  void let_origins_block() {
    for (const Node& node : network.nodes) {
      for (std::size_t r = 0; r < node.visits.size(); ++r) {
        if (!is_blocking(node.visits[r].when_full) || is_bounded(node, r)) continue;
        for (const Link& link : node.visits[r].links) {
          WhenFull& rule = network.at(link.node, link.job_class).when_full;
          if (rule == WhenFull::drop) rule = WhenFull::unset;
        }
      }
    }
  }

  void read_region(const Json& object) {
    if (network.regions.size() == max_regions)
      object.fail(fmt::format("more than the limit of {} regions", max_regions));
    Region region{.name = fmt::format("Region{}", network.regions.size() + 1),
                  .line = object.line()};
    if (const auto name = object.find("name")) region.name = name->text();
    RegionLimits limits(network.classes.size());
    if (const auto jobs = object.find("globalMaxJobs")) region.max_jobs = line_capacity(*jobs);
    if (const auto memory = object.find("globalMaxMemory"))
      limits.total_memory = line_bound(*memory);
    for (const Json& limit : object.members("classMaxJobs"))
      limits.jobs[class_for(limit)] = line_bound(limit);
    for (const Json& limit : object.members("classMaxMemory"))
      limits.memory[class_for(limit)] = line_bound(limit);
    std::map<std::size_t, double> sizes;
    const std::optional<Json> older_form =
        object.find("stations") ? std::nullopt : object.find("nodes");
    for (const Json& name : older_form ? older_form->items() : std::vector<Json>())
      region.nodes.push_back(node_in(name));
    for (const Json& station : older_form ? std::vector<Json>() : object.get("stations").items()) {
      region.nodes.push_back(node_in(station.get("node")));
      for (const Json& limit : station.members("classCap")) {
        double& tightest = limits.jobs[class_for(limit)];
        tightest = std::min(tightest, line_bound(limit));
      }
      for (const Json& size : station.members("classSize")) {
        limits.sizes[class_for(size)] = sizes.emplace(class_for(size), size.number()).first->second;
        if (limits.sizes[class_for(size)] != size.number())
          size.fail("a class has one size throughout a region");
      }
      for (const Json& weight : station.members("classWeight")) {
        if (weight.number() != 1) weight.fail("a class weight other than 1 is not implemented");
      }
    }
    object.blame([&] { limits.add_to(region); });
    for (const Json& rule : object.members("dropRule")) {
      if (rule.choice<bool>({{"drop", true}, {"waitingQueue", false}}))
        region.dropped_classes.push_back(class_for(rule));
    }
    read_constraints(object, region);
    network.regions.push_back(std::move(region));
  }

  void read_constraints(const Json& object, Region& region) const {
    const std::optional<Json> left = object.find("constraintA");
    if (!left) return;
    const Matrix rows = left->matrix();
    const std::vector<double> bounds = object.get("constraintB").numbers();
    const bool is_column = network.classes.size() == 1 && rows.size() == 1;  // Written flat.
    if ((is_column ? rows[0].size() : rows.size()) != bounds.size())
      left->fail("expected a row for each bound");
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      region.constraints.push_back({is_column ? std::vector{rows[0][i]} : rows[i], bounds[i]});
      if (region.constraints.back().costs.size() != network.classes.size())
        left->fail("expected a column for each class");
    }
  }
};

}  // namespace

Network read_line_json(std::string_view text, const TraceLoader& load) {
  const JsonValue document =
      simcheck::detail::codec::parse_json(text, {max_nesting, max_file_values});
  Json::Notes notes;
  const Json envelope(document, notes);
  if (const auto format = envelope.find("format"); format && !format->is("line-model"))
    format->refuse_value();
  if (const auto version = envelope.find("version"); version && real_from(version->text()) != 1)
    version->refuse_value();
  if (const auto import = envelope.find("import"))
    import->fail("importing another file is not implemented");
  envelope.ignore({"$schema"});
  Network network = LineReader(load).read(envelope.get("model"));
  envelope.refuse_unread();
  warn_of_settings(Layout(network), notes.warnings);
  network.warnings = notes.warnings.lines();
  return network;
}

}  // namespace simcheck::queueing::detail::formats
