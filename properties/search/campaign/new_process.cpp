#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/codec/scratch.hpp>
#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/properties/search/campaign/new_process.hpp>
#include <simcheck/properties/search/campaign/sandbox.hpp>
#include <simcheck/properties/search/process/child.hpp>
#include <simcheck/properties/search/registry/registry.hpp>

// The two processes meet in a scratch folder. The new one deletes the file `question` when it comes
// to the entry point, and writes `answer` when it has replayed the record.
namespace simcheck::detail::campaign {
namespace {

constexpr const char* folder_variable = "SIMCHECK_CONFIRM_IN";

const EntryPoint* current_entry_point = nullptr;

struct Confirmation {
  std::string record;  // As its file would hold it.
  model::Failure failure;
  process::Timeout timeout;

  SIMCHECK_FIELDS(record, failure, timeout)
};

[[noreturn]] void answer_in(const std::string& folder) {
  ::unsetenv(folder_variable);
  const auto [text, expected, timeout] =
      process::decode<Confirmation>(codec::read_file(folder + "/question", UINT64_MAX));
  std::filesystem::remove(folder + "/question");
  {
    run::Record record = codec::read_record(text);
    registry::resolve(record.setup);
    process::ForkServer server;
    const auto failure = Sandbox(server, timeout).replay({record}).record.failure;
    const bool alike = failure && failure->is_like(expected);
    codec::write_new_file(folder + "/answer", alike ? "yes" : "no");
  }
  std::_Exit(0);
}

}  // namespace

EntryPoint::EntryPoint(const std::vector<std::string>& more_arguments,
                       std::vector<std::string> unset_variables)
    : command_(own_arguments()),
      unset_variables_(std::move(unset_variables)),
      outer_(std::exchange(current_entry_point, this)) {
  if (const char* const folder = std::getenv(folder_variable)) answer_in(folder);
  command_.insert(command_.end(), more_arguments.begin(), more_arguments.end());
}

EntryPoint::~EntryPoint() { current_entry_point = outer_; }

bool EntryPoint::exists() { return current_entry_point != nullptr; }

std::optional<bool> EntryPoint::reproduces(const run::Record& record, process::Timeout timeout) {
  SIMCHECK_ASSERT(exists());
  // A failure that hangs on one bit of a salt gets past eight tries once in 256 times. A process
  // takes milliseconds to start, so only slow runs, such as those that hang, get fewer.
  constexpr int most_tries = 8;
  constexpr double most_seconds = 1;
  const process::Stopwatch watch;
  std::optional<bool> answer = current_entry_point->try_once(record, timeout);
  for (int tries = 1; tries < most_tries && answer == true && watch.seconds() < most_seconds;
       ++tries) {
    answer = current_entry_point->try_once(record, timeout).value_or(true);
  }
  return answer;
}

std::optional<bool> EntryPoint::try_once(const run::Record& record,
                                         process::Timeout timeout) const {
  // A `main` that waits for something which this process holds would never come.
  constexpr double seconds_to_arrive = 60;
  try {
    const codec::Scratch folder;
    codec::write_new_file(folder / "question",
                          process::encode(Confirmation{registry::record_text(record),
                                                       record.failure.value(), timeout}));
    std::vector<std::string> environment = unset_variables_;
    environment.push_back(folder_variable + ('=' + folder.path()));
    process::ChildProgram child(command_, folder / "log", environment, "/proc/self/exe");
    for (const process::Stopwatch watch; !child.poll();) {
      if (watch.seconds() > seconds_to_arrive && std::filesystem::exists(folder / "question"))
        break;
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    }
    return codec::read_file(folder / "answer", UINT64_MAX) == "yes";
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::vector<std::string> own_arguments() {
  std::vector<std::string> arguments;
  std::ifstream file("/proc/self/cmdline");
  for (std::string argument; std::getline(file, argument, '\0');) arguments.push_back(argument);
  return arguments;
}

}  // namespace simcheck::detail::campaign
