#include <cstdint>
#include <optional>
#include <vector>

#include <simcheck/simcheck.hpp>

// For the browser tests: a server that loses its last write in a crash, and a client that then asks
// for it for ever. A record names the steps.
struct Store {
  struct Plan {
    bool wants_answer = false;
    SIMCHECK_FIELDS(wants_answer)
  };

  struct Server {
    int port = 80;
    std::vector<int> log;
    SIMCHECK_FIELDS(port, log)
  };

  static std::optional<simcheck::Action> calm() { return std::nullopt; }

  void actions(simcheck::Actions& enabled) const {
    if (!server) {
      enabled.add("restart", "server");
      return;
    }
    enabled.add("ask", "client");
    if (plan.wants_answer && crashed) return;
    for (const simcheck::Word verb :
         {simcheck::Word("write"), simcheck::Word("wait"), simcheck::Word("crash")})
      enabled.add(verb, "server");
  }

  void apply(const simcheck::Action& action, simcheck::Step& step) {
    if (action.is("write")) {
      disk.push_back(static_cast<int>(disk.size()));
      server = Server{.log = disk};
      last_write = step.number();
    }
    if (action.is("crash")) {
      if (!disk.empty()) disk.pop_back();
      server.reset();
      crashed = true;
    }
    if (action.is("restart")) server = Server{.log = disk};
    if (action.is("ask") && plan.wants_answer) step.eventually("answered", false);
    if (action.is("ask") && !plan.wants_answer) step.always("durable", !crashed, "a write is gone");
    if (simcheck::Trace* trace = step.trace()) tell(action, *trace);
  }

  void tell(const simcheck::Action& action, simcheck::Trace& trace) const {
    if (action.is("wait")) trace.idle();
    if (action.is("restart")) trace.end(1);
    if (!action.is("crash")) return;
    trace.mark("server", "crash");
    trace.mark_at(last_write, "server", "lost", "the last entry");
    trace.begin(1, "server", "down", simcheck::SpanStyle::down);
  }

  Plan plan;
  std::optional<Server> server = Server();
  std::vector<int> disk;
  bool crashed = false;
  std::uint32_t last_write = 0;
  SIMCHECK_FIELDS(server, disk, crashed, bookkeeping(last_write))
};
SIMCHECK_MODEL(Store, "store");
