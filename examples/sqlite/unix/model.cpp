#include <sqlite3.h>

#include <functional>

#include <simcheck/files.hpp>

#include "../database.hpp"

namespace sqlite {

/// SQLite's own VFS for Unix, with its locks and its shared memory, on a mount.
class UnixVfs {
 public:
  explicit UnixVfs(simcheck::Disk& disk) : disk_(&disk) {}

  [[nodiscard]] const char* path() const {
    return disk_->settings().powersafe_overwrite ? "/data/db" : "file:/data/db?psow=0";
  }

  /// SQLite salts its journals from one random generator, which would seed itself from the system.
  void run(simcheck::Step& step, simcheck::DiskBudget& budget, const std::function<void()>& code) {
    sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, step.number(), nullptr);
    mount_.run(disk_->io(step, budget), code);
    sqlite3_test_control(SQLITE_TESTCTRL_PRNG_SEED, 0, nullptr);
  }

  void run_after_crash(const std::function<void()>& code) { mount_.run_after_crash(*disk_, code); }

 private:
  simcheck::Disk* disk_;
  simcheck::Mount mount_{"/data"};
};

}  // namespace sqlite

SIMCHECK_MODEL(sqlite::Database<sqlite::UnixVfs>, "sqlite-unix")
    .summary("Debian's SQLite on its own VFS, under power loss");
