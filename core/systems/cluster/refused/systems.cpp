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
#elif defined(STORE_WITHOUT_DURABLE_STATE)
   public:
    void on_start(Context<Wrong>& context) { static_cast<void>(context.load()); }
#endif
  };

#if defined(FINISH_LACKS_CLUSTER)
  void finish(Check& check) { check.always("never", false); }
#elif defined(FINISH_TAKES_STEP_IN_SYSTEM)
  void finish(const Cluster<Wrong>& /*cluster*/, Step& step) { step.always("never", false); }
#elif defined(PRIVATE_WATCH_CRASH)
 private:
  void watch_crash(const Cluster<Wrong>& /*cluster*/, NodeId /*node*/, Step& /*step*/) {}
#endif
};

SIMCHECK_MODEL(Cluster<Wrong>, "wrong");
