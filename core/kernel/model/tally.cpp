#include <algorithm>

#include <simcheck/core/kernel/model/tally.hpp>

namespace simcheck::detail::model {

std::vector<Word> Tally::never_stated(PropertyKind kind) const {
  const auto was_stated = [this](Word name) {
    return std::ranges::any_of(properties, [name](const Counts& counts) {
      const std::uint64_t* const count = counts.find(name);
      return count != nullptr && *count > 0;
    });
  };
  std::vector<Word> names;
  for (const auto& [name, count] : properties_of(kind)) {
    if (!was_stated(name)) names.push_back(name);
  }
  return names;
}

void Tally::add(const Tally& more) {
  using enum PropertyKind;
  for (const PropertyKind kind : {always, sometimes, eventually, at_end}) {
    for (const auto& [name, count] : more.properties_of(kind)) {
      std::uint64_t& ours = properties_of(kind)[name];
      ours = kind == sometimes ? ours + count : std::max(ours, count);
    }
  }
  states_properties |= more.states_properties;

  for (const auto counts :
       {&Tally::faults, &Tally::counters, &Tally::gave_up, &Tally::inconclusive, &Tally::unmet,
        &Tally::rejected, &Tally::assumptions, &Tally::warnings}) {
    for (const auto& [name, count] : more.*counts) (this->*counts)[name] += count;
  }
  for (const auto& [name, value] : more.maxima) {
    const std::int64_t* const ours = maxima.find(name);
    if (ours == nullptr || *ours < value) maxima[name] = value;
  }
}

}  // namespace simcheck::detail::model
