#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/generate/source/source.hpp>

// Reading a recorded value is tolerant, as replay is: the code may have changed since, or a person
// may have edited the record. What does not fit gives way to the nearest that does, and is noted.
namespace simcheck::detail::generate {

Source::Open Source::add_item(Kind kind) {
  const Value* recorded = recorded_item(kind);
  Open& parent = open_.back();
  parent.item_was_recorded = recorded != nullptr;
  fields::Tree& tree = parent.tree->items.emplace_back();
  tree.kind = kind;
  tree.key = parent.member;
  return {&tree, recorded};
}

/// This undoes what `fields::plain_value` does.
const Value* Source::recorded_item(Kind kind) {
  Open& parent = open_.back();
  if (parent.recorded == nullptr) return nullptr;
  const Value& whole = *parent.recorded;
  const auto next_in_order = [&] {
    return parent.next < whole.items.size() ? &whole.items[parent.next++] : nullptr;
  };
  switch (parent.tree->kind) {
    case Kind::list:
    case Kind::tuple:
      return next_in_order();
    case Kind::object: {
      // After a change of alternative, the new one's members take the old one's values in order.
      const Value* member =
          whole.text.starts_with('#') ? next_in_order() : whole.find(parent.member);
      parent.members_found += member != nullptr ? 1 : 0;
      return member;
    }
    case Kind::variant:
      if (kind == Kind::object) return &whole;
      return whole.items.empty() ? nullptr : whole.items.data();
    case Kind::nullable:
      return kind == Kind::nullable && whole.items.size() == 1 ? whole.items.data() : &whole;
    default:
      return &whole;
  }
}

base::Int128 Source::read_integer(const Value& recorded, base::Int128 low, base::Int128 high) {
  const auto number =
      recorded.kind == Value::Kind::atom ? text::parse_integer(recorded.text) : std::nullopt;
  if (!number || *number < low || *number > high) {
    note_misfit(fmt::format("a whole number from {} to {}", low, high), recorded);
  }
  return std::clamp(number.value_or(0), low, high);
}

double Source::read_real(const Value& recorded, const RealRange& range) {
  std::optional<double> number = text::parse_real<double>(recorded.text);
  if (number && range.single) number = text::widened(*text::parse_real<float>(recorded.text));
  if (number && range.contains(*number)) return *number;
  note_misfit(fmt::format("a number from {} to {}", range.low, range.high), recorded);
  return number > range.high ? range.high : number < range.low ? range.low : range.simplest();
}

std::size_t Source::read_alternative(const Value& recorded, const Alternatives& alternatives) {
  const std::string_view name = recorded.text;
  if (recorded.kind == Value::Kind::nil) return 0;
  if (name.starts_with('#') || alternatives.name_at == nullptr) {
    const auto index = text::parse_number<std::size_t>(name.substr(name.starts_with('#') ? 1 : 0));
    if (index && *index < alternatives.count) return *index;
  } else {
    std::optional<std::size_t> in_another_case;
    for (std::size_t index = 0; index < alternatives.count; ++index) {
      const std::string known = alternatives.name_at(alternatives.owner, index);
      if (known == name) return index;
      if (!in_another_case && text::equal_ignoring_case(known, name)) in_another_case = index;
    }
    if (in_another_case) return *in_another_case;
  }
  note_misfit(fmt::format("one of its {} alternatives", alternatives.count), recorded);
  return 0;
}

std::size_t Source::read_length(const Value& recorded, std::size_t length, std::size_t low,
                                std::size_t high) {
  if (length < low || length > high) {
    note_misfit(fmt::format("a length from {} to {}", low, high), recorded);
  }
  return std::clamp(length, low, high);
}

std::vector<std::uint32_t> Source::read_text(const Value& recorded, const text::Alphabet& alphabet,
                                             std::size_t low, std::size_t high) {
  if (recorded.kind != Value::Kind::atom) note_misfit("text", recorded);
  std::vector<std::uint32_t> ranks;
  for (std::string_view rest = recorded.text; !rest.empty();) {
    const std::optional<std::uint32_t> rank = alphabet.take(rest);
    if (!rank) note_misfit("only characters of its alphabet", recorded);
    ranks.push_back(rank.value_or(0));
  }
  ranks.resize(read_length(recorded, ranks.size(), low, high));
  return ranks;
}

/// Returns the compound's number. If the record holds something else there, the item forgets it.
std::optional<std::size_t> Source::read_compound(Open& item, const Alternatives& bounds,
                                                 std::size_t low) {
  const Value& recorded = *item.recorded;
  const Kind kind = item.tree->kind;
  if (kind == Kind::nullable) return recorded.kind == Value::Kind::nil ? 0 : 1;
  const bool in_brackets = kind == Kind::list || kind == Kind::tuple;
  if (recorded.kind != (in_brackets ? Value::Kind::list : Value::Kind::object)) {
    note_misfit(in_brackets ? "a list in [brackets]" : "fields in {braces}", recorded);
    item.recorded = nullptr;
    return std::nullopt;
  }
  if (kind == Kind::list)
    return read_length(recorded, recorded.items.size(), low, bounds.count - 1);
  return kind == Kind::variant ? read_alternative(recorded, bounds) : 0;
}

void Source::note_misfit(std::string_view expected, const Value& found) {
  if (!misfit_.empty()) return;
  misfit_ = fmt::format(
      "the recorded {} does not fit its generator: expected {}, found {}", label_.text(), expected,
      text::excerpt(found.kind == Value::Kind::atom ? found.text : text::to_text(found)));
}

}  // namespace simcheck::detail::generate
