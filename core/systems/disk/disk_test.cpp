#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <set>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/from_value.hpp>
#include <simcheck/core/kernel/text/scanner.hpp>
#include <simcheck/core/systems/disk/disk.hpp>

namespace simcheck {
namespace {

using namespace std::string_literals;
using enum DiskStatus;
using Outcomes = std::set<std::string>;

/// Gives every sequence of answers in turn, starting with the simplest.
class EveryAnswer final : public detail::model::ChoiceSource {
 public:
  std::int64_t answer(const detail::model::ChoiceRequest& request) override {
    if (asked_ == path_.size()) path_.emplace_back(request.low, request.high);
    return path_[asked_++].first;
  }

  bool advance() {
    asked_ = 0;
    while (!path_.empty() && path_.back().first == path_.back().second) path_.pop_back();
    if (!path_.empty()) ++path_.back().first;
    return !path_.empty();
  }

 private:
  std::vector<std::pair<std::int64_t, std::int64_t>> path_;  // Each answer, and the highest.
  std::size_t asked_ = 0;
};

struct Machine {
  Machine(const DiskSettings& settings, DiskBudget allowed, detail::model::ChoiceSource& chance)
      : disk(settings), budget(allowed) {
    context.environment.choices = &chance;
  }

  std::string lose_power() {
    disk.lose_power(step, budget);
    return files();
  }

  std::string files(const std::string& directory = {}) {
    std::string text;
    for (const std::string& name : io.list(directory).value) {
      const std::string path = directory + name;
      const auto bytes = disk.peek(path);
      text += bytes ? fmt::format("{}={};", path, *bytes) : path + "/;" + files(path + "/");
    }
    return text;
  }

  Disk disk;
  DiskBudget budget;
  detail::model::Tally tally;
  detail::model::StepContext context{tally};
  Step step{context};
  DiskIo io = disk.io(step, budget);
};

using Scenario = std::function<std::string(Machine&)>;

Outcomes outcomes(const DiskSettings& settings, DiskBudget budget, const Scenario& scenario) {
  Outcomes found;
  EveryAnswer chance;
  for (bool more = true; more; more = chance.advance()) {
    Machine machine(settings, budget, chance);
    found.insert(scenario(machine));
  }
  return found;
}

Scenario under_old_rules(const Scenario& scenario) {
  return [scenario](Machine& machine) {
    machine.context.environment.rules = 1;
    return scenario(machine);
  };
}

std::string name_of(DiskStatus status) { return detail::text::to_text(to_value(status)); }

class CalmDisk : public testing::Test {
 protected:
  EveryAnswer chance;
  Machine machine{{}, {}, chance};
  DiskIo& io = machine.io;
};

TEST_F(CalmDisk, ReadsWhatWasWritten) {
  EXPECT_EQ(io.read("a").status, not_found);
  EXPECT_EQ(io.append("a", "hello"), ok);
  EXPECT_EQ(io.write("/a", 7, "x"), ok);
  EXPECT_EQ(io.read("a").value, "hello\0\0x"s);
  EXPECT_EQ(io.truncate("a", 4), ok);
  EXPECT_EQ(io.read("a", 1, 2).value, "el");
  EXPECT_EQ(io.read("a", 9, 2).value, "");
  EXPECT_EQ(io.append("a", io.read("a").value), ok);
  EXPECT_EQ(io.append("b", io.read("a").value), ok);
  EXPECT_EQ(machine.files(), "a=hellhell;b=hellhell;");
  EXPECT_EQ(io.write("a", std::uint64_t{1} << 63, "x"), full);
}

TEST_F(CalmDisk, KeepsATreeOfNames) {
  EXPECT_EQ(io.append("d/a", "1"), not_found);
  EXPECT_EQ(io.make_directory("d"), ok);
  EXPECT_EQ(io.append("d/a", "1"), ok);
  EXPECT_EQ(io.append("d", "1"), invalid);
  EXPECT_EQ(io.append("d/..", "1"), invalid);
  EXPECT_EQ(io.remove("d"), invalid);
  EXPECT_EQ(io.rename("d/a", "d"), invalid);
  EXPECT_EQ(io.rename("d/a", "b"), ok);
  EXPECT_EQ(machine.files(), "b=1;d/;");
  EXPECT_EQ(io.remove("d"), ok);
  EXPECT_FALSE(io.exists("d"));
}

TEST_F(CalmDisk, AHandleOutlastsItsNameButNotItsProcess) {
  const FileHandle file = io.open_or_create("a").value;
  io.remove("a");
  io.sync_directory();
  EXPECT_EQ(io.append(file, "kept"), ok);
  EXPECT_EQ(io.read(file).value, "kept");
  machine.disk.end_process();
  ASSERT_TRUE(io.open_or_create("b"));
  EXPECT_EQ(io.append(file, "stale"), invalid);
}

TEST_F(CalmDisk, AKillKeepsWhatAPowerLossThenTakes) {
  io.store("a", "1");
  io.append("a", "2");
  machine.disk.end_process();
  EXPECT_EQ(machine.files(), "a=12;");
  EXPECT_EQ(machine.lose_power(), "a=1;");
}

TEST_F(CalmDisk, RemovedFilesLeaveNoTraceInItsIdentity) {
  io.store("a", "1");
  const Disk before = machine.disk;
  io.append("b", "2");
  EXPECT_NE(detail::fields::fingerprint(before), detail::fields::fingerprint(machine.disk));
  io.remove("b");
  io.sync_directory();
  machine.disk.end_process();
  EXPECT_EQ(detail::fields::fingerprint(before), detail::fields::fingerprint(machine.disk));
}

TEST_F(CalmDisk, SurvivesASnapshot) {
  io.store("a", "\xff\0"s);
  io.append("a", "\n\x80");
  io.append("b", "2");
  Disk copy;
  from_value(detail::text::parse_value(detail::text::to_text(to_value(machine.disk))), copy);
  EXPECT_EQ(detail::fields::fingerprint(copy), detail::fields::fingerprint(machine.disk));
  EXPECT_THROW(Disk({.sector_size = 0}), InputError);
}

TEST(Bytes, AgreeWithAStringThroughWritesResizesAndSnapshots) {
  Random random(1);
  for (int run = 0; run < 50; ++run) {
    detail::disk::Bytes bytes;
    std::string expected;
    for (char letter = 'a'; letter <= 'z'; ++letter) {
      const std::uint64_t offset = random.below(60'000);
      if (random.below(4) == 0) {
        bytes.resize(offset);
        expected.resize(offset);
      } else {
        const std::string written(1 + random.below(random.below(4) == 0 ? 10'000 : 10), letter);
        bytes.write(offset, written);
        expected.resize(std::max(expected.size(), offset + written.size()));
        expected.replace(offset, written.size(), written);
      }
      ASSERT_TRUE(bytes.view(0, DiskIo::to_the_end) == expected);
    }
    detail::disk::Bytes copy;
    copy.from_value(bytes.to_value());
    ASSERT_TRUE(copy.view(0, DiskIo::to_the_end) == expected);
    ASSERT_EQ(detail::fields::fingerprint(copy), detail::fields::fingerprint(bytes));
  }
}

std::string two_appends(Machine& machine) {
  machine.io.store("f", "..");
  machine.io.append("f", "ab");
  machine.io.append("f", "cd");
  return machine.lose_power();
}

std::string one_overwrite(Machine& machine) {
  machine.io.store("f", "....");
  machine.io.write("f", 0, "abcd");
  return machine.lose_power();
}

TEST(PowerLoss, KeepsAPrefixOfTheWritesUnlessItMayDamage) {
  EXPECT_EQ(outcomes({.sector_size = 2}, {}, two_appends),
            (Outcomes{"f=..;", "f=..ab;", "f=..abcd;"}));
  EXPECT_EQ(outcomes({.sector_size = 2}, {.damage = 1}, two_appends),
            (Outcomes{"f=..;", "f=..ab;", "f=..abcd;", "f=..\0\0cd;"s}));
}

TEST(PowerLoss, TearsAtSectorsOrAtBytes) {
  EXPECT_EQ(outcomes({}, {.damage = 1}, one_overwrite), (Outcomes{"f=....;", "f=abcd;"}));
  EXPECT_EQ(outcomes({.sector_size = 3}, {.damage = 1}, one_overwrite),
            (Outcomes{"f=....;", "f=abc.;", "f=...d;", "f=abcd;"}));
  EXPECT_EQ(outcomes({.atomic_sectors = false}, {.damage = 1}, one_overwrite),
            (Outcomes{"f=....;", "f=a...;", "f=ab..;", "f=abc.;", "f=abcd;", "f=.bcd;", "f=..cd;",
                      "f=...d;"}));
}

TEST(PowerLoss, HarmsOtherBytesOnlyIfTheSettingsSaySo) {
  const auto neighbour = [](Machine& machine) {
    machine.io.store("f", "....");
    machine.io.write("f", 1, "ab");
    return machine.lose_power().starts_with("f=.") ? "safe" : "harmed";
  };
  EXPECT_EQ(outcomes({.sector_size = 2}, {.damage = 1}, neighbour), Outcomes{"safe"});
  EXPECT_EQ(outcomes({.sector_size = 2, .powersafe_overwrite = false}, {.damage = 1}, neighbour),
            (Outcomes{"safe", "harmed"}));
  const Outcomes grown = outcomes({.sector_size = 2, .garbage = true}, {.damage = 1}, two_appends);
  EXPECT_FALSE(grown.contains("f=..\0\0cd;"s));
}

/// Shows each byte of the file that no write put there as a question mark.
std::string with_garbage_marked(Machine& machine) {
  machine.lose_power();
  std::string bytes(machine.disk.peek("f").value_or("none"));
  std::ranges::replace_if(
      bytes, [](char byte) { return byte != '.' && byte != 'x' && byte != 0; }, '?');
  return bytes;
}

TEST(PowerLoss, WithGarbageTheSizeOfAnyLostWriteCanArrive) {
  const auto small_appends = [](Machine& machine) {
    machine.io.store("f", ".");
    machine.io.append("f", "x");
    machine.io.append("f", "x");
    return with_garbage_marked(machine);
  };
  EXPECT_EQ(outcomes({.garbage = true}, {}, small_appends),
            (Outcomes{".", ".x", ".xx", ".?", ".??", ".x?"}));
  EXPECT_EQ(outcomes({}, {}, small_appends), (Outcomes{".", ".x", ".xx"}));
  EXPECT_EQ(outcomes({.garbage = true}, {}, under_old_rules(small_appends)),
            (Outcomes{".", ".x", ".xx"}));
}

TEST(PowerLoss, GarbageNeverFillsAHole) {
  EXPECT_EQ(outcomes({.garbage = true}, {},
                     [](Machine& machine) {
                       machine.io.store("f", ".");
                       machine.io.write("f", 3, "x");
                       return with_garbage_marked(machine);
                     }),
            (Outcomes{".", ".\0\0x"s, ".\0\0?"s}));
}

// Linux's fs/ext4/fsync.c waits for the transaction that last changed the file, and commits the
// whole journal for a directory.
TEST(PowerLoss, OnExt4ASyncSavesTheNamesFromBeforeItsFilesLastChange) {
  const auto renames = [](const std::function<void(DiskIo&)>& after) -> Scenario {
    return [after](Machine& machine) {
      machine.io.store("other", "");
      machine.io.store("a", "");
      machine.io.rename("a", "b");
      after(machine.io);
      machine.lose_power();
      return machine.io.exists("b") ? "kept" : "lost";
    };
  };
  const Scenario clean_file = renames([](DiskIo& io) { io.sync("other"); });
  EXPECT_EQ(outcomes({}, {}, clean_file), (Outcomes{"kept", "lost"}));
  EXPECT_EQ(outcomes({}, {}, under_old_rules(clean_file)), Outcomes{"kept"});
  EXPECT_EQ(outcomes({}, {}, renames([](DiskIo& io) { io.sync("b"); })), Outcomes{"kept"});
  EXPECT_EQ(outcomes({}, {}, renames([](DiskIo& io) { io.sync_directory(); })), Outcomes{"kept"});
  EXPECT_EQ(outcomes({}, {}, renames([](DiskIo& io) {
                       io.append("other", "1");
                       io.sync("other");
                     })),
            Outcomes{"kept"});
  EXPECT_EQ(outcomes({}, {},
                     [](Machine& machine) {
                       machine.io.append("first", "1");
                       machine.io.append("second", "");
                       machine.io.sync("first");
                       return machine.lose_power();
                     }),
            (Outcomes{"first=1;", "first=1;second=;"}));
}

TEST(PowerLoss, ASlowSyncCoversOnlyWhatCameBeforeItBegan) {
  EXPECT_EQ(outcomes({DiskProfile::posix}, {},
                     [](Machine& machine) {
                       DiskIo& io = machine.io;
                       io.append("f", "1");
                       const SyncTicket first = io.begin_sync("f").value;
                       const SyncTicket names = io.begin_sync_directory().value;
                       io.append("f", "2");
                       const SyncTicket second = io.begin_sync("f").value;
                       io.append("f", "3");
                       io.append("g", "");
                       EXPECT_EQ(io.finish_sync(first), ok);
                       EXPECT_EQ(io.finish_sync(first), invalid);
                       EXPECT_EQ(io.finish_sync(second), ok);
                       EXPECT_EQ(io.finish_sync(names), ok);
                       return machine.lose_power();
                     }),
            (Outcomes{"f=12;", "f=123;", "f=12;g=;", "f=123;g=;"}));
}

TEST(PowerLoss, ARenamedDirectoryKeepsItsFilesUnderEitherName) {
  EXPECT_EQ(outcomes({DiskProfile::posix}, {.damage = 1},
                     [](Machine& machine) {
                       machine.io.make_directory("d");
                       machine.io.sync_directory();
                       detail::disk::device_of(machine.io).rename("d", "e");
                       machine.io.make_directory("d");
                       machine.io.store("e/f", "1");
                       return machine.lose_power();
                     }),
            (Outcomes{"d/;d/f=1;", "e/;e/f=1;", "d/;e/;e/f=1;", "d/;"}));
}

TEST(PowerLoss, TheTraceSaysWhatBecameOfEachChange) {
  const Outcomes traces = outcomes({.sector_size = 2}, {.damage = 1}, [](Machine& machine) {
    Trace trace;
    machine.io.store("f", "");
    machine.context.environment.trace = &trace;
    machine.io.append("f", "abc");
    machine.io.rename("f", "g");
    machine.budget.crashes = 1;
    machine.io.sync("g");
    machine.disk.lose_power(machine.step, machine.budget);
    std::string text;
    for (const auto& event : trace.take_events())
      text += event.detail.text() + " " + event.text + "\n";
    return text;
  });
  EXPECT_TRUE(
      traces.contains("io write f, 3 bytes at 0\nio rename f to g\nio-crash before sync g\n"
                      "lost rename f to g\ntorn write f, 3 bytes at 0: its first 2 arrive\n"));
}

TEST(PowerLoss, TheProfileDecidesWhichNamesSurvive) {
  const auto two_files = [](Machine& machine) {
    for (const char* name : {"a", "b"}) {
      machine.io.append(name, "1");
      machine.io.sync(name);
    }
    return machine.lose_power();
  };
  EXPECT_EQ(outcomes({DiskProfile::ext4}, {.damage = 1}, two_files), Outcomes{"a=1;b=1;"});
  EXPECT_EQ(outcomes({DiskProfile::ordered}, {.damage = 1}, two_files),
            (Outcomes{"", "a=1;", "a=1;b=1;"}));
  EXPECT_EQ(outcomes({DiskProfile::posix}, {.damage = 1}, two_files),
            (Outcomes{"", "a=1;", "b=1;", "a=1;b=1;"}));
}

TEST(PowerLoss, AFileIsLostWithItsDirectory) {
  EXPECT_EQ(outcomes({DiskProfile::posix}, {},
                     [](Machine& machine) {
                       machine.io.make_directory("d");
                       machine.io.store("d/a", "1");
                       return machine.lose_power();
                     }),
            (Outcomes{"", "d/;d/a=1;"}));
}

TEST(CrashInIo, ReplacingAFileIsAtomicOnlyWithASyncBeforeTheRename) {
  const auto replace = [](bool syncs) {
    return outcomes({DiskProfile::posix, 2}, {.damage = 2}, [syncs](Machine& machine) {
      machine.io.store("f", "old");
      machine.budget.crashes = 1;
      machine.io.append("new", "new");
      if (syncs) machine.io.sync("new");
      machine.io.rename("new", "f");
      const bool acknowledged = machine.io.sync_directory() == ok;
      EXPECT_NE(acknowledged, machine.disk.fenced());
      machine.lose_power();
      return std::string(machine.disk.peek("f").value_or("none")) + (acknowledged ? "!" : "");
    });
  };
  EXPECT_EQ(replace(true), (Outcomes{"old", "new", "new!"}));
  EXPECT_TRUE(replace(false).contains("!"));
}

TEST(CrashInIo, DiscardsEveryLaterOperation) {
  EXPECT_EQ(outcomes({}, {.crashes = 5},
                     [](Machine& machine) {
                       for (const char* name : {"a", "b", "c"}) machine.io.store(name, "1");
                       EXPECT_EQ(machine.budget.crashes, machine.disk.fenced() ? 4U : 5U);
                       return machine.files();
                     }),
            (Outcomes{"", "a=1;", "a=1;b=1;", "a=1;b=1;c=1;"}));
}

TEST(DiskErrors, AreOneOffOrLastingAndMayWriteInPart) {
  EXPECT_EQ(outcomes({.sector_size = 1}, {},
                     [](Machine& machine) {
                       machine.io.store("f", "");
                       machine.budget.full = 1;
                       const DiskStatus first = machine.io.append("f", "ab");
                       machine.budget.full = 0;
                       const DiskStatus second = machine.io.append("f", "c");
                       machine.disk.repair();
                       machine.io.append("f", "d");
                       return name_of(first) + " " + name_of(second) + " " + machine.files();
                     }),
            (Outcomes{"ok ok f=abcd;", "full ok f=cd;", "full ok f=acd;", "full full f=d;",
                      "full full f=ad;"}));
}

TEST(DiskErrors, AFailedSyncMayDropDataThatReadsStillShow) {
  EXPECT_EQ(outcomes({}, {},
                     [](Machine& machine) {
                       machine.io.store("f", "1");
                       machine.io.append("f", "2");
                       machine.budget.errors = 1;
                       const DiskStatus first = machine.io.sync("f");
                       machine.budget.errors = 0;
                       machine.disk.repair();
                       EXPECT_EQ(machine.io.sync("f"), ok);
                       EXPECT_EQ(machine.files(), "f=12;");
                       return name_of(first) + " " + machine.lose_power();
                     }),
            (Outcomes{"ok f=12;", "io-error f=12;", "io-error f=1;"}));
}

TEST(DiskErrors, LyingSyncsAndRotBreakWhatWasSynced) {
  const auto synced = [](Machine& machine) {
    machine.io.store("f", "0");
    machine.io.append("f", "2");
    machine.io.sync("f");
    return machine.lose_power();
  };
  EXPECT_EQ(outcomes({}, {.damage = 9}, synced), Outcomes{"f=02;"});
  EXPECT_EQ(outcomes({}, {.lying_syncs = 1}, synced), (Outcomes{"f=02;", "f=0;"}));
  EXPECT_EQ(outcomes({}, {.bit_rot = 1}, synced), (Outcomes{"f=02;", "f=12;", "f=03;"}));
}

TEST(DiskErrors, CapacityComesBackWhenAFileIsRemoved) {
  EveryAnswer chance;
  Machine machine({.capacity = 4}, {}, chance);
  EXPECT_EQ(machine.io.append("a", "123"), ok);
  EXPECT_EQ(machine.io.append("b", "45"), full);
  EXPECT_EQ(machine.io.write("a", 0, "1234"), ok);
  EXPECT_EQ(machine.io.remove("a"), ok);
  EXPECT_EQ(machine.io.append("b", "45"), ok);
}

}  // namespace
}  // namespace simcheck
