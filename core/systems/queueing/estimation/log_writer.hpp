#pragma once

#include <cstdio>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include <simcheck/core/systems/queueing/engine/element.hpp>

namespace simcheck::queueing::detail::estimation {

/// Text as a field of CSV: quoted if need be, and with an apostrophe before anything that a
/// spreadsheet would take for a formula.
std::string csv_field(std::string_view text);

/// Writes what the loggers of one replication see, as it happens, to files that it creates.
class LogWriter final : public engine::Observer {
 public:
  /// `suffix` goes before each name's extension. Throws InputError if a file exists.
  LogWriter(const Layout& layout, const std::string& folder, const std::string& suffix);

  void notice(engine::Happening what, const engine::Element& where,
              const engine::Job* job) override;

  /// Throws InputError if anything could not be written.
  void finish();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  struct Log {
    std::FILE* file = nullptr;
    double last = 0;
    std::vector<double> last_of_class;
  };

  std::map<std::string, std::unique_ptr<std::FILE, Closer>> files_;  // Loggers may share one.
  std::vector<Log> logs_;                                            // By node.
};

}  // namespace simcheck::queueing::detail::estimation
