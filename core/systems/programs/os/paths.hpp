#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include <simcheck/core/systems/programs/os/process.hpp>

// What a path on a node leads to: the simulated disk, a file that we make up, or a file of the real
// machine, which can only be read.
namespace simcheck::detail::os {

/// Where every program starts.
inline constexpr std::string_view working_directory = "/node";
/// Where a node sees the directory in which simcheck runs. The name is the same on every machine,
/// so a record replays in another checkout.
inline constexpr std::string_view launch_directory = "/launch";

/// The directories of the simulated disk.
inline constexpr std::array<std::string_view, 6> simulated_directories = {
    working_directory, "/tmp", "/run", "/dev/shm", "/var/run", "/var/tmp"};

struct Location {
  enum class Kind : std::uint8_t { disk, real, invented };

  Kind kind = Kind::disk;
  std::string path = {};       // Absolute, and free of `.` and `..`.
  std::string real_path = {};  // For a real file, what we must open.
};

/// `path` must be absolute.
Location locate(Context& context, const std::string& path);

/// The path by which a node sees a real file, which is given as simcheck's own process would.
std::string node_path_of(const std::string& real_path);
/// The reverse, for an absolute path.
std::string real_path_of(const std::string& node_path);

/// The contents of a file such as /etc/hosts. Nothing if nodes have no such file.
std::optional<std::string> invented_contents(Caller& caller, std::string_view path);

}  // namespace simcheck::detail::os
