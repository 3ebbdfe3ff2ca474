#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include <simcheck/tools/viewer/markup.hpp>
#include <simcheck/tools/viewer/states.hpp>

namespace simcheck::detail::viewer {
namespace {

/// Of one side of a change. The field that holds it is kept whole.
constexpr std::size_t longest_change = 2000;

bool is_ascii(const std::string& text) {
  return std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

/// The page counts UTF-16 units where this counts bytes, so only ASCII is stored as an edit.
StateField::Edit edit_between(const std::string& before, const std::string& after) {
  if (!is_ascii(before) || !is_ascii(after)) return {.middle = after};
  const auto [old_rest, new_rest] = std::ranges::mismatch(before, after);
  const auto new_end = std::mismatch(before.rbegin(), std::reverse_iterator(old_rest),
                                     after.rbegin(), std::reverse_iterator(new_rest))
                           .second.base();
  return {.start = static_cast<std::size_t>(new_rest - after.begin()),
          .end = static_cast<std::size_t>(after.end() - new_end),
          .middle = std::string(new_rest, new_end)};
}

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
  // Looking at 20 million values takes a few seconds. The steps nearest to the failure matter most,
  // and so have an allowance of their own.
  constexpr std::int64_t allowance = 20'000'000;
  constexpr std::int64_t allowance_for_a_step = 20;
  constexpr std::size_t near_the_end = 200;
  constexpr std::size_t most_changes = 200;
  const std::size_t step = run.events();
  const std::int64_t allowed = allowance +
                               (allowance_for_a_step * static_cast<std::int64_t>(step)) +
                               (step + near_the_end > last_step_ ? allowance / 2 : 0);
  note_goals(run);
  if (run.instance() == nullptr || (values_seen_ > allowed && step + 1 < last_step_)) return;

  Value state = run.instance()->view();
  values_seen_ += weight_of(state);
  const bool differs = step == 0 || state != previous_;
  restore_returning_members(state);
  std::vector<text::Change>& changes = history_.changes[step];
  if (step > 0) changes = text::changes_between(previous_, state);
  if (changes.size() > most_changes) {
    changes[most_changes] = {fmt::format("and {} more", changes.size() - most_changes)};
    changes.resize(most_changes + 1);
  }
  for (text::Change& change : changes) {
    change.before = shortened(change.before, longest_change);
    change.after = shortened(change.after, longest_change);
  }
  if (differs) note_fields(step, state);
  previous_ = std::move(state);
}

void StateWatcher::note_goals(const run::Run& run) {
  for (const auto& [goal, is_met] : run.judgement().goals) {
    if (is_met) {
      history_.unmet_goals.erase(goal.text());
    } else {
      history_.unmet_goals.try_emplace(goal.text(), run.events());
    }
  }
}

// A node that is down shows no fields. When it is back, the reader wants to know how it differs
// from what it was, and not that every field has appeared.
void StateWatcher::restore_returning_members(const Value& state) {
  if (!has_members(state) || previous_.items.size() != state.items.size()) return;
  for (std::size_t i = 0; i < state.items.size(); ++i) {
    Value& before = previous_.items[i];
    const Value& after = state.items[i];
    if (before.key != after.key) continue;
    if (has_members(before) && after.kind != Value::Kind::object) vanished_[before.key] = before;
    if (has_members(before) || !has_members(after)) continue;
    if (auto old = vanished_.extract(after.key)) before = std::move(old.mapped());
  }
}

void StateWatcher::note_fields(std::size_t step, const Value& state) {
  if (!has_members(state) && state.kind != Value::Kind::nil) note_field(step, "", state);
  for (std::size_t i = 0; has_members(state) && i < state.items.size(); ++i) {
    const Value& member = state.items[i];
    if (has_members(member)) {
      for (const Value& field : member.items) note_field(step, member.key, field);
    } else {
      note_field(step, "", member);
    }
  }
  for (std::size_t i = 0; i < history_.fields.size(); ++i) {
    std::vector<StateField::Edit>& history = history_.fields[i].history;
    if (last_seen_[i].step != step && history.back().middle) history.push_back({step});
  }
}

void StateWatcher::note_field(std::size_t step, const std::string& owner, const Value& field) {
  // The page rebuilds a text from the last one that is stored whole.
  constexpr std::size_t edits_between_whole_texts = 256;
  const auto [entry, is_new] = positions_.try_emplace({owner, field.key}, history_.fields.size());
  if (is_new) {
    history_.fields.push_back({owner, field.key});
    last_seen_.emplace_back();
  }
  std::vector<StateField::Edit>& history = history_.fields[entry->second].history;
  LastSeen& last = last_seen_[entry->second];
  last.step = step;
  std::string text = text::to_text(field);
  const bool was_there = !history.empty() && history.back().middle;
  if (was_there && text == last.text) return;
  const bool is_whole = !was_there || history.size() % edits_between_whole_texts == 0;
  history.push_back(edit_between(is_whole ? "" : last.text, text));
  history.back().step = step;
  history.back().changed = step > 0 && text != last.text;
  last.text = std::move(text);
}

}  // namespace simcheck::detail::viewer
