// Debian's own builds of real libraries, unchanged.

#include <boost/asio/post.hpp>
#include <boost/asio/strand.hpp>
#include <boost/asio/thread_pool.hpp>
#include <leveldb/db.h>
#include <leveldb/env.h>
#include <leveldb/helpers/memenv.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <semaphore>
#include <string>
#include <thread>

#include <simcheck/threads.hpp>

namespace {

/// LevelDB's in-memory files, whose logs can be made to fail their next sync.
class FailingLogs : public leveldb::EnvWrapper {
 public:
  FailingLogs() : EnvWrapper(leveldb::NewMemEnv(leveldb::Env::Default())) {}

  leveldb::Status NewWritableFile(const std::string& name, leveldb::WritableFile** file) override {
    const leveldb::Status status = target()->NewWritableFile(name, file);
    if (status.ok() && name.ends_with(".log")) *file = new Log(*file, failing);
    return status;
  }

  std::atomic<bool> failing = false;

 private:
  class Log : public leveldb::WritableFile {
   public:
    Log(leveldb::WritableFile* file, std::atomic<bool>& fails) : file_(file), fails_(&fails) {}

    leveldb::Status Append(const leveldb::Slice& data) override { return file_->Append(data); }
    leveldb::Status Close() override { return file_->Close(); }
    leveldb::Status Flush() override { return file_->Flush(); }
    leveldb::Status Sync() override {
      return *fails_ ? leveldb::Status::IOError("the sync failed") : file_->Sync();
    }

   private:
    std::unique_ptr<leveldb::WritableFile> file_;
    std::atomic<bool>* fails_;
  };
};

// In LevelDB 1.23 an error wakes the thread in CompactRange, which then withdraws its request while
// the background thread is still using it.
void compact_during_write(bool sync_fails) {
  FailingLogs files;
  leveldb::Options options;
  options.env = &files;
  options.create_if_missing = true;
  leveldb::DB* opened = nullptr;
  const bool is_open = leveldb::DB::Open(options, "/db", &opened).ok();
  if (!simcheck::Step::current().always("opens", is_open)) return;
  const std::unique_ptr<leveldb::DB> database(opened);
  // Two tables that overlap give the compaction below some work to do.
  database->Put({}, "key", "0");
  database->CompactRange(nullptr, nullptr);
  database->Put({}, "key", "1");

  files.failing = sync_fails;
  const std::jthread writer([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    leveldb::WriteOptions synced;
    synced.sync = true;
    const bool written = database->Put(synced, "key", "2").ok();
    simcheck::Step::current().equal("reports-failed-sync", !sync_fails, written);
  });
  database->CompactRange(nullptr, nullptr);
}
SIMCHECK_THREADS("leveldb-compact-range", [] { compact_during_write(true); });
SIMCHECK_THREADS("leveldb-without-errors", [] { compact_during_write(false); });

// In libstdc++ 12 a waiter can go to sleep on a count that it read before it began to spin.
SIMCHECK_THREADS("counting-semaphore", [] {
  std::counting_semaphore<> permit(1);
  const auto use_twice = [&] {
    for (int i = 0; i < 2; ++i) {
      permit.acquire();
      permit.release();
    }
  };
  const std::jthread first(use_twice);
  const std::jthread second(use_twice);
  const std::jthread third(use_twice);
});

// A strand runs its handlers one at a time, so the counter needs no lock of its own.
SIMCHECK_THREADS("asio-strand", [] {
  boost::asio::thread_pool pool(3);
  const auto strand = boost::asio::make_strand(pool);
  int count = 0;
  for (int i = 0; i < 4; ++i) {
    boost::asio::post(pool, [&] { boost::asio::post(strand, [&] { ++count; }); });
  }
  pool.join();
  simcheck::Step::current().equal("every-handler-ran", 4, count);
});

}  // namespace
