#include <numeric>

#include <simcheck/core/systems/queueing/network/distribution.hpp>
#include <simcheck/core/systems/queueing/network/matrix.hpp>
#include <simcheck/core/systems/queueing/network/refuse.hpp>

namespace simcheck::queueing::detail {

void require_square(std::string_view what, const Matrix& matrix, std::size_t size) {
  if (size == 0 || size > max_phases) {
    refuse("a law may have from 1 to {} phases, not {}", max_phases, size);
  }
  const auto fits = [size](const Vector& row) { return row.size() == size; };
  if (matrix.size() != size || !std::ranges::all_of(matrix, fits)) {
    refuse("{} must be a {} by {} matrix", what, size, size);
  }
  for (const Vector& row : matrix) {
    if (!std::isfinite(sum(row))) refuse("{} has an entry that is not finite", what);
  }
}

Matrix identity(std::size_t size) {
  Matrix matrix(size, Vector(size));
  for (std::size_t i = 0; i < size; ++i) matrix[i][i] = 1;
  return matrix;
}

Matrix scaled(Matrix matrix, double factor) {
  for (Vector& row : matrix) {
    for (double& entry : row) entry *= factor;
  }
  return matrix;
}

Matrix plus(Matrix left, const Matrix& right) {
  for (std::size_t i = 0; i < left.size(); ++i) {
    for (std::size_t j = 0; j < left.size(); ++j) left[i][j] += right[i][j];
  }
  return left;
}

Matrix times(const Matrix& left, const Matrix& right) {
  Matrix product;
  for (const Vector& row : left) product.push_back(times(row, right));
  return product;
}

Vector times(const Vector& row, const Matrix& matrix) {
  Vector product(row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    for (std::size_t j = 0; j < row.size(); ++j) product[j] += row[i] * matrix[i][j];
  }
  return product;
}

double sum(const Vector& row) { return std::accumulate(row.begin(), row.end(), 0.0); }

double norm(const Matrix& matrix) {
  double largest = 0;
  for (const Vector& row : matrix) {
    double magnitude = 0;
    for (const double entry : row) magnitude += std::abs(entry);
    largest = std::max(largest, magnitude);
  }
  return largest;
}

// Gauss-Jordan elimination with partial pivoting, on the transpose.
std::optional<Vector> divided(const Vector& row, const Matrix& matrix) {
  const std::size_t size = row.size();
  const double tiny = 1e-14 * norm(matrix);
  Matrix equations(size, Vector(size + 1));
  for (std::size_t i = 0; i < size; ++i) {
    for (std::size_t j = 0; j < size; ++j) equations[i][j] = matrix[j][i];
    equations[i][size] = row[i];
  }
  for (std::size_t column = 0; column < size; ++column) {
    std::size_t pivot = column;
    for (std::size_t i = column; i < size; ++i) {
      if (std::abs(equations[i][column]) > std::abs(equations[pivot][column])) pivot = i;
    }
    if (std::abs(equations[pivot][column]) <= tiny) return std::nullopt;
    std::swap(equations[column], equations[pivot]);
    for (std::size_t i = 0; i < size; ++i) {
      if (i == column) continue;
      const double factor = equations[i][column] / equations[column][column];
      for (std::size_t j = column; j <= size; ++j) equations[i][j] -= factor * equations[column][j];
    }
  }
  Vector solution(size);
  for (std::size_t i = 0; i < size; ++i) solution[i] = equations[i][size] / equations[i][i];
  if (!std::isfinite(sum(solution))) return std::nullopt;
  return solution;
}

// One balance equation is redundant, and gives way to the sum.
std::optional<Vector> stationary(Matrix generator) {
  const double scale = norm(generator) > 0 ? norm(generator) : 1;
  for (Vector& row : generator) row.back() = scale;
  Vector right(generator.size());
  right.back() = scale;
  return divided(right, generator);
}

}  // namespace simcheck::queueing::detail
