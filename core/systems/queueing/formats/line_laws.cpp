#include <cmath>

#include <simcheck/core/systems/queueing/formats/line_laws.hpp>
#include <simcheck/core/systems/queueing/network/distribution.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

/// The object that holds a law's parameters. A call's arguments may be evaluated in any order, so
/// of two faults in one law either may be the one reported.
class Parameters {
 public:
  explicit Parameters(Json object) : object_(std::move(object)) {}

  [[nodiscard]] double number(std::string_view key, std::string_view alias = {}) const {
    return object_.get(key, alias).number();
  }
  [[nodiscard]] std::size_t count(std::string_view key) const { return object_.get(key).count(); }
  [[nodiscard]] std::vector<double> numbers(std::string_view key,
                                            std::string_view alias = {}) const {
    return object_.get(key, alias).numbers();
  }
  [[nodiscard]] Matrix matrix(std::string_view key) const { return object_.get(key).matrix(); }
  [[nodiscard]] std::vector<Matrix> matrices(std::string_view key) const {
    return object_.get(key).matrices();
  }
  [[nodiscard]] std::optional<Json> find(std::string_view key) const { return object_.find(key); }

  [[nodiscard]] Segments segments() const {
    const std::optional<Json> cyclic = object_.find("cyclic");
    return {numbers("breakpoints"), !cyclic || cyclic->flag()};
  }

 private:
  Json object_;
};

Law line_bmap(const Parameters& p) {
  const std::vector<Matrix> matrices = p.matrices("D");
  if (matrices.size() < 2) refuse("a BMAP needs D0 and at least D1");
  return law::batch_map(matrices.front(), {matrices.begin() + 1, matrices.end()});
}

Law line_sampler(const Parameters& p) {
  const std::optional<Json> values = p.find("x");
  return law::discrete(p.numbers("p"), values ? values->numbers() : std::vector<double>());
}

Law line_pht(const Parameters& p) {
  Matrix starts;
  for (const Matrix& start : p.matrices("alpha")) starts.push_back(start.front());
  return law::varying_phase_type(p.segments(), starts, p.matrices("S"));
}

Law line_phase_type(const Parameters& p) {
  return law::phase_type(p.numbers("alpha"), p.matrix("T"));
}

struct LineLaw {
  Law (*read)(const Parameters&);
  std::string_view key = "params";
};

LineLaw line_law_of(const Json& type) {
  using P = const Parameters&;
  return type.choice<LineLaw>({
      {"Exp", {[](P p) { return law::exponential(p.number("lambda", "rate")); }}},
      {"Det", {[](P p) { return law::deterministic(p.number("value")); }}},
      {"Uniform", {[](P p) { return law::uniform(p.number("a"), p.number("b")); }}},
      {"Erlang", {[](P p) { return law::erlang(p.count("k"), p.number("lambda")); }}},
      {"HyperExp",
       {[](P p) { return law::hyperexponential(p.numbers("p"), p.numbers("lambda")); }}},
      {"Coxian", {[](P p) { return law::coxian(p.numbers("mu", "lambda"), p.numbers("phi")); }}},
      {"Gamma", {[](P p) { return law::gamma(p.number("alpha"), p.number("beta")); }}},
      {"Weibull", {[](P p) { return law::weibull(p.number("beta"), p.number("alpha")); }}},
      {"Pareto", {[](P p) { return law::pareto(p.number("alpha"), p.number("scale", "beta")); }}},
      {"Lognormal", {[](P p) { return law::lognormal(p.number("mu"), p.number("sigma")); }}},
      {"Geometric", {[](P p) { return law::geometric(p.number("p")); }}},
      {"Bernoulli", {[](P p) { return law::bernoulli(p.number("p")); }}},
      {"Binomial", {[](P p) { return law::binomial(p.count("n"), p.number("p")); }}},
      {"Poisson", {[](P p) { return law::poisson(p.number("lambda")); }}},
      {"DiscreteUniform",
       {[](P p) { return law::discrete_uniform(p.count("min"), p.count("max")); }}},
      {"Zipf", {[](P p) { return law::zipf(p.number("s"), p.count("n")); }}},
      {"DiscreteSampler", {line_sampler}},
      {"PH", {line_phase_type, "ph"}},
      {"APH", {line_phase_type, "ph"}},
      {"MAP", {[](P p) { return law::map(p.matrix("D0"), p.matrix("D1")); }, "map"}},
      {"MMAP", {[](P p) { return law::marked_map(p.matrix("D0"), p.matrices("D1k")); }, "mmap"}},
      {"MMPP2", {[](P p) {
         return law::mmpp2(p.number("lambda0"), p.number("lambda1"), p.number("sigma0"),
                           p.number("sigma1"));
       }}},
      {"DMAP", {[](P p) { return law::discrete_map(p.matrix("D0"), p.matrix("D1")); }}},
      {"BMAP", {line_bmap}},
      {"ME", {[](P p) { return law::matrix_exponential(p.numbers("alpha"), p.matrix("A")); }}},
      {"RAP", {[](P p) { return law::rational_process(p.matrix("H0"), p.matrix("H1")); }}},
      {"NHPP", {[](P p) { return law::varying_poisson(p.segments(), p.numbers("rates")); }}},
      {"MAPt",
       {[](P p) { return law::varying_map(p.segments(), p.matrices("D0"), p.matrices("D1")); }}},
      {"PHt", {line_pht}},
  });
}

/// Two moments leave one parameter free, and LINE gives the faster phase a probability of 0.99.
Law fitted_hyperexponential(double mean, double scv) {
  constexpr double fast = 0.99;
  constexpr double slow = 1 - fast;
  const double spread = std::sqrt((scv - 1) / 2);
  const double shorter = mean * (1 - (spread * std::sqrt(slow / fast)));
  if (!(shorter > 0))
    refuse("LINE's fit of a HyperExp law needs an SCV from 1 to below 199, not {}", scv);
  const double longer = mean * (1 + (spread * std::sqrt(fast / slow)));
  return law::hyperexponential({fast, slow}, {1 / shorter, 1 / longer});
}

Law fitted(const Json& type, const Json& fit) {
  const Json method = fit.get("method");
  const auto fits = [&](std::string_view how, std::string_view what) {
    return method.is(how) && type.is(what);
  };
  const auto mean = [&fit] {
    const double value = fit.get("mean").number();
    require_positive("the mean", value);
    return value;
  };
  const auto erlang = [&mean](std::size_t phases) {
    return law::erlang(phases, static_cast<double>(phases) / mean());
  };
  if (fits("fitMean", "Exp")) return law::exponential(1 / mean());
  if (fits("fitMean", "Det")) return law::deterministic(fit.get("mean").number());
  if (fits("fitMean", "Erlang")) return erlang(fit.find("order") ? fit.get("order").count() : 1);
  if (fits("fitMeanAndOrder", "Erlang")) return erlang(fit.get("order").count());
  if (fits("fitMeanAndSCV", "Erlang")) {
    const double scv = fit.get("scv").number();
    if (scv < 1e-6 || scv > 1) refuse("an Erlang law has an SCV from 0.000001 to 1, not {}", scv);
    const double phases = std::ceil((1 / scv) - 1e-9);
    if (phases * scv > 1.01)
      fit.warn(fmt::format("no Erlang law has this SCV, so it gets {} phases", phases));
    return erlang(static_cast<std::size_t>(phases));
  }
  if (fits("fitMeanAndSCV", "HyperExp")) {
    return fitted_hyperexponential(mean(), fit.get("scv").number());
  }
  if (fits("fitMeanAndSCV", "Gamma")) {
    const double scv = fit.get("scv").number();
    require_positive("the SCV", scv);
    return law::gamma(1 / scv, mean() * scv);
  }
  if (fits("fitMeanAndSCV", "Lognormal")) {
    const double scv = fit.get("scv").number();
    require_not_negative("the SCV", scv);
    return law::lognormal(std::log(mean()) - (std::log1p(scv) / 2), std::sqrt(std::log1p(scv)));
  }
  method.fail(
      fmt::format("{} is not implemented for {}", excerpt(method.text()), excerpt(type.text())));
}

}  // namespace

Law read_line_law(const Json& distribution, LawStore& store) {
  return distribution.blame([&] {
    const Json type = distribution.get("type");
    if (type.is("Disabled") || type.is("Immediate")) {
      distribution.ignore({"params"});
      return type.is("Disabled") ? Law() : law::immediate();
    }
    if (type.is("Replayer") || type.is("Trace")) {
      // What LINE would fall back on without the file.
      const Json parameters = distribution.get("params");
      distribution.ignore({"ph", "mean"});
      parameters.ignore({"ph", "mean"});
      return store.trace(parameters.get("fileName").text());
    }
    const LineLaw known = line_law_of(type);
    const std::optional<Json> fit = distribution.find("fit");
    if (fit && !distribution.find(known.key)) return fitted(type, *fit);
    distribution.ignore({"fit"});
    return store.admit(known.read(Parameters(distribution.get(known.key))));
  });
}

}  // namespace simcheck::queueing::detail::formats
