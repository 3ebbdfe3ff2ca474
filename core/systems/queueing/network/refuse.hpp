#pragma once

#include <fmt/core.h>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>

namespace simcheck::queueing::detail {

using simcheck::detail::text::excerpt;

/// Throws InputError.
template <class... Arguments>
[[noreturn, gnu::cold]] void refuse(fmt::format_string<const Arguments&...> cause,
                                    const Arguments&... arguments) {
  throw InputError(fmt::format(cause, arguments...));
}

}  // namespace simcheck::queueing::detail
