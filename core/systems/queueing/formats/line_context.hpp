#pragma once

#include <simcheck/core/systems/queueing/formats/line_laws.hpp>

namespace simcheck::queueing::detail::formats {

/// What the parts of the reader of LINE's JSON share.
struct LineContext {
  explicit LineContext(const TraceLoader& load) : laws(load) {}

  /// The one that a value names.
  [[nodiscard]] std::size_t node_in(const Json& name) const {
    return name.blame([&] { return nodes.index_of(name.text()); });
  }
  [[nodiscard]] std::size_t class_in(const Json& name) const {
    return name.blame([&] { return classes.index_of(name.text()); });
  }

  /// The one that a member's key names.
  [[nodiscard]] std::size_t node_for(const Json& member) const {
    return member.blame([&] { return nodes.index_of(member.key()); });
  }
  [[nodiscard]] std::size_t class_for(const Json& member) const {
    return member.blame([&] { return classes.index_of(member.key()); });
  }

  Law law(const Json& distribution) { return read_line_law(distribution, laws); }

  Network network;
  Names nodes{"node"};
  Names classes{"class"};
  LawStore laws;
  std::vector<Law> patience;  // By class, for the stations that give none of their own.
};

/// A class's capacity at a station, or a region's, of which LINE takes 0 for no limit.
std::size_t line_capacity(const Json& limit);

/// Fills in a node whose name and kind are known.
void read_line_node(const Json& object, Node& node, LineContext& context);

/// The distribution of a `patience`, beside which `impatienceType` may stand.
Law read_line_patience(const Json& object, std::string_view key, LineContext& context);

}  // namespace simcheck::queueing::detail::formats
