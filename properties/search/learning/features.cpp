#include <algorithm>
#include <bit>

#include <simcheck/properties/search/learning/features.hpp>

namespace simcheck::detail::learning {
namespace {

using base::combine;

/// Larger numbers are taken to be ids, times or amounts, each of which would be new.
constexpr std::int32_t largest_small_number = 32;

/// Which of the numbers that two readings share are lower in the second, and which higher, and
/// which labels differ. Each has one bit for each field.
struct Difference {
  Difference(const SmallFields& first, const SmallFields& second) {
    if (first.size != second.size || first.labels != second.labels) return;
    for (std::uint32_t i = 0; i < first.size; ++i) {
      lower |= std::uint32_t{second.values[i] < first.values[i] ? 1U : 0U} << i;
      higher |= std::uint32_t{second.values[i] > first.values[i] ? 1U : 0U} << i;
    }
    relabelled = (lower | higher) & first.labels;
    lower &= ~first.labels;
    higher &= ~first.labels;
  }

  std::uint32_t lower = 0;
  std::uint32_t higher = 0;
  std::uint32_t relabelled = 0;
};

std::uint64_t hash_of_labels(const SmallFields& state) {
  std::uint64_t hash = state.size;
  for (std::uint32_t left = state.labels; left != 0; left &= left - 1) {
    hash = (hash * 31) + static_cast<std::uint64_t>(state.values[std::countr_zero(left)]);
  }
  return hash;
}

}  // namespace

void FeatureReader::begin(run::Run& run) {
  const model::Tally& tally = *run.judgement().tally;
  run_ = &run;
  tally_ = &tally;
  names_.clear();
  actors_.clear();
  causes_.clear();
  whole_state_ = {};
  read_state_(*run.instance(), {}, whole_state_);
  const std::array both = {&tally.counters, &tally.properties_of(PropertyKind::sometimes)};
  for (std::size_t which = 0; which < both.size(); ++which) {
    counts_[which].clear();
    for (const auto& [name, times] : *both[which]) counts_[which].push_back({times, times});
  }
}

const std::vector<Cell>& FeatureReader::after_step(const Action& action) {
  features_.clear();
  const std::uint64_t kind = kind_of(action);
  const std::uint32_t index = index_of(action.actor);
  Cause& now = causes_.emplace_back();
  now.actor = index;
  const bool is_part = read_state_(*run_->instance(), action.actor, now.state);
  SmallFields& before = is_part ? actors_[index].state : whole_state_;
  // A node that is down has no fields. Its next life is then compared with its last.
  const bool has_fields = now.state.size > 0;
  if (!has_fields) actors_[index].last_down = static_cast<std::uint32_t>(causes_.size());
  // Many rare steps do nothing, such as the loss of a message that would have been ignored. They
  // would take most of the tries, so a step that leaves its node as it was has no features.
  const bool is_idle = is_part && has_fields && (action.fault || now.state.values == before.values);

  if (has_fields && !is_idle) add_changes(kind, before, now.state);
  if (has_fields) before = now.state;
  if (has_fields && !is_idle && is_part) {
    add_standing(index);
    add_cause(kind, action, index);
  }
  // A fault that has a cause is one on a message.
  if (!is_idle || (action.fault && action.cause == 0))
    add_order(kind, action.fault, actors_[index]);
  add_counts(tally_->counters, 0);
  add_counts(tally_->properties_of(PropertyKind::sometimes), 1);
  return features_;
}

void FeatureReader::add(Sort sort, std::uint64_t hash) {
  features_.push_back(static_cast<Cell>((static_cast<std::size_t>(sort) * cells_of_a_sort) +
                                        (base::scramble(hash) % cells_of_a_sort)));
}

/// The verb and arguments without the numbers that tell actors or objects apart, so that
/// `deliver n1 n2 Vote` and `deliver n3 n1 Vote` are of one kind.
std::uint64_t FeatureReader::kind_of(const Action& action) {
  const std::uint64_t key = action.key();
  auto& [cached_key, kind] = kinds_[base::scramble(key) % kinds_.size()];
  if (cached_key == key) return kind;
  cached_key = key;
  kind = action.verb.key();
  for (const Word argument : action.arguments) {
    if (!argument.empty() && !argument.is_node()) {
      kind = combine(kind, base::hash_bytes(argument.stem()));
    }
  }
  return kind;
}

/// Actors past the first few share a place, which keeps the cost of a step bounded.
std::uint32_t FeatureReader::index_of(Word actor) {
  constexpr std::size_t most_actors = 16;
  const auto found = std::ranges::find(names_, actor);
  if (found != names_.end()) return static_cast<std::uint32_t>(found - names_.begin());
  if (names_.size() < most_actors) {
    names_.push_back(actor);
    actors_.emplace_back();
  }
  return static_cast<std::uint32_t>(names_.size() - 1);
}

/// Which way the step moved each field, and each small value that it set.
void FeatureReader::add_changes(std::uint64_t kind, const SmallFields& before,
                                const SmallFields& after) {
  const Difference moved(before, after);
  add(Sort::change, combine(combine(kind, hash_of_labels(after)),
                            (std::uint64_t{moved.lower} << 32) | moved.higher | moved.relabelled));
  for (std::uint32_t left = moved.lower | moved.higher; left != 0; left &= left - 1) {
    const int field = std::countr_zero(left);
    const std::int32_t number = after.values[field];
    if (number < -largest_small_number || number > largest_small_number) continue;
    add(Sort::value, combine(std::uint64_t(field), std::uint64_t(number)));
  }
}

/// In which numbers the actor is now ahead of another, and in which behind. That is how a term or
/// the length of a log matters, whatever its value.
void FeatureReader::add_standing(std::uint32_t index) {
  std::uint32_t behind = 0;
  std::uint32_t ahead = 0;
  for (const Actor& other : actors_) {
    const Difference difference(other.state, actors_[index].state);
    behind |= difference.lower;
    ahead |= difference.higher;
  }
  add(Sort::standing,
      combine(hash_of_labels(actors_[index].state), (std::uint64_t{behind} << 32) | ahead));
}

/// What the actor did last, and what it has done since a fault that struck it a moment ago.
void FeatureReader::add_order(std::uint64_t kind, bool is_fault, Actor& actor) {
  constexpr std::uint32_t steps_after_fault = 2;  // Each more multiplies the features.
  // An actor's fields say more than its last verb does, and more features would thin the tries.
  if (actor.state.size == 0) add(Sort::order, combine(actor.last_kind, kind));
  if (is_fault) {
    actor.steps_since_fault = 0;
    actor.kinds_since_fault = kind;
  } else if (actor.steps_since_fault < steps_after_fault) {
    ++actor.steps_since_fault;
    actor.kinds_since_fault = combine(actor.kinds_since_fault, kind);
    add(Sort::order, actor.kinds_since_fault);
  }
  actor.last_kind = kind;
}

/// What has become of the actor that caused this step, if it has been down since. A message
/// has then outlived the state from which it was sent.
void FeatureReader::add_cause(std::uint64_t kind, const Action& action, std::uint32_t index) {
  if (action.cause == 0 || action.cause >= causes_.size()) return;
  const Cause& then = causes_[action.cause - 1];
  if (then.actor == index) return;
  const Actor& sender = actors_[then.actor];
  if (sender.last_down < action.cause) return;
  const Difference since(then.state, sender.state);
  add(Sort::cause, combine(combine(kind, hash_of_labels(sender.state)), since.lower));
}

/// Each count that the step raised: exactly while it is small, and then by its order of magnitude.
void FeatureReader::add_counts(const model::Counts& counts, std::size_t which) {
  counts_[which].resize(counts.size());
  auto seen = counts_[which].begin();
  for (const auto& [name, times] : counts) {
    auto& [at_start, last] = *seen++;
    if (times == last) continue;
    last = times;
    const std::uint64_t in_run = times - at_start;
    add(Sort::count, combine(name.key(), in_run <= largest_small_number
                                             ? in_run
                                             : largest_small_number + std::bit_width(in_run)));
  }
}

}  // namespace simcheck::detail::learning
