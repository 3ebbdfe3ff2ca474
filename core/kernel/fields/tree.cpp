#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/kernel/fields/tree.hpp>
#include <simcheck/core/kernel/text/characters.hpp>
#include <simcheck/core/kernel/text/reals.hpp>

namespace simcheck::detail::fields {
namespace {

/// The compact form is a list of this many of the tree's own members, followed by its items.
constexpr std::size_t own_members = 9;

Value number_atom(base::Int128 number) { return Value::atom(fmt::to_string(number)); }

base::Int128 number_in(const Value& atom) {
  return expect_integer(atom, std::numeric_limits<std::int64_t>::min(),
                        std::numeric_limits<std::uint64_t>::max());
}

std::string name_of_alternative(const Tree& tree) {
  return tree.text.empty() ? fmt::format("#{}", tree.number) : tree.text;
}

Value plain_text(const Tree& tree) {
  const text::Alphabet alphabet =
      tree.kind == Tree::Kind::bytes ? text::Alphabet() : text::Alphabet(tree.text);
  std::string text;
  for (const Tree& item : tree.items)
    alphabet.append(text, static_cast<std::uint32_t>(item.number));
  return Value::atom(std::move(text));
}

}  // namespace

Value Tree::to_value() const {
  Value list = Value::list();
  list.items = {number_atom(static_cast<int>(kind)),
                Value::atom(key),
                Value::atom(text),
                number_atom(number),
                number_atom(low),
                number_atom(high),
                Value::atom(text::real_text(real_low)),
                Value::atom(text::real_text(real_high)),
                whole ? *whole : Value()};
  for (const Tree& item : items) list.items.push_back(item.to_value());
  return list;
}

void Tree::from_value(const Value& value) {
  const std::vector<Value>& list = expect_list(value, std::max(value.items.size(), own_members));
  kind = static_cast<Kind>(expect_integer(list[0], 0, static_cast<int>(Kind::answers)));
  key = expect_text(list[1]);
  text = expect_text(list[2]);
  number = number_in(list[3]);
  low = number_in(list[4]);
  high = number_in(list[5]);
  real_low = text::parse_real<double>(list[6].text).value_or(0);
  real_high = text::parse_real<double>(list[7].text).value_or(0);
  whole = list[8].kind == Value::Kind::nil ? nullptr : std::make_shared<const Value>(list[8]);
  items.resize(list.size() - own_members);
  for (std::size_t i = 0; i < items.size(); ++i) items[i].from_value(list[own_members + i]);
}

Value plain_value(const Tree& tree) {
  using enum Tree::Kind;
  switch (tree.kind) {
    case opaque:
    case foreign:
      return tree.whole ? *tree.whole : Value();
    case integer:
      return number_atom(tree.number);
    case real:
      return Value::atom(tree.text);
    case choice:
      return Value::atom(name_of_alternative(tree));
    case variant:
      if (tree.items.empty()) return Value::object(name_of_alternative(tree));
      return tagged(plain_value(tree.items[0]), name_of_alternative(tree),
                    tree.items[0].kind == object);
    case bytes:
    case text:
      return plain_text(tree);
    case nullable:
      if (tree.items.empty()) return {};
      // Brackets keep an inner nil apart from the outer one.
      return tree.items[0].kind == nullable ? list_of_one(plain_value(tree.items[0]))
                                            : plain_value(tree.items[0]);
    case list:
    case tuple:
    case object:
    case answers:
      break;
  }
  const bool named = tree.kind == object || tree.kind == answers;
  Value parent = named ? Value::object() : Value::list();
  parent.items.reserve(tree.items.size());
  for (const Tree& item : tree.items) parent.add(named ? item.key : "", plain_value(item));
  return parent;
}

}  // namespace simcheck::detail::fields
