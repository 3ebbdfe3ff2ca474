#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include <simcheck/core/kernel/fields/identity.hpp>
#include <simcheck/core/kernel/fields/to_value.hpp>
#include <simcheck/core/kernel/model/failure.hpp>
#include <simcheck/core/kernel/model/tally.hpp>

namespace simcheck {
namespace detail::model {

/// What the properties have said of one run so far.
struct Judgement {
  explicit Judgement(Tally& counts) : tally(&counts) {}

  Tally* tally;
  bool listing = false;  // Note every name met, not only those that hold.
  bool at_end = false;
  std::optional<Failure> failure;  // The first.
  base::WordMap<bool> goals;       // Each `eventually` in force, and whether it has been met.

  void fail(Failure found) {
    if (!failure) failure = std::move(found);
  }

  [[nodiscard]] std::optional<Word> unmet_goal() const;
};

template <class Left, class Right>
bool same(const Left& left, const Right& right) {
  if constexpr (std::integral<Left> && std::integral<Right>) {
    return base::Int128{left} == base::Int128{right};
  } else if constexpr (!fields::HasFields<Left> && std::is_scalar_v<Left>) {
    return left == right;
  } else if constexpr (std::convertible_to<Left, std::string_view>) {
    return std::string_view(left) == std::string_view(right);
  } else {
    return fields::fingerprint(left) == fields::fingerprint(right);
  }
}

}  // namespace detail::model

/// Where a model states its properties. Nothing is formatted unless one fails.
class Check {
 public:
  explicit Check(detail::model::Judgement& judgement) : judgement_(&judgement) {}

  /// Must hold whenever it is stated. Returns `holds`.
  bool always(Word name, bool holds) {
    if (!holds) [[unlikely]] {
      fail(name, {});
    }
    declare_invariant(name);
    return holds;
  }

  template <class... Arguments>
  bool always(Word name, bool holds, fmt::format_string<Arguments...> message,
              Arguments&&... arguments) {
    if (!holds) [[unlikely]] {
      fail(name, fmt::format(message, std::forward<Arguments>(arguments)...));
    }
    declare_invariant(name);
    return holds;
  }

  /// `always`, showing both values on failure. They may have any type that a field may have.
  template <class Expected, class Actual>
  bool equal(Word name, const Expected& expected, const Actual& actual) {
    const bool holds = detail::model::same(expected, actual);
    if (!holds) [[unlikely]] {
      fail_unequal(name, simcheck::to_value(expected), simcheck::to_value(actual));
    }
    declare_invariant(name);
    return holds;
  }

  /// Must hold in at least one run of a search, or the search is inconclusive.
  void sometimes(Word name, bool holds) {
    std::uint64_t& times = judgement_->tally->properties_of(PropertyKind::sometimes)[name];
    if (holds) ++times;
  }

  /// Once stated, must hold at some step before the run ends, and on every fair path. A model with
  /// faults states it only after they have stopped.
  void eventually(Word name, bool holds) {
    judgement_->goals[name] |= holds;
    declare(PropertyKind::eventually, name);
  }

  /// Makes known a property that the starting state does not state, so that it is listed and, if it
  /// is a `sometimes`, missed.
  void declare(PropertyKind kind, Word name) {
    if (judgement_->listing) [[unlikely]] {
      list(kind, name);
    }
  }

  /// Makes known a kind of fault, so that a search reports it if it never takes effect.
  void declare_fault(Word kind) {
    if (judgement_->listing) [[unlikely]] {
      judgement_->tally->faults[kind] += 0;
    }
  }

  /// Fails a property outright, for messages that are costly to build. Failures with different
  /// `site`s are different findings, and shrinking keeps them apart.
  [[gnu::cold]] void fail(Word name, std::string message, std::string site = {});
  void fail(detail::model::Failure failure) { judgement_->fail(std::move(failure)); }

  /// Says that a property could not be decided, which makes the search inconclusive.
  void give_up(Word name) { ++judgement_->tally->gave_up[name]; }

  /// Adds to one of the run's metrics.
  void count(Word counter, std::uint64_t amount = 1) {
    judgement_->tally->counters[counter] += amount;
  }

  [[nodiscard]] bool failed() const { return judgement_->failure.has_value(); }

 protected:
  [[nodiscard]] detail::model::Judgement& judgement() const { return *judgement_; }

 private:
  void declare_invariant(Word name) { declare(PropertyKind::always, name); }
  [[gnu::cold]] void list(PropertyKind kind, Word name);
  [[gnu::cold]] void fail_unequal(Word name, const Value& expected, const Value& actual);

  detail::model::Judgement* judgement_;
};

}  // namespace simcheck
