#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <simcheck/core/systems/linux/files/paths.hpp>
#include <simcheck/core/systems/programs/os/machine.hpp>
#include <simcheck/core/systems/programs/os/paths.hpp>

namespace simcheck::detail::os {
namespace {

using sys::is_within;

/// They would tell of the real machine, its network or its time zone.
constexpr std::array<std::string_view, 11> hidden_paths = {"/proc",
                                                           "/sys",
                                                           "/dev",
                                                           "/etc/hosts",
                                                           "/etc/hostname",
                                                           "/etc/resolv.conf",
                                                           "/etc/nsswitch.conf",
                                                           "/etc/localtime",
                                                           "/etc/passwd",
                                                           "/etc/group",
                                                           "/etc/machine-id"};

std::string normalised(std::string_view path) {
  std::string result;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find('/'));
    path.remove_prefix(std::min(path.size(), name.size() + 1));
    if (name == "..") {
      result.resize(result.empty() ? 0 : result.rfind('/'));
    } else if (!name.empty() && name != ".") {
      result.append("/").append(name);
    }
  }
  return result.empty() ? "/" : result;
}

/// Programs and their files are often kept under /tmp, so what really is there shows through.
bool is_on_disk(Context& context, const std::string& path) {
  const auto* root = std::ranges::find_if(
      simulated_directories, [&path](std::string_view each) { return is_within(path, each); });
  if (root == simulated_directories.end()) return false;
  if (!root->ends_with("/tmp") || path == *root) return true;
  const std::string entry = path.substr(0, path.find('/', root->size() + 1));
  return context.disk.exists(entry) || ::access(entry.c_str(), F_OK) != 0;
}

std::string host_names(const Machine& machine) {
  std::string text = "127.0.0.1 localhost\n";
  for (std::uint32_t host = 0; host < machine.surroundings().network.hosts(); ++host) {
    const std::uint32_t address = net::first_host_address + host;
    text += fmt::format("10.0.{}.{} n{}\n", (address >> 8) & 0xff, address & 0xff, host + 1);
  }
  return text;
}

/// Runtimes find their stacks here. Devices, inodes and real paths are left out.
std::string memory_map(const Thread& thread) {
  std::ifstream real(fmt::format("/proc/{}/maps", thread.tracee.process_id()));
  std::string text;
  for (std::string line; std::getline(real, line);) {
    std::array<std::string, 6> columns;
    std::istringstream words(line);
    for (std::string& column : columns) words >> column;
    const std::string& name = columns[5];
    text += fmt::format("{} {} {} 00:00 0 {}\n", columns[0], columns[1], columns[2],
                        name.starts_with('/') ? node_path_of(name) : name);
  }
  return text;
}

}  // namespace

std::string real_path_of(const std::string& node_path) {
  return is_within(node_path, launch_directory) ? "." + node_path.substr(launch_directory.size())
                                                : node_path;
}

std::string node_path_of(const std::string& real_path) {
  const std::string here = std::filesystem::current_path();
  const std::string path =
      normalised(real_path.starts_with('/') ? real_path : here + '/' + real_path);
  const bool is_below = here != "/" && is_within(path, here);
  return is_below ? std::string(launch_directory) + path.substr(here.size()) : path;
}

Location locate(Context& context, const std::string& path) {
  std::string plain = normalised(path);
  if (is_on_disk(context, plain) && !is_within(path, launch_directory)) {
    return {Location::Kind::disk, std::move(plain)};
  }
  if (std::ranges::any_of(hidden_paths, [&](auto hidden) { return is_within(plain, hidden); })) {
    return {Location::Kind::invented, std::move(plain)};
  }
  // The real kernel must see each `..`, which may follow a symbolic link.
  std::string real = real_path_of(is_within(path, working_directory) ? plain : path);
  return {Location::Kind::real, std::move(plain), std::move(real)};
}

std::optional<std::string> invented_contents(Caller& caller, std::string_view path) {
  if (path == "/etc/hosts") return host_names(caller.machine);
  if (path == "/etc/hostname") return Word(caller.machine.node()).text() + '\n';
  if (path == "/etc/nsswitch.conf") return "hosts: files\npasswd: files\ngroup: files\n";
  if (path == "/etc/resolv.conf") return "";
  if (path == "/etc/passwd") {
    return "root:x:0:0::/root:/bin/sh\nsimcheck:x:1000:1000::/node:/bin/sh\n";
  }
  if (path == "/etc/group") return "root:x:0:\nsimcheck:x:1000:\n";
  if (path == "/proc/self/maps") return memory_map(caller.thread);
  if (path == "/proc/sys/net/core/somaxconn") return "4096\n";
  if (path == "/proc/sys/vm/overcommit_memory") return "1\n";
  if (path == "/sys/devices/system/cpu/online" || path == "/sys/devices/system/cpu/possible") {
    return "0\n";
  }
  return std::nullopt;
}

}  // namespace simcheck::detail::os
