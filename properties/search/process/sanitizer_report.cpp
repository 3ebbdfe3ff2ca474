#include <algorithm>

#include <simcheck/properties/search/process/sanitizer_report.hpp>

namespace simcheck::detail::process {
namespace {

/// Some lines of the output, from the one on which `start` last stands.
std::string lines_from(std::string_view output, std::string_view start) {
  constexpr int most_lines = 40;  // Enough for the stacks of a use and of its free.
  output.remove_prefix(output.substr(0, output.rfind(start)).rfind('\n') + 1);
  std::size_t end = 0;
  for (int line = 0; line < most_lines && end != std::string_view::npos; ++line) {
    end = output.find('\n', end + 1);
  }
  return std::string(output.substr(0, end));
}

}  // namespace

std::optional<std::string> text_after(std::string_view output, std::string_view start,
                                      std::string_view stop) {
  const std::size_t found = output.rfind(start);
  if (found == std::string_view::npos) return std::nullopt;
  output.remove_prefix(found + start.size());
  return std::string(output.substr(0, std::min(output.find(stop), output.find('\n'))));
}

std::optional<SanitizerReport> find_sanitizer_report(std::string_view output) {
  // As in "SUMMARY: AddressSanitizer: heap-use-after-free queue.cpp:12:3 in Queue::pop()".
  const std::string summary = text_after(output, "SUMMARY: ").value_or("");
  if (summary.find("byte(s) leaked") != std::string::npos) {
    return SanitizerReport{std::string(SanitizerReport::leak), "", lines_from(output, "ERROR: ")};
  }
  if (const auto kind = text_after(summary, "libFuzzer: ", " (")) {
    return SanitizerReport{*kind, "", lines_from(output, "ERROR: ")};
  }
  const std::optional<std::string> kind = text_after(summary, "Sanitizer: ", " ");
  if (kind && kind != "undefined-behavior") {
    return SanitizerReport{*kind, summary, lines_from(output, "ERROR: ")};
  }
  // g++ prints this line and no summary.
  constexpr std::string_view undefined = ": runtime error: ";
  if (!text_after(output, undefined)) {
    if (!kind) return std::nullopt;
    return SanitizerReport{std::string(SanitizerReport::undefined_behaviour), summary, summary};
  }
  const std::string text = lines_from(output, undefined);
  return SanitizerReport{std::string(SanitizerReport::undefined_behaviour),
                         text.substr(0, text.find(undefined)), text};
}

}  // namespace simcheck::detail::process
