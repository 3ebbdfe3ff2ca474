#pragma once

#include <optional>
#include <string>

#include <simcheck/core/kernel/run/replay.hpp>

namespace simcheck::detail::campaign {

/// The trace of a record that fails because a goal is never met; nothing for any other record.
///
/// Such a record is mostly steps in which nothing of interest happens, and its last step is no more
/// to blame than any other. So each calm stretch is one line, and the trace ends by saying what is
/// stuck: the goal, the last step whose change lasted, and the state since.
std::optional<std::string> liveness_trace(const model::ModelType& type, const run::Record& record,
                                          model::Heartbeat* heartbeat = nullptr);

}  // namespace simcheck::detail::campaign
