#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <variant>

#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/systems/cluster/plan.hpp>

// What a cluster makes of a system's types.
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
