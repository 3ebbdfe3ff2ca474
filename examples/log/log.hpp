#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

// A write-ahead log in ordinary C++. It knows nothing of simcheck.
namespace wal {

/// Mistakes that real logs have made. Production code would have no such parameter.
enum class Bug : std::uint8_t {
  none,
  no_file_sync,        // An append is acknowledged while it is only in the cache.
  no_directory_sync,   // A new file's name is never made durable.
  rename_before_sync,  // The rewritten log replaces the old one before its data is durable.
  keeps_torn_tail,     // New records go after the remains of a torn one, where no reader gets.
  no_checksum,         // Whatever bytes follow a plausible length pass for a record.
  retries_sync,        // A second sync succeeds, although the first has dropped the data.
  trusts_cache,        // Recovery hands out records that a killed process never synced.
};

/// Every member throws std::system_error if the disk fails. The log must then be opened again.
class Log {
 public:
  /// Reads the records that are there, and cuts off what follows the last whole one.
  explicit Log(std::filesystem::path directory, Bug bug = Bug::none);

  [[nodiscard]] const std::vector<std::string>& records() const { return records_; }
  /// The record is durable once this returns.
  void append(std::string_view record);
  /// Atomically and durably drops the oldest `count` records.
  void drop_oldest(std::size_t count);

 private:
  std::size_t read_records(std::string_view bytes);
  void rewrite(const std::vector<std::string>& records);
  void sync(const std::filesystem::path& path) const;

  std::filesystem::path directory_;
  std::filesystem::path path_;
  Bug bug_;
  std::vector<std::string> records_;
  std::ofstream out_;
};

}  // namespace wal
