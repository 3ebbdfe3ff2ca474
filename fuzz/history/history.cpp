// Any text, as a history of each kind of object.

#include <simcheck/fuzz/target.hpp>
#include <simcheck/properties/history/files/report.hpp>

namespace simcheck::detail::fuzz {
namespace {

/// What must be true of an order, whatever the specification.
void check_order(const history::files::HistoryReport& report) {
  const std::vector<history::files::Entry>& entries = report.file.entries;
  const Linearization& found = report.linearization;
  std::vector<std::size_t> invoked(entries.size());
  std::vector<std::size_t> returned(entries.size(), SIZE_MAX);
  std::size_t time = 0;
  for (const std::uint32_t id : report.file.events)
    (invoked[id] == 0 ? invoked : returned)[id] = ++time;

  std::vector<bool> placed(entries.size());
  for (const OperationId id : found.order) {
    require(!placed[id], "no operation is placed twice");
    require(entries[id].ending != history::files::Entry::Ending::refused,
            "no refused operation is placed");
    placed[id] = true;
  }
  if (found.culprit) {
    require(entries[*found.culprit].ending == history::files::Entry::Ending::done,
            "the culprit was done");
    for (const OperationId id : found.order) {
      require(invoked[id] < returned[*found.culprit], "the prefix comes before the culprit's end");
    }
  } else if (found.verdict == Linearization::Verdict::passed) {
    for (std::size_t id = 0; id < entries.size(); ++id) {
      require(placed[id] || entries[id].ending != history::files::Entry::Ending::done,
              "all that is done is placed");
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using enum history::files::BuiltInSpec;
  const std::string_view text = as_text(data, size);
  if (!unless_refused([&] { return history::files::read_entries(text); })) return 0;
  for (const history::files::BuiltInSpec spec :
       {cas_register, key_value, queue, set, lock, counter}) {
    const auto report = unless_refused([&] {
      return history::files::check_history(text, {.spec = spec, .budget = {.steps = 20'000}});
    });
    if (!report) continue;
    check_order(*report);
    const std::string shown = history::files::report_text(*report);
    require(shown.find('\x1b') == std::string::npos, "no escape code reaches the terminal");
  }
  return 0;
}

}  // namespace simcheck::detail::fuzz
