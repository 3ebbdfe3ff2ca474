// Systems that must not compile. Each macro switches one on.

#include <simcheck/cluster.hpp>

using namespace simcheck;

struct Wrong {
  using Message = int;

  class Node {
#if defined(PRIVATE_ON_START)
    void on_start(Context<Wrong>& context) { context.broadcast(1); }
#elif defined(SUBMIT_WITHOUT_ON_DISK)
   public:
    void on_start(Context<Wrong>& context) { context.submit("sync", DiskRequest::sync("log")); }
#endif
  };

#if defined(FINISH_LACKS_CLUSTER)
  void finish(Check& check) { check.always("never", false); }
#elif defined(FINISH_TAKES_STEP_IN_SYSTEM)
  void finish(const Cluster<Wrong>& /*cluster*/, Step& step) { step.always("never", false); }
#endif
};

SIMCHECK_MODEL(Cluster<Wrong>, "wrong");
