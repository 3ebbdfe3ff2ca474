#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/properties/search/registry/registry.hpp>

namespace CLI {
class App;
}

/// Adds a command to the program. A name with a space, as in "corpus check", is a subcommand.
#define SIMCHECK_COMMAND(Type, name, help)                                       \
  [[maybe_unused]] static const bool SIMCHECK_DETAIL_UNIQUE(simcheck_command_) = \
      ::simcheck::detail::commands::add_command(name, help,                      \
                                                [] { return std::make_unique<Type>(); })

namespace simcheck::detail::commands {

enum class Exit : std::uint8_t { passed, bad_input, bad_usage, failed, inconclusive };

/// A command's arguments. A name without dashes is positional. CLI11 does the work, out of sight
/// because its header takes many seconds to compile.
class Arguments {
 public:
  struct Bounds {
    std::uint64_t low = 0;
    std::uint64_t high = std::numeric_limits<std::uint64_t>::max();
  };

  explicit Arguments(CLI::App& app) : app_(&app) {}

  void flag(const std::string& name, bool& target, const std::string& help);
  void required(const std::string& name, std::string& target, const std::string& help);
  void text(const std::string& name, const std::string& placeholder, std::string& target,
            const std::string& help);
  void texts(const std::string& name, const std::string& placeholder,
             std::vector<std::string>& target, const std::string& help);
  void seconds(const std::string& name, std::optional<double>& target, const std::string& help);

  /// `parse` throws UsageError to refuse a value.
  void custom(const std::string& name, const std::string& placeholder,
              const std::function<void(const std::string&)>& parse, const std::string& help);

  /// A whole number, into an integer or an optional one.
  template <class Target>
  void number(const std::string& name, Target& target, Bounds bounds, const std::string& help) {
    using Number = typename decltype(std::optional(target))::value_type;
    custom(
        name, "N",
        [&target, bounds](const std::string& text) {
          target = static_cast<Number>(whole_number(text, bounds));
        },
        help);
  }

  /// An enumerator, by name.
  template <class Enum>
  void choice(const std::string& name, Enum& target, const std::string& help) {
    const std::vector<std::string>& names = fields::enumerator_names<Enum>();
    custom(
        name, alternatives(names),
        [&target, &names](const std::string& text) {
          target = static_cast<Enum>(position(text, names));
        },
        help);
  }

  static std::uint64_t whole_number(const std::string& text, Bounds bounds);

 private:
  static std::string alternatives(const std::vector<std::string>& names);
  static std::size_t position(const std::string& text, const std::vector<std::string>& names);

  CLI::App* app_;
};

/// `run` may throw UsageError, which is exit 2, or InputError, which is exit 1.
class Command {
 public:
  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  virtual void declare(Arguments& arguments) = 0;
  virtual Exit run() = 0;
};

bool add_command(const char* name, const char* help,
                 std::function<std::unique_ptr<Command>()> create);

}  // namespace simcheck::detail::commands
