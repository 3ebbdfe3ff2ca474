#include <algorithm>

#include <simcheck/core/systems/queueing/formats/jsimg_context.hpp>
#include <simcheck/core/systems/queueing/network/layout.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

std::vector<Arc> jsimg_arcs(const Xml& matrix, const JsimgContext& context) {
  std::vector<Arc> arcs;
  for (const Xml& vectors : matrix.parts()) {
    for (const Xml& vector : vectors.parts()) {
      const std::size_t node = vector.index_in(context.nodes, vector.part(0).value());
      for (const auto& [job_class, entry] : vector.part(1).by_class(context.classes)) {
        if (entry.limit() != unlimited) arcs.push_back({node, job_class, entry.limit()});
      }
    }
  }
  return arcs;
}

void read_of_mode(const Xml& parameter, const Xml& entry, Mode& mode, JsimgContext& context) {
  const std::string_view name = parameter.name();
  if (name == "enablingConditions") {
    mode.inputs = jsimg_arcs(entry, context);
  } else if (name == "inhibitingConditions") {
    mode.inhibitors = jsimg_arcs(entry, context);
  } else if (name == "firingOutcomes") {
    mode.outputs = jsimg_arcs(entry, context);
  } else if (name == "modeNames") {
    mode.name = entry.value();
  } else if (name == "numbersOfServers") {
    mode.servers = entry.limit();
  } else if (name == "firingPriorities") {
    mode.priority = entry.to_integer(entry.number());
  } else if (name == "firingWeights") {
    mode.weight = entry.number();
  } else if (name == "timingStrategies") {
    if (entry.type() == "ZeroServiceTimeStrategy") return;
    mode.time = read_jsimg_law(entry, context.laws);
    if (!mode.time) entry.refuse_feature("a disabled mode");
  } else if (name != "resourceConditions" ||
             std::ranges::any_of(jsimg_arcs(entry, context),
                                 [](const Arc& arc) { return arc.count > 0; })) {
    parameter.refuse_feature("the parameter " + excerpt(name));
  }
}

}  // namespace

// Tokens of a class cannot be told apart, so their order in a place does not matter.
void read_jsimg_storage(const Xml& section) {
  for (const Xml& parameter : section.children("parameter")) {
    const std::string_view name = parameter.name();
    if (name == "dropRules" || name == "getStrategy" || name == "putStrategies") continue;
    if (name != "totalCapacity" && name != "capacities")
      parameter.refuse_feature("the parameter " + excerpt(name));
    for (const Xml& capacity : name == "capacities" ? parameter.parts() : std::vector{parameter}) {
      if (capacity.limit() != unlimited) capacity.refuse_feature("a place of finite capacity");
    }
  }
}

void read_jsimg_modes(const Xml& section, Node& transition, JsimgContext& context) {
  for (const Xml& parameter : section.children("parameter")) {
    const std::vector<Xml> entries = parameter.parts();
    if (entries.size() > max_modes)
      parameter.fail(fmt::format("more than the limit of {} modes", max_modes));
    if (transition.modes.empty()) transition.modes.resize(entries.size());
    if (entries.size() != transition.modes.size()) {
      parameter.fail(
          fmt::format("expected an entry for each of {} modes", transition.modes.size()));
    }
    for (std::size_t m = 0; m < entries.size(); ++m)
      read_of_mode(parameter, entries[m], transition.modes[m], context);
  }
}

}  // namespace simcheck::queueing::detail::formats
