#include <algorithm>

#include <simcheck/core/kernel/base/assert.hpp>
#include <simcheck/core/systems/mount/lives.hpp>

namespace simcheck::detail::mount {
namespace {

/// A test whose code writes somewhere else has tested nothing, and must not pass.
constexpr Word reaches_the_mount = "workload-writes-under-the-directory";

DiskSettings settings_for(const DiskRules& rules) {
  return {.profile = rules.profile,
          .sector_size = rules.sector_size,
          .atomic_sectors = !rules.tears_within_sectors,
          .powersafe_overwrite = !rules.tears_ruin_sectors,
          .garbage = rules.garbage,
          .capacity = rules.capacity};
}

/// In a shrunk record these are the kindest rules under which the test still fails.
void tell_rules(const DiskSettings& settings, Step& step) {
  DiskSettings kindest = settings_for(DiskRules::ext4());
  kindest.sector_size = settings.sector_size;
  const auto rules = disk::rules_in_words(settings);
  const auto rules_of_ext4 = disk::rules_in_words(kindest);
  const bool is_kindest = rules == rules_of_ext4 && settings.powersafe_overwrite;
  step.log("this disk {}", is_kindest ? "behaves as ext4 does" : "is harsher than ext4");
  for (std::size_t index = 0; index < rules.size(); ++index) {
    if (rules.at(index) != rules_of_ext4.at(index)) step.log("{}", rules.at(index).text());
  }
  if (!settings.powersafe_overwrite) step.log("disk: a tear ruins its whole sector");
}

Word verb_for(Job job) {
  SIMCHECK_ASSERT(job != Job::none);
  if (job == Job::prepare) return "prepare";
  return job == Job::workload ? Word("workload") : Word("recover");
}

/// A process may make five changes or fifty thousand, so the odds of a crash at each vary from one
/// process to the next. The lower of two draws favours short ones, which are the common kind.
Ratio draw_crash_odds(Random& random) {
  const std::int64_t first = random.between(1, 15);
  return {1, std::uint64_t{1} << std::min(first, random.between(1, 15))};
}

}  // namespace

Lives::Lives(const std::string& directory, const DiskRules& rules, const FileFaults& faults,
             std::uint32_t rounds, bool prepares)
    : mounted_(directory),
      disk_(settings_for(rules)),
      budget_{faults.crashes, faults.damage, faults.errors, faults.full},
      call_faults_{faults.short_writes, faults.interrupts},
      power_losses_(faults.power_losses),
      rounds_(rounds),
      job_(prepares ? Job::prepare : Job::workload) {}

std::string Lives::validate(const DiskRules& rules) { return settings_for(rules).validate(); }

void Lives::start(Step& step) const {
  Disk::declare_faults(step, budget_);
  declare_faults(step, call_faults_);
  if (power_losses_ > 0) step.declare_fault("power-loss");
  step.declare(PropertyKind::sometimes, reaches_the_mount);
}

void Lives::actions(Actions& enabled) const {
  if (job_ != Job::none) enabled.add(verb_for(job_));
  if (may_lose_power()) enabled.add_fault("power-loss");
}

/// Most bugs need a power loss, but some need a kill before it, so a third of processes go without.
std::optional<Action> Lives::draw(Scheduler& scheduler) const {
  crash_odds_ = draw_crash_odds(scheduler.random());
  if (may_lose_power() &&
      scheduler.random().flip(job_ == Job::recover ? Ratio{2, 3} : Ratio{1, 6})) {
    Action action("power-loss");
    action.fault = true;
    return action;
  }
  return calm();
}

std::optional<Action> Lives::calm() const {
  return job_ == Job::none ? std::nullopt : std::optional(Action(verb_for(job_)));
}

Job Lives::apply(const Action& action, Step& step) {
  if (!action.fault) {
    if (job_ == Job::workload) --rounds_;

    return job_;
  }
  --power_losses_;
  has_written_ = false;
  job_ = Job::recover;
  if (step.trace() != nullptr) tell_rules(disk_.settings(), step);
  disk_.lose_power(step, budget_);
  return Job::none;
}

void Lives::run(Step& step, const std::function<void()>& code, RunOptions options) {
  DiskBudget no_disk_faults;
  CallFaults no_call_faults;
  const bool is_calm = job_ == Job::prepare;
  options.faults = is_calm ? &no_call_faults : &call_faults_;
  DiskIo io = disk_.io(step, is_calm ? no_disk_faults : budget_);
  disk::device_of(io).set_crash_odds(crash_odds_);
  mounted_.run(io, code, options);
  if (is_calm || !disk::device_of(io).was_used()) return;
  has_written_ = true;
  // Stating this through the step would hide from the search that the test itself states nothing.
  if (job_ == Job::workload) {
    ++model::context_of(step).tally->properties_of(PropertyKind::sometimes)[reaches_the_mount];
  }
}

void Lives::end_process(Step& step) {
  if (job_ == Job::prepare) {
    DiskBudget no_faults;
    disk::Device(disk_, step, no_faults).sync_everything();
    job_ = Job::workload;
  } else if (job_ == Job::workload || has_crashed()) {
    job_ = Job::recover;
  } else {
    job_ = rounds_ > 0 ? Job::workload : Job::none;
  }
  disk_.end_process();
  disk_.repair();
}

Value Lives::view() const { return disk::sizes_of_files(disk_); }

}  // namespace simcheck::detail::mount
