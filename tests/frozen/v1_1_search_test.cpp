// The names that release 1.1 adds for searches.

#include <simcheck/gtest.hpp>

namespace v1_1_search {

struct Backlog {
  void actions(simcheck::Actions& enabled) const {
    if (jobs < 3) enabled.add("submit");
  }

  void apply(const simcheck::Action& /*action*/, simcheck::Step& step) {
    step.maximise("backlog", ++jobs);
    step.always("bounded", jobs <= 3);
  }

  int jobs = 0;
};
SIMCHECK_TEST(Backlog, "v1-1-backlog").only_by_name();

}  // namespace v1_1_search
