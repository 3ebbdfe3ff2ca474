#include <algorithm>
#include <unordered_set>

#include <simcheck/properties/history/lookahead.hpp>

namespace simcheck::detail::history {

Lookahead::Lookahead(std::span<const Call> calls, const Semantics& semantics)
    : calls_(calls),
      semantics_(semantics),
      observers_(calls, &Call::invoked,
                 [](const Call& call) { return call.observes && call.required(); }),
      overwriters_(calls, &Call::returned,
                   [](const Call& call) { return call.overwrites && call.required(); }),
      seen_(calls.size()),
      dependants_(calls.size()),
      origins_(calls.size()) {
  // The first of its like stands for them all, since it can go wherever a later one can.
  std::unordered_set<std::uint64_t> met;
  for (CallIndex call = 0; call < calls.size(); ++call) {
    if (calls[call].observes && !calls[call].required() &&
        met.insert(calls[call].likeness).second) {
      optional_observers_.push_back(call);
    }
  }
  find_when_hidden();
  find_origins();
  find_dependants();
}

void Lookahead::find_when_hidden() {
  // By this time, an overwrite invoked at or after each call has returned.
  std::vector<EventNumber> overwritten_by(calls_.size() + 1, never_returns);
  for (std::size_t index = calls_.size(); index-- > 0;) {
    const EventNumber own = calls_[index].overwrites ? calls_[index].returned : never_returns;
    overwritten_by[index] = std::min(own, overwritten_by[index + 1]);
  }
  for (const Call& call : calls_) {
    const auto later = std::ranges::upper_bound(calls_, call.returned, {}, &Call::invoked);
    hidden_.push_back(overwritten_by[later - calls_.begin()]);
  }
}

void Lookahead::find_origins() {
  CallIndex oldest = observers_.first();
  for (CallIndex writer = 0; writer < calls_.size(); ++writer) {
    const Call& write = calls_[writer];
    if (write.read_only) continue;
    const EventNumber hidden = hidden_[writer];
    while (oldest != observers_.end() && calls_[oldest].returned < write.invoked) {
      oldest = observers_.after(oldest);
    }
    for (CallIndex observer = oldest;
         observer != observers_.end() && calls_[observer].invoked < hidden;
         observer = observers_.after(observer)) {
      if (seen_[writer] && !write.overwrites) break;
      if (calls_[observer].returned > write.invoked) relate(observer, writer);
    }
    for (const CallIndex observer : optional_observers_) {
      if (seen_[writer] || calls_[observer].invoked > hidden) break;
      seen_[writer] = semantics_.could_see(calls_[observer].id, write.id);
    }
  }
}

void Lookahead::relate(CallIndex observer, CallIndex writer) {
  std::vector<CallIndex>& origins = origins_[observer];
  const bool has_room = origins.size() < max_origins;
  if (observer == writer || (seen_[writer] && !has_room)) return;
  if (!semantics_.could_see(calls_[observer].id, calls_[writer].id)) return;
  seen_[writer] = true;
  if (has_room && calls_[writer].overwrites) origins.push_back(writer);
  if (!calls_[writer].overwrites) dependants_[writer] = observer;  // Until it is put to the test.
}

void Lookahead::find_dependants() {
  std::vector<CallIndex> writers_never_hidden;
  std::vector<EventNumber> others_hidden_by;  // Of the writers up to each call.
  for (CallIndex call = 0; call < calls_.size(); ++call) {
    const bool lasts = hidden_[call] == never_returns;
    if (lasts && !calls_[call].read_only) writers_never_hidden.push_back(call);
    others_hidden_by.push_back(
        std::max(lasts ? 0 : hidden_[call], call == 0 ? 0 : others_hidden_by.back()));
  }

  std::vector<OperationId> rivals;
  for (CallIndex writer = 0; writer < calls_.size(); ++writer) {
    std::optional<CallIndex>& dependant = dependants_[writer];
    if (!dependant) continue;
    const Call& observer = calls_[*dependant];
    const auto takes = [&](CallIndex rival) {
      if (calls_[rival].invoked > observer.returned || rivals.size() == max_rivals) return false;
      if (rival != writer && !calls_[rival].read_only) rivals.push_back(calls_[rival].id);
      return true;
    };
    rivals.clear();
    for (const CallIndex rival : writers_never_hidden) {
      if (!takes(rival)) break;
    }
    auto rival = static_cast<CallIndex>(
        std::ranges::upper_bound(others_hidden_by, observer.invoked) - others_hidden_by.begin());
    while (rival < calls_.size() && takes(rival)) ++rival;
    if (rivals.size() == max_rivals || !semantics_.needs(observer.id, calls_[writer].id, rivals)) {
      dependant.reset();
    }
  }
}

bool Lookahead::has_origin_left(CallIndex observer, const std::vector<bool>& placed) const {
  const std::vector<CallIndex>& origins = origins_[observer];
  return origins.size() == max_origins ||
         std::ranges::any_of(origins, [&placed](CallIndex origin) { return !placed[origin]; });
}

Lookahead::Outlook Lookahead::outlook(CallIndex last, std::size_t slot,
                                      const std::vector<bool>& placed, std::uint64_t& work) const {
  const std::optional<CallIndex> dependant = dependants_[last];
  if (dependant && !semantics_.could_give(slot, calls_[*dependant].id)) return Outlook::doomed;

  // What is invoked after this moment cannot see the present state.
  const EventNumber horizon =
      overwriters_.empty() ? never_returns : calls_[overwriters_.first()].returned;
  bool seen = false;
  std::size_t count = 0;
  for (CallIndex observer = observers_.first(); observer != observers_.end();
       observer = observers_.after(observer)) {
    const bool in_time = calls_[observer].invoked < horizon;
    if (++count > max_observers) {
      seen = seen || in_time;
      break;
    }
    const bool needs_this_state = !has_origin_left(observer, placed);
    if (seen && !needs_this_state) continue;
    const bool fits = in_time && semantics_.could_give(slot, calls_[observer].id);
    if (needs_this_state && !fits) return Outlook::doomed;
    seen = seen || fits;
  }
  for (const CallIndex observer : optional_observers_) {
    if (seen || calls_[observer].invoked > horizon) break;
    seen = semantics_.could_give(slot, calls_[observer].id);
    ++count;
  }
  work += count / 8;
  return seen ? Outlook::open : Outlook::unseen;
}

void Lookahead::take(CallIndex call) {
  observers_.take(call);
  overwriters_.take(call);
}

void Lookahead::put_back(CallIndex call) {
  observers_.put_back(call);
  overwriters_.put_back(call);
}

}  // namespace simcheck::detail::history
