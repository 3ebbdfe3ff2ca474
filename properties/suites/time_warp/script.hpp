#pragma once

#include <optional>
#include <stdexcept>
#include <vector>

#include <simcheck/core/systems/parallel/universe.hpp>

namespace simcheck::time_warp {

/// A universe that is all data, so that it can be generated and shrunk. Which rule an event follows
/// depends on what came before it, so events out of order soon have different effects.
struct Script {
  struct Deed {
    enum class Kind : std::uint8_t { send, reply, create, send_to_child, wake, retire };

    Kind kind = Kind::send;
    unsigned to = 0;  // Like every number that picks one of several, it wraps round.
    Ticks delay = 1;
    SIMCHECK_FIELDS(kind, range(to, 0, 3), range(delay, 1, 4))
  };

  struct Rule {
    bool only_reads = false;
    std::vector<Deed> deeds;
    SIMCHECK_FIELDS(only_reads, range(deeds, 0, 2))
  };

  struct Opening {
    unsigned to = 0;
    Ticks delay = 1;
    unsigned hops = 0;
    SIMCHECK_FIELDS(range(to, 0, 3), range(delay, 1, 6), range(hops, 0, 4))
  };

  /// A founder fails if it hears from this sender when it has changed so many times.
  struct Trap {
    unsigned founder = 0;
    unsigned sender = 0;
    unsigned changes = 0;
    bool throws = false;
    SIMCHECK_FIELDS(range(founder, 0, 3), range(sender, 0, 3), range(changes, 0, 7), throws)
  };

  unsigned founders = 2;
  std::vector<Opening> openings = {{}};
  std::vector<Rule> rules = {{}};
  std::vector<Trap> traps;
  SIMCHECK_FIELDS(range(founders, 2, 4), range(openings, 1, 6), range(rules, 1, 4),
                  range(traps, 0, 4))

  struct Actor {
    unsigned changes = 0;
    std::optional<ActorId> child;
    SIMCHECK_FIELDS(changes, child)
  };

  /// How many more events it may lead to, one after another.
  using Signal = unsigned;

  static Instant horizon() { return {16}; }

  [[nodiscard]] ActorId founder(unsigned number) const { return ActorId(number % founders); }

  void start(Genesis<Script>& genesis) const {
    for (unsigned i = 0; i < founders; ++i) genesis.create({});
    for (const Opening& opening : openings) {
      genesis.send(founder(opening.to), opening.delay, opening.hops);
    }
  }

  void receive(Event<Script>& event) const {
    const unsigned changes = event.state().changes;
    event.output("heard", std::pair(event.sender(), changes));
    event.count("changes-seen", changes);
    for (const Trap& trap : traps) {
      if (event.self() != founder(trap.founder) || event.sender() != founder(trap.sender)) continue;
      if (changes != trap.changes) continue;
      if (trap.throws) throw std::runtime_error("a trap was sprung");
      event.fail("trap", event.self().word().text() + " sprang one");
    }
    const Rule& rule = rules[(changes + event.signal()) % rules.size()];
    if (!rule.only_reads) ++event.change().changes;
    if (event.signal() == 0) return;
    for (const Deed& deed : rule.deeds) carry_out(deed, event);
  }

  void carry_out(const Deed& deed, Event<Script>& event) const {
    const unsigned hops = event.signal() - 1;
    const ActorId to = founder(deed.to);
    switch (deed.kind) {
      case Deed::Kind::send:
        return event.send(to, deed.delay, hops);
      case Deed::Kind::reply:
        return event.send(event.sender(), deed.delay, hops);
      case Deed::Kind::create:
        event.change().child = event.create({});
        [[fallthrough]];
      case Deed::Kind::send_to_child:
        return event.send(event.state().child.value_or(to), deed.delay, hops);
      case Deed::Kind::wake:
        return event.wake(to, deed.delay);
      case Deed::Kind::retire:
        return event.retire();
    }
  }
};

/// A busy one: a script drawn field by field would mostly die out at once.
Script random_script(Random& random);

}  // namespace simcheck::time_warp
