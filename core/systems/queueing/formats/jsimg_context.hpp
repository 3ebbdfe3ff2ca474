#pragma once

#include <simcheck/core/systems/queueing/formats/xml.hpp>

namespace simcheck::queueing::detail::formats {

/// What the parts of the reader of JMT's files share.
struct JsimgContext {
  /// JMT keeps a setting for every class at every node, so one that is not implemented matters only
  /// if jobs of the class get there.
  struct DeferredError {
    std::size_t node;
    std::size_t job_class;
    bool on_leaving;
    InputError error;
  };

  explicit JsimgContext(const TraceLoader& load) : laws(load) {}

  void warn(const Xml& element, std::string_view what) { warnings.add(element.place(), what); }

  Network network;
  Warnings warnings;
  Names nodes{"node"};
  Names classes{"class"};
  LawStore laws;
  std::vector<std::vector<std::size_t>> connections;  // From each node.
  std::vector<DeferredError> deferred_errors;
};

/// A ServiceStrategy. One that is null or disabled is no law.
Law read_jsimg_law(const Xml& strategy, LawStore& store);

/// The same, from an element whose two parts are a distribution and its parameters.
Law read_jsimg_distribution(const Xml& holder, LawStore& store);

void read_jsimg_node(const Xml& element, std::size_t index, JsimgContext& context);

/// Sets the links of one class at a fork that is not the simple kind.
void read_jsimg_fork(const Xml& strategy, std::size_t job_class, Visit& visit,
                     const JsimgContext& context);

/// Sets the links and the strategy of one class at a node.
void read_jsimg_routing(const Xml& strategy, std::size_t node, std::size_t job_class,
                        JsimgContext& context);

/// The sections of a place or a transition.
void read_jsimg_storage(const Xml& section);
void read_jsimg_modes(const Xml& section, Node& transition, JsimgContext& context);

}  // namespace simcheck::queueing::detail::formats
