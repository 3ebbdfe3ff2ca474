#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <simcheck/core/kernel/model/failure.hpp>
#include <simcheck/properties/search/campaign/config.hpp>

namespace simcheck::detail::fuzzing {

/// What the `fuzz` command tells a model's fuzzer, in one argument that libFuzzer ignores.
struct Guidance {
  static constexpr std::string_view flag = "--guidance=";

  campaign::Config config;

  std::string totals_folder = {};  // Where each fuzzer leaves the totals of its runs, as it ends.

  // If these are set it does not fuzz. It shrinks the failure of the input in one file, under its
  // own sanitizers, and writes the findings to the other.
  std::string input_file = {};
  std::string findings_file = {};

  SIMCHECK_FIELDS(config, totals_folder, input_file, findings_file)
};

}  // namespace simcheck::detail::fuzzing
