#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <sstream>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/search/gtest/test_options.hpp>

namespace simcheck::detail::gtest {
namespace {

constexpr std::array<std::string_view, 10> valued_options = {
    "SEED", "RUNS", "TIME", "JOBS", "SHARD", "CORPUS", "BUG", "SET", "HANG_TIME", "SHRINK_TIME"};
constexpr std::array<std::string_view, 4> switches = {"KEEP_GOING", "THOROUGH", "ALLOW_UNREACHED",
                                                      "NO_LEARNING"};

/// The option that an argument names, such as RUNS for `--simcheck_runs=5`; nothing for a flag that
/// is not simcheck's.
std::optional<std::string> option_in(const std::string& argument) {
  constexpr std::string_view prefix = "_SIMCHECK";
  if (!argument.starts_with('-')) return std::nullopt;
  std::string name = argument.substr(0, argument.find('='));
  for (char& letter : name) {
    letter =
        letter == '-' ? '_' : static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
  }
  if (name.starts_with("__")) name.erase(0, 1);
  if (!name.starts_with(prefix)) return std::nullopt;
  return name.substr(std::min(name.size(), prefix.size() + 1));
}

}  // namespace

TestOptions::TestOptions(const std::vector<std::string>& arguments) {
  for (std::size_t i = 1; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    const std::optional<std::string> name = option_in(argument);
    if (!name) continue;
    const bool is_switch = std::ranges::count(switches, *name) > 0;
    const std::string next = i + 1 < arguments.size() ? arguments[i + 1] : "-";
    if (!is_switch && std::ranges::count(valued_options, *name) == 0) {
      problem_ =
          fmt::format("unknown flag {}; after --simcheck_ may come {}, {}", text::excerpt(argument),
                      fmt::join(valued_options, ", "), fmt::join(switches, ", "));
    } else if (const std::size_t equals = argument.find('='); equals != std::string::npos) {
      flags_[*name] = argument.substr(equals + 1);
    } else if (is_switch) {
      flags_[*name] = next == "0" ? "0" : "1";
    } else if (next.starts_with('-')) {
      problem_ = fmt::format("{} needs a value", argument);
    } else {
      flags_[*name] = next;
    }
  }
}

std::optional<std::string> TestOptions::text(const std::string& name) const {
  if (const auto flag = flags_.find(name); flag != flags_.end()) return flag->second;
  const char* const variable = std::getenv(("SIMCHECK_" + name).c_str());
  if (variable == nullptr || *variable == '\0') return std::nullopt;
  return variable;
}

template <class Number>
std::optional<Number> TestOptions::number(const std::string& name) const {
  const std::optional<std::string> given = text(name);
  if (!given) return std::nullopt;
  const std::optional<Number> value = text::parse_number<Number>(*given);
  if (value && *value >= 0) return value;
  throw base::UsageError(
      fmt::format("SIMCHECK_{}: expected a number, found {}", name, text::excerpt(*given)));
}

std::string TestOptions::corpus(const std::string& by_default) const {
  return text("CORPUS").value_or(by_default);
}

campaign::CampaignOptions TestOptions::campaign() const {
  if (!problem_.empty()) throw base::UsageError(problem_);
  const auto is_on = [this](const char* name) { return number<unsigned>(name) > 0U; };
  campaign::CampaignOptions options;
  options.bug = text("BUG").value_or("");
  options.runs = number<std::uint64_t>("RUNS");
  options.seconds = number<double>("TIME");
  options.choose_seed(number<std::uint64_t>("SEED"));
  options.hang_seconds = number<double>("HANG_TIME");
  options.shrink_seconds = number<double>("SHRINK_TIME").value_or(options.shrink_seconds);
  options.jobs = number<std::uint8_t>("JOBS").value_or(0);
  options.shard = campaign::parse_shard(text("SHARD").value_or("1/1"));
  options.keep_going = is_on("KEEP_GOING");
  options.thorough = is_on("THOROUGH");
  options.allow_unreached = is_on("ALLOW_UNREACHED");
  options.learn = !is_on("NO_LEARNING");
  std::istringstream settings(text("SET").value_or(""));
  for (std::string setting; settings >> setting;) options.settings.push_back(setting);
  return options;
}

}  // namespace simcheck::detail::gtest
