#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/ranks/ranks.hpp>
#include <simcheck/properties/search/process/fork_server.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/registry/plans.hpp>
#include <simcheck/tools/commands/report.hpp>

namespace simcheck::detail::commands {
namespace {

class CheckCommand final : public Command {
 public:
  void declare(Arguments& arguments) override {
    constexpr std::uint64_t most_jobs = 1024;
    options_.corpus = "corpus";
    arguments.texts("MODEL", "", names_, "The models to check; by default, all");
    arguments.texts("--set", "KEY=VALUE", options_.settings, "Fix a parameter; repeatable");
    arguments.text("--bug", "NAME", options_.bug, "Switch on a planted bug");
    arguments.number("--seed", seed_, {}, "By default a fresh one, which is printed");
    arguments.number("--runs", options_.runs, {},
                     "By default 1,000, and without --seed more until 3 s have passed");
    arguments.seconds("--time", options_.seconds, "Search each model for at most this long");
    arguments.flag("--keep-going", options_.keep_going,
                   "Spend the whole budget, and collect every distinct failure");
    arguments.flag("--thorough", options_.thorough,
                   "Check snapshot round-trip and replay equality in every run");
    arguments.flag("--allow-unreached", options_.allow_unreached,
                   "Make an unreached `sometimes` a warning");
    arguments.choice("--scheduler", options_.strategy, "How runs pick their steps");
    arguments.flag("--no-learning", no_learning_, "Make every run purely random");
    arguments.number("--jobs", options_.jobs, {1, most_jobs}, "Workers; by default, all cores");
    arguments.custom(
        "--shard", "K/N",
        [this](const std::string& text) { options_.shard = campaign::parse_shard(text); },
        "Do part K, from 1, of N; give all parts the same --seed");
    arguments.flag("--mpi", mpi_, "Share the runs among the ranks of mpirun");
    arguments.text("--corpus", "DIR", options_.corpus,
                   "Replay and keep records under DIR/records/MODEL; by default, corpus");
    arguments.flag("--no-shrink", no_shrink_, "Keep failures as they were found");
    arguments.seconds("--shrink-time", shrink_seconds_,
                      "Shrink each failure for at most this long");
    hang_time_.declare(arguments);
    output_.declare(arguments);
    junit_.declare(arguments);
  }

  Exit run() override {
    const std::vector<const registry::Model*> models = registry::models_named(names_);
    require_usable(models);
    process::ForkServer server;
    ranks::Ranks ranks = mpi_ ? ranks::Ranks::join() : ranks::Ranks();
    options_.ranks = &ranks;
    options_.choose_seed(seed_);
    options_.seed = ranks.sum(ranks.is_first() ? options_.seed : 0);
    process::catch_interrupts();
    ProgressLine progress;
    options_.progress = progress.callback();
    options_.learn = !no_learning_;
    options_.shrink = !no_shrink_;
    options_.shrink_seconds = shrink_seconds_.value_or(options_.shrink_seconds);
    options_.hang_seconds = hang_time_.seconds;

    Exit exit = Exit::passed;
    for (const registry::Model* model : models) {
      const campaign::CampaignReport report = campaign::run_campaign(server, *model, options_);
      if (!ranks.is_first()) continue;
      progress.clear();
      output_.json ? print_json(json_of(report, output_))
                   : print(campaign::describe(report, output_.wording()));
      junit_.add(test_of("check", report, output_));
      exit = worse(exit, exit_of(report.verdict));
    }
    if (ranks.is_first()) junit_.write();
    return exit;
  }

 private:
  /// Refuses now what would else be refused after the first models' searches.
  void require_usable(const std::vector<const registry::Model*>& models) const {
    if (models.empty())
      throw base::UsageError("this program has no model; add one with SIMCHECK_MODEL");
    for (const registry::Model* model : models) {
      registry::bug_named(*model, options_.bug);
      const registry::Plans plans(*model, options_.settings);
    }
    junit_.require_new();
  }

  std::vector<std::string> names_;
  campaign::CampaignOptions options_;
  std::optional<std::uint64_t> seed_;
  bool no_learning_ = false;
  bool mpi_ = false;
  bool no_shrink_ = false;
  std::optional<double> shrink_seconds_;
  HangTime hang_time_;
  Output output_;
  JunitFile junit_;
};

SIMCHECK_COMMAND(CheckCommand, "check",
                 "Replay the corpus, search at random, then shrink and keep each failure");

}  // namespace
}  // namespace simcheck::detail::commands
