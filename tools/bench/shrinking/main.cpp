// Searches each challenge in each form with many seeds, as `check --runs 1000 --jobs 1` does, and
// prints how often the result is the known minimum.
// Usage: shrinking_challenge [SEEDS [PART-OF-A-NAME]]

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <simcheck/properties/search/campaign/campaign.hpp>

namespace {

namespace campaign = simcheck::detail::campaign;

struct Challenge {
  std::string_view name;
  std::vector<std::string> minima;  // As the challenge's own pages give them.
};

/// The two numbers may lie in any two of the five lists.
std::vector<std::string> bound5_minima() {
  std::array<std::string, 5> lists = {"[-1]", "[-32768]", "[]", "[]", "[]"};
  std::vector<std::string> minima;
  do {
    minima.push_back(fmt::format("[{}]", fmt::join(lists, " ")));
  } while (std::ranges::next_permutation(lists).found);
  return minima;
}

const std::vector<Challenge> challenges = {
    {"reverse", {"[0 1]"}},
    {"bound5", bound5_minima()},
    {"length-list", {"[900]"}},
    {"large-union-list", {"[[0 1 -1 2 -2]]"}},
    {"coupling", {"[1 0]"}},
    {"deletion", {"[[0 0] 0]"}},
    {"distinct", {"[0 1 -1]", "[0 1 2]"}},
    {"nested-lists", {"[[0 0 0 0 0 0 0 0 0 0 0]]"}},
    {"difference-zero", {"[10 10]"}},
    {"difference-small", {"[10 6]"}},
    {"difference-one", {"[10 9]"}},
    {"binary-heap", {"(0 - (0 (0 - -) (1 - -)))"}},
    {"calculator", {"(/ 0 (+ 0 0))"}},
};

/// Prints one row, and returns how many seeds reached the minimum.
int measure(const std::string& model, const Challenge& challenge, int seeds) {
  std::map<std::string, int> results;
  double seconds = 0;
  int minimal = 0;
  for (int seed = 1; seed <= seeds; ++seed) {
    campaign::CampaignOptions options;
    options.seed = static_cast<std::uint64_t>(seed);
    options.runs = 1000;
    options.jobs = 1;
    const campaign::CampaignReport report = campaign::run_campaign(model, options);
    const std::string result =
        report.findings.empty() ? "not found" : report.findings[0].failure().message;
    seconds += report.findings.empty() ? 0 : report.findings[0].seconds_to_shrink;
    minimal += std::ranges::count(challenge.minima, result) > 0 ? 1 : 0;
    ++results[result];
  }
  fmt::print("| {} | {} of {} | {} | {:.0f} |", model, minimal, seeds, results.size(),
             1000 * seconds / seeds);
  for (const auto& [result, count] : results) {
    if (std::ranges::count(challenge.minima, result) == 0) fmt::print(" {}: `{}`", count, result);
  }
  fmt::print(" |\n");
  return minimal;
}

}  // namespace

int main(int argc, char** argv) {
  const int seeds = argc > 1 ? std::stoi(argv[1]) : 100;
  const std::string_view wanted = argc > 2 ? argv[2] : "";
  fmt::print(
      "| Form and challenge | At the minimum | Distinct results | Mean ms to shrink | Other "
      "results |\n");
  fmt::print("|---|---|---|---|---|\n");
  for (const std::string_view form : {"property", "plan", "choices"}) {
    int minimal = 0;
    int searches = 0;
    for (const Challenge& challenge : challenges) {
      const std::string model = fmt::format("{}/{}", form, challenge.name);
      if (model.find(wanted) == std::string::npos) continue;
      minimal += measure(model, challenge, seeds);
      searches += seeds;
    }
    if (searches > 0) fmt::print("| **{}, all** | {} of {} | | | |\n", form, minimal, searches);
  }
}
