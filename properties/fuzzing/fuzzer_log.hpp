#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Reading what libFuzzer and the sanitizers print.
namespace simcheck::detail::fuzzing {

/// Inputs tried, by the log's last status line or its closing statistics.
std::uint64_t runs_in_log(std::string_view log);

/// The kind of failure, such as `heap-buffer-overflow` or `deadly-signal`; empty if there is none.
std::string failure_kind_in_log(std::string_view log);

/// Equal for two failures of one kind at one place, if both logs are from `program` and hold raw
/// addresses. A timeout or a lack of memory strikes anywhere, so its kind is enough.
std::string failure_signature(std::string_view log, std::string_view program);

/// What the target and the sanitizer said, without libFuzzer's own chatter.
std::string failure_report(std::string_view log);

}  // namespace simcheck::detail::fuzzing
