#pragma once

#include <simcheck/properties/search/link.hpp>

namespace simcheck::detail::search {

/// A worker's life: it answers requests until its search closes the channel.
void serve(const Link& link);

}  // namespace simcheck::detail::search
