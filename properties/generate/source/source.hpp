#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/fields/tree.hpp>
#include <simcheck/core/kernel/model/choice_source.hpp>
#include <simcheck/properties/generate/source/memory.hpp>
#include <simcheck/properties/generate/source/sampling.hpp>

namespace simcheck::detail::generate {

/// The alternatives of a choice. Their names are made only when a record is read or written.
struct Alternatives {
  static Alternatives named(const std::vector<std::string>& names);

  std::size_t count = 0;
  const void* owner = nullptr;
  std::string (*name_at)(const void* owner, std::size_t index) = nullptr;  // Null: by number.
};

/// Where one draw gets its parts. A generator asks for them in order, and does not know whether
/// they are read from a record, sampled or enumerated. Every part lies within the bounds that the
/// generator asks for, so no record and no shrinking can make it give what it could not sample.
class Source {
 public:
  /// With none of these, every part is the simplest.
  struct Supply {
    const Value* recorded = nullptr;  // What it lacks is the simplest.
    Random* random = nullptr;         // These two go together.
    model::Sampler* sampler = nullptr;
    Memory* memory = nullptr;
    model::ChoiceSource* enumerator = nullptr;
  };

  /// A list, tuple, object, nullable or variant whose items are being drawn, until this dies.
  class Compound {
   public:
    Compound(const Compound&) = delete;
    Compound& operator=(const Compound&) = delete;
    ~Compound() { source_->close(*this); }

    /// A list's length, a variant's alternative, or whether a nullable has a value.
    [[nodiscard]] std::size_t number() const { return number_; }

   private:
    friend Source;
    Compound(Source& source, fields::Tree::Kind kind, TypeKey type, const Alternatives& bounds,
             std::size_t low = 0);

    Source* source_;
    fields::Tree::Kind kind_;
    TypeKey type_;
    std::size_t first_pick_ = 0;
    std::size_t number_ = 0;
  };

  /// Without `keeps_tree` nothing is written down, which is the fast path of a search.
  Source(Word label, const Supply& supply, bool keeps_tree);
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  // Each of these throws std::invalid_argument if there is nothing to choose from.
  base::Int128 integer(base::Int128 low, base::Int128 high);
  double real(const RealRange& range);
  std::size_t choice(const Alternatives& alternatives);
  /// `characters` is as text::Alphabet takes it. Without it, the text is any bytes.
  std::string text(std::optional<std::string_view> characters, base::Int128 low, base::Int128 high);
  Compound list(TypeKey type, base::Int128 low, base::Int128 high);
  Compound variant(TypeKey type, const Alternatives& alternatives);
  Compound nullable(TypeKey type);
  Compound tuple(TypeKey type);
  Compound object(TypeKey type);

  /// Names the next item of an object. The name must last until that has been drawn.
  void member(std::string_view name) {
    if (keeps_tree_) open_.back().member = name;
  }

  /// Takes back the item just drawn, which a filter refuses, so that another can be drawn in its
  /// place. Rejects the run if there can be no other. `file` is null for another library's filter.
  void redraw(std::size_t attempts, const char* file, int line);

  /// Takes back the item just drawn, which a set already holds. Rejects the run if the set lacks
  /// items and has had too many `attempts` at the next.
  void drop_duplicate(std::size_t attempts);

  /// The user's own function is about to be called, and may crash. Shows the value so far to
  /// whoever keeps it safe from that.
  void checkpoint() {
    if (keeps_tree_) publish_so_far();
  }
  void on_checkpoint(std::function<void(const fields::Tree&)> listener) {
    on_checkpoint_ = std::move(listener);
  }

  /// For another library's generator. It gets what the record holds, if anything, or a seed; and it
  /// then says what the record shall hold and in how many ways that can shrink.
  struct Foreign {
    const Value* recorded = nullptr;
    std::uint64_t seed = 0;
  };
  Foreign begin_foreign();
  void end_foreign(Value whole, std::size_t shrinks, std::size_t shrunk);

  /// Says that the record does not fit the generator. Only the first reason is kept.
  void note_misfit(std::string_view expected, const Value& found);

  /// The first is for a mistake in the generator, and fails the run. The second rejects it.
  [[noreturn]] void refuse(std::string_view why) const;
  [[noreturn]] void reject_for(std::string_view what) const;

  [[nodiscard]] bool keeps_tree() const { return keeps_tree_; }
  [[nodiscard]] bool all_simplest() const { return all_simplest_; }
  [[nodiscard]] const std::string& misfit() const { return misfit_; }
  /// Whether an enumeration has left out values for being nested too deep.
  [[nodiscard]] bool hit_depth_limit() const { return hit_depth_limit_; }
  fields::Tree take_tree();

 private:
  using Kind = fields::Tree::Kind;

  /// A compound in progress, where a tree is kept.
  struct Open {
    fields::Tree* tree = nullptr;
    const Value* recorded = nullptr;
    std::size_t next = 0;  // In the recorded list.
    std::string_view member;
    std::size_t members_found = 0;
    bool item_was_recorded = false;
  };

  // In reading.cpp.
  Open add_item(Kind kind);
  const Value* recorded_item(Kind kind);
  base::Int128 read_integer(const Value& recorded, base::Int128 low, base::Int128 high);
  double read_real(const Value& recorded, const RealRange& range);
  std::size_t read_alternative(const Value& recorded, const Alternatives& alternatives);
  std::size_t read_length(const Value& recorded, std::size_t length, std::size_t low,
                          std::size_t high);
  std::vector<std::uint32_t> read_text(const Value& recorded, const text::Alphabet& alphabet,
                                       std::size_t low, std::size_t high);
  std::optional<std::size_t> read_compound(Open& item, const Alternatives& bounds, std::size_t low);

  // In picking.cpp.
  template <class Sample>
  base::Int128 pick(base::Int128 low, base::Int128 high, const Sample& sample);
  base::Int128 pick_integer(base::Int128 low, base::Int128 high);
  double pick_real(const RealRange& range);
  std::size_t pick_length(std::size_t low, std::size_t high, bool of_text);
  std::size_t pick_branch(Kind kind, std::size_t count);
  std::vector<std::uint32_t> pick_text(const text::Alphabet& alphabet, std::size_t low,
                                       std::size_t high);
  void start_sampling();
  void improvise();

  void open(Compound& compound, const Alternatives& bounds, std::size_t low);
  void close(const Compound& compound);
  void publish_so_far();
  void require_length(base::Int128 low, base::Int128 high) const;

  Word label_;
  Supply supply_;
  bool keeps_tree_;
  bool all_simplest_ = true;
  bool hit_depth_limit_ = false;
  std::string misfit_;

  fields::Tree holder_;  // Its one item is the value.
  std::vector<Open> open_;
  std::function<void(const fields::Tree&)> on_checkpoint_;
  std::size_t checkpoints_ = 0;
  std::size_t depth_ = 0;     // Of compounds in progress.
  std::size_t lists_ = 0;     // Of those, the lists.
  std::size_t branches_ = 0;  // And the lists, nullables and variants, by which a type can recur.

  // How large this draw's value shall be, when sampling.
  std::size_t typical_length_ = 0;
  std::size_t full_depth_ = 0;  // Branches below this depth die out.
  std::ptrdiff_t budget_ = 0;   // Of inner items.
  bool repeats_integers_ = false;
  std::optional<base::Int128> last_integer_;

  Random own_random_;
  std::optional<model::Sampler> own_sampler_;
};

/// Ends the run without a verdict on it. `what` is `assume` or `filter`.
[[noreturn]] void reject(std::string_view what, const char* file, int line);

}  // namespace simcheck::detail::generate
