// A reader of plans with a planted bug, to prove that fuzzing finds, minimises and keeps one.

#include <vector>

#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/fuzz/target.hpp>

namespace simcheck::detail::fuzz {
namespace {

std::vector<std::uint64_t> read_ticks_carelessly(std::string_view text) {
  text::Scanner scanner(text);
  while (scanner.next_line() && !scanner.take_keyword("jobs")) scanner.rest_of_line();
  const auto count = scanner.number<std::uint8_t>("a count");

  // The bug: it believes the count, and so overruns if more jobs follow.
  std::vector<std::uint64_t> ticks(count);
  for (std::size_t i = 0; scanner.next_line() && scanner.take_keyword("job"); ++i) {
    ticks.at(i) = scanner.number<std::uint64_t>("a tick");
    scanner.rest_of_line();
  }
  return ticks;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  unless_refused([&] { return read_ticks_carelessly(as_text(data, size)); });
  return 0;
}

}  // namespace simcheck::detail::fuzz
