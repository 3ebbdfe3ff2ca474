#include <simcheck/simcheck.hpp>

// For the browser tests: two actors, named in markup, pass a ball for as long as the plan says.
struct Rally {
  static constexpr const char* markup = "</script><img src=x onerror=\"document.title='run'\">";

  struct Plan {
    std::uint32_t strokes = 6;
    SIMCHECK_FIELDS(fixed(strokes))
  };

  static simcheck::Word player(std::uint32_t stroke) {
    return stroke % 2 == 0 ? simcheck::Word::intern(markup) : "<b>&amp;";
  }

  [[nodiscard]] simcheck::Action stroke() const { return simcheck::Action("hit", player(strokes)); }
  [[nodiscard]] std::optional<simcheck::Action> calm() const { return stroke(); }
  [[nodiscard]] std::uint64_t max_steps() const { return plan.strokes + 100; }

  void actions(simcheck::Actions& enabled) const {
    enabled.add(stroke());
    enabled.add("yawn", "umpire");
  }

  void apply(const simcheck::Action& action, simcheck::Step& step) {
    if (action.is("yawn")) return;
    if (simcheck::Trace* trace = step.trace()) {
      trace->receive(strokes);
      trace->send(strokes + 1, player(strokes), player(strokes + 1), markup);
    }
    last_words = markup;
    step.log("stroke {}. {}", ++strokes, markup);
    step.always("<i>in play</i>", strokes < plan.strokes, "{}", markup);
  }

  Plan plan;
  std::uint32_t strokes = 0;
  std::string last_words;
  SIMCHECK_FIELDS(strokes, last_words)
};
SIMCHECK_MODEL(Rally, "rally");
