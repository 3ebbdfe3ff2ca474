#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/text/text.hpp>
#include <simcheck/properties/history/files/entries.hpp>

namespace simcheck::detail::history::files {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

struct FileEvent {
  const Datum& process;
  const Datum& type;
  const Datum& function;
  const Datum* key;
  const Datum* value;
  std::size_t line;
};

bool is_event_type(std::string_view name) {
  return name == "invoke" || name == "ok" || name == "fail" || name == "info";
}

/// Joins each completion to its process's latest invocation.
class Pairing {
 public:
  void add_map(const Datum& map, std::size_t line) {
    if (map.kind != Datum::Kind::map) {
      throw InputError("expected an operation's map, but found " + text::excerpt(map.spelling()),
                       line);
    }
    const auto field = [&](std::string_view name) -> const Datum& {
      const Datum* found = map.find(name);
      if (found == nullptr || found->kind == Datum::Kind::nil) {
        throw InputError(fmt::format("the operation has no '{}'", name), line);
      }
      return *found;
    };
    if (field("process").name() == "nemesis") return;
    // Jepsen's other processes, which are no clients, only ever tell things.
    if (field("type").name() == "info" && !open_.contains(name_of(field("process")))) return;
    add({field("process"), field("type"), field("f"), map.find("key"), map.find("value"), line});
  }

  void add(const FileEvent& event) {
    const std::string type = event.type.name();
    if (!is_event_type(type)) {
      throw InputError(fmt::format("the type {} is none of invoke, ok, fail and info",
                                   text::excerpt(event.type.text)),
                       event.line);
    }
    std::string process = name_of(event.process);
    if (type == "invoke") {
      invoke(std::move(process), event);
    } else if (const auto found = open_.find(process); found != open_.end()) {
      complete(found->second, type, event);
      open_.erase(found);
    } else if (type != "info") {
      throw InputError(fmt::format("process {} has invoked nothing for this '{}' to complete",
                                   text::excerpt(process), type),
                       event.line);
    }
  }

  Entries result;

 private:
  static std::string name_of(const Datum& process) {
    return process.kind == Datum::Kind::string ? process.text : process.spelling();
  }

  static std::optional<std::string> key_of(const FileEvent& event) {
    if (event.key == nullptr || event.key->kind == Datum::Kind::nil) return std::nullopt;
    return event.key->spelling();
  }

  void invoke(std::string process, const FileEvent& event) {
    const auto index = static_cast<std::uint32_t>(result.entries.size());
    open_[process] = index;  // One that was still open never gets its reply.
    result.events.push_back(index);
    result.entries.push_back({.process = std::move(process),
                              .function = event.function.name(),
                              .key = key_of(event),
                              .argument = event.value != nullptr ? *event.value : Datum(),
                              .line = event.line});
  }

  void complete(std::uint32_t index, std::string_view type, const FileEvent& event) {
    Entry& entry = result.entries[index];
    const std::optional<std::string> key = key_of(event);
    if (event.function.name() != entry.function || (key && key != entry.key)) {
      throw InputError(
          fmt::format("this completion has another {} than its invocation, on line {}",
                      event.function.name() != entry.function ? "function" : "key", entry.line),
          event.line);
    }
    entry.ending_line = event.line;
    if (type == "info") return;
    entry.ending = type == "ok" ? Entry::Ending::done : Entry::Ending::refused;
    if (type == "ok" && event.value != nullptr) entry.result = *event.value;
    result.events.push_back(index);
  }

  std::unordered_map<std::string, std::uint32_t> open_;
};

std::string_view take_word(std::string_view& text) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(blanks));
  text.remove_prefix(word.size());
  return word;
}

/// The part of a log's line from an operation's process on; empty if it holds no operation. That is
/// a number before a type, or before any keyword if the number starts the line or Jepsen's message.
std::string_view operation_in(std::string_view line) {
  bool starts_message = true;
  for (std::string_view rest = line;;) {
    const std::string_view word = take_word(rest);
    if (word.empty() || word == ":nemesis") return {};
    if (text::parse_number<std::uint64_t>(word)) {
      std::string_view after = rest;
      const std::string_view type = take_word(after);
      if (type.starts_with(':') && (starts_message || is_event_type(Datum::word(type).name()))) {
        return line.substr(static_cast<std::size_t>(word.data() - line.data()));
      }
    }
    starts_message = word.starts_with("jepsen.util") || (starts_message && word == "-");
  }
}

void read_log(std::string_view text, Pairing& pairing) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::string_view operation = operation_in(line);
    if (operation.empty()) {
      if (line.find_first_not_of(" \t\r") != nowhere) ++pairing.result.skipped_lines;
      continue;
    }
    // Only an invocation or a success has a value that matters; an error's text may be anything.
    std::vector<Datum> parts = read_edn_line(operation, number, 2);
    const std::string type = parts.back().name();
    const std::size_t wanted = type == "invoke" || type == "ok" ? 4 : 3;
    parts = read_edn_line(operation, number, wanted);
    if (parts.size() < wanted) {
      throw InputError("expected a process, a type, a function and a value", number);
    }
    pairing.add({parts[0], parts[1], parts[2], nullptr, wanted == 4 ? &parts[3] : nullptr, number});
  }
}

enum class Notation : std::uint8_t { log, edn, json };

Notation notation_of(std::string_view text) {
  const std::size_t start = text.find_first_not_of(" \t\r\n[(");
  const std::string_view rest = text.substr(std::min(start, text.size()));
  if (rest.starts_with('{')) {
    const std::size_t key = rest.find_first_not_of(" \t\r\n", 1);
    return key != nowhere && rest[key] == '"' ? Notation::json : Notation::edn;
  }
  const bool is_tagged = rest.starts_with('#') && !rest.starts_with("# ");
  return rest.starts_with(';') || is_tagged ? Notation::edn : Notation::log;
}

}  // namespace

Entries read_entries(std::string_view text) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  if (const std::size_t zero = text.find('\0'); zero != nowhere) {
    throw InputError("there is a zero byte; if the file is UTF-16, save it as UTF-8",
                     1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, zero), '\n')));
  }
  if (text.find('\n') >= text.size() - 1 && std::ranges::count(text, '\r') > 1) {
    throw InputError("the lines end in carriage returns alone; save the file with LF or CRLF");
  }
  Pairing pairing;
  const DatumSink sink = [&pairing](const Datum& map, std::size_t line) {
    pairing.add_map(map, line);
  };
  switch (notation_of(text)) {
    case Notation::log:
      read_log(text, pairing);
      if (pairing.result.entries.empty() && text.find("\n{") != nowhere) {
        throw InputError("this is no log, and nothing may stand before the first map", 1);
      }
      break;
    case Notation::edn:
      read_edn(text, sink);
      break;
    case Notation::json:
      read_json(text, sink);
      break;
  }
  if (pairing.result.entries.empty()) {
    throw InputError("found no operations; expected a Jepsen log, an EDN history or JSON lines");
  }
  return std::move(pairing.result);
}

}  // namespace simcheck::detail::history::files
