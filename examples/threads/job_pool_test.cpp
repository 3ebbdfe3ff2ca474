#include "job_pool.hpp"

#include <simcheck/threads.hpp>

SIMCHECK_THREADS("pool-drains", [] {
  JobPool pool(2);
  pool.submit([] {});
  pool.shutdown();
  simcheck::Step::current().equal("drained", 1, pool.finished());
});
