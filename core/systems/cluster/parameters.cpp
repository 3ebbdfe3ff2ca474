#include <algorithm>
#include <array>
#include <utility>

#include <simcheck/core/kernel/fields/identity.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/core/systems/cluster/parameters.hpp>

namespace simcheck::detail::cluster {
namespace {

/// Removes from an object, at any depth, each member that `other` and `another` both have too.
void remove_common(Value& object, const Value& other, const Value& another) {
  std::vector<Value> kept;
  for (Value& member : object.items) {
    const Value* first = other.find(member.key);
    const Value* second = another.find(member.key);
    if (first != nullptr && second != nullptr) {
      if (member == *first && member == *second) continue;
      if (member.kind == Value::Kind::object) remove_common(member, *first, *second);
    }
    kept.push_back(std::move(member));
  }
  object.items = std::move(kept);
}

std::uint64_t fingerprint_of_some(const ClusterPlan& plan, std::bitset<64> positions) {
  fields::Hasher hasher;
  std::size_t position = 0;
  fields::for_each_field(plan, [&](const std::string& /*name*/, const auto& field) {
    if (positions[position++]) fields::identify(hasher, field);
  });
  return hasher.result();
}

}  // namespace

UnlistedFields::UnlistedFields(const std::vector<std::string>& listed, bool hides_faults) {
  const std::vector<std::string>& all = fields::field_names<ClusterPlan>();
  for (std::size_t position = 0; position < all.size(); ++position) {
    const std::string& name = all[position];
    const auto is_it = [&name](const std::string& own) {
      return text::equal_ignoring_case(own, name);
    };
    if (std::ranges::any_of(listed, is_it)) continue;
    if (hides_faults && (name == "faults" || name == "script")) continue;
    names_.push_back(name);
    positions_.set(position);
  }
}

bool UnlistedFields::has(const std::string& name) const {
  return std::ranges::any_of(
      names_, [&name](const std::string& own) { return text::equal_ignoring_case(own, name); });
}

bool UnlistedFields::any_in(const Value& plan) const {
  return std::ranges::any_of(plan.items, [this](const Value& member) { return has(member.key); });
}

Value UnlistedFields::take_from(Value& plan) const {
  Value taken = Value::object();
  taken.line = plan.line;
  for (Value& member : std::exchange(plan.items, {})) {
    (has(member.key) ? taken : plan).items.push_back(std::move(member));
  }
  return taken;
}

bool UnlistedFields::differ(const ClusterPlan& one, const ClusterPlan& other) const {
  return fingerprint_of_some(one, positions_) != fingerprint_of_some(other, positions_);
}

void UnlistedFields::add_differences(Value& plan, const ClusterPlan& actual,
                                     const ClusterPlan& implied) const {
  if (!differ(actual, implied)) return;
  Value all = to_value(actual);
  Value differences = take_from(all);
  const Value baseline = to_value(implied);
  remove_common(differences, baseline, baseline);
  for (Value& member : differences.items) plan.items.push_back(std::move(member));
}

Value without_defaults(Value plan, const Value& default_plan) {
  remove_common(plan, default_plan, to_value(ClusterPlan()));
  return plan;
}

}  // namespace simcheck::detail::cluster
