#include <fmt/format.h>
#include <pugixml.hpp>

#include <sstream>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {
namespace {

/// XML has no way to write most control characters, so they become visible escapes.
void set_attribute(pugi::xml_node node, const char* name, const std::string& text) {
  node.append_attribute(name) = text::printable(text).c_str();
}

void count_one(pugi::xml_node suite, const char* name) {
  suite.attribute(name) = suite.attribute(name).as_int() + 1;
}

pugi::xml_node suite_named(pugi::xml_node suites, const std::string& name) {
  pugi::xml_node suite = suites.find_child_by_attribute("name", text::printable(name).c_str());
  if (suite) return suite;
  suite = suites.append_child("testsuite");
  set_attribute(suite, "name", name);
  for (const char* count : {"tests", "failures", "errors"}) suite.append_attribute(count) = 0;
  return suite;
}

}  // namespace

void JunitFile::declare(Arguments& arguments) {
  arguments.text("--junit", "FILE", path_, "Also write the result to a new file, as JUnit XML");
}

void JunitFile::require_new() const {
  if (!path_.empty()) require_new_file(path_);
}

void JunitFile::write() const {
  if (path_.empty()) return;
  pugi::xml_document document;
  const pugi::xml_node suites = document.append_child("testsuites");
  for (const Test& test : tests_) {
    pugi::xml_node suite = suite_named(suites, test.suite);
    count_one(suite, "tests");
    pugi::xml_node item = suite.append_child("testcase");
    set_attribute(item, "classname", test.suite);
    set_attribute(item, "name", test.name);
    set_attribute(item, "time", fmt::format("{:.3f}", test.seconds));

    const bool failed = test.verdict == verdict::Verdict::failed;
    if (test.verdict != verdict::Verdict::passed) {
      count_one(suite, failed ? "failures" : "errors");
      item = item.append_child(failed ? "failure" : "error");
      set_attribute(item, "type", std::string(verdict::name_of(test.verdict)));
      set_attribute(item, "message", test.message);
    } else if (!test.details.empty()) {
      item = item.append_child("system-out");
    }
    if (!test.details.empty()) item.text() = text::printable(test.details).c_str();
  }
  std::ostringstream text;
  document.save(text, "  ");
  try {
    codec::write_new_file(path_, text.view());
  } catch (const InputError& error) {
    note_lost_output(error.what());
  }
}

}  // namespace simcheck::detail::commands
