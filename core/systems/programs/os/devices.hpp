#pragma once

#include <memory>
#include <string_view>

#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::os {

/// /dev/null, /dev/zero, /dev/random or /dev/urandom. Null for any other path.
std::shared_ptr<sys::OpenFile> open_device(std::string_view path, int flags);

/// A standard output or error, whose lines go to the run's journal.
std::shared_ptr<sys::OpenFile> open_console();

/// With the random bytes of the caller's process, which follow from the run.
sys::Result fill_at_random(sys::Context& context, const sys::Buffers& buffers);

}  // namespace simcheck::detail::os
