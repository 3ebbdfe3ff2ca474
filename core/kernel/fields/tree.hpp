#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/core/kernel/fields/fields.hpp>
#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck::detail::fields {

/// A value in which each part knows what else it could have been. Generators build one as they
/// draw, and the shrinker edits it.
struct Tree {
  enum class Kind : std::uint8_t {
    opaque,    // `whole`, which is left as it is.
    integer,   // `number`, from `low` to `high`.
    real,      // `text`, from `real_low` to `real_high`.
    choice,    // The alternative `number`, from 0 to `high`. `text` is its name.
    variant,   // Likewise, and the one item is what it holds.
    bytes,     // From `low` to `high` characters. Each is an integer: see characters.hpp.
    text,      // Likewise, from the alphabet in `text`.
    list,      // From `low` to `high` items of one type.
    tuple,     // A fixed number of items.
    object,    // Likewise, each under its `key`.
    nullable,  // One item or none.
    foreign,   // `whole`, from another library's generator, which offers `high` ways to shrink it.
    answers,   // All that one step asked of chance, in order, each under its label.
  };

  /// The compact form in which a tree goes between processes. `plain_value` is the one for people.
  [[nodiscard]] Value to_value() const;
  void from_value(const Value& value);

  Kind kind = Kind::opaque;
  std::string key;
  std::string text;
  base::Int128 number = 0;
  base::Int128 low = 0;
  base::Int128 high = 0;
  double real_low = 0;
  double real_high = 0;
  std::shared_ptr<const Value> whole;
  std::vector<Tree> items;
};

/// The value as a record shows it. An alternative that has no name is written by its position, as
/// `#2`.
Value plain_value(const Tree& tree);

/// What one call of `Step::draw` gave.
struct Drawn {
  Value value;
  Tree tree;              // Known from running, not stored.
  bool simplest = false;  // Likewise. It is what a record that lacks this draw would give.

  SIMCHECK_FIELDS(value, tree, simplest)
};

}  // namespace simcheck::detail::fields
