#include <cmath>
#include <limits>

#include <simcheck/core/kernel/text/reals.hpp>
#include <simcheck/shrink/choices/edits.hpp>
#include <simcheck/shrink/gate/approach.hpp>
#include <simcheck/shrink/gate/decimal.hpp>

namespace simcheck::detail::shrink::choices {
namespace {

/// Moves one real toward a whole number, or else toward one with few digits and a small exponent.
class RealShrinker {
 public:
  RealShrinker(const fields::Tree& real, const Replace& replace)
      : real_(&real), replace_(&replace), best_(gate::real_of(real)) {}

  void run() {
    using Limits = std::numeric_limits<double>;
    for (const double simpler :
         {0.0, 1.0, -1.0, -best_, std::trunc(best_), std::trunc(best_) + std::copysign(1, best_),
          std::copysign(0x1p53, best_), real_->real_low, real_->real_high}) {
      offer(simpler);
    }
    if (!std::isfinite(best_)) {
      for (const double simpler : {double{std::numeric_limits<float>::max()}, Limits::max(),
                                   Limits::infinity(), Limits::quiet_NaN()}) {
        if (offer(simpler) || offer(-simpler)) break;
      }
    }
    if (has_decimal_form()) drop_digits();
    if (has_decimal_form()) lower_exponent();
    if (has_decimal_form()) lower_digits();
    if (gate::is_small_whole(best_)) {
      gate::approach(static_cast<base::Int128>(best_), 0,
                     [this](base::Int128 whole) { return offer(static_cast<double>(whole)); });
    }
    offer(-best_);
  }

 private:
  [[nodiscard]] bool has_decimal_form() const {
    return std::isfinite(best_) && !gate::is_small_whole(best_);
  }

  bool offer(double number) {
    if (number < real_->real_low || number > real_->real_high) return false;
    if (gate::rank_within(*real_, number) >= gate::rank_within(*real_, best_)) return false;
    fields::Tree changed = *real_;
    changed.text = text::real_text(number);
    if (!(*replace_)(changed)) return false;
    best_ = number;
    return true;
  }

  bool offer(gate::Decimal decimal) { return offer(std::copysign(decimal.value(), best_)); }

  /// Rounds to one digit, to two and so on, in either direction.
  void drop_digits() {
    const gate::Decimal whole = gate::Decimal::of(std::abs(best_));
    for (unsigned kept = 1; kept < whole.length(); ++kept) {
      gate::Decimal rounded = whole;
      for (; rounded.length() > kept; ++rounded.exponent) rounded.digits /= 10;
      if (offer(rounded) || offer({rounded.digits + 1, rounded.exponent})) return;
    }
  }

  /// A smaller exponent may need larger digits, as from 1e300 to 2e154.
  void lower_exponent() {
    const gate::Decimal from = gate::Decimal::of(std::abs(best_));
    gate::approach(from.magnitude(), 0, [&](base::Int128 magnitude) {
      const auto power = static_cast<int>(magnitude);
      return offer({1, power}) || offer({9, power}) ||
             offer({from.digits, from.exponent + power - from.magnitude()});
    });
  }

  void lower_digits() {
    const gate::Decimal from = gate::Decimal::of(std::abs(best_));
    gate::approach(from.digits, 1, [&](base::Int128 digits) {
      return offer({static_cast<std::uint64_t>(digits), from.exponent});
    });
  }

  const fields::Tree* real_;
  const Replace* replace_;
  double best_;
};

}  // namespace

void simplify_real(const fields::Tree& real, const Replace& replace) {
  RealShrinker(real, replace).run();
}

}  // namespace simcheck::detail::shrink::choices
