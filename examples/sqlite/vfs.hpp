#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <optional>

#include <simcheck/disk.hpp>

namespace sqlite {

/// SQLite's interface to the operating system, on a simulated disk and for one connection.
class Vfs {
 public:
  explicit Vfs(simcheck::Disk& disk);
  Vfs(const Vfs&) = delete;
  Vfs& operator=(const Vfs&) = delete;

  [[nodiscard]] static const char* path() { return "db"; }

  /// Lets SQLite reach the disk while `code` runs. At other times, and once the process has
  /// crashed, every call gives an I/O error, on which SQLite unwinds and frees its memory.
  void run(simcheck::Step& step, simcheck::DiskBudget& budget, const std::function<void()>& code);
  static void run_after_crash(const std::function<void()>& code) { code(); }

 private:
  class File;
  class Turn;

  int open(const char* path, sqlite3_file* storage, int flags, int* flags_granted);
  int remove(const char* path, int sync_directory);
  int access(const char* path, int flags, int* result);
  int randomness(int size, char* bytes);

  /// Makes a member into a method of `sqlite3_vfs`.
  template <auto Member, class... Arguments>
  static int hook(sqlite3_vfs* vfs, Arguments... arguments) {
    return (static_cast<Vfs*>(vfs->pAppData)->*Member)(arguments...);
  }

  [[nodiscard]] bool is_dead() const { return !io_ || disk_->fenced(); }

  sqlite3_vfs hooks_ = {};
  simcheck::Disk* disk_;
  std::optional<simcheck::DiskIo> io_;
  simcheck::Random random_;
};

}  // namespace sqlite
