#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <random>
#include <stdexcept>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/campaign/campaign.hpp>
#include <simcheck/properties/search/campaign/investigation.hpp>
#include <simcheck/properties/search/campaign/shared_search.hpp>
#include <simcheck/properties/search/corpus/corpus.hpp>
#include <simcheck/properties/search/process/interrupt.hpp>
#include <simcheck/properties/search/registry/plans.hpp>
#include <simcheck/properties/search/verdict/known.hpp>

namespace simcheck::detail::campaign {
namespace {

Config config_of(const registry::Model& model, const CampaignOptions& options) {
  return {.model = model.name,
          .bug = registry::bug_named(model, options.bug),
          .settings = options.settings,
          .seed = options.seed,
          .strategy = options.strategy,
          .thorough = options.thorough};
}

class Campaign {
 public:
  Campaign(process::ForkServer& server, const registry::Model& model,
           const CampaignOptions& options)
      : model_(&model),
        options_(&options),
        plans_(model, options.settings),
        config_(config_of(model, options)),
        sandbox_(server, timeout_for(*model.type, options.hang_seconds)),
        search_(server, config_, options) {}

  CampaignReport run() {
    try {
      search();
    } catch (const process::InternalError&) {
      throw;
    } catch (const std::runtime_error& error) {
      // What has been found stands, whatever stopped the search afterwards.
      if (report_.findings.empty() || !is_alone()) throw;
      report_.notes.push_back(fmt::format("the search ended early: {}", error.what()));
    }
    report_.add(search_.finish());
    if (report_.findings.empty()) report_.require_plans(1);
    report_.model = model_->name;
    report_.seed = options_->seed;
    report_.seconds = watch_.seconds();
    if (options_->least_seconds > 0) report_.runs_to_repeat = runs_to_repeat();
    judge(report_, *model_, *options_);
    return std::move(report_);
  }

 private:
  void search() {
    replay_corpus();
    if (options_->first_run) {
      run::Record record = options_->first_run(sandbox_, config_);
      if (record.failure) pursue(std::move(record), std::nullopt);
    }
    while (wants_more()) {
      const std::optional<UnconfirmedFailure> failure = search_.next();
      if (!failure) break;
      follow_up(*failure);
    }
  }

  void replay_corpus() {
    // Another bug's record may fail under this one too. It is then shrunk like a new failure.
    std::vector<run::Record> others;
    std::vector<std::pair<std::string, run::Record>> regressions;
    for (const std::string& path : corpus::record_paths(options_->corpus, model_->name)) {
      if (process::interrupted()) break;
      run::Record record = corpus::load_record(path);
      const bool same_bug = text::equal_ignoring_case(record.setup.bug, config_.bug);
      record.setup.bug = config_.bug;
      if (!resolve(path, record.setup)) continue;
      ++report_.records_replayed;
      run::Record happened = sandbox_.replay({record}).record;
      if (!happened.failure) continue;
      if (corpus::is_known(record, happened)) {
        add_known(path, std::move(happened), *record.known);
      } else if (same_bug) {
        regressions.emplace_back(path, std::move(happened));
      } else {
        others.push_back(std::move(happened));
      }
    }
    for (auto& [path, happened] : regressions) {
      // Only its own `known` line excuses a record.
      if (!is_noted(*happened.failure)) add_regression(path, std::move(happened));
    }
    for (run::Record& other : others) {
      if (wants_more()) pursue(std::move(other), std::nullopt);
    }
  }

  /// False, with a warning, if a record's set-up no longer suits the model.
  bool resolve(const std::string& path, run::Setup& setup) {
    try {
      if (&registry::resolve(setup) != model_) throw InputError("it is for another model");
      return true;
    } catch (const InputError& error) {
      report_.notes.push_back(fmt::format("{} is stale: {}", path, error.cause()));
      return false;
    }
  }

  void add_known(const std::string& path, run::Record happened, const std::string& reason) {
    // That one configuration may lose data is no excuse for another to.
    if (plans_.resemble(happened.setup.plan)) {
      const model::Failure& failure = config_.known.emplace_back(*happened.failure);
      // A leak cannot be laid to one run without a slow look after each.
      if (failure.property == process::leak_property) search_.ignore(failure);
    }
    happened.known = reason;
    report_.known.push_back({.record = std::move(happened), .path = path, .from_corpus = true});
  }

  void add_regression(const std::string& path, run::Record happened) {
    note(*happened.failure);
    verdict::Finding finding{
        .original_events = happened.steps.size(), .path = path, .from_corpus = true};
    finding.record = std::move(happened);
    explain(sandbox_, finding);
    report_.findings.push_back(std::move(finding));
  }

  /// Makes the run again with a record. If it then passes, its message is all that there is.
  void follow_up(const UnconfirmedFailure& unconfirmed) {
    const model::Failure& failure = unconfirmed.failure;
    if (!is_new(failure)) return;
    sandbox_.timeout.hurried = failure.property == process::hang_property;
    sandbox_.timeout.slowest_step = unconfirmed.slowest_step;
    sandbox_.refresh();
    const RerunRequest rerun{config_, unconfirmed.run, unconfirmed.route,
                             failure.property == process::leak_property};
    run::Record record = sandbox_.outcome_of(rerun).record;
    if (record.setup.model.empty()) {
      // The worker died before there was a plan, so there is nothing to put in a record.
      throw std::runtime_error(
          fmt::format("{}: a {} in generating or validating the plan of run {}: {}", model_->name,
                      failure.property, unconfirmed.run, failure.message));
    }
    if (record.failure &&
        (record.failure->is_like(failure) || record.failure->property == model::replay_property)) {
      pursue(std::move(record), unconfirmed.run);
      return;
    }
    sandbox_.timeout.hurried = false;
    note(failure);
    report_.findings.push_back({.record = {.setup = record.setup, .failure = failure},
                                .run = unconfirmed.run,
                                .seconds_to_find = watch_.seconds(),
                                .nondeterministic = true,
                                .minimal = false});
  }

  /// Makes findings of a failing record, and of the other failures that shrinking it meets.
  void pursue(run::Record record, std::optional<std::uint64_t> run) {
    const InvestigationOptions how{options_->settings, options_->shrink, options_->shrink_seconds,
                                   options_->progress, config_.known};
    std::deque<run::Record> failing = {std::move(record)};
    for (bool first = true; !failing.empty(); failing.pop_front(), first = false) {
      if (!is_new(*failing.front().failure)) continue;
      const double seconds_to_find = watch_.seconds();
      auto [finding, others] = investigate(sandbox_, std::move(failing.front()), how);
      if (finding.nondeterministic && !first) continue;
      std::ranges::move(others, std::back_inserter(failing));
      finding.run = run;
      finding.seconds_to_find = seconds_to_find;
      note(finding.failure());
      corpus::keep(finding, options_->corpus, report_.notes);
      report_.findings.push_back(std::move(finding));
    }
  }

  [[nodiscard]] bool wants_more() const { return options_->keep_going || report_.findings.empty(); }

  [[nodiscard]] bool is_alone() const {
    return options_->ranks == nullptr || options_->ranks->size() == 1;
  }

  [[nodiscard]] bool is_noted(const model::Failure& failure) const {
    return std::ranges::any_of(noted_,
                               [&](const model::Failure& old) { return old.is_like(failure); });
  }

  [[nodiscard]] bool is_new(const model::Failure& failure) const {
    return !is_noted(failure) && !verdict::is_excused(failure, config_.known);
  }

  void note(const model::Failure& failure) {
    noted_.push_back(failure);
    search_.ignore(failure);
  }

  /// Each rank stops by its own clock, so no number repeats what several did unless one failed.
  [[nodiscard]] std::optional<std::uint64_t> runs_to_repeat() const {
    if (!wants_more() && report_.findings.front().run) return *report_.findings.front().run + 1;
    if (!is_alone() || report_.runs == 0) return std::nullopt;
    return report_.runs * options_->shard.count;
  }

  const registry::Model* model_;
  const CampaignOptions* options_;
  registry::Plans plans_;
  Config config_;
  Sandbox sandbox_;
  SharedSearch search_;
  process::Stopwatch watch_;
  std::vector<model::Failure> noted_;
  CampaignReport report_;
};

}  // namespace

Shard parse_shard(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto index = text::parse_number<std::uint32_t>(text.substr(0, slash));
  const auto count =
      text::parse_number<std::uint32_t>(text.substr(std::min(slash + 1, text.size())));
  if (!index || !count || *index < 1 || *index > *count) {
    throw base::UsageError("expected K/N with K from 1 to N, found " + text::excerpt(text));
  }
  return {*index, *count};
}

std::uint64_t fresh_seed() { return std::random_device()(); }

void CampaignOptions::choose_seed(std::optional<std::uint64_t> given) {
  // That is about as long as a person waits for a test without turning to something else.
  constexpr double default_seconds = 3;
  seed = given ? *given : fresh_seed();
  least_seconds = given || runs || seconds ? 0 : default_seconds;
}

CampaignReport run_campaign(process::ForkServer& server, const registry::Model& model,
                            const CampaignOptions& options) {
  if (options.learn && model.read_state == nullptr) {
    // A property is one step, so it has no prefix to go on from.
    CampaignOptions purely_random = options;
    purely_random.learn = false;
    return run_campaign(server, model, purely_random);
  }
  if (options.ranks != nullptr && !options.ranks->is_first()) {
    Config config = config_of(model, options);
    SharedSearch(server, config, options).assist();
    return {};
  }
  return Campaign(server, model, options).run();
}

CampaignReport run_campaign(std::string_view model, const CampaignOptions& options) {
  process::ForkServer server;
  return run_campaign(server, registry::model_named(model), options);
}

}  // namespace simcheck::detail::campaign
