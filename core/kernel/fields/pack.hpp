#pragma once

#include <new>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/packer.hpp>

// Any type that a field may have, to packed bytes and back: what `to_value` and `from_value` do,
// but fast enough for every step of the model checker. A self-coded type goes by way of its Value,
// unless it has `void pack(auto& packer) const` and `void unpack(auto& unpacker)`.
namespace simcheck::detail::fields {

template <class T>
concept SelfPacked = SelfCoded<T> && requires(T& object, Packer& packer, Unpacker& unpacker) {
  std::as_const(object).pack(packer);
  object.unpack(unpacker);
};

template <class T>
concept PackedRaw = std::floating_point<T> || std::same_as<T, Random> ||
                    is_a<T, std::chrono::duration> || is_a<T, std::chrono::time_point> ||
                    ((std::integral<T> || std::is_enum_v<T>) && (sizeof(T) <= 2 || sizeof(T) > 8));

template <class T>
void pack(Packer& packer, const T& object) {
  if constexpr (IsMarked<T>) {
    fields::pack(packer, object.field);
  } else if constexpr (SelfPacked<T>) {
    object.pack(packer);
  } else if constexpr (SelfCoded<T>) {
    packer.value(object.to_value());
  } else if constexpr (HasFields<T>) {
    object.simcheck_fields(
        [&packer](const auto&... fields) { (fields::pack(packer, fields), ...); });
  } else if constexpr (PackedRaw<T>) {
    packer.raw(&object, sizeof object);
  } else if constexpr (std::signed_integral<T>) {
    packer.signed_number(object);
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    packer.number(static_cast<std::uint64_t>(object));
  } else if constexpr (std::same_as<T, std::string>) {
    packer.text(object);
  } else if constexpr (std::same_as<T, Instant>) {
    packer.signed_number(object.ticks);
  } else if constexpr (std::same_as<T, NodeId>) {
    packer.number(object.index);
  } else if constexpr (std::same_as<T, Word>) {
    packer.word(object);
  } else if constexpr (std::same_as<T, Value>) {
    packer.value(object);
  } else if constexpr (Nullable<T>) {
    packer.number(object ? 1 : 0);
    if (object) fields::pack(packer, *object);
  } else if constexpr (is_a<T, std::variant>) {
    packer.number(object.index());
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((Index == object.index() ? fields::pack(packer, *std::get_if<Index>(&object)) : void()),
       ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (Container<T>) {
    if constexpr (!FixedSize<T>) packer.number(object.size());
    for (const typename T::value_type& item : object) fields::pack(packer, item);
  } else if constexpr (FixedSize<T>) {
    std::apply([&packer](const auto&... items) { (fields::pack(packer, items), ...); }, object);
  } else if constexpr (Adaptor<T>) {
    fields::pack(packer, container_of(object));
  }
}

/// Overwrites an object that may have been used, and keeps its storage where it can.
template <class T>
void unpack(Unpacker& unpacker, T& object);

template <class T>
void unpack_nullable(Unpacker& unpacker, T& nullable) {
  if (unpacker.number() == 0) {
    nullable.reset();
  } else if constexpr (is_a<T, std::shared_ptr>) {
    auto fresh = std::make_shared<Pointee<T>>();
    fields::unpack(unpacker, *fresh);
    nullable = std::move(fresh);
  } else {
    if constexpr (!std::default_initializable<Pointee<T>>) {
      if (!nullable) throw InputError("an emptied field cannot be filled again");
    } else if constexpr (is_a<T, std::optional>) {
      if (!nullable) nullable.emplace();
    } else if (!nullable) {
      nullable = std::make_unique<Pointee<T>>();
    }
    fields::unpack(unpacker, *nullable);
  }
}

template <std::size_t Index, class T>
void unpack_alternative(Unpacker& unpacker, T& variant) {
  if (variant.index() != Index) variant.template emplace<Index>();
  // Unlaundered, g++ 12 takes one alternative for another and warns of an overflow.
  fields::unpack(unpacker, *std::launder(std::get_if<Index>(&variant)));
}

template <class T>
void unpack_container(Unpacker& unpacker, T& container) {
  using Element = typename ElementOf<T>::Type;
  constexpr bool resizes_in_place = requires {
    container.pop_back();
    { *container.begin() } -> std::same_as<Element&>;
  };
  if constexpr (FixedSize<T>) {
    for (auto& element : container) fields::unpack(unpacker, element);
  } else if constexpr (!std::default_initializable<Element>) {
    if (unpacker.number() != container.size()) {
      throw InputError("a container of items without a default constructor changed its size");
    }
    for (auto& element : container) fields::unpack(unpacker, element);
  } else if constexpr (resizes_in_place) {
    const std::size_t size = unpacker.number();
    while (container.size() > size) container.pop_back();
    while (container.size() < size) container.push_back(Element{});
    for (auto& element : container) fields::unpack(unpacker, element);
  } else {
    container.clear();
    for (std::size_t left = unpacker.number(); left > 0; --left) {
      Element element{};
      fields::unpack(unpacker, element);
      if constexpr (Keyed<T>) {
        container.insert(std::move(element));
      } else {
        container.push_back(std::move(element));
      }
    }
  }
}

template <class T>
void unpack(Unpacker& unpacker, T& object) {
  if constexpr (SelfPacked<T>) {
    object.unpack(unpacker);
  } else if constexpr (SelfCoded<T>) {
    object.from_value(unpacker.value());
  } else if constexpr (HasFields<T>) {
    object.simcheck_fields(
        [&unpacker](const auto&... fields) { (fields::unpack(unpacker, writable(fields)), ...); });
    if constexpr (requires { object.loaded(); }) object.loaded();
  } else if constexpr (PackedRaw<T>) {
    unpacker.raw(&object, sizeof object);
  } else if constexpr (std::signed_integral<T>) {
    object = static_cast<T>(unpacker.signed_number());
  } else if constexpr (std::integral<T> || std::is_enum_v<T>) {
    object = static_cast<T>(unpacker.number());
  } else if constexpr (std::same_as<T, std::string>) {
    object = unpacker.text();
  } else if constexpr (std::same_as<T, Instant>) {
    object.ticks = unpacker.signed_number();
  } else if constexpr (std::same_as<T, NodeId>) {
    object.index = static_cast<std::uint32_t>(unpacker.number());
  } else if constexpr (std::same_as<T, Word>) {
    object = unpacker.word();
  } else if constexpr (std::same_as<T, Value>) {
    object = unpacker.value();
  } else if constexpr (Nullable<T>) {
    unpack_nullable(unpacker, object);
  } else if constexpr (is_a<T, std::variant>) {
    const std::size_t index = unpacker.number();
    [&]<std::size_t... Index>(std::index_sequence<Index...>) {
      ((Index == index ? unpack_alternative<Index>(unpacker, object) : void()), ...);
    }(std::make_index_sequence<std::variant_size_v<T>>());
  } else if constexpr (Container<T>) {
    unpack_container(unpacker, object);
  } else if constexpr (FixedSize<T>) {
    std::apply([&unpacker](auto&... items) { (fields::unpack(unpacker, items), ...); }, object);
  } else if constexpr (Adaptor<T>) {
    fields::unpack(unpacker, const_cast<typename T::container_type&>(container_of(object)));
  }
}

}  // namespace simcheck::detail::fields
