#include <algorithm>
#include <cmath>

#include <simcheck/core/systems/queueing/formats/json.hpp>

namespace simcheck::queueing::detail::formats {

using Kind = JsonValue::Kind;

Json Json::child(const JsonValue& value) const {
  if (value_->kind == Kind::array)
    return {value, *notes_, fmt::format("{}[{}]", path_, &value - value_->items.data())};
  constexpr std::size_t longest_bare = 32;
  const bool bare = value.key.size() <= longest_bare &&
                    std::ranges::all_of(value.key, simcheck::detail::text::is_bare);
  return {value, *notes_,
          fmt::format("{}{}{}", path_, path_.empty() ? "" : ".",
                      bare ? value.key : excerpt(value.key))};
}

// MATLAB writes an empty object as an empty array.
void Json::require_object() const {
  const bool empty_list = value_->kind == Kind::array && value_->items.empty();
  if (value_->kind != Kind::object && !empty_list) expected("an object");
}

std::optional<Json> Json::find(std::string_view key, std::string_view alias) const {
  require_object();
  const auto member = std::ranges::find(value_->items, key, &JsonValue::key);
  if (member == value_->items.end() || member->kind == Kind::null)
    return alias.empty() ? std::nullopt : find(alias);
  notes_->uses[&*member] = Use::read;
  if (!alias.empty()) ignore({alias});
  return child(*member);
}

Json Json::get(std::string_view key, std::string_view alias) const {
  if (std::optional<Json> member = find(key, alias)) return *member;
  for (const JsonValue& member : value_->items) {
    if (member.key == key || !simcheck::detail::text::equal_ignoring_case(member.key, key))
      continue;
    child(member).fail(fmt::format("letter case matters in keys; write {}", excerpt(key)));
  }
  fail(fmt::format("the key {} is missing", excerpt(key)));
}

std::vector<Json> Json::members() const {
  require_object();
  std::vector<Json> found;
  for (const JsonValue& member : value_->items) {
    notes_->uses[&member] = Use::read;
    if (member.kind != Kind::null) found.push_back(child(member));
  }
  return found;
}

std::vector<Json> Json::members(std::string_view key, std::string_view alias) const {
  const std::optional<Json> object = find(key, alias);
  return object ? object->members() : std::vector<Json>();
}

std::vector<Json> Json::items() const {
  if (value_->kind != Kind::array) return {*this};
  std::vector<Json> found;
  found.reserve(value_->items.size());
  for (const JsonValue& item : value_->items) found.push_back(child(item));
  return found;
}

std::vector<Json> Json::items(std::string_view key) const {
  const std::optional<Json> array = find(key);
  return array ? array->items() : std::vector<Json>();
}

const std::string& Json::text() const {
  if (!value_->is_scalar()) expected("a string");
  return value_->text;
}

bool Json::is(std::string_view word) const {
  return simcheck::detail::text::equal_ignoring_case(text(), word);
}

bool Json::flag() const {
  const auto value =
      choose<bool>(value_->text, {{"true", true}, {"1", true}, {"false", false}, {"0", false}});
  if (!value) expected("true or false");
  return *value;
}

double Json::number() const {
  if (value_->kind == Kind::array && value_->items.size() == 1) return items().front().number();
  const std::optional<double> value = real_from(value_->text);
  if (!value) expected("a number");
  return *value >= 1e308 ? never : *value;
}

int Json::integer() const {
  const double value = number();
  if (value != std::floor(value) || std::abs(value) > 1e9)
    expected("a whole number of at most 9 digits");
  return static_cast<int>(value);
}

std::size_t Json::count() const {
  const std::optional<std::size_t> value = count_from(number());
  if (!value) expected("a whole number that is not negative");
  return *value;
}

std::size_t Json::limit() const {
  const std::optional<std::size_t> value = limit_from(number());
  if (!value) expected("a whole number, or -1 or \"Infinity\" for no limit");
  return *value;
}

std::vector<double> Json::numbers() const {
  const std::vector<Json> all = items();
  if (all.size() == 1 && all.front().value_->kind == Kind::array) return all.front().numbers();
  std::vector<double> values;
  values.reserve(all.size());
  for (const Json& item : all) values.push_back(item.number());
  return values;
}

std::vector<std::size_t> Json::counts() const {
  std::vector<std::size_t> values;
  for (const Json& item : items()) values.push_back(item.limit());
  return values;
}

Matrix Json::matrix() const {
  if (value_->items.empty() || value_->items.front().kind != Kind::array) return {numbers()};
  Matrix rows;
  for (const Json& row : items()) rows.push_back(row.numbers());
  return rows;
}

std::vector<Matrix> Json::matrices() const {
  std::vector<Matrix> all;
  for (const Json& item : items()) all.push_back(item.matrix());
  return all;
}

void Json::ignore(std::initializer_list<std::string_view> keys) const {
  for (const JsonValue& member : value_->items) {
    if (std::ranges::count(keys, member.key) > 0) notes_->uses[&member] = Use::ignored;
  }
}

void Json::warn_of_no_effect(std::initializer_list<std::string_view> keys) const {
  for (const JsonValue& member : value_->items) {
    const bool is_empty = !member.is_scalar() && member.items.empty();
    if (std::ranges::count(keys, member.key) == 0 || is_empty) continue;
    child(member).warn(fmt::format("the setting {} has no effect here", excerpt(member.key)));
  }
  ignore(keys);
}

void Json::warn(std::string_view what) const {
  notes_->warnings.add(fmt::format("line {}, {}", line(), path_), what);
}

void Json::refuse_unread() const {
  for (const JsonValue& item : value_->items) {
    const auto use = notes_->uses.find(&item);
    if (value_->kind == Kind::object && use == notes_->uses.end() && item.kind != Kind::null) {
      child(item).fail(fmt::format("the key {} is not implemented here", excerpt(item.key)));
    }
    const bool ignored = use != notes_->uses.end() && use->second == Use::ignored;
    if (!ignored && !item.items.empty()) child(item).refuse_unread();
  }
}

void Json::refuse_value() const { fail(fmt::format("{} is not implemented", excerpt(text()))); }

void Json::expected(std::string_view what) const {
  const char* const other = value_->kind == Kind::null    ? "null"
                            : value_->kind == Kind::array ? "an array"
                                                          : "an object";
  fail(fmt::format("expected {}, found {}", what,
                   value_->is_scalar() ? excerpt(value_->text) : other));
}

void Json::fail(std::string_view cause) const {
  throw InputError(fmt::format("{}{}{}", path_, path_.empty() ? "" : ": ", cause), line());
}

}  // namespace simcheck::queueing::detail::formats
