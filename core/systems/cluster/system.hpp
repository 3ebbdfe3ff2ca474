#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>

#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/kernel/model/model.hpp>
#include <simcheck/core/systems/cluster/plan.hpp>

// What a cluster makes of a system's types. A system is a class with these two:
//
//     Message     any copyable type; a std::variant of structs for several kinds
//     Node        a class with handlers; a std::variant of such classes for several kinds
//
// and any of these:
//
//     struct Plan : ClusterPlan;           passed to the constructor, if that takes it
//     enum class Bug { none, ... };        passed to the constructor after the plan
//     DurableState                         what a node can `store`, and `load` after a crash
//     static std::string validate(const Plan&);
//     Node make_node(NodeId);              at every start, and when a snapshot is loaded
//     void declare(Check&) const;          names the properties that the start does not state
//     void watch(const Cluster<System>&, NodeId, Step&);   after each handler that a node survives
//     void watch_crash(const Cluster<System>&, NodeId, Step&);   after a node's process has ended
//     void check(const Cluster<System>&, Check&) const;    after each step
//     void finish(const Cluster<System>&, Check&);
//     bool settled(const Cluster<System>&) const;          ends a stable run early
//     bool within_search_bounds(const Cluster<System>&) const;    the model checker stops where it
//     is false std::uint64_t abstract_state(const Cluster<System>&) const; SIMCHECK_FIELDS(...),
//     observe()
//
// A node has any of these:
//
//     void on_start(Context<System>&);
//     void on_message(Context<System>&, NodeId from, const Message&);   or one for each kind
//     void on_timer(Context<System>&, Word name);
//     void on_disk(Context<System>&, Word name, const DiskCompletion&);
//     void on_stop(Context<System>&);
//     SIMCHECK_FIELDS(...), observe()
//
// If the system, its nodes and its messages all have field lists, so has the cluster.
namespace simcheck::detail::cluster {

template <class System>
struct SystemPlan {
  using Type = ClusterPlan;
};
template <class System>
  requires requires { typename System::Plan; }
struct SystemPlan<System> {
  using Type = typename System::Plan;
};

/// Gives a cluster its system's planted bugs, if there are any.
template <class System>
struct SystemBugs {};
template <class System>
  requires std::is_enum_v<typename System::Bug>
struct SystemBugs<System> {
  using Bug = typename System::Bug;
};

/// Whether a field list can hold the type, as far as can be told from outside it.
template <class T>
inline constexpr bool is_listed =
    fields::Struct<T> || fields::SelfCoded<T> || fields::Container<T> || std::is_arithmetic_v<T> ||
    std::is_enum_v<T> || std::same_as<T, NodeId> || std::same_as<T, Word>;
template <class... Types>
inline constexpr bool is_listed<std::variant<Types...>> = (is_listed<Types> && ...);

template <class System>
concept HasDurableState =
    is_listed<typename System::DurableState> || fields::Nullable<typename System::DurableState> ||
    fields::FixedSize<typename System::DurableState>;

template <class System>
struct SystemDurableState {
  using Type = std::monostate;
};
template <HasDurableState System>
struct SystemDurableState<System> {
  using Type = typename System::DurableState;
};

template <class System, class Plan, class... Bugs>
System make_system([[maybe_unused]] const Plan& plan, Bugs... bug) {
  if constexpr (sizeof...(Bugs) == 0 && model::HasBugs<System>) {
    return make_system<System>(plan, typename System::Bug{});
  } else if constexpr (!std::is_aggregate_v<System> &&  // It would take the plan as a field.
                       std::is_constructible_v<System, const Plan&, Bugs...>) {
    return System(plan, bug...);
  } else {
    return System{bug...};
  }
}

/// Without a `make_node` of its own, a variant's first kind is the nodes' and its last the
/// clients'.
template <class System, class Node = typename System::Node>
Node make_node([[maybe_unused]] System& system, [[maybe_unused]] NodeId id,
               [[maybe_unused]] bool is_client) {
  if constexpr (requires { &System::make_node; }) {
    return system.make_node(id);
  } else if constexpr (fields::is_a<Node, std::variant>) {
    if (!is_client) return Node(std::in_place_index<0>);
    return Node(std::in_place_index<std::variant_size_v<Node> - 1>);
  } else {
    return Node{};
  }
}

/// Calls `visit` with the object or, if that is a variant, with what it holds.
template <class T, class Visit>
decltype(auto) visit_held(T& object, const Visit& visit) {
  if constexpr (fields::is_a<std::remove_const_t<T>, std::variant>) {
    return std::visit(visit, object);
  } else {
    return visit(object);
  }
}

/// What steps call a message: what its `name()` gives, or else the name of its type.
template <class Message>
Word message_name(const Message& message) {
  if constexpr (requires { Word(message.name()); }) {
    return message.name();
  } else if constexpr (fields::is_a<Message, std::variant>) {
    static const auto names = [] {
      std::array<Word, std::variant_size_v<Message>> words;
      for (std::size_t i = 0; i < words.size(); ++i) {
        words[i] = Word::intern(fields::variant_tags<Message>()[i]);
      }
      return words;
    }();
    return names[message.index()];
  } else if constexpr (fields::Struct<Message>) {
    static const Word name = Word::intern(fields::type_name<Message>());
    return name;
  } else {
    return "message";
  }
}

template <class Message>
std::string describe_message(const Message& message) {
  if constexpr (requires { std::string(message.describe()); }) {
    return std::string(message.describe());
  } else if constexpr (is_listed<Message> && fields::is_a<Message, std::variant>) {
    return show(message);
  } else if constexpr (is_listed<Message>) {
    return (fields::Struct<Message> ? message_name(message).text() : "") + show(message);
  } else {
    return message_name(message).text();
  }
}

/// A node or a system as people should see it; nil if it shows nothing.
template <class T>
Value view_of(const T& object) {
  return visit_held(object, []<class Held>(const Held& held) {
    if constexpr (requires { held.observe(); }) {
      return simcheck::to_value(held.observe());
    } else if constexpr (is_listed<Held> && !std::is_empty_v<Held>) {
      return simcheck::to_value(held);
    } else {
      return Value();
    }
  });
}

}  // namespace simcheck::detail::cluster
