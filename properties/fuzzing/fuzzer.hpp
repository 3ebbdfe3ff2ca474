#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Running the libFuzzer programs that `simcheck_add_fuzzer` builds.
namespace simcheck::detail::fuzzing {

/// A fuzzer's file is named so, and then after its target.
inline constexpr std::string_view fuzzer_prefix = "simcheck-fuzz-";

/// By target's name, the path of each fuzzer that has been built near the running program, or in
/// the working folder or its `build/` or `build/fuzz/`.
std::map<std::string, std::string> find_fuzzers();

struct FuzzOptions {
  std::string program;
  std::string corpus;  // The target's own folder, with its seeds and findings.
  std::string work;    // Keeps the inputs that add coverage; if empty, they are thrown away.
  std::uint32_t seed = 1;
  std::optional<std::uint64_t> runs;
  std::optional<double> seconds;
  unsigned jobs = 1;
  bool minimise = true;
  std::vector<std::string> arguments;  // For the fuzzer, beside ours.
  std::function<void(const std::string&)> progress = [](const std::string& /*line*/) {};
  std::function<bool()> interrupted = [] { return false; };
};

struct FuzzFinding {
  std::string kind;
  std::string input;
  std::size_t original_bytes = 0;
  std::string report;   // As the fuzzer prints it for `input`.
  bool repeats = true;  // If not, it is not minimised.
  bool minimal = true;
};

struct FuzzReport {
  std::uint64_t runs = 0;
  double seconds = 0;
  bool interrupted = false;
  std::optional<FuzzFinding> finding;
};

/// Fuzzes until the first failure, and minimises it. Throws InputError if the fuzzer cannot run.
FuzzReport run_fuzzer(const FuzzOptions& options);

/// Minimises an input from elsewhere, such as a libFuzzer crash file; nothing if it passes.
std::optional<FuzzFinding> minimise_finding(const FuzzOptions& options, const std::string& input);

/// Saves the input under a name that its bytes decide, unless it is there, and returns the path.
std::string keep_finding(const std::string& corpus, const FuzzFinding& finding);

inline constexpr std::uint64_t max_fuzz_input_bytes = std::uint64_t{64} << 20;

}  // namespace simcheck::detail::fuzzing
