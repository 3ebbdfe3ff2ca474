#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Plans, states and drawn values without their C++ types. A Value is a tree of text, which is all
// that files, reports and the viewer need. Field lists turn objects into Values and back.
//
//     text.hpp         writes a Value, and quotes users' text so that it stays text
//     scanner.hpp      reads what that wrote, and what people type, with errors that give the line
//     reals.hpp        real numbers as text that keeps every bit
//     characters.hpp   the characters of generated text
namespace simcheck {

/// A plan or a state without its C++ type, as the codec, the shrinker and the viewer see it.
///
///     nil    42    "two words"    [1 2 3]    {term=2 leader=n1}    Vote{granted=true}
struct Value {
  enum class Kind : std::uint8_t { nil, atom, list, object };

  static Value atom(std::string text);
  static Value list();
  static Value object(std::string tag = {});

  /// Appends to an object.
  Value& add(std::string_view name, Value member);

  /// A member of an object, or null. Where no name matches exactly, letter case is ignored.
  [[nodiscard]] const Value* find(std::string_view name) const;
  [[nodiscard]] Value* find(std::string_view name);

  /// Ignores lines.
  bool operator==(const Value& other) const;

  Kind kind = Kind::nil;
  std::uint32_t line = 0;  // Where it was read, for error messages.
  std::string key;         // Its name, if it is a member of an object.
  std::string text;        // An atom's text, or an object's tag.
  std::vector<Value> items;
};

namespace detail::text {

/// A place where two values differ, such as `nodes[1].term`. A side that lacks it is empty.
struct Change {
  std::string path;
  std::string before;
  std::string after;
};

std::vector<Change> changes_between(const Value& before, const Value& after);

}  // namespace detail::text
}  // namespace simcheck
