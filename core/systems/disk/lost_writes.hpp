#pragma once

#include <span>
#include <string_view>

#include <simcheck/core/systems/disk/contents.hpp>

namespace simcheck::detail::disk {

/// Decides what reaches `file` of the writes that a power loss has cut off. The first may be torn,
/// sectors of any may arrive out of order, and a new size may arrive without its data. `bytes` are
/// those of each write in turn.
void land_in_part(Bytes& file, std::span<const Write> writes, std::string_view bytes,
                  const PowerLoss& loss, std::string_view name);

}  // namespace simcheck::detail::disk
