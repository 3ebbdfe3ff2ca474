#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>

#include <simcheck/properties/search/process/crash.hpp>
#include <simcheck/properties/search/process/sanitizer_report.hpp>

// Names a worker's death twice: by a site that survives a rebuild, and by an exact address.
namespace simcheck::detail::process {
namespace {

std::string with_last_words(std::string message, std::string_view output) {
  constexpr std::size_t most_bytes = 1000;
  output = output.substr(0, output.find_last_not_of('\n') + 1);
  if (output.size() > most_bytes) {
    output.remove_prefix(output.size() - most_bytes);
    output.remove_prefix(output.find('\n') + 1);
  }
  return output.empty() ? std::move(message) : fmt::format("{}\n{}", message, output);
}

model::Failure failure_of(const SanitizerReport& report) {
  if (report.kind == SanitizerReport::leak) return {std::string(leak_property), report.text};
  return {std::string(crash_property), report.text, report.kind, report.place};
}

struct Frame {
  std::string module;  // The name of a shared library, or empty for the program.
  std::uintptr_t offset = 0;
};

Frame frame_at(const void* address) {
  Dl_info place = {};
  Dl_info program = {};
  if (::dladdr(address, &place) == 0) return {"unknown code"};
  ::dladdr(crash_property.data(), &program);
  const std::string_view path = place.dli_fbase == program.dli_fbase ? "" : place.dli_fname;
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return {std::string(file.substr(0, file.find(".so"))),
          reinterpret_cast<std::uintptr_t>(address) -
              reinterpret_cast<std::uintptr_t>(place.dli_fbase)};
}

/// The innermost frame that is neither the signal handler's nor the language runtime's.
Frame guilty_frame(const CrashNote& note) {
  constexpr std::array<std::string_view, 8> runtime = {
      "libc", "libm", "libstdc++", "libc++", "libc++abi", "libgcc_s", "libasan", "linux-vdso"};
  bool past_handler = false;
  for (const void* address : std::span(note.frames).first(std::clamp(note.frame_count, 0, 32))) {
    Frame frame = frame_at(address);
    const bool in_runtime = std::ranges::find(runtime, frame.module) != runtime.end();
    if (past_handler && !in_runtime) return frame;
    past_handler = past_handler || (in_runtime && frame.module != "libasan");
  }
  return {"unknown code"};
}

std::string signal_name(int signal) {
  const char* const name = ::sigabbrev_np(signal);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

model::Failure fatal_signal(const CrashNote& note, std::string_view output) {
  model::Failure failure{std::string(crash_property)};
  if (note.stack_overflow) {
    // Which of the recursing functions ran out is an accident, so there is no address.
    failure.site = "stack overflow";
    failure.message = with_last_words("the stack overflowed", output);
    return failure;
  }
  const Frame frame = guilty_frame(note);
  failure.address =
      fmt::format("{}+{:#x}", frame.module.empty() ? "the program" : frame.module, frame.offset);
  failure.message =
      with_last_words(fmt::format("{} at {}", signal_name(note.signal), failure.address), output);
  if (const auto assertion = text_after(output, "Assertion `", "' failed")) {
    failure.site = fmt::format("assert({})", *assertion);
  } else {
    failure.site = signal_name(note.signal) + (frame.module.empty() ? "" : " in " + frame.module);
  }
  return failure;
}

}  // namespace

model::Failure diagnose(const CrashNote& note, int status, std::string_view output) {
  if (const auto report = find_sanitizer_report(output)) return failure_of(*report);
  if (note.signal != 0) return fatal_signal(note, output);
  const std::string site = WIFSIGNALED(status) ? signal_name(WTERMSIG(status))
                                               : fmt::format("exit({})", WEXITSTATUS(status));
  return {std::string(crash_property), with_last_words("the process ended with " + site, output),
          site};
}

}  // namespace simcheck::detail::process
