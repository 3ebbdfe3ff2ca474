#include <simcheck/simcheck.hpp>

// A session that any unexpected message resets. Its bug lies ten right messages deep, with eight to
// choose from each time: one random try in a billion gets there. `check` and `fuzz` keep each run
// that got a stage further, and go on from it.
struct Handshake {
  static constexpr std::array<simcheck::Word, 8> messages = {
      "hello", "version", "challenge", "proof", "key", "open", "data", "rekey"};
  static constexpr std::array<simcheck::Word, 10> protocol = {
      "hello", "version", "challenge", "proof", "key", "open", "data", "rekey", "key", "data"};

  std::size_t stage = 0;
  int key = 0;
  int key_in_use = 0;
  SIMCHECK_FIELDS(stage, key, key_in_use)

  static void actions(simcheck::Actions& enabled) {
    for (const simcheck::Word message : messages) enabled.add("receive", message);
  }

  void apply(const simcheck::Action& action, simcheck::Step& step) {
    if (stage == protocol.size() || action[0] != protocol[stage]) {
      *this = {};
      return;
    }
    ++stage;
    if (action[0] == "key") ++key;
    if (action[0] == "open") key_in_use = key;  // The bug: a second key is never taken up.
    if (action[0] == "data") step.equal("uses-the-latest-key", key, key_in_use);
  }

  [[nodiscard]] std::uint64_t abstract_state() const { return stage; }
  [[nodiscard]] static std::uint64_t max_steps() { return 100; }
};
SIMCHECK_MODEL(Handshake, "handshake");
