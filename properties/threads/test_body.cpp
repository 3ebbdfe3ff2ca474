#include <utility>

#include <simcheck/core/kernel/base/harness_scope.hpp>
#include <simcheck/core/systems/threads/lifetime.hpp>
#include <simcheck/core/systems/threads/memory/snapshot.hpp>
#include <simcheck/properties/threads/registration.hpp>
#include <simcheck/properties/threads/test_body.hpp>

extern "C" void* __libc_stack_end;

namespace simcheck::detail::threads {
namespace {

const std::function<void()>* body_in_progress = nullptr;

/// A record is no test of its own here: the test that found it replays it first.
std::string with_filter(std::string text, const std::string& filter) {
  const std::string flag = "--gtest_filter=";
  for (std::size_t at = text.find(flag); at != std::string::npos; at = text.find(flag, at)) {
    at += flag.size();
    text.replace(at, text.find_first_of(" \n", at) - at, filter);
  }
  return text;
}

}  // namespace

void begin_unit_test() {
  // The threads of earlier tests have ended, but those of static constructors may not have.
  static const bool started_before_tests = threads_started_outside_runs;
  threads_started_outside_runs = started_before_tests;
  base::in_code_under_test = true;
}

void end_unit_test() { base::in_code_under_test = false; }

gtest::TestResult check_test_body(const std::string& name, const std::string& filter,
                                  const std::string& corpus, const std::function<void()>& body,
                                  const ThreadOptions& options) {
  const base::HarnessScope scope;
  // A test that is repeated finds its model registered.
  const registry::Model* model = registry::find_model(name);
  if (model == nullptr) {
    registry::Model& added =
        add_thread_model(name, [](const ThreadOptions&) { (*body_in_progress)(); }, options);
    added.registered_late = true;
    added.has_expectations = true;
    model = &added;
  }
  body_in_progress = &body;
  memory::Snapshot::instance().set_extra(
      {address_of(__builtin_frame_address(0)), address_of(__libc_stack_end)});
  gtest::TestResult result;
  for (const gtest::TestCase& test : gtest::test_cases(*model, corpus)) {
    result = test.run();
    if (result.status != gtest::TestResult::Status::passed) break;
  }
  memory::Snapshot::instance().set_extra({});
  result.text = with_filter(std::move(result.text), filter);
  return result;
}

}  // namespace simcheck::detail::threads
