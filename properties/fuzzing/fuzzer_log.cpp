#include <algorithm>
#include <charconv>
#include <functional>
#include <optional>

#include <simcheck/properties/fuzzing/fuzzer_log.hpp>
#include <simcheck/properties/search/process/sanitizer_report.hpp>

namespace simcheck::detail::fuzzing {
namespace {

/// Empty if the text lacks the marker.
std::string_view after_last(std::string_view text, std::string_view marker) {
  const std::size_t found = text.rfind(marker);
  return found == text.npos ? "" : text.substr(found + marker.size());
}

std::string_view up_to(std::string_view text, std::string_view marker) {
  return text.substr(0, text.find(marker));
}

std::uint64_t leading_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

}  // namespace

std::uint64_t runs_in_log(std::string_view log) {
  return std::max(leading_number(after_last(log, "stat::number_of_executed_units:")),
                  leading_number(after_last(log, "\n#")));
}

std::string failure_kind_in_log(std::string_view log) {
  const std::optional<process::SanitizerReport> report = process::find_sanitizer_report(log);
  std::string kind = report ? report->kind : "";
  // Files and JSON have always had the sanitizer's own spelling.
  if (kind == process::SanitizerReport::undefined_behaviour) return "undefined-behavior";
  // It becomes part of a file's name.
  const auto is_letter = [](char byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
  };
  std::ranges::replace_if(kind, std::not_fn(is_letter), '-');
  return kind;
}

std::string failure_signature(std::string_view log, std::string_view program) {
  std::string signature = failure_kind_in_log(log);
  if (signature == "timeout" || signature == "out-of-memory" || signature == "stack-overflow") {
    return signature;
  }
  const std::optional<process::SanitizerReport> report = process::find_sanitizer_report(log);
  if (report && report->kind == process::SanitizerReport::undefined_behaviour) return report->place;

  // Under a signal, three of the program's innermost frames are libFuzzer's handler.
  const int frames = signature == "deadly-signal" ? 6 : 3;
  const std::string marker = std::string(program) + "+0x";
  for (int frame = 0; frame < frames && log.find(marker) != log.npos; ++frame) {
    log.remove_prefix(log.find(marker) + marker.size());
    signature += ' ';
    signature += up_to(log, ")");
  }
  return signature;
}

std::string failure_report(std::string_view log) {
  std::string_view report = after_last(log, "\nRunning: ");
  report = report.empty() ? log : report.substr(report.find('\n') + 1);
  return std::string(up_to(up_to(report, "Shadow bytes around"), "NOTE: libFuzzer has"));
}

}  // namespace simcheck::detail::fuzzing
