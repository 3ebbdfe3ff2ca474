#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <variant>

#include <simcheck/core/kernel/model/typed_instance.hpp>

// A coarse reading of a model's state that is cheap enough to take at every step.
namespace simcheck::detail::learning {

/// The flags, enumerators, integers and sizes of containers in a field list, in its order.
struct SmallFields {
  static constexpr std::size_t capacity = 32;  // Later fields are not read.

  /// A label is a value without an order, such as a role.
  void add(std::int64_t value, bool is_label) {
    if (size == capacity) return;
    labels |= std::uint32_t{is_label ? 1U : 0U} << size;
    values[size++] = static_cast<std::int32_t>(value);
  }

  [[nodiscard]] bool is_label(std::size_t index) const { return ((labels >> index) & 1) != 0; }

  std::array<std::int32_t, capacity> values{};
  std::uint32_t size = 0;
  std::uint32_t labels = 0;  // One bit for each value.
};

/// It does not look into what can come and go, so each field keeps its position.
template <class T>
void read_small_fields(const T& object, SmallFields& out) {
  if constexpr (fields::IsMarked<T>) {
    if constexpr (T::mark == fields::Mark::per_node) {
      for (const auto& item : object.field) learning::read_small_fields(item, out);
    } else if constexpr (T::mark != fields::Mark::bookkeeping) {
      learning::read_small_fields(object.field, out);
    }
  } else if constexpr (fields::HasFields<T>) {
    object.simcheck_fields(
        [&out](const auto&... members) { (learning::read_small_fields(members, out), ...); });
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    out.add(static_cast<std::int64_t>(object), std::same_as<T, bool> || std::is_enum_v<T>);
  } else if constexpr (fields::Nullable<T>) {
    out.add(object ? 1 : 0, true);
  } else if constexpr (fields::is_a<T, std::variant>) {
    out.add(static_cast<std::int64_t>(object.index()), true);
  } else if constexpr (fields::Container<T> && fields::FixedSize<T>) {
    for (std::size_t i = 0; i < object.size() && out.size < SmallFields::capacity; ++i) {
      learning::read_small_fields(object[i], out);
    }
  } else if constexpr (requires { std::int64_t(object.size()); }) {
    out.add(static_cast<std::int64_t>(object.size()), false);
  }
}

/// Reads the part of the state that belongs to an actor, or all of it if the model has no parts.
/// Returns whether it was a part.
using StateReader = bool (*)(model::Instance& instance, Word actor, SmallFields& out);

template <class M>
bool read_state(model::Instance& instance, [[maybe_unused]] Word actor, SmallFields& out) {
  const M& model = static_cast<model::TypedInstance<M>&>(instance).model();
  if constexpr (requires {
                  model.nodes();
                  *model.node(NodeId{});
                }) {
    const auto* const node = actor.is_node() ? model.node(actor.node()) : nullptr;
    if (node == nullptr) return true;
    if constexpr (fields::is_a<std::remove_cvref_t<decltype(*node)>, std::variant>) {
      std::visit([&out](const auto& role) { learning::read_small_fields(role, out); }, *node);
    } else {
      learning::read_small_fields(*node, out);
    }
    return true;
  } else {
    if constexpr (fields::HasFields<M>) learning::read_small_fields(model, out);
    return false;
  }
}

}  // namespace simcheck::detail::learning
