#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/history/files/readings.hpp>

namespace simcheck::detail::history::files {
namespace {

bool is_transaction(const Datum& value) {
  const auto is_part = [](const Datum& part) {
    if (part.kind != Datum::Kind::list || part.items.size() != 3) return false;
    const std::string verb = part.items[0].name();
    return verb == "r" || verb == "w" || verb == "append" || verb == "read" || verb == "write";
  };
  return value.kind == Datum::Kind::list && !value.items.empty() &&
         std::ranges::all_of(value.items, is_part);
}

bool takes_no_argument(const Entry& entry) {
  return entry.is_read() ||
         entry.is_any_of({"dequeue", "drain", "acquire", "release", "lock", "unlock"});
}

bool is_keyed_pair(const Datum& value) { return value.is_pair() && value.items[0].items.empty(); }

class DrainExpander {
 public:
  explicit DrainExpander(const Entries& file) : file_(file), numbers_(file.entries.size()) {
    result.skipped_lines = file.skipped_lines;
    for (const Entry& entry : file.entries) {
      std::ptrdiff_t& left = left_in_queue_[entry.key];
      if (entry.function == "enqueue" && entry.ending != Entry::Ending::refused) ++left;
      if (entry.function == "dequeue" && !entry.result.is_nil()) --left;
      if (entry.function == "drain") left -= std::ssize(entry.result.items);
    }
    for (std::size_t i = 0; i < file.events.size(); ++i) add_event(i);
  }

  Entries result;

 private:
  void add_event(std::size_t position) {
    const std::uint32_t id = file_.events[position];
    const Entry& entry = file_.entries[id];
    std::vector<std::uint32_t>& parts = numbers_[id];
    if (id < invoked_) {
      result.events.insert(result.events.end(), parts.begin(), parts.end());
      return;
    }
    ++invoked_;
    if (entry.function != "drain" || entry.ending == Entry::Ending::refused) {
      parts.push_back(invoke(entry));
      if (entry.function == "drain") result.entries.back().function = "dequeue";
      return;
    }
    // If nothing else happens meanwhile, one dequeue after another says just the same.
    const bool is_alone = position + 1 < file_.events.size() && file_.events[position + 1] == id;
    for (Entry& part : dequeues_of(entry)) {
      const bool is_done = part.ending == Entry::Ending::done;
      if (is_done && !parts.empty()) part.follows = parts.back();
      if (is_alone && !parts.empty()) result.events.push_back(std::exchange(parts, {}).back());
      parts.push_back(invoke(std::move(part)));
    }
  }

  std::uint32_t invoke(Entry entry) {
    result.events.push_back(static_cast<std::uint32_t>(result.entries.size()));
    result.entries.push_back(std::move(entry));
    return result.events.back();
  }

  std::vector<Entry> dequeues_of(const Entry& drain) {
    const Entry part{.process = drain.process,
                     .function = "dequeue",
                     .key = drain.key,
                     .ending = drain.ending,
                     .line = drain.line,
                     .ending_line = drain.ending_line};
    if (drain.ending == Entry::Ending::unknown) {
      // It may have taken all that nobody else did. A later such drain could do no more.
      const std::ptrdiff_t left = std::exchange(left_in_queue_[drain.key], 0);
      return {static_cast<std::size_t>(std::max<std::ptrdiff_t>(left, 1)), part};
    }
    if (!drain.result.is_nil() && drain.result.kind != Datum::Kind::list) {
      refuse_value(drain.result, "the list of elements that were drained", drain.ending_line);
    }
    std::vector<Entry> parts(drain.result.items.size() + 1, part);
    for (std::size_t i = 0; i + 1 < parts.size(); ++i) parts[i].result = drain.result.items[i];
    return parts;
  }

  const Entries& file_;
  std::vector<std::vector<std::uint32_t>> numbers_;  // By old entry, the new ones that are open.
  std::size_t invoked_ = 0;
  std::map<std::optional<std::string>, std::ptrdiff_t> left_in_queue_;  // By key, at the end.
};

}  // namespace

void refuse_value(const Datum& value, std::string_view wanted, std::size_t line) {
  throw InputError(
      fmt::format("expected {}, but found {}", wanted, text::excerpt(value.spelling())), line);
}

void refuse_transactions(const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) {
    const Datum& value = entry.argument;
    if (entry.is_any_of({"txn", "transaction", "transfer"}) || is_transaction(value) ||
        (value.is_pair() && is_transaction(value.items[1]))) {
      throw InputError(
          "this is a history of transactions, which no specification here describes; Elle checks "
          "those",
          entry.line);
    }
  }
}

std::optional<bool> has_independent_keys(const std::vector<Entry>& entries) {
  bool all_pairs = true;
  bool shows_keys = false;
  for (const Entry& entry : entries) {
    const Datum& value = entry.argument;
    // Reads and dequeues take no argument, so `[key nil]` gives the keys away.
    if (!entry.key && takes_no_argument(entry) && value.is_pair() && value.items[1].is_nil())
      return true;
    all_pairs = all_pairs && !entry.key && is_keyed_pair(value);
    if (!all_pairs || !entry.is_cas()) continue;
    // A plain compare-and-set is [old new], and one on a key is [key [old new]].
    all_pairs = value.items[1].is_pair();
    shows_keys = true;
  }
  if (!all_pairs || shows_keys) return all_pairs;
  return std::nullopt;
}

void unwrap_keys(std::vector<Entry>& entries) {
  for (Entry& entry : entries) {
    if (entry.key) continue;
    // A read may name its key only when it returns. If it never does, it says nothing of any key.
    if (entry.is_read() && entry.argument.is_nil() &&
        (entry.result.is_pair() || entry.ending != Entry::Ending::done)) {
      entry.argument = {Datum::Kind::list,
                        {},
                        {entry.result.is_pair() ? entry.result.items[0] : Datum(), Datum()}};
    }
    if (!entry.argument.is_pair()) {
      refuse_value(entry.argument, "a 'key', or a value of the form [key value]", entry.line);
    }
    entry.key = entry.argument.items[0].spelling();
    entry.argument = Datum(std::move(entry.argument.items[1]));
    if (entry.result.is_pair() && entry.result.items[0].spelling() == entry.key) {
      entry.result = Datum(std::move(entry.result.items[1]));
    } else if (entry.ending == Entry::Ending::done && entry.is_read()) {
      refuse_value(entry.result, fmt::format("[{} value]", text::excerpt(*entry.key)),
                   entry.ending_line);
    }
  }
}

KnossosChanges apply_knossos_rules(Entries& file) {
  KnossosChanges changes;
  for (Entry& entry : file.entries) {
    if (entry.ending != Entry::Ending::done) continue;
    if (entry.is_read() && entry.result.is_nil()) {
      entry.ending = Entry::Ending::unknown;
      if (!changes.nil_read_line) changes.nil_read_line = entry.ending_line;
    }
    const bool gives_value =
        entry.is_write() ? !entry.result.is_nil() : entry.is_cas() && entry.result.is_pair();
    if (gives_value && !entry.argument.is_nil() &&
        entry.result.spelling() != entry.argument.spelling()) {
      entry.argument = entry.result;
      if (!changes.write_line) changes.write_line = entry.ending_line;
    }
  }
  // An entry of unknown outcome has no second event.
  std::vector<std::uint32_t> events;
  std::uint32_t invoked = 0;
  for (const std::uint32_t id : file.events) {
    if (id == invoked || file.entries[id].ending != Entry::Ending::unknown) events.push_back(id);
    if (id == invoked) ++invoked;
  }
  file.events = std::move(events);
  return changes;
}

void expand_drains(Entries& file) {
  if (std::ranges::count(file.entries, "drain", &Entry::function) > 0)
    file = DrainExpander(file).result;
}

}  // namespace simcheck::detail::history::files
