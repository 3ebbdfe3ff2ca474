#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <system_error>
#include <vector>

#include <simcheck/files.hpp>

#include "log.hpp"

namespace wal {

/// Appends numbered records, and now and then drops the oldest. A recovery must find every record
/// that was acknowledged or that an earlier recovery found, and nothing that was never appended.
class LogTest {
 public:
  using Bug = wal::Bug;

  struct Plan {
    std::uint32_t appends = 2;  // In each round.
    std::uint32_t record_size = 4;
    bool drops = true;
    simcheck::DiskRules disk;
    simcheck::FileFaults faults = {.short_writes = 1, .interrupts = 1, .errors = 1, .full = 1};
    SIMCHECK_FIELDS(range(appends, 1, 8), range(record_size, 4, 600), drops, disk, faults)
  };

  static constexpr const char* directory = "/data";
  static constexpr int rounds = 2;

  LogTest(const Plan& plan, Bug bug) : plan_(plan), bug_(bug) {}

  void workload(simcheck::Step& step) {
    try {
      write(directory);
    } catch (const std::system_error& error) {
      step.log("the log gives up: {}", error.what());
    }
  }

  void write(const char* path) {
    Log log(path, bug_);
    for (std::uint32_t count = 0; count < plan_.appends; ++count) {
      const std::string record = next_record();
      log.append(record);
      promised_.push_back(record);
    }
    if (!plan_.drops) return;
    std::erase(promised_, log.records().front());
    log.drop_oldest(1);
  }

  void recover(simcheck::Step& step) {
    std::vector<std::string> found;
    try {
      found = Log(directory, bug_).records();
    } catch (const std::system_error& error) {
      step.log("the log gives up: {}", error.what());
      return;
    }
    for (const std::string& record : found) {
      step.always("no-invented-record", std::ranges::count(appended_, record) == 1,
                  "a record of {} bytes was never appended", record.size());
    }
    for (const std::string& record : promised_) {
      step.always("no-lost-record", std::ranges::count(found, record) == 1, "record {:.3} is lost",
                  record);
    }
    promised_ = found;
  }

 private:
  std::string next_record() {
    std::string record = fmt::format("{:03}", appended_.size() + 1);
    record.resize(plan_.record_size, '.');
    return appended_.emplace_back(std::move(record));
  }

  Plan plan_;
  Bug bug_;
  std::vector<std::string> appended_;
  std::vector<std::string> promised_;

 public:
  SIMCHECK_FIELDS(appended_, promised_)
};

}  // namespace wal
