#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/fields/to_value.hpp>

namespace simcheck::detail::fields {
namespace {

/// Shorter text goes first, so that numbers come in their natural order.
bool goes_before(const Value& left, const Value& right) {
  if (left.kind != right.kind) return left.kind < right.kind;
  if (left.text.size() != right.text.size()) return left.text.size() < right.text.size();
  if (left.text != right.text) return left.text < right.text;
  const auto [ours, theirs] = std::ranges::mismatch(left.items, right.items);
  return theirs != right.items.end() && (ours == left.items.end() || goes_before(*ours, *theirs));
}

}  // namespace

Value real_to_value(double number) { return Value::atom(text::real_text(number)); }

Value enumerator_to_value(std::int64_t number, const std::vector<std::string>& names) {
  const bool named = number >= 0 && std::cmp_less(number, names.size());
  return Value::atom(named ? names[static_cast<std::size_t>(number)] : std::to_string(number));
}

Value list_of_one(Value item) {
  Value list = Value::list();
  list.items.push_back(std::move(item));
  return list;
}

Value tagged(Value alternative, const std::string& tag, bool is_struct) {
  if (is_struct) {
    alternative.text = tag;
    return alternative;
  }
  Value wrapper = Value::object(tag);
  wrapper.add("value", std::move(alternative));
  return wrapper;
}

void sort_canonically(Value& list) { std::ranges::sort(list.items, goes_before); }

}  // namespace simcheck::detail::fields
