#include <algorithm>
#include <array>
#include <bit>

#include <simcheck/properties/fuzzing/genome.hpp>

namespace simcheck::detail::fuzzing {
namespace {

constexpr std::size_t gene_bytes = 4;
constexpr std::size_t most_genes = ((Genome::max_bytes - Genome::max_tape_bytes) / gene_bytes) - 4;

// An input is the plan, the rates and the genes, four bytes each. If it has a tape, that follows,
// then the tape's length and then this mark.
constexpr std::string_view tape_mark = "tape";

/// Missing bytes are zeros.
std::uint32_t word_at(std::string_view bytes, std::size_t offset) {
  std::uint32_t word = 0;
  for (std::size_t i = 0; i < gene_bytes && offset + i < bytes.size(); ++i) {
    word |= std::uint32_t{static_cast<unsigned char>(bytes[offset + i])} << (8 * i);
  }
  return word;
}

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
  // Most progress is made just past the frontier, so that gets over a third of the tries.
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
  Genome genome;
  if (bytes.size() >= 2 * gene_bytes && bytes.ends_with(tape_mark)) {
    const std::size_t end = bytes.size() - (2 * gene_bytes);
    const std::size_t length = std::min<std::size_t>(word_at(bytes, end), end);
    genome.tape = bytes.substr(end - length, length);
    bytes = bytes.substr(0, end - length);
  }
  genome.plan = word_at(bytes, 0);
  genome.rates = word_at(bytes, gene_bytes);
  for (std::size_t offset = 2 * gene_bytes; offset < bytes.size(); offset += gene_bytes) {
    genome.genes.push_back(word_at(bytes, offset));
  }
  return genome;
}

std::string Genome::bytes() const {
  std::string result;
  const auto append = [&result](std::uint32_t word) {
    for (std::size_t i = 0; i < gene_bytes; ++i) result += static_cast<char>(word >> (8 * i));
  };
  append(plan);
  append(rates);
  for (std::size_t i = 0; i < std::min(genes.size(), most_genes); ++i) append(genes[i]);
  if (tape.empty()) return result;
  result.append(tape, 0, max_tape_bytes);
  append(static_cast<std::uint32_t>(std::min(tape.size(), max_tape_bytes)));
  result += tape_mark;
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

  // The tape overrides the genes, so it must often make way for them.
  if (!tape.empty() && random.below(2) == 0) tape.resize(random.below(tape.size()));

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
