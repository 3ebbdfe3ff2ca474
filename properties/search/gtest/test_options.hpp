#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace simcheck::detail::gtest {

/// The options of a test program. Each comes from a flag, as in `--simcheck_seed=7` or
/// `--simcheck_seed 7`, or else from a variable such as SIMCHECK_SEED.
class TestOptions {
 public:
  explicit TestOptions(const std::vector<std::string>& arguments);

  [[nodiscard]] std::string corpus(const std::string& by_default) const;

  /// All but the corpus. Throws UsageError for a flag or a value that makes no sense.
  [[nodiscard]] campaign::CampaignOptions campaign() const;

 private:
  [[nodiscard]] std::optional<std::string> text(const std::string& name) const;
  template <class Number>
  [[nodiscard]] std::optional<Number> number(const std::string& name) const;

  std::map<std::string, std::string> flags_;  // By name, as in KEEP_GOING.
  std::string problem_;  // Tests are registered before `main`, where nothing may be thrown.
};

}  // namespace simcheck::detail::gtest
