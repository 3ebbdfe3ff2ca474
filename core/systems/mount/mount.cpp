#include <simcheck/core/systems/mount/front_end.hpp>
#include <simcheck/core/systems/mount/mount.hpp>

namespace simcheck::detail::mount {

Mounted::Mounted(const std::string& path) : front_end_(std::make_unique<FrontEnd>(path)) {}

Mounted::~Mounted() = default;

void Mounted::run(DiskIo& io, const std::function<void()>& code, const RunOptions& options) {
  front_end_->run(io, code, options);
}

void Mounted::forget_open_files() { front_end_->end_life(); }

void declare_faults(Check& check, const CallFaults& faults) {
  if (faults.short_writes > 0) check.declare_fault("short-write");
  if (faults.interrupts > 0) check.declare_fault("interrupted");
}

}  // namespace simcheck::detail::mount

void simcheck::Mount::run_after_crash(Disk& disk, const std::function<void()>& code) {
  // Nothing on a fenced disk makes a choice, so this step needs nothing behind it.
  detail::model::Tally tally;
  detail::model::StepContext context(tally);
  Step step(context);
  DiskBudget no_faults;
  disk.fence();
  run(disk.io(step, no_faults), code);
}
