#pragma once

#include <cstddef>

#include <simcheck/shrink/gate/gate.hpp>

// Passes on steps. Replay skips a step that is not enabled and fills in the calm tail, so one edit
// often takes many steps with it. Each pass is shown with the steps of a record before and after,
// and steps_test.cpp has a test of each on just that example.
namespace simcheck::detail::shrink::steps {

// In deletions.cpp.

/// Deletes every step, or all but the faults, and leaves the rest to the calm tail.
///
///     work; idle; work; crash; idle; work   =>   crash; work
void keep_only_faults(gate::Gate& gate);

/// Deletes all the steps of one actor, all with one verb, or all that are alike.
///
///     lock a; log; unlock a; lock a; log; unlock a; fail   =>   fail
void delete_groups(gate::Gate& gate);

/// Deletes halves, quarters and so on, down to single steps.
///
///     a; b; c; d; e; f; g; h   =>   b; g
void delete_runs(gate::Gate& gate);

/// Deletes one step: with all that it caused, with its effects taking other causes, or alone.
///
///     send 1; send 2; deliver (of 1); deliver (of 2)   =>   send 2; deliver
void delete_single_steps(gate::Gate& gate);

/// Deletes one step as a person who edits the file would. It is the cheap part of the last pass.
///
///     a; b; c   =>   a; c
void delete_lines(gate::Gate& gate);

/// Deletes two steps that can only go together, or all from the one to the other.
///
///     up; a; down; b   =>   a; b
void delete_pairs(gate::Gate& gate);

// In order.cpp.

/// From one preemption on, lets each actor take all its remaining steps in one turn.
///
///     go t1; go t2; go t1; go t2; go t1; go t2   =>   go t1; go t2; go t2; go t2; go t1; go t1
void gather_turns(gate::Gate& gate);

/// Removes one preemption, by joining two turns of an actor or by letting it run on.
///
///     go t1; go t2; go t1; go t2   =>   go t1; go t2; go t2; go t1
void join_turns(gate::Gate& gate);

/// Moves one step earlier or later.
///
///     b n2; a n1; c   =>   a n1; b n2; c
void move_steps(gate::Gate& gate);

/// Of like actions, takes the newest, which leaves the causes of the older ones free to go.
///
///     send; send; deliver @1   =>   send; send; deliver @2
void take_newest(gate::Gate& gate);

// In actors.cpp.

/// Moves the story onto the first actors, or the first numbers, so that the plan can do without
/// the others.
///
///     a n3; b n5   =>   a n1; b n2
void renumber_actors(gate::Gate& gate);

/// Lets another actor play the second half of the story: one who is already in the right state,
/// and needs none of the steps that put the first there.
///
///     ready n1; open; ready n2; act n2   =>   ready n1; open; act n1
void recast_actors(gate::Gate& gate);

/// Gives one step another argument and deletes an earlier step, as when news that came by way of a
/// third party can come directly.
///
///     tell n1 n2; tell n2 n3   =>   tell n1 n3
void substitute_steps(gate::Gate& gate);

// In epochs.cpp.

/// Deletes a whole round of a protocol, and recasts the later steps, whose parts now fall to other
/// actors.
///
///     elect n1; ...; elect n2; ...; elect n3; vote n1; lead n3; write n3
///       =>   elect n1; ...; elect n2; ...; write n2
void drop_epochs(gate::Gate& gate);

// In times.cpp.

/// Makes steps happen as early as they can.
///
///     40 a; 900 b   =>   0 a; 10 b
void simplify_times(gate::Gate& gate);

/// Passes that try pairs of steps leave out those farther apart than this. It is twice the longest
/// minimal failure of the planted Raft bugs, so on records of that size they leave out nothing.
inline constexpr std::size_t pair_reach = 48;

}  // namespace simcheck::detail::shrink::steps
