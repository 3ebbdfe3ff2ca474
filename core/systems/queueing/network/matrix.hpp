#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include <simcheck/core/systems/queueing/network/law.hpp>

// The little linear algebra that phase-type laws need. Vectors are rows, and matrices square.
namespace simcheck::queueing::detail {

using Vector = std::vector<double>;

/// Refuses a matrix that is not `size` by `size`, is too large, or has an entry that is not finite.
void require_square(std::string_view what, const Matrix& matrix, std::size_t size);

Matrix identity(std::size_t size);
Matrix scaled(Matrix matrix, double factor);
Matrix plus(Matrix left, const Matrix& right);
Matrix times(const Matrix& left, const Matrix& right);
Vector times(const Vector& row, const Matrix& matrix);
double sum(const Vector& row);

/// The largest sum of magnitudes in a row.
double norm(const Matrix& matrix);

/// The x for which x * matrix = row, unless the matrix is singular.
std::optional<Vector> divided(const Vector& row, const Matrix& matrix);

/// The x that sums to 1 and has x * generator = 0, if there is just one.
std::optional<Vector> stationary(Matrix generator);

}  // namespace simcheck::queueing::detail
