#include "skim/preprocess/pca.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/counts_in_memory.hpp"
#include "skim/core/kept_rows.hpp"
#include "skim/linalg/cross_product.hpp"
#include "skim/preprocess/expression.hpp"
#include "skim/preprocess/variable_genes.hpp"

namespace skim {

namespace detail {

/// Scaled expression Z is dense only because zeros become one value for each gene. With those values as the row
/// `zeros`, Z = S + 1·zeros for a sparse S. So everything is done on [S 1], the matrix with a last column of ones.
class GeneScaling {
public:
    /// @param has_zeros For each gene, or empty if unknown. One without is centred in S, where nothing cancels later.
    explicit GeneScaling(const PcaModel& model, const std::vector<bool>& has_zeros = {})
        : genes_(model.genes.size()), zeros_(model.genes.size()) {
        for (Index gene = 0; gene < std::ssize(zeros_); ++gene) {
            const double scale = model.deviations[gene] > 0 ? 1 / model.deviations[gene] : 0;
            const double unclipped = -model.means[gene] * scale;
            zeros_[gene] = has_zeros.empty() || has_zeros[gene] ? std::min(model.clip, unclipped) : 0;
            genes_[gene] = {scale, unclipped - zeros_[gene], model.clip - zeros_[gene]};
        }
    }

    /// [S 1], from unscaled expression.
    [[nodiscard]] RowSource sparse_part(const RowSource& expression) const {
        return {expression.rows, expression.cols + 1, [expression, genes = genes_](Index first, RowBuffer& buffer) {
                    expression.read(first, buffer);
                    scale(genes, buffer.rows);
                }};
    }

    /// What [S 1] must be multiplied with to give Z · `right`.
    template <typename Matrix>
    [[nodiscard]] Matrix extend(const Matrix& right) const {
        Matrix extended(right.rows() + 1, right.cols());
        double* const last = std::copy_n(right.data(), right.size(), extended.data());
        std::fill_n(last, right.cols(), 0.0);
        for (Index gene = 0; gene < right.rows(); ++gene) {
            add_scaled(last, zeros_[gene], right.data() + gene * right.cols(), right.cols());
        }
        return extended;
    }

    /// Zᵀ · Y, given [S 1]ᵀ · Y.
    [[nodiscard]] VectorBlock fold(const VectorBlock& product) const {
        VectorBlock folded(std::ssize(zeros_), lanczos_block);
        std::copy_n(product.data(), folded.size(), folded.data());
        for (Index gene = 0; gene < folded.rows(); ++gene) {
            add_scaled(&folded(gene, 0), zeros_[gene], &product(folded.rows(), 0), lanczos_block);
        }
        return folded;
    }

private:
    struct Gene {
        double scale;
        double shift;
        double limit;
    };

    /// Works from the end, as each row moves along to make room for the ones before it.
    static void scale(const std::vector<Gene>& genes, SparseRows& rows) {
        rows.make_room(rows.size() + rows.rows());
        std::int32_t* const columns = rows.columns.data();
        double* const values = rows.values.data();
        for (Index row = rows.rows() - 1; row >= 0; --row) {
            const Index end = rows.offsets[row + 1];
            columns[end + row] = static_cast<std::int32_t>(genes.size());
            values[end + row] = 1;
            for (Index at = end - 1; at >= rows.offsets[row]; --at) {
                const Gene& gene = genes[columns[at]];
                values[at + row] = std::min(gene.limit, values[at] * gene.scale + gene.shift);
                columns[at + row] = columns[at];
            }
            rows.offsets[row + 1] += row + 1;
        }
    }

    std::vector<Gene> genes_;
    std::vector<double> zeros_;
};

/// Fits a model, and returns it with the expression that it was fitted on.
[[nodiscard]] inline std::pair<PcaModel, RowSource> fit_expression(const Counts& given, const PcaOptions& options,
                                                                   const Execution& execution) {
    options.check();
    PcaModel model;
    model.normalisation = options.normalisation;
    const Counts counts = judge_values(given, model.normalisation);
    model.matrix_genes = counts.cols();
    model.genes = choose_genes(counts, options.genes, execution);
    model.clip = options.clip;
    const RowSource expression = expression_of(counts, model.genes, model.normalisation);
    const ColumnSums sums = sum_columns(expression, execution);
    const auto cells = static_cast<double>(counts.rows());
    std::vector<bool> has_zeros(expression.cols);
    Eigen::ArrayXd entries(expression.cols + 1);
    for (Index gene = 0; gene < expression.cols; ++gene) {
        entries[gene] = sums(gene, 0);
        has_zeros[gene] = entries[gene] < cells;
        model.means.push_back(sums(gene, 1) / cells);
        model.deviations.push_back(std::sqrt(variance_of(sums(gene, 1), sums(gene, 2), counts.rows())));
    }
    entries[expression.cols] = cells;
    if (std::ranges::none_of(model.deviations, [](double deviation) { return deviation > 0; })) {
        // The cells are all alike, so they lie together at the origin of one component.
        model.loadings = RowMatrix<double>::Zero(expression.cols, 1);
        model.component_deviations = {0};
        return {std::move(model), expression};
    }

    const GeneScaling scaling(model, has_zeros);
    const SymmetricOperator sparse = cross_product(scaling.sparse_part(expression), entries, execution);
    const auto scaled = [&](const VectorBlock& block) { return scaling.fold(sparse(scaling.extend(block))); };
    Eigenpairs pairs =
        leading_eigenpairs(scaled, expression.cols, std::min(options.components, counts.rows() - 1), execution);
    model.loadings = std::move(pairs.vectors);
    for (Index gene = 0; gene < expression.cols; ++gene) {
        if (model.deviations[gene] == 0) {
            std::fill_n(rows_of(model.loadings)[gene], model.loadings.cols(), 0.0);
        }
    }
    for (Index pair = 0; pair < pairs.values.size(); ++pair) {
        model.component_deviations.push_back(std::sqrt(pairs.values[pair] / (cells - 1)));
    }
    return {std::move(model), expression};
}

[[nodiscard]] inline RowMatrix<float> embed_expression(const PcaModel& model, const RowSource& expression,
                                                       const Execution& execution) {
    const GeneScaling scaling(model);
    RowMatrix<float> embedding(expression.rows, model.components());
    each_product(scaling.sparse_part(expression), padded_copy(scaling.extend(model.loadings)), model.components(),
                 execution, "projecting the cells", [&](Index cell, const double* place) {
                     std::copy_n(place, embedding.cols(), rows_of(embedding)[cell]);
                 });
    return embedding;
}

inline void check_model(const PcaModel& model, const Counts& counts) {
    if (counts.cols() != model.matrix_genes) {
        throw std::invalid_argument(
            message("the PCA was fitted on a matrix of ", model.matrix_genes, " genes, but this has ", counts.cols()));
    }
    const Index genes = std::ssize(model.genes);
    if (std::ssize(model.means) != genes || std::ssize(model.deviations) != genes || model.loadings.rows() != genes ||
        (genes > 0 && choose_genes(counts, {.list = model.genes}) != model.genes)) {
        throw std::invalid_argument("a PCA model needs distinct genes, each with a mean, a deviation and loadings");
    }
}

}  // namespace detail

SKIM_API PcaModel fit_pca(const Counts& counts, const PcaOptions& options, const Execution& execution) {
    return detail::fit_expression(counts, options, execution).first;
}

SKIM_API RowMatrix<float> project_pca(const PcaModel& model, const Counts& counts, const Execution& execution) {
    detail::check_model(model, counts);
    return detail::embed_expression(model, detail::expression_of(counts, model.genes, model.normalisation, 0),
                                    execution);
}

SKIM_API double total_variance(const PcaModel& model, const Counts& counts, const Execution& execution) {
    detail::check_model(model, counts);
    const detail::ColumnSums sums = detail::sum_columns(
        detail::GeneScaling(model).sparse_part(detail::expression_of(counts, model.genes, model.normalisation, 0)),
        execution);
    double total = 0;
    for (Index gene = 0; gene < std::ssize(model.genes); ++gene) {
        total += detail::variance_of(sums(gene, 1), sums(gene, 2), counts.rows());
    }
    return total;
}

SKIM_API PcaResult pca_without(const Counts& counts, std::span<const Index> dropped, const PcaOptions& options,
                               const Execution& execution) {
    if (dropped.empty()) {
        return pca(counts, options, execution);
    }
    PcaModel model = fit_pca(subset_cells(counts, KeptRows(counts.rows(), dropped).rows()), options, execution);
    RowMatrix<float> embedding = project_pca(model, counts, execution);
    return {std::move(model), std::move(embedding)};
}

SKIM_API PcaResult pca(const Counts& counts, const PcaOptions& options, const Execution& execution) {
    auto [model, expression] = detail::fit_expression(counts, options, execution);
    RowMatrix<float> embedding = detail::embed_expression(model, expression, execution);
    return {std::move(model), std::move(embedding)};
}

}  // namespace skim
