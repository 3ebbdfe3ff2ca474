#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <stdexcept>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/model/step_context.hpp>
#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/properties/generate/source/source.hpp>

// Each part is read from the record if that has it, and is otherwise picked. Then it is written
// into the tree, if one is kept.
namespace simcheck::detail::generate {
namespace {

/// With this many tries, a filter that passes one value in twenty loses under 1% of the runs.
constexpr std::size_t most_attempts = 100;

bool can_recur(fields::Tree::Kind kind) {
  using enum fields::Tree::Kind;
  return kind == list || kind == nullable || kind == variant;
}

/// Empty if the name would not lead back to this alternative, which is then written by position.
std::string distinct_name(const Alternatives& alternatives, std::size_t index) {
  if (alternatives.name_at == nullptr) return std::to_string(index);
  std::string name = alternatives.name_at(alternatives.owner, index);
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    if (alternatives.name_at(alternatives.owner, earlier) == name) return {};
  }
  return name.starts_with('#') ? std::string() : name;
}

void set_number(fields::Tree& tree, base::Int128 number, base::Int128 low, base::Int128 high) {
  tree.number = number;
  tree.low = low;
  tree.high = high;
}

}  // namespace

Alternatives Alternatives::named(const std::vector<std::string>& names) {
  return {names.size(), &names, [](const void* owner, std::size_t index) {
            return (*static_cast<const std::vector<std::string>*>(owner))[index];
          }};
}

Source::Compound::Compound(Source& source, Kind kind, TypeKey type, const Alternatives& bounds,
                           std::size_t low)
    : source_(&source), kind_(kind), type_(type) {
  source.open(*this, bounds, low);
}

Source::Source(Word label, const Supply& supply, bool keeps_tree)
    : label_(label), supply_(supply), keeps_tree_(keeps_tree || supply.recorded != nullptr) {
  SIMCHECK_ASSERT((supply.random == nullptr) == (supply.sampler == nullptr));
  if (keeps_tree_) open_.push_back({&holder_, supply.recorded});
  if (supply_.random != nullptr) start_sampling();
}

base::Int128 Source::integer(base::Int128 low, base::Int128 high) {
  if (low > high) refuse(fmt::format("has an empty range, from {} to {}", low, high));
  if (!keeps_tree_) return pick_integer(low, high);
  const Open item = add_item(Kind::integer);
  const base::Int128 number =
      item.recorded != nullptr ? read_integer(*item.recorded, low, high) : pick_integer(low, high);
  set_number(*item.tree, number, low, high);
  all_simplest_ &= number == std::clamp<base::Int128>(0, low, high);
  return number;
}

double Source::real(const RealRange& range) {
  if (!(range.low <= range.high)) {
    refuse(fmt::format("has an empty range, from {} to {}", range.low, range.high));
  }
  if (!keeps_tree_) return pick_real(range);
  const Open item = add_item(Kind::real);
  const double number =
      item.recorded != nullptr ? read_real(*item.recorded, range) : pick_real(range);
  item.tree->text =
      range.single ? text::real_text(text::narrowed(number)) : text::real_text(number);
  item.tree->real_low = range.low;
  item.tree->real_high = range.high;
  all_simplest_ &=
      std::bit_cast<std::uint64_t>(number) == std::bit_cast<std::uint64_t>(range.simplest());
  return number;
}

std::size_t Source::choice(const Alternatives& alternatives) {
  if (alternatives.count == 0) refuse("has nothing to choose from");
  if (!keeps_tree_) return pick_branch(Kind::choice, alternatives.count);
  const Open item = add_item(Kind::choice);
  const std::size_t index = item.recorded != nullptr
                                ? read_alternative(*item.recorded, alternatives)
                                : pick_branch(Kind::choice, alternatives.count);
  set_number(*item.tree, index, 0, alternatives.count - 1);
  item.tree->text = distinct_name(alternatives, index);
  all_simplest_ &= index == 0;
  return index;
}

std::string Source::text(std::optional<std::string_view> characters, base::Int128 low,
                         base::Int128 high) {
  require_length(low, high);
  const auto least = static_cast<std::size_t>(low);
  const auto most = static_cast<std::size_t>(std::min<base::Int128>(high, unbounded));
  const text::Alphabet alphabet = characters ? text::Alphabet(*characters) : text::Alphabet();
  const Open item = keeps_tree_ ? add_item(characters ? Kind::text : Kind::bytes) : Open();
  const std::vector<std::uint32_t> ranks = item.recorded != nullptr
                                               ? read_text(*item.recorded, alphabet, least, most)
                                               : pick_text(alphabet, least, most);
  std::string text;
  for (const std::uint32_t rank : ranks) alphabet.append(text, rank);
  if (!keeps_tree_) return text;

  set_number(*item.tree, 0, least, most);
  item.tree->text = characters.value_or("");
  item.tree->items.reserve(ranks.size());
  for (const std::uint32_t rank : ranks) {
    item.tree->items.push_back(
        {.kind = Kind::integer, .number = rank, .high = alphabet.size() - 1});
    all_simplest_ &= rank == 0;
  }
  all_simplest_ &= ranks.size() == least;
  return text;
}

Source::Compound Source::list(TypeKey type, base::Int128 low, base::Int128 high) {
  require_length(low, high);
  const auto lengths = static_cast<std::size_t>(std::min<base::Int128>(high, unbounded)) + 1;
  return {*this, Kind::list, type, {lengths}, static_cast<std::size_t>(low)};
}

Source::Compound Source::variant(TypeKey type, const Alternatives& alternatives) {
  return {*this, Kind::variant, type, alternatives};
}

Source::Compound Source::nullable(TypeKey type) { return {*this, Kind::nullable, type, {2}}; }
Source::Compound Source::tuple(TypeKey type) { return {*this, Kind::tuple, type, {1}}; }
Source::Compound Source::object(TypeKey type) { return {*this, Kind::object, type, {1}}; }

/// The compound's number is from `low` up to, but without, `bounds.count`.
void Source::open(Compound& compound, const Alternatives& bounds, std::size_t low) {
  const Kind kind = compound.kind_;
  const std::size_t high = bounds.count - 1;
  if (depth_ == text::Scanner::max_nesting) {
    refuse("recurs without end: its first alternative must be one that does not recur");
  }
  if (supply_.memory != nullptr) {
    compound.first_pick_ = supply_.memory->begin(*supply_.random, compound.type_);
  }
  Open item = keeps_tree_ ? add_item(kind) : Open();
  if (const auto read =
          item.recorded != nullptr ? read_compound(item, bounds, low) : std::nullopt) {
    compound.number_ = *read;
  } else if (can_recur(kind)) {
    compound.number_ =
        kind == Kind::list ? pick_length(low, high, false) : pick_branch(kind, bounds.count);
  }
  if (keeps_tree_) {
    set_number(*item.tree, kind == Kind::variant ? compound.number_ : 0, low, high);
    if (kind == Kind::variant) item.tree->text = distinct_name(bounds, compound.number_);
    all_simplest_ &= compound.number_ == low;
    open_.push_back(item);
  }
  ++depth_;
  lists_ += kind == Kind::list ? 1 : 0;
  branches_ += can_recur(kind) ? 1 : 0;
}

void Source::close(const Compound& compound) {
  --depth_;
  lists_ -= compound.kind_ == Kind::list ? 1 : 0;
  branches_ -= can_recur(compound.kind_) ? 1 : 0;
  if (supply_.memory != nullptr) supply_.memory->end(compound.type_, compound.first_pick_);
  if (!keeps_tree_) return;
  const Open& done = open_.back();
  // The shrinker, which names alternatives by position, leaves spare members in them.
  if (compound.kind_ == Kind::object && done.recorded != nullptr &&
      done.members_found < done.recorded->items.size() && !done.recorded->text.starts_with('#')) {
    note_misfit("only fields that the type has", *done.recorded);
  }
  open_.pop_back();
}

void Source::redraw(std::size_t attempts, const char* file, int line) {
  const bool recorded = keeps_tree_ && open_.back().item_was_recorded;
  if (recorded || supply_.enumerator != nullptr || attempts >= most_attempts) {
    if (file == nullptr) reject_for("the RapidCheck generator");
    reject("filter", file, line);
  }
  if (keeps_tree_) open_.back().tree->items.pop_back();
  improvise();
}

void Source::drop_duplicate(std::size_t attempts) {
  if (keeps_tree_) open_.back().tree->items.pop_back();
  // The last item of a set that must hold every value of a range of 200 takes as many attempts.
  if (supply_.enumerator != nullptr || attempts >= 20 * most_attempts) {
    reject_for("the distinct items");
  }
  if (attempts > 0) improvise();
}

Source::Foreign Source::begin_foreign() {
  const Value* recorded = keeps_tree_ ? add_item(Kind::foreign).recorded : nullptr;
  if (recorded != nullptr) {
    all_simplest_ = false;
    return {recorded};
  }
  const auto seed =
      static_cast<std::uint64_t>(pick_integer(0, std::numeric_limits<std::int64_t>::max()));
  all_simplest_ &= seed == 0;
  // The sampler favours equal and small numbers, which as seeds would only repeat a few values.
  const bool sampled = supply_.random != nullptr;
  return {nullptr, sampled ? supply_.random->next() : seed};
}

void Source::end_foreign(Value whole, std::size_t shrinks, std::size_t shrunk) {
  SIMCHECK_ASSERT(keeps_tree_ && !open_.back().tree->items.empty());
  fields::Tree& tree = open_.back().tree->items.back();
  set_number(tree, shrunk, 0, shrinks);
  tree.whole = std::make_shared<const Value>(std::move(whole));
}

void Source::publish_so_far() {
  // Each checkpoint copies the value, so their cost is quadratic. This many take under a second.
  constexpr std::size_t most_checkpoints = 500;
  if (on_checkpoint_ && !holder_.items.empty() && ++checkpoints_ <= most_checkpoints) {
    on_checkpoint_(holder_.items[0]);
  }
}

fields::Tree Source::take_tree() {
  SIMCHECK_ASSERT(keeps_tree_ && depth_ == 0);
  return holder_.items.empty() ? fields::Tree() : std::move(holder_.items[0]);
}

void Source::require_length(base::Int128 low, base::Int128 high) const {
  if (low > high || low < 0 || low > unbounded) {
    refuse(fmt::format("has an empty range of lengths, from {} to {}", low, high));
  }
}

void Source::refuse(std::string_view why) const {
  throw std::invalid_argument(fmt::format("the generator of {} {}", label_.text(), why));
}

void Source::reject_for(std::string_view what) const {
  throw model::Rejected{Word::intern(fmt::format("{} of {}", what, label_.text()))};
}

void reject(std::string_view what, const char* file, int line) {
  const std::string_view path = file;
  throw model::Rejected{
      Word::intern(fmt::format("{} at {}:{}", what, path.substr(path.rfind('/') + 1), line))};
}

}  // namespace simcheck::detail::generate
