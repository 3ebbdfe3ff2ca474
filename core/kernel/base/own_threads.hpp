#pragma once

namespace simcheck::detail::base {

/// Set once this process has run a model of real threads. The threads that it then has are
/// simcheck's own, and no sign of a model that started threads behind the search's back.
inline constinit bool has_own_threads = false;

}  // namespace simcheck::detail::base
