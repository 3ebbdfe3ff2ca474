#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>
#include <memory>

#include <simcheck/core/kernel/text/characters.hpp>
#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/shrink/gate/trees.hpp>

namespace simcheck::detail::shrink::gate {
namespace {

using fields::Shape;
using fields::Tree;

// What docs/reference/models.md promises of a plan's unmarked fields.
constexpr int most_unmarked_number = 100;
constexpr std::size_t most_unmarked_length = 25;

bool is_opaque(const Shape& shape) { return !shape.shrunk || shape.kind == Shape::Kind::opaque; }

Tree opaque_tree(const Value& value) { return {.whole = std::make_shared<const Value>(value)}; }

Tree::Kind kind_of(const Shape& shape) {
  using enum Shape::Kind;
  switch (is_opaque(shape) ? opaque : shape.kind) {
    case integer:
      return Tree::Kind::integer;
    case real:
      return Tree::Kind::real;
    case choice:
      return Tree::Kind::choice;
    case text:
      return Tree::Kind::bytes;
    case list:
      return Tree::Kind::list;
    case tuple:
      return Tree::Kind::tuple;
    case object:
      return Tree::Kind::object;
    case nullable:
      return Tree::Kind::nullable;
    case variant:
      return Tree::Kind::variant;
    case opaque:
      break;
  }
  return Tree::Kind::opaque;
}

/// An unmarked field is generated within modest bounds, and a model may rely on that. So it is not
/// shrunk past them, or further past them than it already is. One that is never generated may only
/// fall.
Tree within_promised_bounds(Tree tree, const Shape& shape) {
  if (shape.ranged || shape.any_value) return tree;
  if (tree.kind == Tree::Kind::integer) {
    tree.low = std::max(tree.low, std::min<base::Int128>(tree.number, 0));
    const base::Int128 most = shape.generated ? most_unmarked_number : 0;
    tree.high = std::max({tree.low, tree.number, std::min(tree.high, most)});
  } else if (tree.kind == Tree::Kind::real) {
    tree.real_low = std::max(tree.real_low, std::min(0.0, real_of(tree)));
    tree.real_high = std::max({tree.real_low, real_of(tree), double{most_unmarked_number}});
  } else if (is_sequence(tree)) {
    const std::size_t most = shape.generated ? most_unmarked_length : 0;
    tree.high = std::max(tree.items.size(), most);
  }
  return tree;
}

void add_characters(Tree& tree, std::string_view text) {
  const text::Alphabet bytes;
  while (!text.empty()) {
    tree.items.push_back({.kind = Tree::Kind::integer,
                          .number = bytes.take(text).value(),
                          .high = bytes.size() - 1});
  }
}

/// An object may have members after those that its shape knows. They are fixed.
void add_items(Tree& tree, const Value& value, const Shape& shape) {
  tree.items.reserve(value.items.size());
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    const Value& item = value.items[i];
    const std::size_t part = shape.kind == Shape::Kind::list ? 0 : i;
    tree.items.push_back(part < shape.parts.size() ? tree_of_plan(item, shape.parts[part])
                                                   : opaque_tree(item));
    tree.items.back().key = item.key;
  }
}

/// What a plan has where the tree has nothing that fits, as after a change of alternative. A member
/// that is left out takes its default when the plan is completed.
Value simplest_value(const Shape& shape) {
  using enum Shape::Kind;
  Tree tree{.kind = kind_of(shape), .low = shape.low, .high = shape.high};
  switch (is_opaque(shape) ? opaque : shape.kind) {
    case integer:
      return Value::atom(fmt::format("{}{}", shape.prefix, simplest_integer(tree)));
    case real:
      return Value::atom(text::real_text(std::clamp(0.0, shape.real_low, shape.real_high)));
    case choice:
      return Value::atom(shape.names.at(0));
    case text:
      return Value::atom(std::string(static_cast<std::size_t>(shape.low), 'a'));
    case variant: {
      Value held = simplest_value(shape.parts.at(0));
      held.text = shape.names[0];
      return held;
    }
    case opaque:
    case nullable:
      return {};
    default:
      break;
  }
  Value whole = shape.kind == object ? Value::object() : Value::list();
  const std::size_t count =
      shape.kind == list ? static_cast<std::size_t>(shape.low) : shape.parts.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Shape& part = shape.parts[shape.kind == list ? 0 : i];
    if (shape.kind != object || !is_opaque(part)) {
      whole.add(shape.kind == object ? shape.names[i] : "", simplest_value(part));
    }
  }
  return whole;
}

std::optional<Value> value_of(const Tree& tree, const Shape& shape, const Value* original);

/// `original` is known only outside lists, nullables and variants, where parts keep their places.
std::optional<Value> items_of(const Tree& tree, const Shape& shape, const Value* original) {
  const bool is_list = shape.kind == Shape::Kind::list;
  const bool is_object = shape.kind == Shape::Kind::object;
  if (!is_list && tree.items.size() < shape.parts.size()) return std::nullopt;
  Value whole = is_object ? Value::object() : Value::list();
  whole.items.reserve(tree.items.size());
  const Shape fixed;
  for (std::size_t i = 0; i < tree.items.size(); ++i) {
    const bool known = is_list || i < shape.parts.size();
    const bool in_place = !is_list && original != nullptr && i < original->items.size();
    std::optional<Value> item =
        value_of(tree.items[i], known ? shape.parts[is_list ? 0 : i] : fixed,
                 in_place ? &original->items[i] : nullptr);
    if (!item) return std::nullopt;
    whole.add(!is_object ? "" : known ? shape.names[i] : tree.items[i].key, std::move(*item));
  }
  return whole;
}

/// After a change of alternative, the new one keeps the old one's values if they fit it.
Value alternative_of(const Tree& tree, const Shape& shape) {
  const auto index = static_cast<std::size_t>(tree.number);
  const Shape& part = shape.parts.at(index);
  std::optional<Value> held;
  if (!tree.items.empty() && tree.items[0].items.size() == part.parts.size()) {
    held = value_of(tree.items[0], part, nullptr);
  }
  Value value = held ? std::move(*held) : simplest_value(part);
  value.text = shape.names[index];
  return value;
}

std::optional<Value> value_of(const Tree& tree, const Shape& shape, const Value* original) {
  if (is_opaque(shape) && original != nullptr) return *original;
  // A recursive type's shape is cut off at some depth, so a part that moves up may be opaque.
  if (tree.kind == Tree::Kind::opaque) return fields::plain_value(tree);
  if (tree.kind != kind_of(shape)) return std::nullopt;
  const base::Int128 bounded = is_sequence(tree) ? tree.items.size() : tree.number;
  const bool in_bounds = bounded >= shape.low && bounded <= shape.high;
  using enum Shape::Kind;
  switch (shape.kind) {
    case integer:
      if (!in_bounds) return std::nullopt;
      return Value::atom(fmt::format("{}{}", shape.prefix, tree.number));
    case real:
      if (real_of(tree) < shape.real_low || real_of(tree) > shape.real_high) return std::nullopt;
      return Value::atom(tree.text);
    case choice:
    case variant:
      if (tree.number >= shape.names.size()) return std::nullopt;
      if (shape.kind == variant) return alternative_of(tree, shape);
      return Value::atom(shape.names[static_cast<std::size_t>(tree.number)]);
    case text:
      return in_bounds ? std::optional(fields::plain_value(tree)) : std::nullopt;
    case list:
      return in_bounds ? items_of(tree, shape, nullptr) : std::nullopt;
    case nullable:
      return tree.items.empty() ? Value() : value_of(tree.items[0], shape.parts[0], nullptr);
    default:
      return items_of(tree, shape, original);
  }
}

Tree tree_of_choice(const run::Choice& choice) {
  Tree tree = {
      .kind = Tree::Kind::integer, .number = choice.value, .low = choice.low, .high = choice.high};
  if (choice.drawn) {
    const bool has_parts = choice.drawn->tree.kind != Tree::Kind::opaque;
    tree = has_parts ? choice.drawn->tree : opaque_tree(choice.drawn->value);
  }
  tree.key = choice.label.text();
  return tree;
}

}  // namespace

Tree tree_of_plan(const Value& plan, const Shape& shape) {
  if (is_opaque(shape)) return opaque_tree(plan);
  Tree tree{.kind = kind_of(shape), .low = shape.low, .high = shape.high};
  using enum Shape::Kind;
  switch (shape.kind) {
    case integer:
      tree.text = shape.prefix;
      tree.number =
          text::parse_integer(std::string_view(plan.text).substr(shape.prefix.size())).value_or(0);
      break;
    case real:
      tree.text = plan.text;
      tree.real_low = shape.real_low;
      tree.real_high = shape.real_high;
      break;
    case choice:
    case variant: {
      const auto index = std::ranges::find(shape.names, plan.text) - shape.names.begin();
      if (index == std::ssize(shape.names)) return opaque_tree(plan);
      tree = {
          .kind = tree.kind, .text = plan.text, .number = index, .high = shape.names.size() - 1};
      if (shape.kind == variant) tree.items.push_back(tree_of_plan(plan, shape.parts[index]));
      break;
    }
    case text:
      add_characters(tree, plan.text);
      break;
    case nullable:
      if (plan.kind != Value::Kind::nil) tree.items.push_back(tree_of_plan(plan, shape.parts[0]));
      break;
    default:
      add_items(tree, plan, shape);
  }
  return within_promised_bounds(std::move(tree), shape);
}

std::optional<Value> plan_of_tree(const Tree& tree, const Shape& shape, const Value& original) {
  return value_of(tree, shape, &original);
}

const std::vector<run::Choice>& all_answers(const run::RecordedStep& step) {
  return step.asked.empty() ? step.choices : step.asked;
}

Tree tree_of_answers(const run::RecordedStep& step) {
  Tree answers{.kind = Tree::Kind::answers};
  std::map<std::uint64_t, std::uint32_t> occurrences;
  for (const run::Choice& choice : all_answers(step)) {
    // An empty part holds the place of each usual answer that the record lacks.
    for (auto& next = occurrences[choice.label.key()]; next++ < choice.occurrence;) {
      answers.items.push_back({.key = choice.label.text()});
    }
    answers.items.push_back(tree_of_choice(choice));
  }
  return answers;
}

std::vector<run::Choice> choices_of_tree(const Tree& answers) {
  using Limits = std::numeric_limits<std::int64_t>;
  std::vector<run::Choice> choices;
  std::map<std::string_view, std::pair<Word, std::uint32_t>> labels;
  for (const Tree& answer : answers.items) {
    auto& [label, occurrences] = labels[answer.key];
    if (label.empty()) label = Word::intern(answer.key);
    run::Choice choice{.label = label, .occurrence = occurrences++};
    if (answer.kind == Tree::Kind::opaque && !answer.whole) continue;
    if (answer.kind == Tree::Kind::integer && answer.number <= Limits::max()) {
      choice.value = static_cast<std::int64_t>(answer.number);
    } else {
      choice.drawn =
          std::make_shared<const fields::Drawn>(fields::Drawn{fields::plain_value(answer)});
    }
    choices.push_back(std::move(choice));
  }
  return choices;
}

base::Int128 simplest_integer(const Tree& tree) {
  return std::clamp<base::Int128>(0, tree.low, tree.high);
}

double simplest_real(const Tree& tree) { return std::clamp(0.0, tree.real_low, tree.real_high); }

double real_of(const Tree& tree) { return text::parse_real<double>(tree.text).value_or(0); }

bool is_sequence(const Tree& tree) {
  using enum Tree::Kind;
  return tree.kind == list || tree.kind == bytes || tree.kind == text;
}

bool are_alike(const Tree& one, const Tree& other) {
  using enum Tree::Kind;
  if (one.kind != other.kind) return false;
  switch (one.kind) {
    case integer:
      return one.text == other.text && one.number >= other.low && one.number <= other.high &&
             other.number >= one.low && other.number <= one.high;
    case choice:
    case variant:
      return one.high == other.high;
    case text:
      return one.text == other.text;
    case tuple:
    case object:
      return std::ranges::equal(one.items, other.items, [](const Tree& left, const Tree& right) {
        return left.key == right.key && left.kind == right.kind;
      });
    case list:
    case nullable:
      return one.items.empty() || other.items.empty() || one.items[0].kind == other.items[0].kind;
    default:
      return one.kind == real || one.kind == bytes;
  }
}

}  // namespace simcheck::detail::shrink::gate
