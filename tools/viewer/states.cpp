#include <fmt/format.h>

#include <algorithm>

#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/states.hpp>

namespace simcheck::detail::viewer {
namespace {

constexpr std::size_t longest_value = 600;

std::int64_t weight_of(const Value& value) {
  std::int64_t weight = 1 + (std::ssize(value.text) / 16);
  for (const Value& item : value.items) weight += weight_of(item);
  return weight;
}

bool has_members(const Value& value) {
  return value.kind == Value::Kind::object && !value.items.empty();
}

}  // namespace

void StateWatcher::after_step(run::Run& run) {
  constexpr std::int64_t credit_for_a_step = 20;
  constexpr std::size_t most_changes = 40;
  const std::size_t step = run.events();
  credit_ += credit_for_a_step;
  if (run.instance() == nullptr || (credit_ < 0 && step != last_step_)) return;

  Value state = run.instance()->view();
  credit_ -= weight_of(state);
  std::vector<fields::Change>& changes = history_.changes[step];
  if (step > 0) changes = fields::changes_between(previous_, state);
  if (changes.size() > most_changes) {
    changes[most_changes] = {fmt::format("and {} more", changes.size() - most_changes)};
    changes.resize(most_changes + 1);
  }
  for (fields::Change& change : changes) {
    change.before = shortened(change.before, longest_value);
    change.after = shortened(change.after, longest_value);
  }
  if (step == 0 || !changes.empty()) note_fields(step, state);
  previous_ = std::move(state);
}

void StateWatcher::note_fields(std::size_t step, const Value& state) {
  if (!has_members(state) && state.kind != Value::Kind::nil) note_field(step, "", state);
  for (const Value& member : has_members(state) ? state.items : std::vector<Value>()) {
    if (!has_members(member)) {
      note_field(step, "", member);
      continue;
    }
    for (const Value& field : member.items) note_field(step, member.key, field);
  }
  for (std::size_t i = 0; i < history_.fields.size(); ++i) {
    auto& history = history_.fields[i].history;
    if (last_seen_[i] != step && history.back().second) history.emplace_back(step, std::nullopt);
  }
}

void StateWatcher::note_field(std::size_t step, const std::string& owner, const Value& field) {
  const auto [entry, is_new] = positions_.try_emplace({owner, field.key}, history_.fields.size());
  if (is_new) {
    history_.fields.push_back({owner, field.key});
    last_seen_.emplace_back();
  }
  last_seen_[entry->second] = step;
  std::string text = shortened(fields::to_text(field), longest_value);
  auto& history = history_.fields[entry->second].history;
  if (history.empty() || history.back().second != text) history.emplace_back(step, std::move(text));
}

}  // namespace simcheck::detail::viewer
