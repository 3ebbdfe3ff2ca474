#include <simcheck/properties/search/process/watched.hpp>

namespace simcheck::detail::process {

Watched run_watched(const std::function<std::string(WorkerSide&)>& work, Timeout timeout,
                    const std::function<void(const std::string&)>& on_progress,
                    WorkerOutput output) {
  // The worker finds the work in its own copy of this variable.
  static const std::function<std::string(WorkerSide&)>* inherited_work = nullptr;
  inherited_work = &work;
  ForkServer server(output);
  inherited_work = nullptr;

  Worker worker(server);
  worker.send_bytes([](std::string_view, WorkerSide& side) { return (*inherited_work)(side); }, {},
                    timeout);
  if (std::optional<std::string> reply = worker.receive_bytes(on_progress)) {
    return {.reply = std::move(reply)};
  }
  const auto& note = worker.page().threads.at(worker.dead_thread()).note;
  timeout = worker.timeout();
  timeout.hurried = worker.has_hung();
  return {.death = worker.cause_of_death(),
          .thread = worker.dead_thread(),
          .note = {note.begin(), note.end()},
          .timeout = timeout};
}

}  // namespace simcheck::detail::process
