// beanstalkd, a job queue, with its log synced at every write. One client puts jobs and works on
// them while the server is killed and loses power, and compares each answer with its own list.

#include <fmt/format.h>

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <simcheck/programs.hpp>

namespace beanstalkd {

using simcheck::Client;
using simcheck::Task;

enum class State : std::uint8_t { gone, ready, reserved, buried };

struct Job {
  std::string body;
  State state = State::gone;
  /// What a restart may bring back. There are several after a command that got no answer.
  std::set<State> may_be = {State::gone};
  std::uint64_t buried_at = 0;
};

/// The first line of a reply, as its word and its numbers, and the data that follows it.
struct Reply {
  std::string word;
  std::uint64_t id = 0;
  std::string data;
};

class Queue final : public simcheck::Workload {
 public:
  struct Plan : simcheck::ProgramPlan {
    Plan() {
      servers = {"build/servers/usr/bin/beanstalkd -b . -f0 -s 65536"};
      client_tasks = 1;
      faults.kills = 2;
      faults.crashes = 1;
      faults.disk.crashes = 1;
    }
  };

  std::vector<simcheck::ClientOperation> operations() override {
    const auto operation = [this](simcheck::Word name, Command command) {
      return simcheck::ClientOperation{
          name, [this, command](Client& client) { return attempt(client, command); }};
    };
    return {operation("put", &Queue::put),         operation("reserve", &Queue::reserve),
            operation("delete", &Queue::remove),   operation("bury", &Queue::bury),
            operation("release", &Queue::release), operation("kick", &Queue::kick)};
  }

  void declare(simcheck::Check& check) const override {
    for (const simcheck::Word name : {conservation, order, unique_ids, intact_bodies}) {
      check.declare(simcheck::PropertyKind::always, name);
    }
  }

  Task<> conclude(Client& client) override {
    connection_.close();
    co_await connect(client);
  }

 private:
  using Command = Task<> (Queue::*)();

  static constexpr simcheck::Word conservation = "job-conservation";
  static constexpr simcheck::Word order = "fifo-order";
  static constexpr simcheck::Word unique_ids = "unique-ids";
  static constexpr simcheck::Word intact_bodies = "intact-bodies";

  /// Longer than any outage, so that no command is still on its way when the next is sent.
  static constexpr simcheck::Ticks patience = 20'000;

  Task<> attempt(Client& client, Command command) {
    try {
      const bool answered = co_await simcheck::timeout(patience, connect_and(client, command));
      if (answered) co_return;
      Client::step().log("no answer");
    } catch (const simcheck::ConnectionError& error) {
      Client::step().log("{}", error.what());
    }
    connection_.close();
  }

  Task<> connect_and(Client& client, Command command) {
    bool is_connected = true;
    try {
      co_await ask(
          "list-tubes");  // Only a request shows whether the connection has outlasted a crash.
    } catch (const simcheck::ConnectionError&) {
      is_connected = false;
    }
    if (!is_connected) co_await connect(client);
    co_await (this->*command)();
  }

  Task<Reply> ask(std::string request) {
    co_await connection_.write(request + "\r\n");
    const std::string line = co_await connection_.read_until("\r\n");
    Reply reply;
    reply.word = line.substr(0, line.find(' '));
    if (reply.word != line) reply.id = std::stoull(line.substr(reply.word.size()));
    if (reply.word == "RESERVED" || reply.word == "FOUND" || reply.word == "OK") {
      const std::size_t size = std::stoull(line.substr(line.rfind(' ')));
      reply.data = co_await connection_.read(size + 2);
      reply.data.resize(size);
    }
    co_return reply;
  }

  /// A command that changes something, and that the trace shows.
  Task<Reply> send(std::string request) {
    const Reply reply = co_await ask(request);
    Client::step().log("{}: {}{}", request.substr(0, request.find('\r')), reply.word,
                       reply.id != 0 ? fmt::format(" {}", reply.id) : "");
    co_return reply;
  }

  /// A new connection may be to a new life of the server, so it starts by looking at every job.
  Task<> connect(Client& client) {
    connection_ = co_await client.connect({0}, 11300);
    const std::uint64_t last = jobs_.empty() ? 0 : jobs_.rbegin()->first;
    for (std::uint64_t id = 1; id <= last + 1; ++id) co_await inspect(id);
    unanswered_put_.reset();
    const Reply buried = co_await ask("peek-buried");
    require_first(State::buried, buried.id);
  }

  Task<> inspect(std::uint64_t id) {
    const Reply stats = co_await ask(fmt::format("stats-job {}", id));
    const Reply found = co_await ask(fmt::format("peek {}", id));
    State state =
        stats.data.find("state: buried") != std::string::npos ? State::buried : State::ready;
    if (found.word != "FOUND") state = State::gone;
    if (state == State::gone && !jobs_.contains(id)) co_return;

    Job& job = jobs_[id];
    if (unanswered_put_ && state == State::ready && job.state == State::gone &&
        (job.body.empty() || found.data != job.body)) {
      job = {*unanswered_put_, state, {State::gone, State::ready}};
    }
    job.state = state;
    if (!job.may_be.contains(state)) {
      Client::step().fail(conservation,
                          fmt::format("job {} is {}, and must be {}", id, name_of(state),
                                      name_of(*job.may_be.begin())),
                          name_of(state));
    }
    if (state != State::gone) Client::step().equal(intact_bodies, job.body, found.data);
    Client::step().always(conservation, true);
  }

  static const char* name_of(State state) {
    return state == State::gone ? "gone" : state == State::buried ? "buried" : "ready";
  }

  /// Ready jobs of one priority go by age, and buried ones by when they were buried. 0 is none.
  [[nodiscard]] std::uint64_t first(State state) const {
    std::uint64_t found = 0;
    for (const auto& [id, job] : jobs_) {
      if (job.state != state) continue;
      if (found == 0 || (state == State::buried && job.buried_at < jobs_.at(found).buried_at)) {
        found = id;
      }
    }
    return found;
  }

  void require_first(State state, std::uint64_t id) const {
    if (id != first(state)) {
      Client::step().fail(order,
                          fmt::format("the first {} job is {}, and the server gives {}",
                                      name_of(state), first(state), id),
                          name_of(state));
    }
    Client::step().always(order, true);
  }

  Task<> put() {
    // The longer bodies span sectors, so that a power loss can tear them.
    const auto length = static_cast<std::size_t>(Client::step().one_of("size", 3)) * 400;
    const std::string body = fmt::format("job{}{}", ++puts_, std::string(length, '.'));
    unanswered_put_ = body;
    const Reply reply = co_await send(fmt::format("put 0 0 999999 {}\r\n{}", body.size(), body));
    unanswered_put_.reset();
    if (reply.word != "INSERTED") co_return;
    Client::step().always(unique_ids, given_ids_.insert(reply.id).second,
                          "the id {} has been given out before", reply.id);
    jobs_[reply.id] = {body, State::ready, {State::ready}};
  }

  Task<> reserve() {
    const Reply reply = co_await send("reserve-with-timeout 0");
    require_first(State::ready, reply.id);
    if (reply.word != "RESERVED") co_return;
    Client::step().equal(intact_bodies, jobs_[reply.id].body, reply.data);
    jobs_[reply.id].state = State::reserved;
  }

  /// Any job that is ready or reserved, which this client then holds. 0 is none.
  Task<std::uint64_t> choose_reserved() {
    std::vector<std::uint64_t> ids;
    for (const auto& [id, job] : jobs_) {
      if (job.state == State::ready || job.state == State::reserved) ids.push_back(id);
    }
    if (ids.empty()) co_return 0;
    const std::uint64_t id = ids[Client::step().one_of("job", ids.size())];
    if (jobs_[id].state == State::reserved) co_return id;
    const Reply reply = co_await send(fmt::format("reserve-job {}", id));
    Client::step().equal(conservation, "RESERVED", reply.word);
    jobs_[id].state = State::reserved;
    co_return id;
  }

  Task<> move(std::uint64_t id, State to, std::string request, std::string expected) {
    if (id == 0) co_return;
    Job& job = jobs_[id];
    job.may_be.insert(to);
    if (to == State::buried) job.buried_at = ++burials_;
    const Reply reply = co_await send(request);
    Client::step().equal(conservation, expected, reply.word);
    job.state = to;
    // The server does not log the release of a job, which was ready in its log all along.
    if (expected != "RELEASED") job.may_be = {to};
  }

  Task<> remove() {
    const std::uint64_t id = co_await choose_reserved();
    co_await move(id, State::gone, fmt::format("delete {}", id), "DELETED");
  }

  Task<> bury() {
    const std::uint64_t id = co_await choose_reserved();
    co_await move(id, State::buried, fmt::format("bury {} 0", id), "BURIED");
  }

  Task<> release() {
    const std::uint64_t id = co_await choose_reserved();
    co_await move(id, State::ready, fmt::format("release {} 0 0", id), "RELEASED");
  }

  Task<> kick() { return move(first(State::buried), State::ready, "kick 1", "KICKED"); }

  simcheck::Connection connection_;
  std::map<std::uint64_t, Job> jobs_;
  std::set<std::uint64_t> given_ids_;
  std::optional<std::string> unanswered_put_;
  std::uint64_t puts_ = 0;
  std::uint64_t burials_ = 0;
};

SIMCHECK_MODEL(simcheck::Programs<Queue>, "beanstalkd")
    .summary("Debian's beanstalkd, unmodified, across kills and power losses")
    .only_by_name();

}  // namespace beanstalkd
