#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/kernel/text/value.hpp>

namespace simcheck {

Value Value::atom(std::string text) {
  Value value;
  value.kind = Kind::atom;
  value.text = std::move(text);
  return value;
}

Value Value::list() {
  Value value;
  value.kind = Kind::list;
  return value;
}

Value Value::object(std::string tag) {
  Value value;
  value.kind = Kind::object;
  value.text = std::move(tag);
  return value;
}

Value& Value::add(std::string_view name, Value member) {
  member.key = name;
  return items.emplace_back(std::move(member));
}

const Value* Value::find(std::string_view name) const {
  auto member = std::ranges::find(items, name, &Value::key);
  if (member == items.end()) {
    member = std::ranges::find_if(items, [name](const Value& item) {
      return detail::text::equal_ignoring_case(item.key, name);
    });
  }
  return member == items.end() ? nullptr : &*member;
}

Value* Value::find(std::string_view name) {
  return const_cast<Value*>(std::as_const(*this).find(name));
}

bool Value::operator==(const Value& other) const {
  return kind == other.kind && key == other.key && text == other.text && items == other.items;
}

namespace detail::text {
namespace {

/// Objects of one type and lists are compared item by item; anything else changes as a whole.
bool comparable_by_item(const Value& before, const Value& after) {
  if (before.kind != after.kind || before.text != after.text) return false;
  return before.kind == Value::Kind::list ||
         (before.kind == Value::Kind::object &&
          std::ranges::equal(before.items, after.items, {}, &Value::key, &Value::key));
}

void collect_changes(const std::string& path, const Value& before, const Value& after,
                     std::vector<Change>& changes) {
  if (!comparable_by_item(before, after)) {
    if (before != after) changes.push_back({path, to_text(before), to_text(after)});
    return;
  }
  for (std::size_t i = 0; i < std::max(before.items.size(), after.items.size()); ++i) {
    const bool in_before = i < before.items.size();
    const bool in_after = i < after.items.size();
    if (in_before && in_after && before.items[i] == after.items[i]) continue;
    const std::string inner =
        before.kind == Value::Kind::list
            ? fmt::format("{}[{}]", path, i)
            : fmt::format("{}{}{}", path, path.empty() ? "" : ".", spell(before.items[i].key));
    if (in_before && in_after) {
      collect_changes(inner, before.items[i], after.items[i], changes);
    } else {
      changes.push_back({inner, in_before ? to_text(before.items[i]) : "",
                         in_after ? to_text(after.items[i]) : ""});
    }
  }
}

}  // namespace

std::vector<Change> changes_between(const Value& before, const Value& after) {
  std::vector<Change> changes;
  collect_changes("", before, after, changes);
  return changes;
}

}  // namespace detail::text
}  // namespace simcheck
