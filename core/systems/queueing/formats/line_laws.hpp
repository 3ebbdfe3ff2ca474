#pragma once

#include <simcheck/core/systems/queueing/formats/json.hpp>

namespace simcheck::queueing::detail::formats {

/// A distribution in LINE's JSON. `Disabled` is no law.
Law read_line_law(const Json& distribution, LawStore& store);

}  // namespace simcheck::queueing::detail::formats
