#include <algorithm>
#include <vector>

#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/tools/commands/documents.hpp>

namespace simcheck::detail::commands {
namespace {

std::vector<Format>& all_formats() {
  static std::vector<Format> formats;
  return formats;
}

/// Each reader has its own limit. This one refuses, without reading it, a file that is past all.
std::uint64_t largest_file() {
  std::uint64_t bytes = codec::max_document_bytes;
  for (const Format& format : all_formats()) bytes = std::max(bytes, format.max_file_bytes);
  return bytes;
}

}  // namespace

bool add_format(const Format& format) {
  all_formats().push_back(format);
  return true;
}

Document::Document(std::string path)
    : path_(std::move(path)), text_(codec::read_file(path_, largest_file())) {}

const Format* Document::format() const {
  for (const Format& format : all_formats()) {
    if (parse([&](std::string_view text) { return codec::has_header(text, format.header); })) {
      return &format;
    }
  }
  return nullptr;
}

run::Setup Document::plan() const {
  return parse([](std::string_view text) {
    run::Setup setup = codec::read_plan(text);
    registry::resolve(setup);
    return setup;
  });
}

run::Snapshot Document::snapshot() const {
  return parse([](std::string_view text) {
    run::Snapshot snapshot = codec::read_snapshot(text);
    registry::resolve(snapshot.setup);
    return snapshot;
  });
}

run::Record Document::record() const {
  return parse([](std::string_view text) {
    run::Record record = codec::has_header(text, "SIMCHECK_PLAN")
                             ? run::Record{codec::read_plan(text)}
                             : codec::read_record(text);
    registry::resolve(record.setup);
    return record;
  });
}

Exit print_result(const Format& format, std::string_view result, const Output& output) {
  output.json ? print_json({{"model", format.model}, {"result", result}}) : print(result);
  return Exit::passed;
}

}  // namespace simcheck::detail::commands
