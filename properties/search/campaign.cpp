#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <deque>
#include <random>

#include <simcheck/core/kernel/base/errors.hpp>
#include <simcheck/properties/search/campaign.hpp>
#include <simcheck/properties/search/corpus.hpp>
#include <simcheck/properties/search/interrupt.hpp>
#include <simcheck/properties/search/investigation.hpp>
#include <simcheck/properties/search/plans.hpp>
#include <simcheck/properties/search/shared_search.hpp>

namespace simcheck::detail::search {
namespace {

Recipe recipe_of(const Model& model, const CampaignOptions& options) {
  return {model.name,       bug_named(model, options.bug),
          options.settings, options.seed,
          options.strategy, options.thorough};
}

class Campaign {
 public:
  Campaign(ForkServer& server, const Model& model, const CampaignOptions& options)
      : model_(&model),
        options_(&options),
        plans_(model, options.settings),
        recipe_(recipe_of(model, options)),
        sandbox_(server, {options.hang_seconds}),
        search_(server, recipe_, options) {}

  CampaignReport run() {
    if (!options_->corpus.empty()) replay_corpus();
    if (options_->input) follow_input();
    while (options_->keep_going || report_.findings.empty()) {
      const std::optional<Sighting> sighting = search_.next();
      if (!sighting) break;
      follow_up(*sighting);
    }
    report_.add(search_.finish());
    report_.model = model_->name;
    report_.seed = options_->seed;
    report_.seconds = watch_.seconds();
    judge(report_, *model_, *options_);
    return std::move(report_);
  }

 private:
  void replay_corpus() {
    // Another bug's record may fail under this one too. It is then a lead, not a finding as it is.
    std::vector<run::Record> leads;
    for (const std::string& path : record_paths(options_->corpus, model_->name)) {
      if (interrupted()) return;
      run::Record record = load_record(path);
      const bool same_bug = fields::equal_ignoring_case(record.setup.bug, recipe_.bug);
      record.setup.bug = recipe_.bug;
      try {
        if (&resolve(record.setup) != model_) throw InputError("it is for another model");
      } catch (const InputError& error) {
        report_.warnings.push_back(fmt::format("{} is stale: {}", path, error.cause()));
        continue;
      }
      ++report_.records_replayed;
      run::Record happened = sandbox_.replay({record}).record;
      if (!happened.failure) continue;
      if (is_known(record, happened)) {
        add_known(path, std::move(happened), *record.known);
      } else if (same_bug && is_new(*happened.failure)) {
        add_regression(path, std::move(happened));
      } else {
        leads.push_back(std::move(happened));
      }
    }
    for (run::Record& lead : leads) {
      if (options_->keep_going || report_.findings.empty()) pursue(std::move(lead), std::nullopt);
    }
  }

  void add_known(const std::string& path, run::Record happened, const std::string& reason) {
    // That one configuration may lose data is no excuse for another to.
    if (plans_.resemble(happened.setup.plan)) note(*happened.failure);
    happened.known = reason;
    report_.known.push_back({.record = std::move(happened), .path = path, .from_corpus = true});
  }

  void add_regression(const std::string& path, run::Record happened) {
    note(*happened.failure);
    Finding finding{.original_events = happened.steps.size(), .path = path, .from_corpus = true};
    finding.trace = sandbox_.trace(happened);
    finding.record = std::move(happened);
    report_.findings.push_back(std::move(finding));
  }

  void follow_input() {
    run::Record record =
        sandbox_.rerun({.recipe = recipe_, .leaks = true, .input = options_->input}).record;
    if (record.failure) pursue(std::move(record), std::nullopt);
  }

  /// Runs a sighting again with a record. If it then passes, all that there is is its message.
  void follow_up(const Sighting& sighting) {
    const model::Failure& failure = sighting.failure;
    if (!is_new(failure)) return;
    sandbox_.patience.hurried = failure.property == hang_property;
    run::Record record =
        sandbox_.rerun({recipe_, sighting.run, failure.property == leak_property}).record;
    if (record.failure &&
        (record.failure->is_like(failure) || record.failure->property == model::replay_property)) {
      pursue(std::move(record), sighting.run);
      return;
    }
    note(failure);
    report_.findings.push_back({.record = {.setup = record.setup, .failure = failure},
                                .run = sighting.run,
                                .seconds_to_find = watch_.seconds(),
                                .nondeterministic = true,
                                .minimal = false});
  }

  /// Makes findings of a failing record, and of the other failures that shrinking it meets.
  void pursue(run::Record record, std::optional<std::uint64_t> run) {
    const InvestigationOptions how{options_->settings, options_->shrink, options_->shrink_seconds,
                                   options_->progress};
    std::deque<run::Record> leads = {std::move(record)};
    for (bool first = true; !leads.empty(); leads.pop_front(), first = false) {
      if (!is_new(*leads.front().failure)) continue;
      const double seconds_to_find = watch_.seconds();
      auto [finding, others] = investigate(sandbox_, std::move(leads.front()), how);
      if (finding.nondeterministic && !first) continue;
      std::ranges::move(others, std::back_inserter(leads));
      finding.run = run;
      finding.seconds_to_find = seconds_to_find;
      note(finding.failure());
      keep(finding, options_->corpus, report_.warnings);
      report_.findings.push_back(std::move(finding));
    }
  }

  [[nodiscard]] bool is_new(const model::Failure& failure) const {
    return std::ranges::none_of(noted_,
                                [&](const model::Failure& old) { return old.is_like(failure); });
  }

  void note(const model::Failure& failure) {
    noted_.push_back(failure);
    search_.ignore(failure);
  }

  const Model* model_;
  const CampaignOptions* options_;
  Plans plans_;
  Recipe recipe_;
  Sandbox sandbox_;
  SharedSearch search_;
  Stopwatch watch_;
  std::vector<model::Failure> noted_;
  CampaignReport report_;
};

}  // namespace

Shard parse_shard(const std::string& text) {
  const std::size_t slash = std::min(text.find('/'), text.size());
  const auto index = fields::parse_number<std::uint32_t>(text.substr(0, slash));
  const auto count =
      fields::parse_number<std::uint32_t>(text.substr(std::min(slash + 1, text.size())));
  if (!index || !count || *index < 1 || *index > *count) {
    throw base::UsageError("expected K/N with K from 1 to N, found " + fields::excerpt(text));
  }
  return {*index, *count};
}

unsigned available_cores() {
  cpu_set_t cores;
  const bool known = ::sched_getaffinity(0, sizeof cores, &cores) == 0;
  return known ? static_cast<unsigned>(CPU_COUNT(&cores)) : 1;
}

std::uint64_t fresh_seed() { return std::random_device()(); }

CampaignReport run_campaign(ForkServer& server, const Model& model,
                            const CampaignOptions& options) {
  if (options.ranks != nullptr && !options.ranks->is_first()) {
    SharedSearch(server, recipe_of(model, options), options).assist();
    return {};
  }
  return Campaign(server, model, options).run();
}

CampaignReport run_campaign(std::string_view model, const CampaignOptions& options) {
  ForkServer server;
  return run_campaign(server, model_named(model), options);
}

}  // namespace simcheck::detail::search
