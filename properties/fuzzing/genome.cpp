#include <algorithm>
#include <array>
#include <bit>

#include <simcheck/properties/fuzzing/genome.hpp>

namespace simcheck::detail::fuzzing {
namespace {

constexpr std::size_t gene_bytes = 4;
constexpr std::size_t most_genes = (Genome::max_bytes / gene_bytes) - 2;

enum class Mutation : std::uint8_t {
  branch_at_frontier,
  branch,
  replace,
  insert,
  erase,
  rates,
  plan
};

Mutation draw_mutation(Random& random) {
  using enum Mutation;
  static constexpr std::array odds = {branch_at_frontier,
                                      branch_at_frontier,
                                      branch_at_frontier,
                                      branch_at_frontier,
                                      branch,
                                      branch,
                                      replace,
                                      insert,
                                      erase,
                                      rates,
                                      plan};
  return odds.at(random.below(odds.size()));
}

}  // namespace

Genome Genome::from_bytes(std::string_view bytes) {
  std::vector<std::uint32_t> words(
      std::max<std::size_t>(2, (bytes.size() + gene_bytes - 1) / gene_bytes));
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    words[i / gene_bytes] |= std::uint32_t{static_cast<unsigned char>(bytes[i])}
                             << (8 * (i % gene_bytes));
  }
  return {words[0], words[1], {words.begin() + 2, words.end()}};
}

std::string Genome::bytes() const {
  std::string result;
  const auto append = [&result](std::uint32_t word) {
    for (std::size_t i = 0; i < gene_bytes; ++i) result += static_cast<char>(word >> (8 * i));
  };
  append(plan);
  append(rates);
  for (std::size_t i = 0; i < std::min(genes.size(), most_genes); ++i) append(genes[i]);
  return result;
}

std::uint32_t Genome::gene(std::size_t step) const {
  if (step < genes.size()) return genes[step];
  return static_cast<std::uint32_t>(
      base::combine(genes.empty() ? rates : genes.back(), step - genes.size()));
}

void Genome::mutate(Random& random, std::size_t frontier) {
  const auto fresh = [&random] { return static_cast<std::uint32_t>(random.next()); };
  // A number below the limit, with each order of magnitude as likely as any other.
  const auto few = [&random](std::size_t limit) {
    return random.below(std::min(limit, std::size_t{2} << random.below(std::bit_width(limit))));
  };

  // The steps that led to the frontier are written out, so that a change to one keeps the others.
  std::vector<std::uint32_t> written(std::min(frontier, most_genes) + 1);
  for (std::size_t step = 0; step < written.size(); ++step) written[step] = gene(step);
  genes = std::move(written);

  const std::size_t anywhere = random.below(genes.size());
  const auto place = genes.begin() + std::ptrdiff_t(anywhere);
  switch (draw_mutation(random)) {
    case Mutation::branch_at_frontier:
      genes.resize(genes.size() - few(std::min<std::size_t>(genes.size(), 8)));
      genes.back() = fresh();
      break;
    case Mutation::branch:
      genes.resize(anywhere + 1);
      genes.back() = fresh();
      break;
    case Mutation::replace:
      *place = fresh();
      break;
    case Mutation::insert:
      genes.insert(place, fresh());
      break;
    case Mutation::erase:
      genes.erase(place, place + 1 + std::ptrdiff_t(few(genes.size() - anywhere)));
      break;
    case Mutation::rates:
      rates = fresh();
      break;
    case Mutation::plan:
      *this = {fresh(), fresh(), {}};
      break;
  }
}

void Genome::cross(const Genome& other, Random& random) {
  genes.resize(random.below(genes.size() + 1));
  const auto from = other.genes.begin() + std::ptrdiff_t(random.below(other.genes.size() + 1));
  genes.insert(genes.end(), from, other.genes.end());
}

}  // namespace simcheck::detail::fuzzing
