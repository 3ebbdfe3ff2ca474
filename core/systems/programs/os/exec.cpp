#include <elf.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <climits>
#include <cstring>
#include <filesystem>
#include <fstream>

#include <simcheck/core/systems/programs/os/calls.hpp>
#include <simcheck/core/systems/programs/os/executable.hpp>
#include <simcheck/core/systems/programs/os/paths.hpp>

namespace simcheck::detail::os {
namespace {

std::vector<std::string> split_interpreter_line(std::string_view line) {
  constexpr std::string_view blanks = " \t";
  line = line.substr(0, line.find_last_not_of(blanks) + 1);
  std::vector<std::string> words;
  while (words.size() < 2 && line.find_first_not_of(blanks) != std::string_view::npos) {
    line.remove_prefix(line.find_first_not_of(blanks));
    words.emplace_back(words.empty() ? line.substr(0, line.find_first_of(blanks)) : line);
    line.remove_prefix(words.back().size());
  }
  return words;
}

/// A command is written as for the user's own shell, yet runs in an empty directory. So a relative
/// path that names nothing there, and a file where simcheck runs, is taken to mean that file.
bool means_launch_file(Caller& caller, const std::string& path) {
  if (path.empty() || path.starts_with('/') || caller.process.directory != working_directory) {
    return false;
  }
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) &&
         !caller.disk.exists(locate(caller, caller.process.directory + '/' + path).path);
}

/// A word with neither a dot nor a slash is more likely a name or a verb than a path.
void point_to_launch_files(Caller& caller, std::vector<std::string>& arguments) {
  for (std::string& argument : arguments) {
    const std::size_t start = argument.starts_with('-') ? argument.find('=') + 1 : 0;
    const std::string path = argument.substr(start);
    if (path.find_first_of("./") != std::string::npos && means_launch_file(caller, path)) {
      argument = argument.substr(0, start) + node_path_of(path);
    }
  }
}

/// The real `execve` is made by the first thread, once the others have gone.
void leave_one_thread(Caller& caller) {
  std::list<Thread>& threads = caller.own_process().threads;
  for (Thread& thread : threads) {
    if (&thread == &caller.thread || thread.state == Thread::State::ended) continue;
    if (&thread != &threads.front()) thread.tracee.exit();
    thread.state = Thread::State::ended;
  }
  if (&caller.thread == &threads.front()) return;
  const std::uint64_t mask = caller.thread.tracee.signal_mask();
  caller.thread.tracee.exit();
  caller.thread.tracee = threads.front().tracee;
  caller.thread.tracee.set_signal_mask(mask);
  caller.thread.id = caller.process.id;
  for (auto thread = threads.begin(); thread != threads.end(); ++thread) {
    if (&*thread != &caller.thread) continue;
    threads.splice(threads.begin(), threads, thread);
    break;
  }
}

Result replace_image(Caller& caller, const Location& place,
                     const std::vector<std::string>& arguments,
                     const std::vector<std::string>& environment) {
  Process& process = caller.own_process();
  leave_one_thread(caller);
  caller.host.clock().monotonic();  // The loader reads the cycle counter, which follows it.
  const std::int64_t result = caller.thread.tracee.exec(
      place.real_path, arguments, environment, {process.entropy.next(), process.entropy.next()});
  if (result != 0) return Result::of(result);

  std::error_code ignored;
  process.executable = node_path_of(std::filesystem::canonical(place.real_path, ignored));
  process.holds_parent = false;
  for (SignalAction& action : process.actions) {
    action = {action.handler == SignalAction::ignore ? action.handler : SignalAction::by_default};
  }
  caller.thread.clear_at_exit = 0;
  caller.host.forget_mappings(caller);
  process.descriptors.close_for_exec(caller);
  return Result::of(0);
}

std::optional<std::vector<std::string>> read_strings(sys::Memory& memory, Address array) {
  constexpr std::size_t longest = 128 << 10;  // MAX_ARG_STRLEN
  std::vector<std::string> strings;
  for (; array != 0; array += sizeof(Address)) {
    const std::optional<Address> address = memory.load<Address>(array);
    if (address == 0U) break;
    std::optional<std::string> text = address ? memory.read_text(*address, longest) : std::nullopt;
    if (!text) return std::nullopt;
    strings.push_back(std::move(*text));
  }
  return strings;
}

Result execute(Context& context) {
  auto path = context.memory.read_text(context.argument(0), PATH_MAX);
  auto arguments = read_strings(context.memory, context.argument(1));
  const auto environment = read_strings(context.memory, context.argument(2));
  if (!path || !arguments || !environment) return Result::error(EFAULT);
  return load_program(caller_of(context), std::move(*path), std::move(*arguments), *environment);
}

}  // namespace

Executable Executable::inspect(const std::string& real_path) {
  struct stat status = {};
  if (::stat(real_path.c_str(), &status) != 0) return {Kind::unusable, errno};
  if (!S_ISREG(status.st_mode) || ::access(real_path.c_str(), X_OK) != 0) {
    return {Kind::unusable, EACCES};
  }
  std::string start(256, '\0');  // As much as Linux looks at.
  std::ifstream(real_path, std::ios::binary).read(start.data(), std::ssize(start));
  if (start.starts_with("#!")) {
    const std::size_t end = start.find_first_of(std::string_view("\n\0", 2));
    auto interpreter = split_interpreter_line(std::string_view(start).substr(0, end).substr(2));
    if (!interpreter.empty()) return {Kind::script, 0, std::move(interpreter)};
  }
  if (!start.starts_with(ELFMAG)) return {Kind::unusable, ENOEXEC};
  Elf64_Ehdr header = {};
  std::memcpy(&header, start.data(), sizeof header);
  const bool is_native = header.e_ident[EI_CLASS] == ELFCLASS64 && header.e_machine == EM_X86_64;
  return {is_native ? Kind::native : Kind::foreign};
}

Result load_program(Caller& caller, std::string path, std::vector<std::string> arguments,
                    const std::vector<std::string>& environment) {
  constexpr int deepest_script = 5;
  if (arguments.empty()) arguments.emplace_back();
  point_to_launch_files(caller, arguments);
  for (int depth = 0; depth < deepest_script; ++depth) {
    if (path == "/proc/self/exe") path = caller.own_process().executable;
    if (means_launch_file(caller, path)) path = node_path_of(path);
    const Location place =
        locate(caller, path.starts_with('/') ? path : caller.process.directory + '/' + path);
    if (place.kind == Location::Kind::disk && caller.disk.exists(place.path)) {
      return Result::not_modelled("execve of a file on the simulated disk");
    }
    if (place.kind != Location::Kind::real) return Result::error(ENOENT);

    const Executable executable = Executable::inspect(place.real_path);
    switch (executable.kind) {
      case Executable::Kind::native:
        return replace_image(caller, place, arguments, environment);
      case Executable::Kind::foreign:
        return Result::not_modelled(place.path + ", which is not for x86-64");
      case Executable::Kind::unusable:
        return Result::error(executable.error);
      case Executable::Kind::script:
        break;
    }
    arguments[0] = path;
    arguments.insert(arguments.begin(), executable.interpreter.begin(),
                     executable.interpreter.end());
    path = arguments[0];
  }
  return Result::error(ELOOP);
}

void add_exec_call(sys::Table& table) { table.add(SYS_execve, execute); }

}  // namespace simcheck::detail::os
