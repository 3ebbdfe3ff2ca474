#pragma once

#include <cstdint>

#include <simcheck/core/kernel/run/record.hpp>

// When the shrinker deletes a round of a protocol, the later steps fall to other actors, and only
// the model knows which. So a candidate's step can ask replay to *recast* it: to take an enabled
// action that differs from it in its actors alone. The request travels as a choice that no model
// asks for, so it is never in the record of what happened.
namespace simcheck::detail::run {

/// Unless `even_if_enabled`, the step is recast only if it cannot be taken as it is. The seed picks
/// among the stand-ins.
void ask_for_recasting(RecordedStep& step, std::uint32_t seed, bool even_if_enabled);

bool asks_for_recasting(const RecordedStep& step);

/// The step to follow in its place, which asks for nothing more.
RecordedStep recast(RecordedStep step, const Actions& enabled);

}  // namespace simcheck::detail::run
