#include <limits>
#include <new>

#include <simcheck/properties/explore/distributed/trap.hpp>
#include <simcheck/properties/explore/stateful/block_expander.hpp>
#include <simcheck/properties/ranks/ranks.hpp>

namespace simcheck::detail::explore::stateful {

BlockExpander::BlockExpander(const Problem& problem, const Visited& visited, VertexKeys& keys,
                             std::size_t shards)
    : monitor_(&problem.monitor()),
      expander_(problem),
      visited_(&visited),
      keys_(&keys),
      shards_(shards),
      ranks_(problem.options.peers != nullptr ? problem.options.peers->size() : 1),
      exact_(problem.options.exact),
      recent_(exact_) {
  expander_.trap_each_step(false);
  if (problem.options.partial_order && !problem.interned) {
    stubborn_.emplace(problem.catalogue, problem.explorable().has_check);
  }
}

void BlockExpander::expand(Batch& batch, Scope scope, std::size_t thread) {
  if (heartbeat_ == nullptr) heartbeat_ = monitor_->attach_thread(thread);
  if (heartbeat_ == nullptr) heartbeat_ = &own_heartbeat_;
  const model::TimeCharge charge(*heartbeat_, model::TimeCharge::To::model);
  if (!distributed::trapped([&] { expand_states(batch, scope, thread); })) return;
  // The model crashed somewhere in the block, so go through it again to learn where.
  batch.restart(std::move(batch.block));
  batch.waiting = {};
  recent_.clear();
  expander_.trap_each_step(true);
  expand_states(batch, scope, thread);
}

void BlockExpander::expand_states(Batch& batch, Scope scope, std::size_t thread) {
  const Block& block = batch.block;
  // Listing is slow, so a property that only later states know of must be declared by the start. At
  // this many states it adds a few milliseconds.
  constexpr StateId listed_states = StateId{1} << 16;
  expander_.list_names(block.first % (StateId{1} << rank_shift) < listed_states);
  const model::CurrentStep current(expander_.step());

  fields::Unpacker unpacker(block.bytes.data());
  for (std::uint32_t place = 0; place < block.count; ++place) {
    const Source source{.place = static_cast<std::uint16_t>(place), .scope = scope};
    if (thread == 0) monitor_->enter_state(block.first + place);
    model::beat(*heartbeat_);
    expander_.enter(unpacker, block.depth);
    if (expander_.failure()) {
      keep_shortest(batch.violation,
                    Violation{block.first + place, block.depth, {}, *expander_.failure()});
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
  if (thread == 0) monitor_->leave_model();
}

/// Offers each outcome of an action. Unless `Plain`, returns whether any is a state not yet seen.
template <bool Plain>
inline bool BlockExpander::follow(Batch& batch, const Source& source, std::size_t action) {
  bool leads_on = false;
  const Action& taken = expander_.enabled()[action];
  expander_.for_each_outcome(taken, [&](std::uint64_t fingerprint) {
    ++batch.transitions;
    model::beat(*heartbeat_);
    if (expander_.failure()) [[unlikely]] {
      note_failure(batch, source, action);
    } else if (fingerprint != Expander::unchanged) {
      const bool repeats = exact_ ? recent_.repeats(fingerprint, expander_.identity())
                                  : recent_.repeats(fingerprint);
      if (!repeats) offer(batch, source, action, fingerprint);
      if (!Plain && stubborn_) {
        leads_on = leads_on || !visited_->contains(fingerprint, expander_.identity());
      }
    }
    if (!Plain && source.key != 0) {
      std::uint64_t target = 0;
      if (expander_.arrived()) {
        target =
            fingerprint == Expander::unchanged ? source.key : keys_->key_of(expander_, fingerprint);
      }
      batch.waiting.add_edge(taken, target, expander_.fair_answers());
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
  source.key = keys_->key_of(expander_, expander_.fingerprint());
  const std::size_t edges = batch.waiting.edges.size();
  for (std::size_t action = 0; action < expander_.enabled().size(); ++action) {
    follow<false>(batch, source, action);
  }
  batch.waiting.vertices.push_back({source.key, batch.block.first + source.place, batch.block.depth,
                                    batch.waiting.edges.size() - edges});
}

void BlockExpander::note_failure(Batch& batch, const Source& source, std::size_t action) {
  if (source.scope == Scope::last_level) {
    batch.cut = true;
  } else if (!batch.violation) {
    batch.violation = {batch.block.first + source.place, batch.block.depth + 1,
                       Branch{static_cast<std::uint32_t>(action), expander_.outcome().number},
                       *expander_.failure()};
  }
}

inline void BlockExpander::offer(Batch& batch, const Source& source, std::size_t action,
                                 std::uint64_t fingerprint) {
  const std::size_t owner =
      (rank_of(fingerprint, ranks_) * shards_) + visited_->shard_of(fingerprint);
  batch.fingerprints[owner].push_back(fingerprint);
  if (exact_) Visited::append_identity(batch.identities[owner], expander_.identity());
  expander_.pack(batch.states);
  if (batch.states.size() > std::numeric_limits<std::uint32_t>::max()) throw std::bad_alloc();
  batch.candidates.push_back({static_cast<std::uint32_t>(batch.states.size()),
                              static_cast<std::uint32_t>(owner), static_cast<std::uint32_t>(action),
                              expander_.outcome().number, source.place});
}

}  // namespace simcheck::detail::explore::stateful
