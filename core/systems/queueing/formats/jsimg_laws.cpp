#include <simcheck/core/systems/queueing/formats/jsimg_context.hpp>

namespace simcheck::queueing::detail::formats {
namespace {

/// JMT passes parameters to a constructor by position, whatever their names.
struct Positional {
  double operator[](std::size_t position) const { return element.part(position).number(); }

  [[nodiscard]] Matrix matrix(std::size_t position) const {
    Matrix rows;
    for (const Xml& row : element.part(position).parts()) {
      rows.emplace_back();
      for (const Xml& entry : row.parts()) rows.back().push_back(entry.number());
    }
    if (rows.empty()) element.fail("a matrix is empty");
    return rows;
  }

  Xml element;
};

}  // namespace

Law read_jsimg_distribution(const Xml& holder, LawStore& store) {
  using P = const Positional&;
  const Xml distribution = holder.part(0);
  if (distribution.type() == "Replayer") {
    return holder.blame([&] { return store.trace(std::string(holder.part(1).part(0).value())); });
  }
  const auto read = choose<Law (*)(P)>(
      distribution.type(),
      {{"Exponential", [](P p) { return law::exponential(p[0]); }},
       {"DeterministicDistr", [](P p) { return law::deterministic(p[0]); }},
       {"Uniform", [](P p) { return law::uniform(p[0], p[1]); }},
       {"Erlang", [](P p) { return law::erlang(p.element.part(1).count(), p[0]); }},
       {"HyperExp", [](P p) { return law::hyperexponential({p[0], 1 - p[0]}, {p[1], p[2]}); }},
       {"CoxianDistr", [](P p) { return law::coxian({p[0], p[1]}, {p[2], 1}); }},
       {"GammaDistr", [](P p) { return law::gamma(p[0], p[1]); }},
       {"Weibull", [](P p) { return law::weibull(p[1], p[0]); }},
       {"Pareto", [](P p) { return law::pareto(p[0], p[1]); }},
       {"Lognormal", [](P p) { return law::lognormal(p[0], p[1]); }},
       {"Normal", [](P p) { return law::truncated_normal(p[0], p[1]); }},
       {"MMPP2Distr", [](P p) { return law::mmpp2(p[0], p[1], p[2], p[3]); }},
       {"MAPDistr", [](P p) { return law::map(p.matrix(0), p.matrix(1)); }},
       {"PhaseTypeDistr", [](P p) { return law::phase_type(p.matrix(0).front(), p.matrix(1)); }}});
  if (!read) distribution.refuse_feature("the distribution " + excerpt(distribution.type()));
  return distribution.blame([&] { return store.admit((*read)({holder.part(1)})); });
}

Law read_jsimg_law(const Xml& strategy, LawStore& store) {
  const std::string_view type = strategy.type();
  if (strategy.is_null() || type == "DisabledServiceTimeStrategy") return {};
  if (type == "ZeroServiceTimeStrategy") return law::immediate();
  if (type == "ServiceTimeStrategy") return read_jsimg_distribution(strategy, store);
  if (type == "ServiceStrategy" && strategy.parts().size() == 1)
    return read_jsimg_law(strategy.part(0), store);
  strategy.refuse_type();
}

}  // namespace simcheck::queueing::detail::formats
