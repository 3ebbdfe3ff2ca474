#include <leveldb/db.h>

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include <simcheck/files.hpp>

// An application that puts numbered values under a few keys, while its machine crashes. LevelDB is
// Debian's binary, with its own POSIX Env and its background thread.
namespace {

class LevelDbTest {
 public:
  struct Plan {
    bool sync = true;
    std::uint32_t puts = 4;  // In each round.
    // LevelDB starts a new log after 64 KiB, so only large values reach its background thread.
    std::uint32_t kilobytes = 0;
    simcheck::DiskRules disk = simcheck::DiskRules::ext4();
    simcheck::FileFaults faults;
    simcheck::ThreadOptions threads;
    SIMCHECK_FIELDS(fixed(sync), range(puts, 1, 10), range(kilobytes, 0, 40), fixed(disk), faults,
                    threads)
  };

  static constexpr const char* directory = "/data";
  static constexpr int rounds = 2;

  explicit LevelDbTest(const Plan& plan) : plan_(&plan) {}

  void workload(simcheck::Step& step) {
    const std::unique_ptr<leveldb::DB> database = open(step);
    if (!database) return;
    leveldb::WriteOptions options;
    options.sync = plan_->sync;
    for (std::uint32_t count = 0; count < plan_->puts; ++count) {
      const std::string key = "key" + std::to_string(step.one_of("key", keys));
      const int number = ++last_put_;
      const leveldb::Status status = database->Put(options, key, value_for(key, number));
      if (!step.always("writes", status.ok(), "{}", status.ToString())) return;
      acknowledged_[key] = number;
    }
  }

  void recover(simcheck::Step& step) {
    const std::unique_ptr<leveldb::DB> database = open(step);
    if (!database) return;
    leveldb::ReadOptions options;
    options.verify_checksums = true;
    std::map<std::string, int> found;
    const std::unique_ptr<leveldb::Iterator> entry(database->NewIterator(options));
    for (entry->SeekToFirst(); entry->Valid(); entry->Next()) {
      const std::string key = entry->key().ToString();
      const std::string value = entry->value().ToString();
      found[key] = std::stoi(value);
      step.always("intact", value == value_for(key, found[key]), "{} has a damaged value", key);
    }
    step.always("intact", entry->status().ok(), "{}", entry->status().ToString());
    for (const auto& [key, number] : acknowledged_) {
      step.always("no-lost-write", found[key] >= number,
                  "put {} to {} was acknowledged, and the key has put {}", number, key, found[key]);
    }
  }

 private:
  static constexpr std::size_t keys = 4;

  static std::unique_ptr<leveldb::DB> open(simcheck::Step& step) {
    leveldb::Options options;
    options.create_if_missing = true;
    options.write_buffer_size = std::size_t{64} << 10;  // The least that LevelDB takes.
    leveldb::DB* database = nullptr;
    const leveldb::Status status = leveldb::DB::Open(options, directory, &database);
    step.always("opens", status.ok(), "{}", status.ToString());
    return std::unique_ptr<leveldb::DB>(database);
  }

  [[nodiscard]] std::string value_for(const std::string& key, int number) const {
    return fmt::format("{} {}", number, key) +
           std::string(std::size_t{plan_->kilobytes} << 10, static_cast<char>('a' + (number % 26)));
  }

  const Plan* plan_;
  int last_put_ = 0;
  std::map<std::string, int> acknowledged_;
};

}  // namespace

SIMCHECK_MODEL(simcheck::ThreadedCrashTest<LevelDbTest>, "leveldb")
    .summary("Debian's LevelDB on its own Env, with its background thread, under power loss");
