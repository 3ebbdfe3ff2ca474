#include <CLI/CLI.hpp>
#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <sstream>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/systems/threads/interposers/start_up.hpp>
#include <simcheck/properties/search/campaign/new_process.hpp>
#include <simcheck/properties/search/gtest/host.hpp>
#include <simcheck/tools/commands/command.hpp>
#include <simcheck/tools/commands/dispatch.hpp>
#include <simcheck/tools/commands/streams.hpp>

// The only file that sees CLI11: the arguments of commands, and the choice among them.
namespace simcheck::detail::commands {
namespace {

struct CommandEntry {
  std::string help;
  std::function<std::unique_ptr<Command>()> create;
};

std::map<std::string, CommandEntry>& command_table() {
  static std::map<std::string, CommandEntry> table;
  return table;
}

CLI::App& add_to(CLI::App& program, const std::string& name, const std::string& help) {
  const std::size_t space = name.find(' ');
  if (space == std::string::npos) return *program.add_subcommand(name, help);
  const std::string group = name.substr(0, space);
  auto existing = program.get_subcommands([&](CLI::App* app) { return app->get_name() == group; });
  CLI::App* parent =
      existing.empty()
          ? program.add_subcommand(group, "Commands on the " + group)->require_subcommand(1)
          : existing.front();
  return *parent->add_subcommand(name.substr(space + 1), help);
}

/// With `--json`, standard output is JSON alone, whatever a model prints.
bool wants_json(const CLI::App& command) {
  const CLI::Option* const option = command.get_option_no_throw("--json");
  return option != nullptr && option->count() > 0;
}

/// A model that runs in this process could end it with `exit(0)`, which would read as a pass.
class ExitGuard {
 public:
  ExitGuard() {
    guarded_process = ::getpid();
    std::atexit([] {
      if (::getpid() != guarded_process) return;
      std::fflush(stdout);
      complain("the model called exit; `check` makes a record of that");
      std::_Exit(static_cast<int>(Exit::failed));
    });
  }
  ExitGuard(const ExitGuard&) = delete;
  ExitGuard& operator=(const ExitGuard&) = delete;
  ~ExitGuard() { guarded_process = 0; }

 private:
  static inline pid_t guarded_process = 0;
};

Exit dispatch(int argc, const char* const* argv) {
  CLI::App program("Finds, shrinks and keeps the failures of deterministic models.");
  program.set_version_flag("--version", SIMCHECK_VERSION);
  program.require_subcommand(0, 1);
  program.footer(
      "Exit codes: 0 passed, 1 bad input, 2 bad usage, 3 a property failed, 4 inconclusive.\n"
      "Give a command --help to see its options.");

  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  for (const auto& [name, entry] : command_table()) {
    CLI::App& app = add_to(program, name, entry.help);
    app.footer("");
    Arguments arguments(app);
    commands.emplace_back(&app, entry.create()).second->declare(arguments);
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    program.exit(request, text, text);
    print(text.view());
    return Exit::passed;
  } catch (const CLI::ParseError& error) {
    throw base::UsageError(fmt::format("{}; see --help", error.what()));
  }
  for (const auto& [app, command] : commands) {
    if (!app->parsed()) continue;
    if (wants_json(*app)) reserve_standard_output();
    const ExitGuard guard;
    return command->run();
  }
  fmt::print(stderr, "{}", program.help());
  return Exit::bad_usage;
}

Exit run_program(int argc, const char* const* argv) {
  try {
    const campaign::EntryPoint entry_point;
    // A closed pipe must not end a command that has files to write. Unlike SIG_IGN, a handler is
    // not passed on to other programs.
    std::signal(SIGPIPE, [](int /*signal*/) {});
    const Exit exit = dispatch(argc, argv);
    return output_was_lost() && exit != Exit::failed ? Exit::bad_input : exit;
  } catch (const base::UsageError& error) {
    complain(error.what());
    return Exit::bad_usage;
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return Exit::bad_input;
}

}  // namespace

int run_commands(int argc, const char* const* argv) {
  if (gtest::host.run_as_test == nullptr) return static_cast<int>(run_program(argc, argv));
  std::optional<Exit> exit;
  gtest::host.run_as_test([&] { exit = run_program(argc, argv); });
  if (!exit) complain("GoogleTest ran no test, as when the set-up of an environment fails");
  return static_cast<int>(exit.value_or(Exit::bad_input));
}

bool add_command(const char* name, const char* help,
                 std::function<std::unique_ptr<Command>()> create) {
  return command_table().try_emplace(name, CommandEntry{help, std::move(create)}).second;
}

void Arguments::flag(const std::string& name, bool& target, const std::string& help) {
  app_->add_flag_callback(name, [&target] { target = true; }, help);
}

void Arguments::required(const std::string& name, std::string& target, const std::string& help) {
  app_->add_option(name, target, help)->required()->type_name("");
}

void Arguments::text(const std::string& name, const std::string& placeholder, std::string& target,
                     const std::string& help) {
  app_->add_option(name, target, help)->type_name(placeholder);
}

void Arguments::texts(const std::string& name, const std::string& placeholder,
                      std::vector<std::string>& target, const std::string& help) {
  // An option takes one value each time that it is given, so a positional may follow it.
  app_->add_option(name, target, help)
      ->type_name(placeholder)
      ->allow_extra_args(!name.starts_with('-'));
}

void Arguments::custom(const std::string& name, const std::string& placeholder,
                       const std::function<void(const std::string&)>& parse,
                       const std::string& help) {
  const auto named_parse = [name, parse](const std::string& text) {
    try {
      parse(text);
    } catch (const base::UsageError& error) {
      throw base::UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  app_->add_option_function<std::string>(name, named_parse, help)->type_name(placeholder);
}

void Arguments::seconds(const std::string& name, std::optional<double>& target,
                        const std::string& help) {
  const auto parse = [&target](const std::string& text) {
    constexpr double longest = 1e9;
    target = text::parse_number<double>(text);
    const bool usable = target && *target > 0 && *target <= longest;
    if (!usable)
      throw base::UsageError("expected a positive number of seconds, found " + text::excerpt(text));
  };
  custom(name, "SECONDS", parse, help);
}

std::uint64_t Arguments::whole_number(const std::string& text, Bounds bounds) {
  const auto number = text::parse_number<std::uint64_t>(text);
  if (number && *number >= bounds.low && *number <= bounds.high) return *number;
  throw base::UsageError(fmt::format("expected a whole number from {} to {}, found {}", bounds.low,
                                     bounds.high, text::excerpt(text)));
}

std::string Arguments::alternatives(const std::vector<std::string>& names) {
  return fmt::format("{}", fmt::join(names, "|"));
}

std::size_t Arguments::position(const std::string& text, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (text::equal_ignoring_case(names[i], text)) return i;
  }
  throw base::UsageError(
      fmt::format("expected {}, found {}", alternatives(names), text::excerpt(text)));
}

}  // namespace simcheck::detail::commands

void simcheck::detail::threads::commands_are_linked() {}
