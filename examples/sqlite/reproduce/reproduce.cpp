// Shows the two known failures of the `sqlite` model without simcheck: on SQLite's own VFS, with
// real files in a temporary directory. It watches SQLite's syncs, and prepares the files as a crash
// could have left them. It exits with 0 if both failures appear.

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <string>

#include "../connection.hpp"

namespace {

namespace fs = std::filesystem;
using Files = std::map<std::string, std::string>;
using sqlite::Connection;

std::function<void(const std::string& name)> on_sync;

Files read_files() {
  Files files;
  for (const char* name : {"db", "db-journal", "db-wal"}) {
    if (!fs::exists(name)) continue;
    std::ostringstream bytes;
    bytes << std::ifstream(name, std::ios::binary).rdbuf();
    files[name] = bytes.str();
  }
  return files;
}

void prepare(const Files& files) {
  for (const char* name : {"db", "db-journal", "db-wal", "db-shm"}) fs::remove(name);
  for (const auto& [name, bytes] : files) std::ofstream(name, std::ios::binary) << bytes;
}

/// The number that the last commit left in the header, or an error.
std::string version_in(const Files& files) {
  prepare(files);
  Connection connection("db");
  const std::string version = connection.ask("PRAGMA user_version");
  return connection.error().empty() ? version : connection.error();
}

/// Commits a version, and returns the files as they were at the commit's last sync of the log.
Files commit_without_powersafe_overwrite(const Files& files, int version) {
  prepare(files);
  Files durable;
  Connection connection("file:db?psow=0");
  connection.run("PRAGMA synchronous = full; PRAGMA journal_mode = wal");
  on_sync = [&durable](const std::string& name) {
    if (name == "db-wal") durable = read_files();
  };
  connection.run("PRAGMA user_version = " + std::to_string(version));
  on_sync = nullptr;
  return durable;
}

bool loses_a_commit() {
  constexpr std::size_t sector = 4096;  // What the VFS tells SQLite.
  Files first = commit_without_powersafe_overwrite({}, 1);
  const std::string before = version_in(first);
  std::string& log = first["db-wal"];
  std::cout << "After commit 1 and a power loss, the log has " << log.size()
            << " bytes, and the version is " << before << ".\n";

  const std::string next = commit_without_powersafe_overwrite(first, 2)["db-wal"];
  const auto changed = static_cast<std::size_t>(std::ranges::mismatch(log, next).in1 - log.begin());
  const std::size_t start = changed - (changed % sector);
  log.replace(start, sector, sector, '?');
  const std::string after = version_in(first);
  std::cout << "Commit 2 writes to byte " << changed << ". If a power loss ruins the sector at "
            << start << ", the version is " << after << ".\n\n";
  return before == "1" && after == "0";
}

bool leaves_no_database() {
  prepare({});
  Files torn;
  on_sync = [&torn](const std::string& name) {
    if (name == "db") torn = read_files();
  };
  Connection("db").run("PRAGMA synchronous = extra; PRAGMA user_version = 1");
  on_sync = nullptr;
  torn["db"].resize(10);
  const std::string with_journal = version_in(torn);
  std::cout << "A power loss tears the first page. With the journal, the version is "
            << with_journal << ".\n";

  // That recovery empties the database and then syncs it. A kill comes between the two.
  prepare({{"db", ""}, {"db-journal", torn["db-journal"]}});
  int syncs = 0;
  on_sync = [&syncs](const std::string& name) { syncs += name == "db" ? 1 : 0; };
  Connection("db").run("PRAGMA synchronous = extra; PRAGMA user_version");
  on_sync = nullptr;
  const bool has_journal = fs::exists("db-journal");
  std::cout << "After a kill in that recovery, the next one " << (has_journal ? "keeps" : "removes")
            << " the journal, with " << syncs << " syncs of the database.\n";

  const std::string without_journal = version_in({{"db", torn["db"]}});
  std::cout << "If a power loss then undoes the truncation: " << without_journal << ".\n";
  return with_journal == "0" && !has_journal && syncs == 0 &&
         without_journal == "file is not a database";
}

}  // namespace

// SQLite calls one of these two in place of the C library's.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
extern "C" int fsync(int descriptor) {
  if (on_sync) on_sync(fs::read_symlink("/proc/self/fd/" + std::to_string(descriptor)).filename());
  return 0;
}

extern "C" int fdatasync(int descriptor) { return fsync(descriptor); }
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int main() {
  std::string directory = fs::temp_directory_path() / "sqlite-reproduce-XXXXXX";
  if (mkdtemp(directory.data()) == nullptr) return EXIT_FAILURE;
  fs::current_path(directory);
  const bool first = loses_a_commit();
  const bool second = leaves_no_database();
  fs::remove_all(directory);
  return first && second ? EXIT_SUCCESS : EXIT_FAILURE;
}
