#include <simcheck/core/codec/files.hpp>
#include <simcheck/core/codec/formats.hpp>
#include <simcheck/core/systems/queue/simlab.hpp>
#include <simcheck/tools/commands/documents.hpp>

namespace simcheck::detail::commands {

Document::Document(std::string path)
    : path_(std::move(path)), text_(codec::read_file(path_, simlab::max_file_bytes)) {}

bool Document::is_simlab() const {
  return parse([](std::string_view text) { return codec::has_header(text, "SIMLAB_"); });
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

Exit print_simlab(std::string_view result, const Output& output) {
  output.json ? print_json({{"model", "queue"}, {"result", result}}) : print(result);
  return Exit::passed;
}

}  // namespace simcheck::detail::commands
