#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include <simcheck/core/systems/disk/directories.hpp>
#include <simcheck/core/systems/linux/linux.hpp>

namespace simcheck::detail::sys {

/// Which arguments of a call give a path, and the directory that a relative one starts from.
struct PathOperand {
  std::size_t path = 0;
  std::optional<std::size_t> directory = {};
};

/// The paths that a call takes, in order. It knows the calls that are not modelled too.
std::span<const PathOperand> path_operands(std::int64_t number);

/// Where a path leads. Every directory on the way exists, but its last name need not.
struct Place {
  enum class Ending : std::uint8_t { name, dot, dot_dot, root };

  std::optional<Result> failure;  // An error, or `native` for a path outside the mount point.
  std::string path;               // On the disk; for a `native` one, absolute if that is known.
  std::optional<disk::InodeNumber> inode;
  bool directory = false;
  Ending ending = Ending::name;
  bool ends_in_slash = false;
  bool fails_at_last_name = false;  // It is too long, which `rename` reports late.

  [[nodiscard]] bool is_native() const { return failure && failure->kind == Result::Kind::native; }
};

/// Resolves the call's first path, or its second.
Place resolve(Context& context, std::size_t which = 0);
/// The same for a path that must exist.
Place resolve_existing(Context& context, std::size_t which = 0);
/// Whether the call's first path is null or empty, so that its descriptor stands for the file.
bool has_empty_path(Context& context);

/// Whether `path` is `directory` or lies beneath it.
bool is_within(std::string_view path, std::string_view directory);

}  // namespace simcheck::detail::sys
