#pragma once

#include <concepts>
#include <string>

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

/// Numbers that would gain nothing from a variable length.
template <class T>
concept PackedRaw = std::floating_point<T> || sizeof(T) <= 2 || sizeof(T) > 8;

template <class T>
concept Number = std::is_arithmetic_v<T> || std::is_enum_v<T>;

struct Pack {
  void marked(const auto& object) const { walk(*this, object.field); }

  template <class T>
  void self_coded(const T& object) const {
    if constexpr (SelfPacked<T>) {
      object.pack(packer);
    } else {
      packer.value(object.to_value());
    }
  }

  void structure(const auto& object) const {
    object.simcheck_fields([this](const auto&... parts) { (walk(*this, parts), ...); });
  }

  template <Number T>
  void scalar(T number) const {
    if constexpr (PackedRaw<T>) {
      packer.raw(&number, sizeof number);
    } else if constexpr (std::signed_integral<T>) {
      packer.signed_number(number);
    } else {
      packer.number(static_cast<std::uint64_t>(number));
    }
  }
  void scalar(std::string_view text) const { packer.text(text); }
  void scalar(Instant instant) const { packer.signed_number(instant.ticks); }
  void scalar(NodeId node) const { packer.number(node.index); }
  void scalar(Word word) const { packer.word(word); }
  void scalar(const Value& value) const { packer.value(value); }

  void nullable(const auto& object) const {
    packer.number(object ? 1 : 0);
    if (object) walk(*this, std::as_const(*object));
  }

  void variant(const auto& object) const {
    packer.number(object.index());
    with_alternative(object, object.index(), [this](const auto& held) { walk(*this, held); });
  }

  template <class T>
  void container(const T& items) const {
    if constexpr (!FixedSize<T>) packer.number(items.size());
    for (const typename T::value_type& item : items) walk(*this, item);
  }

  void tuple(const auto& object) const {
    std::apply([this](const auto&... items) { (walk(*this, items), ...); }, object);
  }

  void empty() const {}

  Packer& packer;
};

struct Unpack {
  template <class T>
  void self_coded(T& object) const {
    if constexpr (SelfPacked<T>) {
      object.unpack(unpacker);
    } else {
      object.from_value(unpacker.value());
    }
  }

  void structure(auto& object) const {
    object.simcheck_fields([this](const auto&... parts) { (walk(*this, writable(parts)), ...); });
    if constexpr (requires { object.loaded(); }) object.loaded();
  }

  template <Number T>
  void scalar(T& number) const {
    if constexpr (PackedRaw<T>) {
      unpacker.raw(&number, sizeof number);
    } else if constexpr (std::signed_integral<T>) {
      number = static_cast<T>(unpacker.signed_number());
    } else {
      number = static_cast<T>(unpacker.number());
    }
  }
  void scalar(std::string& text) const { text = unpacker.text(); }
  void scalar(Instant& instant) const { instant.ticks = unpacker.signed_number(); }
  void scalar(NodeId& node) const { node.index = static_cast<std::uint32_t>(unpacker.number()); }
  void scalar(Word& word) const { word = unpacker.word(); }
  void scalar(Value& value) const { value = unpacker.value(); }

  void nullable(auto& object) const {
    if (unpacker.number() == 0) {
      object.reset();
    } else if (auto* const inner = fill(object)) {
      walk(*this, *inner);
    } else {
      throw InputError("an emptied field cannot be filled again");
    }
  }

  void variant(auto& object) const {
    with_alternative(object, unpacker.number(), [this](auto& held) { walk(*this, held); });
  }

  template <class T>
  void container(T& items) const {
    using Element = typename ElementOf<T>::Type;
    constexpr bool resizes_in_place = requires {
      items.pop_back();
      { *items.begin() } -> std::same_as<Element&>;
    };
    const std::size_t size = FixedSize<T> ? items.size() : unpacker.number();
    if constexpr (FixedSize<T> || !std::default_initializable<Element>) {
      if (size != items.size()) {
        throw InputError("a container of items without a default constructor changed its size");
      }
      for (auto& element : items) walk(*this, element);
    } else if constexpr (resizes_in_place) {
      while (items.size() > size) items.pop_back();
      while (items.size() < size) items.push_back(Element{});
      for (auto& element : items) walk(*this, element);
    } else {
      items.clear();
      for (std::size_t left = size; left > 0; --left) {
        Element element{};
        walk(*this, element);
        append(items, std::move(element));
      }
    }
  }

  void tuple(auto& object) const {
    std::apply([this](auto&... items) { (walk(*this, items), ...); }, object);
  }

  void empty() const {}

  Unpacker& unpacker;
};

template <class T>
void pack(Packer& packer, const T& object) {
  walk(Pack{packer}, object);
}

/// Overwrites an object that may have been used, and keeps its storage where it can.
template <class T>
void unpack(Unpacker& unpacker, T& object) {
  walk(Unpack{unpacker}, object);
}

}  // namespace simcheck::detail::fields
