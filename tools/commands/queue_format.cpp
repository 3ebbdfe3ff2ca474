#include <utility>

#include <simcheck/core/systems/queue/simlab.hpp>
#include <simcheck/tools/commands/formats.hpp>

// The job queue's version 1 files, which every program with the commands has always read.
namespace simcheck::detail::commands {
namespace {

Format::Recording record_queue(std::string_view plan) {
  auto [record, result] = simlab::record(plan);
  return {std::move(record), std::move(result)};
}

[[maybe_unused]] const bool has_queue_format = add_format({.header = "SIMLAB_",
                                                           .model = "queue",
                                                           .max_file_bytes = simlab::max_file_bytes,
                                                           .run = simlab::run,
                                                           .record = record_queue,
                                                           .replay = simlab::replay,
                                                           .checkpoint = simlab::checkpoint,
                                                           .resume = simlab::resume});

}  // namespace
}  // namespace simcheck::detail::commands
