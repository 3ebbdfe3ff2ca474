#pragma once

#include <sqlite3.h>

#include <memory>
#include <string>
#include <vector>

namespace sqlite {

/// A connection through the default VFS. It keeps its first error and then does nothing more, so
/// that a series of statements needs only one test.
class Connection {
 public:
  using Row = std::vector<std::string>;

  explicit Connection(const char* path) {
    sqlite3* handle = nullptr;
    const int result = sqlite3_open_v2(
        path, &handle, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI, nullptr);
    handle_.reset(handle);
    if (result != SQLITE_OK) error_ = sqlite3_errstr(result);
  }

  /// Runs statements, and returns the rows that they give.
  std::vector<Row> run(const std::string& sql) {
    std::vector<Row> rows;
    if (error_.empty() && sqlite3_exec(handle_.get(), sql.c_str(), add_row, &rows, nullptr) != 0) {
      error_ = sqlite3_errmsg(handle_.get());
    }
    return rows;
  }

  /// The first column of the first row; empty if there is none.
  std::string ask(const std::string& sql) {
    const std::vector<Row> rows = run(sql);
    return rows.empty() ? "" : rows.front().front();
  }

  /// Empty if there has been none.
  [[nodiscard]] const std::string& error() const { return error_; }

 private:
  struct Close {
    void operator()(sqlite3* handle) const { sqlite3_close(handle); }
  };

  static int add_row(void* rows, int count, char** columns, char** /*names*/) {
    Row& row = static_cast<std::vector<Row>*>(rows)->emplace_back();
    for (int i = 0; i < count; ++i) row.emplace_back(columns[i] != nullptr ? columns[i] : "NULL");
    return SQLITE_OK;
  }

  std::unique_ptr<sqlite3, Close> handle_;
  std::string error_;
};

}  // namespace sqlite
