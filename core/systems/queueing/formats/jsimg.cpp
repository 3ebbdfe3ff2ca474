#include <algorithm>

#include <simcheck/core/systems/queueing/formats/jsimg_context.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

double jsimg_bound(const Xml& constraint, const char* attribute) {
  const double bound = constraint.number(attribute);
  return bound < 0 ? never : bound;
}

class JsimgReader : JsimgContext {
 public:
  using JsimgContext::JsimgContext;

  Network read(const Xml& sim) {
    network.name = sim.name();
    network.conventions = Conventions::jmt;
    if (sim.has("maxSimulated") && sim.number("maxSimulated") > 0) {
      warn(sim,
           "the limit \"maxSimulated\" has no effect here; a run to a given time is asked for "
           "apart from the file");
    }
    const std::vector<Xml> class_elements = sim.children("userClass");
    const std::vector<Xml> node_elements = sim.children("node");
    sim.blame([&] { require_size_within_limits(node_elements.size(), class_elements.size()); });
    for (const Xml& element : node_elements) {
      network.nodes.push_back({.name = declare(nodes, element),
                               .visits = std::vector<Visit>(class_elements.size()),
                               .line = element.line()});
    }
    for (const Xml& element : class_elements) read_class(element);
    read_connections(sim);
    for (std::size_t i = 0; i < node_elements.size(); ++i)
      read_jsimg_node(node_elements[i], i, *this);
    for (const Xml& element : sim.children()) {
      const std::string_view tag = element.tag();
      if (tag == "blockingRegion") {
        read_region(element);
      } else if (tag == "preload") {
        read_preload(element);
      } else if (tag == "parametric") {
        note_sweep(element);
      } else if (tag != "userClass" && tag != "node" && tag != "connection" && tag != "measure") {
        element.refuse_feature("the element " + excerpt(tag));
      }
    }
    keep_closed_jobs_from_sinks();
    const Layout layout(network);
    raise_deferred_errors(layout);
    warn_of_settings(layout, warnings);
    network.warnings = warnings.lines();
    return std::move(network);
  }

  void note_sweep(const Xml& sweep) {
    if (!sweep.flag("enabled")) return;
    std::string kind = "what-if analysis";
    for (const Xml& field : sweep.children("field")) {
      if (field.name() == "Type") kind += " of " + excerpt(field.attribute("value"));
    }
    warn(sweep, fmt::format("the {} is not run; these are the results of its base model", kind));
  }

 private:
  static std::string declare(Names& names, const Xml& element) {
    std::string name(element.attribute("name"));
    element.blame([&] { names.add(name); });
    return name;
  }

  void read_class(const Xml& element) {
    JobClass job_class{.name = declare(classes, element), .line = element.line()};
    // In JMT the larger number goes first.
    if (element.has("priority"))
      job_class.priority = -element.to_integer(element.number("priority"));
    if (element.has("softDeadline") && element.number("softDeadline") > 0) {
      warn(element, "the soft deadline has no effect, since lateness is not measured");
    }
    const std::string_view type = element.attribute("type");
    const auto kind =
        choose<ClassKind>(type, {{"open", ClassKind::open}, {"closed", ClassKind::closed}});
    if (!kind) element.refuse_feature("the type of class " + excerpt(type));
    job_class.kind = *kind;
    if (kind == ClassKind::closed) {
      job_class.population = element.count("customers");
      job_class.reference = element.index_in(nodes, element.attribute("referenceSource"));
    }
    network.classes.push_back(std::move(job_class));
  }

  void read_connections(const Xml& sim) {
    connections.resize(nodes.size());
    std::size_t links = 0;
    for (const Xml& connection : sim.children("connection")) {
      std::vector<std::size_t>& targets =
          connections[connection.index_in(nodes, connection.attribute("source"))];
      const std::size_t target = connection.index_in(nodes, connection.attribute("target"));
      if (std::ranges::find(targets, target) == targets.end()) targets.push_back(target);
      links += classes.size();
      if (links > max_file_values)
        connection.fail(
            fmt::format("more than the limit of {} connections times classes", max_file_values));
    }
  }

  void read_preload(const Xml& preload) {
    for (const Xml& station : preload.children("stationPopulations")) {
      const std::size_t node = station.index_in(nodes, station.attribute("stationName"));
      for (const Xml& jobs : station.children("classPopulation")) {
        network.at(node, jobs.index_in(classes, jobs.attribute("refClass"))).initial =
            jobs.count("population");
      }
    }
  }

  void read_region(const Xml& element) {
    if (network.regions.size() == max_regions)
      element.fail(fmt::format("more than the limit of {} regions", max_regions));
    Region region{.name = std::string(element.name()), .line = element.line()};
    RegionLimits limits(classes.size());
    for (const Xml& child : element.children()) {
      const std::string_view tag = child.tag();
      const auto job_class = [&] { return child.index_in(classes, child.attribute("jobClass")); };
      if (tag == "regionNode") {
        region.nodes.push_back(child.index_in(nodes, child.attribute("nodeName")));
      } else if (tag == "globalConstraint") {
        region.max_jobs = child.limit("maxJobs");
      } else if (tag == "globalMemoryConstraint") {
        limits.total_memory = jsimg_bound(child, "maxMemory");
      } else if (tag == "classConstraint") {
        limits.jobs[job_class()] = jsimg_bound(child, "maxJobsPerClass");
        if (child.has("drop") && child.flag("drop")) region.dropped_classes.push_back(job_class());
      } else if (tag == "classMemoryConstraint") {
        limits.memory[job_class()] = jsimg_bound(child, "maxMemoryPerClass");
      } else if (tag == "classSize") {
        limits.sizes[job_class()] = child.number("size");
      } else if (tag == "dropRules") {
        if (child.flag("dropThisClass")) region.dropped_classes.push_back(job_class());
      } else if (tag == "classWeight") {
        if (child.number("weight") != 1)
          child.refuse_feature("a class weight other than 1 in a region");
      } else if (tag != "classSoftDeadline" && tag != "softDeadline") {
        child.refuse_feature("the element " + excerpt(tag));
      }
    }
    element.blame([&] { limits.add_to(region); });
    network.regions.push_back(std::move(region));
  }

  /// JMT's connections are for all classes, and its strategies pass over a sink for a closed one.
  void keep_closed_jobs_from_sinks() {
    for (Node& node : network.nodes) {
      for (std::size_t r = 0; r < classes.size(); ++r) {
        Visit& visit = node.visits[r];
        if (network.classes[r].kind != ClassKind::closed || visit.routing == Routing::probabilities)
          continue;
        std::erase_if(visit.links, [this](const Link& link) {
          return network.nodes[link.node].kind == NodeKind::sink;
        });
      }
    }
  }

  void raise_deferred_errors(const Layout& layout) const {
    for (const DeferredError& deferred : deferred_errors) {
      const unsigned comes = deferred.on_leaving
                                 ? layout.leaves(deferred.node, deferred.job_class)
                                 : layout.arrives(deferred.node, deferred.job_class);
      if (comes == 0) continue;
      throw InputError(fmt::format("{} (class {})", deferred.error.cause(),
                                   excerpt(network.classes[deferred.job_class].name)),
                       deferred.error.line());
    }
  }
};

}  // namespace

Network read_jsimg(std::string_view text, const TraceLoader& load) {
  const XmlDocument document(text);
  const Xml root = document.root();
  const std::optional<Xml> sim = root.tag() == "sim" ? root : root.find("sim");
  if (!sim)
    root.fail(fmt::format("expected a JMT simulation model, but {} holds no \"sim\"",
                          excerpt(root.tag())));
  JsimgReader reader(load);
  for (const Xml& child : root.children()) {
    for (const Xml& sweep :
         child.tag() == "parametric" ? std::vector{child} : child.children("parametric")) {
      if (root.tag() != "sim") reader.note_sweep(sweep);
    }
  }
  return reader.read(*sim);
}

}  // namespace simcheck::queueing::detail::formats
