#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/history/files/report.hpp>
#include <simcheck/properties/history/history.hpp>
#include <simcheck/properties/history/specs.hpp>

// What a file's functions and values mean to each built-in specification.
namespace simcheck::detail::history {
namespace {

using Symbol = std::uint32_t;

/// Numbers for values, which are quicker to copy and to hash. Nil is 0.
class Symbols {
 public:
  Symbols() { of("nil"); }

  Symbol of(const Datum& value) { return of(value.spelling()); }
  Symbol of(const std::string& spelling) {
    const auto [found, is_new] = symbols_.try_emplace(spelling, static_cast<Symbol>(texts_.size()));
    if (is_new) texts_.push_back(&found->first);
    return found->second;
  }

  [[nodiscard]] const std::string& text(Symbol symbol) const { return *texts_[symbol]; }

 private:
  std::unordered_map<std::string, Symbol> symbols_;
  std::vector<const std::string*> texts_;
};

bool is_nil(const Datum& value) { return value.kind == Datum::Kind::nil; }
bool is_read(const Entry& entry) { return entry.function == "read" || entry.function == "get"; }
bool is_write(const Entry& entry) { return entry.function == "write" || entry.function == "put"; }

std::optional<bool> truth_of(const Datum& value) {
  const std::string name = value.kind == Datum::Kind::word ? value.name() : "";
  return name == "true" || name == "false" ? std::optional(name == "true") : std::nullopt;
}

/// Some clients learn what they wrote only when they have written it.
const Datum& written(const Entry& entry) {
  return is_nil(entry.argument) ? entry.result : entry.argument;
}

[[noreturn]] void refuse_function(const Entry& entry, std::string_view known) {
  throw InputError(fmt::format("the function {} is none of {}; is --spec right?",
                               fields::excerpt(entry.function), known),
                   entry.line);
}

[[noreturn]] void refuse_value(const Datum& value, std::string_view wanted, std::size_t line) {
  throw InputError(
      fmt::format("expected {}, but found {}", wanted, fields::excerpt(value.spelling())), line);
}

/// Jepsen's independent keys make every value a pair of a key and the true value.
void unwrap_keys(std::vector<Entry>& entries) {
  for (Entry& entry : entries) {
    if (entry.key) continue;
    if (!entry.argument.is_pair()) {
      refuse_value(entry.argument, "a 'key', or a value of the form [key value]", entry.line);
    }
    entry.key = entry.argument.items[0].spelling();
    entry.argument = Datum(std::move(entry.argument.items[1]));
    if (entry.result.is_pair() && entry.result.items[0].spelling() == entry.key) {
      entry.result = Datum(std::move(entry.result.items[1]));
    } else if (entry.ending == Entry::Ending::done && is_read(entry)) {
      refuse_value(entry.result, fmt::format("[{} value]", fields::excerpt(*entry.key)),
                   entry.ending_line);
    }
  }
}

/// Reads and dequeues take no argument, so `[key nil]` gives such a history away.
bool has_wrapped_keys(const std::vector<Entry>& entries) {
  return std::ranges::any_of(entries, [](const Entry& entry) {
    return (is_read(entry) || entry.function == "dequeue") && !entry.key &&
           entry.argument.is_pair() && is_nil(entry.argument.items[1]);
  });
}

struct RegisterDialect {
  using Spec = spec::Register<Symbol>;

  Spec::Input input(const Entry& entry) {
    if (is_read(entry)) return Spec::read();
    if (is_write(entry)) return Spec::write(symbols.of(written(entry)));
    if (entry.function != "cas") refuse_function(entry, "read, write and cas");
    if (!entry.argument.is_pair()) refuse_value(entry.argument, "[old new]", entry.line);
    const Symbol expected = symbols.of(entry.argument.items[0]);
    return Spec::compare_and_set(expected, symbols.of(entry.argument.items[1]));
  }

  Spec::Output output(const Entry& entry) {
    if (is_read(entry)) return symbols.of(entry.result);
    return is_write(entry) ? Spec::Output() : truth_of(entry.result).value_or(true);
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    if (const Symbol* value = std::get_if<Symbol>(&output)) return symbols.text(*value);
    return Spec::describe({}, output);
  }

  Symbols symbols;
};

struct KeyValueDialect {
  using Spec = spec::KeyValue<std::monostate>;  // Keys are the history's objects.

  [[nodiscard]] Spec::Input input(const Entry& entry) const {
    if (is_read(entry)) return Spec::get({});
    if (!is_write(entry) && entry.function != "append") {
      refuse_function(entry, "get, put and append");
    }
    std::string value = text_in(written(entry), entry.line);
    return is_write(entry) ? Spec::put({}, std::move(value)) : Spec::append({}, std::move(value));
  }

  [[nodiscard]] Spec::Output output(const Entry& entry) const {
    return is_read(entry) ? text_in(entry.result, entry.ending_line) : "";
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    return has_appends || output.empty() ? Datum{Datum::Kind::string, output}.spelling() : output;
  }

  [[nodiscard]] std::string text_in(const Datum& value, std::size_t line) const {
    const bool is_string = value.kind == Datum::Kind::string;
    if (is_nil(value) || (is_string && (has_appends || value.text.empty()))) return value.text;
    if (has_appends) refuse_value(value, "a string, as the history has appends", line);
    return value.spelling();
  }

  bool has_appends = false;
};

struct QueueDialect {
  using Spec = spec::Queue<Symbol>;

  Spec::Input input(const Entry& entry) {
    if (entry.function == "dequeue") return Spec::dequeue();
    if (entry.function != "enqueue") refuse_function(entry, "enqueue and dequeue");
    if (is_nil(written(entry))) refuse_value({}, "an element to enqueue", entry.line);
    return Spec::enqueue(symbols.of(written(entry)));
  }

  Spec::Output output(const Entry& entry) {
    if (entry.function == "enqueue" || is_nil(entry.result)) return std::nullopt;
    return symbols.of(entry.result);
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    return symbols.text(output.value_or(0));
  }

  Symbols symbols;
};

struct SetDialect {
  using Spec = spec::Set<Symbol>;

  static bool is_lookup(const Entry& entry) {
    return entry.function == "contains" || entry.function == "contains?";
  }

  Spec::Input input(const Entry& entry) {
    if (is_read(entry)) return Spec::read();
    if (is_lookup(entry)) return Spec::contains(symbols.of(entry.argument));
    if (entry.function == "add") return Spec::add(symbols.of(written(entry)));
    if (entry.function != "remove") refuse_function(entry, "add, remove, contains and read");
    return Spec::remove(symbols.of(written(entry)));
  }

  Spec::Output output(const Entry& entry) {
    const Datum& result = entry.result;
    if (is_lookup(entry)) {
      const std::optional<bool> found = truth_of(result.is_pair() ? result.items[1] : result);
      if (!found) refuse_value(result, "true or false", entry.ending_line);
      return *found;
    }
    if (!is_read(entry)) return {};
    if (!is_nil(result) && result.kind != Datum::Kind::list && result.kind != Datum::Kind::set) {
      refuse_value(result, "a set or a list of elements", entry.ending_line);
    }
    std::vector<Symbol> elements;
    elements.reserve(result.items.size());
    for (const Datum& element : result.items) elements.push_back(symbols.of(element));
    std::ranges::sort(elements);
    return elements;
  }

  [[nodiscard]] std::string show(const Spec::Output& output) const {
    const auto* all = std::get_if<std::vector<Symbol>>(&output);
    if (all == nullptr) return Spec::describe({}, output);
    std::vector<std::string_view> texts;
    for (const Symbol element : *all) texts.emplace_back(symbols.text(element));
    return fmt::format("#{{{}}}", fmt::join(texts, " "));
  }

  Symbols symbols;
};

template <class Dialect>
void check_as(Dialect dialect, HistoryReport& report, HistoryBudget budget) {
  History<typename Dialect::Spec> history;
  Symbols keys;
  for (const std::uint32_t id : report.file.events) {
    const Entry& entry = report.file.entries[id];
    if (id == history.operations().size()) {
      history.invoke({}, dialect.input(entry), entry.key ? keys.of(*entry.key) : 0);
    } else if (entry.ending == Entry::Ending::done) {
      history.done(id, dialect.output(entry));
    } else {
      history.refused(id);
    }
  }
  report.linearization = history.check(budget);
  if (report.linearization.culprit && report.linearization.culprit_is_exact) {
    report.expected = dialect.show(history.expected(report.linearization));
  }
}

}  // namespace

HistoryReport check_history(std::string_view text, BuiltInSpec spec, HistoryBudget budget) {
  HistoryReport report{.file = read_entries(text)};
  std::vector<Entry>& entries = report.file.entries;
  if (spec == BuiltInSpec::key_value || has_wrapped_keys(entries)) unwrap_keys(entries);
  switch (spec) {
    case BuiltInSpec::cas_register:
      check_as(RegisterDialect(), report, budget);
      break;
    case BuiltInSpec::key_value:
      check_as(KeyValueDialect{std::ranges::count(entries, "append", &Entry::function) > 0}, report,
               budget);
      break;
    case BuiltInSpec::queue:
      check_as(QueueDialect(), report, budget);
      break;
    case BuiltInSpec::set:
      check_as(SetDialect(), report, budget);
      break;
  }
  return report;
}

}  // namespace simcheck::detail::history
