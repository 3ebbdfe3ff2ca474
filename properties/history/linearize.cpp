#include <algorithm>
#include <numeric>

#include <simcheck/core/kernel/base/hash.hpp>
#include <simcheck/properties/history/problem.hpp>
#include <simcheck/properties/history/search.hpp>

namespace simcheck::detail::history {
namespace {

using enum Linearization::Verdict;

/// The history as it stood just after `last`. What returned later becomes optional.
std::vector<Call> cut_after(std::span<const Call> calls, EventNumber last) {
  std::vector<Call> cut;
  for (Call call : calls) {
    if (call.invoked > last) break;
    if (call.returned > last) call.returned = never_returns;
    if (call.required() || !call.read_only) cut.push_back(call);
  }
  return cut;
}

/// Shares one budget among searches. No one can tell which key or which kind of search will settle
/// the matter, so each gets a little effort in turn, and then several times as much.
class Checker {
 public:
  Checker(Semantics& semantics, HistoryBudget budget) : semantics_(semantics), budget_(budget) {}

  Linearization check(const std::vector<std::vector<Call>>& parts) {
    Linearization result;
    std::vector<std::size_t> open(parts.size());
    std::iota(open.begin(), open.end(), 0);
    for (std::uint64_t effort = 1; !open.empty() && !spent(); effort *= escalation) {
      std::vector<std::size_t> harder;
      for (const std::size_t part : open) {
        const OrderFound found = attempt(parts[part], effort);
        if (found.verdict == failed) return blame(parts[part], found.reached);
        if (found.verdict == passed) {
          result.order.insert(result.order.end(), found.order.begin(), found.order.end());
        } else if (found.out_of_memory) {
          result.verdict = inconclusive;
        } else {
          harder.push_back(part);
        }
      }
      open = std::move(harder);
    }
    if (!open.empty()) result.verdict = inconclusive;
    if (result.verdict == inconclusive) result.order.clear();
    result.steps = steps_;
    return result;
  }

 private:
  static constexpr std::uint64_t escalation = 8;

  [[nodiscard]] bool spent() const { return steps_ >= budget_.steps; }

  OrderFound attempt(std::span<const Call> calls, std::uint64_t effort) {
    if (spent()) return {};
    if (effort == 1) {
      if (std::optional<Semantics::Shortcut> answer = semantics_.shortcut(calls)) {
        return {answer->linearizable ? passed : failed, std::move(answer->order)};
      }
    }
    // Most histories are easy, and looking ahead would cost more than it saves.
    const bool looks_ahead = effort > 1 && std::ranges::any_of(calls, &Call::observes);
    OrderFound found = search(calls, effort, {.looks_ahead = looks_ahead});
    if (found.verdict != inconclusive || effort == 1) return found;
    if (std::ranges::all_of(calls, &Call::required)) return found;
    const OrderFound loose =
        search(calls, effort / 2, {.looks_ahead = looks_ahead, .repeats_optional = true});
    if (loose.verdict == failed) found.verdict = failed;
    return found;
  }

  OrderFound search(std::span<const Call> calls, std::uint64_t effort, OrderSearch how) {
    if (spent()) return {};
    const base::Uint128 share = base::Uint128{effort} * 16 * (calls.size() + 16);
    const std::uint64_t left = budget_.steps - steps_;
    how.budget = {share < left ? static_cast<std::uint64_t>(share) : left, budget_.memory};
    OrderFound found = find_order(calls, semantics_, how);
    steps_ += found.steps;
    return found;
  }

  OrderFound settle(std::span<const Call> calls) {
    OrderFound found;
    for (std::uint64_t effort = 1; found.verdict == inconclusive; effort *= escalation) {
      if (spent() || found.out_of_memory) break;
      found = attempt(calls, effort);
    }
    return found;
  }

  /// Finds the first return after which the history fails. It is seldom far past the point that
  /// the search reached, so the bisection gallops from there.
  Linearization blame(std::span<const Call> calls, EventNumber reached) {
    std::vector<Call> returns;
    std::ranges::copy_if(calls, std::back_inserter(returns), &Call::required);
    std::ranges::sort(returns, {}, &Call::returned);

    Linearization result{.verdict = failed};
    std::size_t good = 0;  // Counts of returns.
    std::size_t bad = returns.size();
    const auto near = std::ranges::lower_bound(returns, reached, {}, &Call::returned);
    std::size_t probe = std::clamp<std::size_t>(near - returns.begin(), 1, bad);
    for (std::size_t stride = 1; good + 1 < bad; stride = std::min(stride * 2, bad)) {
      probe = std::min(probe, bad - 1);
      OrderFound found = settle(cut_after(calls, returns[probe - 1].returned));
      if (found.verdict == passed) {
        good = probe;
        result.order = std::move(found.order);
      } else {
        bad = probe;
        result.culprit_is_exact = found.verdict == failed;
      }
      probe = good + std::min(stride, (bad - good) / 2);
    }
    result.culprit = returns[good].id;
    result.steps = steps_;
    return result;
  }

  Semantics& semantics_;
  HistoryBudget budget_;
  std::uint64_t steps_ = 0;
};

}  // namespace

Linearization linearize(const std::vector<std::vector<Call>>& parts, Semantics& semantics,
                        HistoryBudget budget) {
  return Checker(semantics, budget).check(parts);
}

}  // namespace simcheck::detail::history
