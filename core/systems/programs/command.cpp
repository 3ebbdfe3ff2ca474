#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <cstring>
#include <optional>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/programs/command.hpp>
#include <simcheck/core/systems/programs/os/executable.hpp>
#include <simcheck/core/systems/programs/os/paths.hpp>

namespace simcheck::detail::programs {
namespace {

using Words = std::vector<std::string>;

/// Nothing of the user's own environment reaches a program, or runs would not repeat elsewhere.
Words standard_environment() {
  return {"PATH=/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin", "HOME=/node",
          "USER=simcheck", "LANG=C.UTF-8", "PYTHONUNBUFFERED=1"};
}

void assign(Words& environment, const std::string& assignment) {
  const std::string_view name(assignment.data(), assignment.find('=') + 1);
  std::erase_if(environment, [name](const std::string& old) { return old.starts_with(name); });
  environment.push_back(assignment);
}

/// The words of each program. Nothing if the command needs a real shell.
std::optional<std::vector<Words>> split_command(const std::string& command) {
  std::vector<Words> programs(1);
  bool in_word = false;
  char quote = 0;
  for (const char letter : command) {
    const std::string_view for_the_shell = quote == 0 ? "|;<>()$`\\*?~#\n" : "$`\\";
    if (quote != '\'' && for_the_shell.find(letter) != std::string_view::npos) return std::nullopt;
    if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\r' || letter == '&')) {
      if (letter == '&' && programs.back().empty()) return std::nullopt;
      if (letter == '&') programs.emplace_back();
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) programs.back().emplace_back();
    if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (letter == quote) {
      quote = 0;
    } else {
      programs.back().back() += letter;
    }
  }
  if (quote != 0) throw InputError(fmt::format("a quote is not closed in: {}", command));
  if (programs.size() > 1 && programs.back().empty()) programs.pop_back();
  return programs;
}

/// Gives the real path of the first file that can be run.
std::optional<std::string> search_path(std::string_view folders, const std::string& name) {
  while (!folders.empty()) {
    const std::string_view folder = folders.substr(0, folders.find(':'));
    folders.remove_prefix(std::min(folders.size(), folder.size() + 1));
    std::string path = os::real_path_of(fmt::format("{}/{}", folder.empty() ? "." : folder, name));
    if (os::Executable::inspect(path).kind != os::Executable::Kind::unusable) return path;
  }
  return std::nullopt;
}

/// The user's own PATH decides, as in their shell, unless the plan sets one. But a script there is
/// most often a version manager's stand-in, which needs the rest of the user's environment.
std::optional<std::string> find_program(const std::string& name, const Words& environment) {
  if (name.find('/') != std::string::npos) return os::real_path_of(name);
  const std::string& variable = *std::ranges::find_if(
      environment, [](const auto& each) { return each.starts_with("PATH="); });
  std::optional<std::string> standard = search_path(variable.substr(std::strlen("PATH=")), name);
  const char* const own_path = std::getenv("PATH");
  if (own_path == nullptr || variable != standard_environment().front()) return standard;
  const std::optional<std::string> own = search_path(own_path, name);
  return !own || (standard && os::Executable::inspect(*own).kind == os::Executable::Kind::script)
             ? standard
             : own;
}

void require_runnable(const std::string& name, const std::string& path) {
  const os::Executable executable = os::Executable::inspect(path);
  if (executable.kind == os::Executable::Kind::native) return;
  if (executable.kind == os::Executable::Kind::script) {
    const std::string& interpreter = executable.interpreter.front();
    if (os::Executable::inspect(interpreter).kind == os::Executable::Kind::script) return;
    require_runnable(fmt::format("{}, the interpreter of {}", interpreter, name), interpreter);
    return;
  }
  throw InputError(fmt::format("cannot run {}: {}", name,
                               executable.kind == os::Executable::Kind::foreign
                                   ? "it is for another architecture, and only x86-64 is supported"
                                   : std::strerror(executable.error)));
}

os::Launch launch_of(Words words, Words environment, const std::string& command) {
  const auto program = std::ranges::find_if_not(words, is_assignment);
  std::for_each(words.begin(), program,
                [&](const std::string& word) { assign(environment, word); });
  words.erase(words.begin(), program);
  if (words.empty()) throw InputError(fmt::format("the command \"{}\" names no program", command));

  const std::optional<std::string> path = find_program(words[0], environment);
  if (!path) throw InputError(fmt::format("cannot run {}: it is in no folder of PATH", words[0]));
  require_runnable(words[0], *path);
  os::Launch launch{words[0], os::node_path_of(*path), std::move(words), std::move(environment)};
  // Python, for one, finds its own libraries from this argument.
  launch.arguments[0] = launch.path;
  return launch;
}

}  // namespace

bool is_assignment(std::string_view word) {
  const std::size_t end = word.find('=');
  return end != 0 && end != std::string_view::npos &&
         std::ranges::all_of(word.substr(0, end), [](char letter) {
           return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
         });
}

std::vector<os::Launch> launches_of(const std::string& command, const Words& environment) {
  if (command.find('\0') != std::string::npos) throw InputError("a command holds a zero byte");
  Words whole = standard_environment();
  for (const std::string& assignment : environment) assign(whole, assignment);
  std::vector<Words> programs =
      split_command(command).value_or(std::vector<Words>{{"/bin/sh", "-c", command}});
  std::vector<os::Launch> launches;
  launches.reserve(programs.size());
  for (Words& words : programs) launches.push_back(launch_of(std::move(words), whole, command));
  if (launches.size() == 1) launches[0].command = command;
  return launches;
}

}  // namespace simcheck::detail::programs
