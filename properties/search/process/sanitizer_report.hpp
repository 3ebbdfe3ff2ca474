#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace simcheck::detail::process {

/// What a sanitizer, or libFuzzer in the same style, printed as it ended a process.
struct SanitizerReport {
  static constexpr std::string_view leak = "leak";
  /// Records hold this, so it keeps its spelling.
  static constexpr std::string_view undefined_behaviour = "undefined behaviour";

  std::string kind;   // One of those two, or the tool's own word, such as `heap-use-after-free`.
  std::string place;  // Tells apart two reports of one kind from one build. A leak has none.
  std::string text;   // The report's first lines.
};

/// The last report in what a process printed, if there is one.
std::optional<SanitizerReport> find_sanitizer_report(std::string_view output);

/// The rest of the line on which `start` last stands, up to `stop` if that follows.
std::optional<std::string> text_after(std::string_view output, std::string_view start,
                                      std::string_view stop = "\n");

}  // namespace simcheck::detail::process
