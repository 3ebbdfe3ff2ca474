#pragma once

#include <fmt/format.h>

#include <array>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <simcheck/disk.hpp>
#include <simcheck/simcheck.hpp>

#include "connection.hpp"

// An application that changes one table in transactions, while its machine crashes. Each time it
// opens the database, it must find what one of its commits left, and none older than the last that
// was acknowledged.
namespace sqlite {

enum class Journal : std::uint8_t { wal, delete_, truncate, persist, memory };
enum class Synchronous : std::uint8_t { off, normal, full, extra };

/// `Files` is the VFS that takes SQLite to the disk.
template <class Files>
class Database {
 public:
  struct Plan {
    Journal journal = Journal::wal;
    Synchronous synchronous = Synchronous::full;
    simcheck::DiskProfile disk = simcheck::DiskProfile::posix;

    // SQLite is meant to cope with any of these.
    bool tears_within_sectors = false;
    bool tears_ruin_sectors = false;
    bool garbage = false;

    // Both are small, so that pages spill before a commit and the log is used again and again.
    std::uint32_t cache_pages = 10;
    std::uint32_t checkpoint_pages = 20;

    // If false, nothing crashes while the database is first made.
    bool crashes_in_creation = true;

    SIMCHECK_FIELDS(fixed(journal), fixed(synchronous), fixed(disk), tears_within_sectors,
                    tears_ruin_sectors, garbage, range(cache_pages, 1, 40),
                    range(checkpoint_pages, 1, 60), fixed(crashes_in_creation))
  };

  explicit Database(const Plan& plan)
      : plan_(plan),
        disk_({.profile = plan.disk,
               .atomic_sectors = !plan.tears_within_sectors,
               .powersafe_overwrite = !plan.tears_ruin_sectors,
               .garbage = plan.garbage}),
        vfs_(disk_) {}
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database() { drop_connection(); }

  static std::uint64_t max_steps() { return 40; }

  void start(simcheck::Step& step) const {
    simcheck::Disk::declare_faults(step, budget_);
    using enum simcheck::PropertyKind;
    step.declare(always, "intact");
    step.declare(always, "atomic");
    step.declare(always, "no-lost-commit");
    step.declare(sometimes, "interrupted-commit-undone");
    step.declare(sometimes, "commit-survives-power-loss");
  }

  void actions(simcheck::Actions& enabled) const {
    enabled.add_fault("power-loss");
    if (!connection_) {
      enabled.add("open");
      return;
    }
    enabled.add_fault("kill");
    enabled.add("put");
    enabled.add("erase");
    if (in_transaction_) {
      enabled.add("commit");
      enabled.add("rollback");
    } else {
      enabled.add("close");
    }
  }

  void apply(const simcheck::Action& action, simcheck::Step& step) {
    if (!action.fault) use(action, step);
    if (action.fault || disk_.fenced()) {
      // A crash between two disk operations is of either kind.
      const bool power_stays_on = action.fault ? action.is("kill") : step.flip("kill", {1, 4});
      crash(power_stays_on, step);
    }
  }

  /// The files' hashes let the harness see if two runs of a record write different bytes.
  [[nodiscard]] auto observe() const {
    View view{connection_.has_value(), in_transaction_, commits_.size() - 1, acknowledged_};
    for (const char* file : {"db", "db-journal", "db-wal"}) {
      if (const auto bytes = disk_.peek(file)) {
        view.files[file] = fmt::format("{} bytes, hash {:04x}", bytes->size(),
                                       std::hash<std::string_view>()(*bytes) & 0xffff);
      }
    }
    return view;
  }

 private:
  using Table = std::map<std::int64_t, std::string>;

  struct View {
    bool open = false;
    bool in_transaction = false;
    std::size_t commits = 0;
    std::size_t acknowledged = 0;
    std::map<std::string, std::string> files = {};
    SIMCHECK_FIELDS(open, in_transaction, commits, acknowledged, files)
  };

  static constexpr std::int64_t last_key = 11;
  static constexpr std::int64_t longest_value = 1500;  // About three pages.

  void use(const simcheck::Action& action, simcheck::Step& step) {
    simcheck::DiskBudget no_faults;
    const bool is_spared = !plan_.crashes_in_creation && !disk_.peek("db");
    vfs_.run(step, is_spared ? no_faults : budget_, [&] {
      if (action.is("open")) open(step);
      if (action.is("put")) put(step);
      if (action.is("erase")) erase(step);
      if (action.is("commit")) commit(step);
      if (action.is("rollback")) rollback();
      if (action.is("close")) connection_.reset();
    });
    if (connection_ && !disk_.fenced()) {
      step.always("intact", connection_->error().empty(), "{}", connection_->error());
    }
  }

  void open(simcheck::Step& step) {
    constexpr std::array journals = {"wal", "delete", "truncate", "persist", "memory"};
    Connection& connection = connection_.emplace(vfs_.path());
    connection.run(fmt::format(
        "PRAGMA page_size = 512; PRAGMA temp_store = memory; PRAGMA synchronous = {};"
        "PRAGMA journal_mode = {}; PRAGMA cache_size = {}; PRAGMA wal_autocheckpoint = {};"
        "BEGIN; CREATE TABLE IF NOT EXISTS item(key INTEGER PRIMARY KEY, value TEXT);"
        "CREATE INDEX IF NOT EXISTS by_value ON item(value); COMMIT",
        static_cast<int>(plan_.synchronous), journals.at(static_cast<std::size_t>(plan_.journal)),
        plan_.cache_pages, plan_.checkpoint_pages));

    const std::string integrity = connection.ask("PRAGMA integrity_check(1)");
    const std::string number = connection.ask("PRAGMA user_version");
    table_.clear();
    for (const Connection::Row& row : connection.run("SELECT key, value FROM item")) {
      table_[std::stoll(row[0])] = row[1];
    }
    if (disk_.fenced() || !connection.error().empty()) return;
    current_ = static_cast<std::size_t>(std::stoll(number));
    if (step.always("intact", integrity == "ok", "{}", integrity)) judge_recovery(current_, step);
  }

  /// A commit that a crash interrupted may go either way.
  void judge_recovery(std::size_t found, simcheck::Step& step) const {
    step.output("finds-commit", found);
    step.always("atomic", found < commits_.size() && commits_[found] == table_,
                "the header names commit {}, and the table is not as that commit left it", found);
    step.always("no-lost-commit", found >= acknowledged_,
                "commit {} was acknowledged, and the database is as commit {} left it",
                acknowledged_, found);
    step.sometimes("interrupted-commit-undone", found + 1 < commits_.size());
    step.sometimes("commit-survives-power-loss", found > 0 && found <= commits_at_power_loss_);
  }

  void put(simcheck::Step& step) {
    const std::int64_t key = step.integer("key", 0, last_key);
    const auto length = static_cast<std::size_t>(step.integer("length", 0, longest_value));
    table_[key] = std::string(length, static_cast<char>('a' + (puts_++ % 26)));
    change(fmt::format("REPLACE INTO item VALUES({}, '{}')", key, table_[key]));
  }

  void erase(simcheck::Step& step) {
    const std::int64_t key = step.integer("key", 0, last_key);
    table_.erase(key);
    change(fmt::format("DELETE FROM item WHERE key = {}", key));
  }

  void change(const std::string& sql) {
    if (!std::exchange(in_transaction_, true)) connection_->run("BEGIN");
    connection_->run(sql);
  }

  /// Each commit leaves its number in the database's header.
  void commit(simcheck::Step& step) {
    const std::size_t number = commits_.size();
    commits_.push_back(table_);
    connection_->run(fmt::format("PRAGMA user_version = {}; COMMIT", number));
    in_transaction_ = false;
    if (disk_.fenced() || !connection_->error().empty()) return;
    acknowledged_ = current_ = number;
    step.output("acknowledges-commit", number);
  }

  void rollback() {
    connection_->run("ROLLBACK");
    in_transaction_ = false;
    table_ = commits_[current_];
  }

  void drop_connection() {
    if (connection_) vfs_.run_after_crash([this] { connection_.reset(); });
  }

  void crash(bool power_stays_on, simcheck::Step& step) {
    drop_connection();
    in_transaction_ = false;
    if (power_stays_on) {
      disk_.end_process();
    } else {
      disk_.lose_power(step, budget_);
      commits_at_power_loss_ = commits_.size() - 1;
    }
  }

  Plan plan_;
  simcheck::DiskBudget budget_{.crashes = 4, .damage = 8};
  simcheck::Disk disk_;
  Files vfs_;
  std::optional<Connection> connection_;
  bool in_transaction_ = false;

  // What the database should hold.
  Table table_;
  std::vector<Table> commits_ = {Table()};  // Each one that was begun, after the empty database.
  std::size_t current_ = 0;                 // The one that the connection builds on.
  std::size_t acknowledged_ = 0;
  std::size_t commits_at_power_loss_ = 0;
  std::size_t puts_ = 0;
};

}  // namespace sqlite
