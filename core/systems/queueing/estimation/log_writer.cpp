#include <cerrno>
#include <system_error>

#include <simcheck/core/systems/queueing/estimation/log_writer.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail::estimation {
namespace {

[[noreturn]] void refuse_log(const std::string& path) {
  const int error = errno;
  refuse("the log {} {}", simcheck::detail::text::printable(path),
         error == EEXIST ? "already exists, and simcheck replaces no file"
                         : "cannot be written: " + std::generic_category().message(error));
}

}  // namespace

std::string csv_field(std::string_view text) {
  const std::size_t first = text.find_first_not_of(' ');
  const bool is_formula =
      first != std::string_view::npos &&
      std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
  if (!is_formula && text.find_first_of(",;\"\t\r\n") == std::string_view::npos)
    return std::string(text);
  std::string field = is_formula ? "\"'" : "\"";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field + '"';
}

LogWriter::LogWriter(const Layout& layout, const std::string& folder, const std::string& suffix)
    : logs_(layout.nodes().size()) {
  for (std::size_t i = 0; i < logs_.size(); ++i) {
    const Node& node = layout.nodes()[i];
    if (node.kind != NodeKind::logger) continue;
    std::string name = node.file.empty() ? "log.csv" : node.file;
    name.insert(std::min(name.rfind('.'), name.size()), suffix);
    const std::string path = fmt::format("{}/{}", folder, name);
    auto& file = files_[path];
    if (!file) {
      // With `x`, anything of that name makes it fail, a dangling link included.
      file.reset(std::fopen(path.c_str(), "wx"));
      if (!file) refuse_log(path);
      std::fputs("time,logger,job,class,since_same_class,since_any_class\n", file.get());
    }
    logs_[i] = {file.get(), 0, std::vector<double>(layout.classes().size())};
  }
}

void LogWriter::notice(engine::Happening what, const engine::Element& where,
                       const engine::Job* job) {
  if (what != engine::Happening::log) return;
  Log& log = logs_[where.index()];
  const double now = where.now();
  const double same_class = now - std::exchange(log.last_of_class[job->job_class], now);
  const double any_class = now - std::exchange(log.last, now);
  const std::string line =
      fmt::format("{},{},{},{},{},{}\n", now, csv_field(where.node().name), job->id,
                  csv_field(where.class_of(*job).name), same_class, any_class);
  if (std::fwrite(line.data(), 1, line.size(), log.file) != line.size()) finish();
}

void LogWriter::finish() {
  for (const auto& [path, file] : files_) {
    if (std::fflush(file.get()) != 0 || std::ferror(file.get()) != 0) refuse_log(path);
  }
}

}  // namespace simcheck::queueing::detail::estimation
