#include <sys/stat.h>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/systems/queueing/formats/reading.hpp>
#include <simcheck/core/systems/queueing/network/distribution.hpp>

namespace simcheck::queueing {
namespace detail::formats {
namespace {

constexpr std::string_view blanks = " \t\r\n";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

bool is_utf16(std::string_view text) {
  return text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF");
}

std::vector<double> numbers_in(std::string_view text) {
  if (is_utf16(text)) refuse("the file is in UTF-16; save it as UTF-8");
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<double> numbers;
  for (std::size_t start = text.find_first_not_of(blanks); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(blanks, start);
    const std::string_view word = text.substr(start, end - start);
    const std::optional<double> number = real_from(word);
    if (!number || *number < 0) {
      throw InputError(
          fmt::format("expected a time that is not negative, found {}", excerpt(word)),
          1 + static_cast<std::size_t>(std::ranges::count(text.substr(0, start), '\n')));
    }
    if (numbers.size() == max_table) refuse("more than the limit of {} numbers", max_table);
    numbers.push_back(*number);
    start = text.find_first_not_of(blanks, end);
  }
  return numbers;
}

}  // namespace

std::optional<double> real_from(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  text = text.substr(0, text.find_last_not_of(blanks) + 1);
  if (text.starts_with('+')) text.remove_prefix(1);
  const std::optional<double> number = simcheck::detail::text::parse_number<double>(text);
  return number && std::isnan(*number) ? std::nullopt : number;
}

std::optional<std::size_t> count_from(double number) {
  if (number < 0 || number > 0x1p53 || number != std::floor(number)) return std::nullopt;
  return static_cast<std::size_t>(number);
}

std::optional<std::size_t> limit_from(double number) {
  constexpr double largest_java_int = 2147483647;
  return number == -1 || number >= largest_java_int ? unlimited : count_from(number);
}

void Names::add(const std::string& name) {
  if (!indices_.emplace(name, indices_.size()).second)
    refuse("there is already a {} named {}", noun_, excerpt(name));
}

std::size_t Names::index_of(std::string_view name) const {
  const auto found = indices_.find(name);
  if (found == indices_.end()) refuse("there is no {} named {}", noun_, excerpt(name));
  return found->second;
}

void Warnings::add(const std::string& place, std::string_view what) {
  const auto [entry, is_new] = positions_.try_emplace(std::string(what), entries_.size());
  if (is_new) entries_.push_back({fmt::format("{}: {}", place, what)});
  ++entries_[entry->second].places;
}

std::vector<std::string> Warnings::lines() const {
  std::vector<std::string> all;
  all.reserve(entries_.size());
  for (const auto& [first, places] : entries_) {
    all.push_back(places == 1 ? first : fmt::format("{} (and in {} more)", first, places - 1));
  }
  return all;
}

Law LawStore::admit(Law law) {
  constexpr std::size_t most = 4 * max_table;
  numbers_ += law ? law->facts.numbers_kept : 0;
  if (numbers_ > most) refuse("the laws of one model may tabulate at most {} numbers", most);
  return law;
}

Law LawStore::trace(const std::string& file) {
  Law& known = traces_[file];
  if (known) return known;
  const std::string text = (*load_)(file);
  known = simcheck::detail::base::blaming(simcheck::detail::text::printable(file),
                                          [&] { return admit(law::trace(numbers_in(text))); });
  return known;
}

void RegionLimits::add_to(Region& region) const {
  if (total_memory != never) region.constraints.push_back({sizes, total_memory});
  const auto limit_class = [&](std::size_t job_class, double cost, double bound) {
    if (bound == never) return;
    region.constraints.push_back({std::vector<double>(sizes.size()), bound});
    region.constraints.back().costs[job_class] = cost;
  };
  for (std::size_t r = 0; r < sizes.size(); ++r) {
    require_not_negative("the size of a class", sizes[r]);
    limit_class(r, 1, jobs[r]);
    limit_class(r, sizes[r], memory[r]);
  }
}

}  // namespace detail::formats

Network read_network(const std::string& path) {
  using namespace detail;
  using namespace detail::formats;
  const std::string text = simcheck::detail::codec::read_file(path, max_model_bytes);
  const TraceLoader load = [&path](const std::string& name) {
    const std::string file =
        name.starts_with('/') ? name : path.substr(0, path.rfind('/') + 1) + name;
    struct stat status = {};
    if (::stat(file.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
      refuse("the trace {} is not a regular file", excerpt(name));
    }
    return simcheck::detail::codec::read_file(file, max_trace_bytes);
  };
  return simcheck::detail::base::blaming(path, [&] {
    if (is_utf16(text)) refuse("the file is in UTF-16; save it as UTF-8");
    const std::size_t first = text.find_first_not_of(
        blanks, text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
    if (first == std::string::npos) refuse("the file is empty");
    if (text[first] == '<') return read_jsimg(text, load);
    if (text[first] != '{')
      refuse("expected LINE's JSON, which starts with {{, or JMT's XML, which starts with <");
    return read_line_json(text, load);
  });
}

}  // namespace simcheck::queueing
