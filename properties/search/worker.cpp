#include <fmt/format.h>
#include <poll.h>

#include <algorithm>
#include <ctime>
#include <stdexcept>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/core/kernel/fields/scanner.hpp>
#include <simcheck/properties/search/interrupt.hpp>
#include <simcheck/properties/search/journal.hpp>
#include <simcheck/properties/search/worker.hpp>

namespace simcheck::detail::search {

Worker::Worker(ForkServer& server) : server_(&server), child_(server.spawn()) {}

Worker::~Worker() {
  try {
    if (!cause_of_death_) server_->reap(child_.id);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it died with the server.
  }
}

void Worker::send(const Request& request, Patience patience) {
  patience_ = patience;
  since_last_look_ = {};
  last_pulse_ = child_.link.vitals().heartbeat - 1;  // So that the first look sees progress.
  child_.link.vitals().stop = interrupted();
  if (const auto* batch = std::get_if<BatchRequest>(&request)) {
    child_.link.vitals().run = batch->first;
  }
  child_.link.channel.send(show(request));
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
    if (interrupted()) workers[i]->ask_to_stop();
    if (channels[i].revents == 0 && workers[i]->hangs()) return workers[i];
  }
  const auto ready = std::ranges::find_if(channels, &pollfd::revents);
  return ready == channels.end() ? nullptr : workers[ready - channels.begin()];
}

bool Worker::hangs() {
  // A longer gap means that we were suspended or busy, which says nothing of the worker.
  constexpr double longest_gap = 0.1;
  const double gap = std::min(std::exchange(since_last_look_, {}).seconds(), longest_gap);
  const std::uint64_t heartbeat = child_.link.vitals().heartbeat;
  if (heartbeat != std::exchange(last_pulse_, heartbeat)) {
    still_seconds_ = 0;
    if (patience_.hurried) processor_seconds_at_pulse_ = processor_seconds();
    return false;
  }
  still_seconds_ += gap;
  hung_ = patience_.hurried
              ? still_seconds_ > std::min(patience_.seconds, 1.0) ||
                    processor_seconds() - processor_seconds_at_pulse_ > patience_.seconds / 200
              : still_seconds_ > patience_.seconds;
  return hung_;
}

double Worker::processor_seconds() const {
  clockid_t clock = {};
  timespec used = {};
  if (::clock_getcpuclockid(child_.id, &clock) == 0) ::clock_gettime(clock, &used);
  return static_cast<double>(used.tv_sec) + (static_cast<double>(used.tv_nsec) / 1e9);
}

std::optional<Value> Worker::receive_value() {
  while (!hung_ && await_any({this}) == nullptr) continue;
  const std::optional<std::string> message = hung_ ? std::nullopt : child_.link.channel.receive();
  if (!message) {
    constexpr std::size_t output_bytes = std::size_t{64} << 10;
    const int status = server_->reap(child_.id);
    cause_of_death_ =
        hung_
            ? model::Failure{std::string(hang_property),
                             fmt::format("a step did not end within {} seconds", patience_.seconds)}
            : diagnose(child_.link.vitals().crash, status, child_.link.output.tail(output_bytes));
    return std::nullopt;
  }
  Value reply = std::move(fields::parse_value(*message).items.at(0));
  if (reply.key == usage_error_key) throw base::UsageError(reply.text);
  if (reply.key == error_key) throw std::runtime_error(reply.text);
  return reply;
}

run::Outcome Worker::remains() const {
  run::Outcome outcome{.record = Journal::read(child_.link.journal)};
  outcome.record.failure = cause_of_death();
  outcome.events = outcome.record.steps.size();
  return outcome;
}

}  // namespace simcheck::detail::search
