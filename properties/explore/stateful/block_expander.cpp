#include <algorithm>
#include <cstring>
#include <limits>
#include <new>

#include <simcheck/properties/explore/stateful/block_expander.hpp>
#include <simcheck/properties/explore/trap.hpp>
#include <simcheck/properties/ranks/ranks.hpp>

namespace simcheck::detail::explore::stateful {

void keep_shortest(std::optional<Violation>& kept, std::optional<Violation> other) {
  if (other && (!kept || other->steps < kept->steps)) kept = std::move(other);
}

void Batch::restart(Block next) {
  block = std::move(next);
  candidates.clear();
  states.truncate();
  for (std::vector<std::uint64_t>& dealt : fingerprints) dealt.clear();
  transitions = 0;
  cut = false;
  violation.reset();
}

void Batch::keep_new_states() {
  for (std::size_t owner = 0; owner < fingerprints.size(); ++owner)
    inserted[owner] = fingerprints[owner].data();
  ends.clear();
  links.truncate();

  // The new states move to the front of the same buffer.
  auto* const bytes = const_cast<std::uint8_t*>(states.bytes().data());
  std::uint32_t start = 0;
  std::uint32_t kept = 0;
  std::uint16_t parent = 0;
  for (const Candidate& candidate : candidates) {
    if (*inserted[candidate.owner]++ != 0) {
      std::memmove(bytes + kept, bytes + start, candidate.end - start);
      kept += candidate.end - start;
      ends.push_back(kept);
      Trail::write_link(links, candidate.parent - parent, {candidate.action, candidate.outcome});
      parent = candidate.parent;
    }
    start = candidate.end;
  }
  states.truncate(kept);
}

BlockExpander::BlockExpander(const Problem& problem, const Visited& visited, std::size_t shards)
    : expander_(problem),
      visited_(&visited),
      shards_(shards),
      ranks_(problem.options.peers != nullptr ? problem.options.peers->size() : 1) {
  expander_.trap_each_step(false);
  if (problem.options.partial_order) {
    stubborn_.emplace(problem.catalogue, problem.model->explorable.has_check);
  }
}

void BlockExpander::expand(Batch& batch, Scope scope) {
  if (!trapped([&] { expand_states(batch, scope); })) return;
  // The model crashed somewhere in the block, so go through it again to learn where.
  batch.restart(std::move(batch.block));
  batch.waiting = {};
  std::ranges::fill(recent_, 0);
  expander_.trap_each_step(true);
  expand_states(batch, scope);
}

void BlockExpander::expand_states(Batch& batch, Scope scope) {
  const Block& block = batch.block;
  // A property that is stated only deep in a search, and never holds, must be declared.
  constexpr StateId listed_states = StateId{1} << 16;
  expander_.list_names(block.first % (StateId{1} << rank_shift) < listed_states);
  const model::CurrentStep current(expander_.step());

  fields::Unpacker unpacker(block.bytes.data());
  for (std::uint32_t place = 0; place < block.count; ++place) {
    Source source{.place = static_cast<std::uint16_t>(place), .scope = scope};
    if (std::optional<model::Failure> failure = expander_.enter(unpacker, block.depth)) {
      keep_shortest(batch.violation,
                    Violation{block.first + source.place, block.depth, {}, std::move(*failure)});
    } else if (scope == Scope::endings) {
      continue;
    } else if (stubborn_) {
      follow_reduced(batch, source);
    } else if (expander_.unmet_goal()) {
      follow_waiting(batch, source);
    } else {
      const std::size_t count = expander_.enabled().size();
      for (std::size_t action = 0; action < count; ++action) follow<true>(batch, source, action);
    }
  }
}

/// Offers each outcome of an action. Unless `Plain`, returns whether any is a state not yet seen.
template <bool Plain>
inline bool BlockExpander::follow(Batch& batch, const Source& source, std::size_t action) {
  bool leads_on = false;
  const Action& taken = expander_.enabled()[action];
  expander_.for_each_outcome(taken, [&](std::uint64_t fingerprint) {
    ++batch.transitions;
    const bool failed = expander_.failure().has_value();
    if (failed) [[unlikely]] {
      note_failure(batch, source, action);
    } else if (fingerprint != Expander::unchanged) {
      std::uint64_t& recent = recent_[fingerprint >> (64 - recent_bits)];
      if (std::exchange(recent, fingerprint) != fingerprint)
        offer(batch, source, action, fingerprint);
      if (!Plain && stubborn_) leads_on = leads_on || !visited_->contains(fingerprint);
    }
    if (!Plain && source.fingerprint != 0) {
      const std::uint64_t target =
          fingerprint == Expander::unchanged ? source.fingerprint : fingerprint;
      batch.waiting.edges.push_back(
          {taken.fault ? WaitingGraph::Edge::fault : taken.key(), failed ? 0 : target});
    }
    return true;
  });
  return leads_on;
}

void BlockExpander::follow_reduced(Batch& batch, const Source& source) {
  const std::vector<bool>& chosen = stubborn_->choose(expander_.enabled());
  bool leads_on = false;
  for (std::size_t action = 0; action < chosen.size(); ++action) {
    if (chosen[action] && follow<false>(batch, source, action)) leads_on = true;
  }
  for (std::size_t action = 0; action < chosen.size() && !leads_on; ++action) {
    if (!chosen[action]) follow<false>(batch, source, action);
  }
}

void BlockExpander::follow_waiting(Batch& batch, Source source) {
  source.fingerprint = expander_.name();
  const std::size_t edges = batch.waiting.edges.size();
  for (std::size_t action = 0; action < expander_.enabled().size(); ++action) {
    follow<false>(batch, source, action);
  }
  batch.waiting.vertices.push_back({source.fingerprint, batch.block.first + source.place,
                                    batch.block.depth, batch.waiting.edges.size() - edges});
}

void BlockExpander::note_failure(Batch& batch, const Source& source, std::size_t action) {
  if (source.scope == Scope::last_level) {
    batch.cut = true;
  } else if (!batch.violation) {
    batch.violation = {batch.block.first + source.place, batch.block.depth + 1,
                       std::pair(static_cast<std::uint32_t>(action), expander_.outcome().number),
                       *expander_.failure()};
  }
}

inline void BlockExpander::offer(Batch& batch, const Source& source, std::size_t action,
                                 std::uint64_t fingerprint) {
  const std::size_t owner =
      (rank_of(fingerprint, ranks_) * shards_) + visited_->shard_of(fingerprint);
  batch.fingerprints[owner].push_back(fingerprint);
  expander_.pack(batch.states);
  if (batch.states.size() > std::numeric_limits<std::uint32_t>::max()) throw std::bad_alloc();
  batch.candidates.push_back({static_cast<std::uint32_t>(batch.states.size()),
                              static_cast<std::uint32_t>(owner), static_cast<std::uint32_t>(action),
                              expander_.outcome().number, source.place});
}

}  // namespace simcheck::detail::explore::stateful
