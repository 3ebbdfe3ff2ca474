#pragma once

#include <span>

#include <simcheck/core/kernel/model/failure.hpp>

namespace simcheck::detail::verdict {

/// Whether a failure is one of those that the user has marked as known. Each of `known` must come
/// from a replay in this build, since a record stores neither message nor address.
///
/// One type of exception is thrown for many reasons, so its message must match too, apart from the
/// numbers and quoted text in it.
bool is_excused(const model::Failure& failure, std::span<const model::Failure> known);

}  // namespace simcheck::detail::verdict
