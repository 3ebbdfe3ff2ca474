#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <stdexcept>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/process/worker.hpp>

namespace simcheck::detail::process {

Worker::Worker(ForkServer& server)
    : server_(&server), child_(server.spawn()), watchdog_(child_.id, child_.link.page()) {}

Worker::~Worker() {
  try {
    if (!reaped_) server_->reap(child_.id);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it died with the server.
  }
}

void Worker::send_bytes(Performer perform, std::string_view task, Timeout timeout) {
  SIMCHECK_ASSERT(!reaped_);
  watchdog_.start(timeout);
  page().stop = interrupted();
  std::string request(reinterpret_cast<const char*>(&perform), sizeof perform);
  child_.link.channel.send(request.append(task));
}

Worker* Worker::await_any(const std::vector<Worker*>& workers) {
  constexpr int moment_ms = 10;
  std::vector<pollfd> channels;
  channels.reserve(workers.size());
  for (const Worker* worker : workers) {
    channels.push_back({worker->child_.link.channel.descriptor(), POLLIN, 0});
  }
  ::poll(channels.data(), channels.size(), moment_ms);
  for (std::size_t i = 0; i < workers.size(); ++i) {
    Worker& worker = *workers[i];
    if (interrupted()) worker.ask_to_stop();
    if (channels[i].revents == 0) worker.hung_thread_ = worker.watchdog_.look();
    if (worker.hung_thread_) return &worker;
  }
  const auto ready = std::ranges::find_if(channels, &pollfd::revents);
  return ready == channels.end() ? nullptr : workers[ready - channels.begin()];
}

std::optional<std::string> Worker::receive_bytes(
    const std::function<void(const std::string&)>& on_progress) {
  for (;;) {
    while (!hung_thread_ && await_any({this}) == nullptr) continue;
    std::optional<std::string> message =
        hung_thread_ ? std::nullopt : child_.link.channel.receive();
    if (!message) {
      reap();
      return std::nullopt;
    }
    const auto kind = static_cast<MessageKind>(message->front());
    message->erase(0, 1);
    if (kind == MessageKind::reply) return message;
    if (kind == MessageKind::usage_error) throw base::UsageError(*message);
    if (kind == MessageKind::error) throw std::runtime_error(*message);
    if (on_progress) on_progress(*message);
  }
}

void Worker::reap() {
  // That is room for a sanitizer's report with its three stack traces.
  constexpr std::size_t output_bytes = std::size_t{64} << 10;
  const int status = server_->reap(child_.id);
  reaped_ = true;
  if (page().broken_assertion[0] != '\0') throw InternalError(page().broken_assertion.data());

  const model::Failure death =
      hung_thread_ ? model::Failure{std::string(hang_property),
                                    fmt::format("a step did not end within {} seconds",
                                                watchdog_.timeout().seconds)}
                   : diagnose(page().crash, status, child_.link.output.tail(output_bytes));
  if (!page().has_failed) {
    cause_of_death_ = death;
    return;
  }
  cause_of_death_ = decode<model::Failure>({page().failure.data(), page().failure.size()});
  std::string& message = cause_of_death_->message;
  message += fmt::format("{}A {} followed: {}", message.empty() ? "" : "\n", death.property,
                         death.message);
}

run::Outcome Worker::remains() const {
  run::Outcome outcome{.record = Journal::read(child_.link.journal)};
  outcome.record.failure = cause_of_death();
  outcome.events = outcome.record.steps.size();
  return outcome;
}

}  // namespace simcheck::detail::process
