#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <cstdio>
#include <map>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/tools/commands/command.hpp>
#include <simcheck/tools/commands/dispatch.hpp>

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

Exit complain(std::string_view message, Exit exit) {
  fmt::print(stderr, "simcheck: {}\n", fields::printable(message));
  return exit;
}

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
    program.exit(request);
    return Exit::passed;
  } catch (const CLI::ParseError& error) {
    throw base::UsageError(fmt::format("{}; see --help", error.what()));
  }
  for (const auto& [app, command] : commands) {
    if (app->parsed()) return command->run();
  }
  fmt::print(stderr, "{}", program.help());
  return Exit::bad_usage;
}

Exit run_program(int argc, const char* const* argv) {
  try {
    const Exit exit = dispatch(argc, argv);
    if (std::fflush(stdout) != 0)
      return complain("cannot write to standard output", Exit::bad_input);
    return exit;
  } catch (const base::UsageError& error) {
    return complain(error.what(), Exit::bad_usage);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", Exit::bad_input);
  } catch (const std::exception& error) {
    return complain(error.what(), Exit::bad_input);
  }
}

}  // namespace

int run_commands(int argc, const char* const* argv) {
  return static_cast<int>(run_program(argc, argv));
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
    target = fields::parse_number<double>(text);
    const bool usable = target && *target > 0 && *target <= longest;
    if (!usable)
      throw base::UsageError("expected a positive number of seconds, found " +
                             fields::excerpt(text));
  };
  custom(name, "SECONDS", parse, help);
}

std::uint64_t Arguments::whole_number(const std::string& text, Bounds bounds) {
  const auto number = fields::parse_number<std::uint64_t>(text);
  if (number && *number >= bounds.low && *number <= bounds.high) return *number;
  throw base::UsageError(fmt::format("expected a whole number from {} to {}, found {}", bounds.low,
                                     bounds.high, fields::excerpt(text)));
}

std::string Arguments::alternatives(const std::vector<std::string>& names) {
  return fmt::format("{}", fmt::join(names, "|"));
}

std::size_t Arguments::position(const std::string& text, const std::vector<std::string>& names) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (fields::equal_ignoring_case(names[i], text)) return i;
  }
  throw base::UsageError(
      fmt::format("expected {}, found {}", alternatives(names), fields::excerpt(text)));
}

}  // namespace simcheck::detail::commands
