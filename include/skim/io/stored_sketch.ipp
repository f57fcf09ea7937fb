#include "skim/io/stored_sketch.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "skim/core/selections.hpp"
#include "skim/io/anndata/h5ad_subset.hpp"
#include "skim/io/anndata/h5ad_table.hpp"
#include "skim/io/lists.hpp"
#include "skim/methods/members.hpp"
#include "skim/preprocess/pca.hpp"

namespace skim::io {

namespace detail {

/// The recorded PCA, if `input` has its genes in their places.
[[nodiscard]] inline std::optional<PcaModel> recorded_pca(const H5adTable& table, const Dataset& input) {
    const H5Scope scope(table.file());
    if (table.numbers<Index>("pca/matrix_genes") != std::vector{input.cols()}) {
        return std::nullopt;
    }
    const std::vector<double> loadings = table.numbers<double>("pca/loadings");
    const std::vector<double> total = table.numbers<double>("pca/total");
    const std::vector<double> clip = table.numbers<double>("pca/clip");
    PcaModel model{.matrix_genes = input.cols(),
                   .genes = table.numbers<Index>("pca/genes"),
                   .normalisation = {.done = input.normalised},
                   .means = table.numbers<double>("pca/means"),
                   .deviations = table.numbers<double>("pca/deviations"),
                   .loadings = {},
                   .component_deviations = table.numbers<double>("pca/component_deviations")};
    const Index genes = std::ssize(model.genes);
    const Index components = std::ssize(model.component_deviations);
    if (total.size() != 1 || clip.size() != 1 || loadings.empty() || std::ssize(loadings) != genes * components ||
        std::ranges::any_of(model.genes, [&](Index gene) { return gene < 0 || gene >= input.cols(); })) {
        throw FileError(table.file(), "the file is damaged: the PCA in uns/", table.key(), " is incomplete");
    }
    model.normalisation.total = total[0];
    model.clip = clip[0];
    model.loadings = RowMatrix<double>::Map(loadings.data(), genes, components);

    const std::optional<H5Array> listed = table.entry("pca/gene_names");
    const Names names = listed && listed->rows() > 0 ? listed->strings() : Names();
    const bool fits = names.empty() || input.gene_ids.empty() || names == input.gene_ids.subset(model.genes) ||
                      names == input.gene_symbols.subset(model.genes);
    return fits ? std::optional(std::move(model)) : std::nullopt;
}

}  // namespace detail

SKIM_IO_API StoredSketch::StoredSketch(std::string path)
    : path_(std::move(path)),
      table_(detail::is_h5ad_name(path_) ? std::make_shared<const detail::H5adTable>(path_) : nullptr) {}

SKIM_IO_API void StoredSketch::choose_matrix(OpenOptions& options, const std::string& input) const {
    if (!table_ || !detail::is_h5ad_name(input) || !options.embedding.empty() || options.wants_counts()) {
        return;
    }
    options.embedding = table_->text("params/use_rep");
    if (options.embedding.empty()) {
        options.layer = table_->text("params/layer");
        options.counts = table_->entry("pca/genes").has_value();
        for (const Index normalised : table_->numbers<Index>("params/normalised")) {
            options.normalised = normalised != 0;
        }
    }
}

SKIM_IO_API std::optional<Cells> StoredSketch::space(const Dataset& input, const Execution& execution) const {
    if (input.counts) {
        const std::optional<PcaModel> model = table_ ? detail::recorded_pca(*table_, input) : std::nullopt;
        return model ? std::optional(Cells::owning(project_pca(*model, *input.counts, execution))) : std::nullopt;
    }
    const Cells& all = input.embedding.value();
    const std::vector<Index> used = table_ ? table_->numbers<Index>("params/n_pcs") : std::vector<Index>();
    if (used.empty() || used[0] < 1 || used[0] >= all.cols() ||
        table_->text("params/use_rep") != matrix_name(input).use_rep) {
        return all;
    }
    return Cells(all.rows(), used[0], [all, cols = used[0]](Index first, Index count, BlockBuffer& buffer) {
        Block block = all.read(first, count, buffer);
        block.cols = cols;
        return block;
    });
}

SKIM_IO_API std::vector<Index> StoredSketch::rows(const Dataset& input) const {
    if (!table_) {
        throw FileError(input_name(path_), "this needs the sketch as an h5ad, such as a subset");
    }
    std::vector<Index> cells = table_->cells(input);
    if (const auto absent = std::ranges::find(cells, -1); absent != cells.end()) {
        throw FileError(table_->file(), detail::excerpt(table_->name(absent - cells.begin())), " is not a cell of ",
                        detail::naming_of(input));
    }
    return cells;
}

SKIM_IO_API Selection StoredSketch::picks(const Dataset& input) const {
    if (!table_) {
        return read_sketch(path_, input);
    }
    const detail::H5Scope scope(table_->file());
    Selection picks{rows(input), {}};
    const std::string column = table_->key() + "_weight";
    const double equal = static_cast<double>(input.rows()) / static_cast<double>(table_->rows());
    picks.weights = table_->has_column(column) ? detail::read_all<double>(table_->obs().array(column))
                                               : std::vector(picks.indices.size(), equal);
    if (picks.weights.size() != picks.indices.size()) {
        throw FileError(table_->file(), "the file is damaged: ", column, " does not have a value for each cell");
    }
    // All cells, as pp.sketch marks them, have a weight of 0 where they are not picked.
    Selection picked;
    for (std::size_t at = 0; at < picks.indices.size(); ++at) {
        if (picks.weights[at] > 0) {
            picked.indices.push_back(picks.indices[at]);
            picked.weights.push_back(picks.weights[at]);
        }
    }
    picked = skim::detail::merge_selections({&picked, 1});
    if (picked.indices.empty() || std::ranges::adjacent_find(picked.indices) != picked.indices.end()) {
        throw FileError(table_->file(), "the sketch has no cells, or repeats one");
    }
    return picked;
}

SKIM_IO_API std::vector<std::int32_t> StoredSketch::members(const Dataset& input, std::span<const Index> rows) const {
    if (!table_ || table_->recorded_cells(input).empty()) {
        return {};
    }
    const std::vector<std::int32_t> recorded = table_->numbers<std::int32_t>("members");
    if (std::ssize(recorded) != input.rows() || std::ranges::max(recorded) >= input.rows()) {
        throw FileError(table_->file(), "the file is damaged: its members are not those of ", input.rows(), " cells");
    }
    return members_among(recorded, rows);
}

SKIM_IO_API std::optional<std::vector<Index>> StoredSketch::dropped(const Dataset& input) const {
    if (!table_ || table_->recorded_cells(input).empty()) {
        return std::nullopt;
    }
    return dropped_rows(table_->numbers<std::int32_t>("members"));
}

SKIM_IO_API bool StoredSketch::has_column(const std::string& column) const {
    return table_ && detail::find_place(column, table_->obs().columns(), table_->file());
}

SKIM_IO_API std::string StoredSketch::key() const {
    return table_ ? table_->key() : "sketch";
}

SKIM_IO_API std::vector<std::string> StoredSketch::write_with(Output& output, const Dataset& input,
                                                              const Slots& slots) const {
    const std::vector<Index> cells = rows(input);
    const Selection drawn = picks(input);
    Selection all{all_rows(table_->rows()), {}};
    for (const Index cell : cells) {
        const auto found = std::ranges::lower_bound(drawn.indices, cell);
        all.weights.push_back(
            found != drawn.indices.end() && *found == cell ? drawn.weights[found - drawn.indices.begin()] : 0);
    }
    std::vector<std::string> left_out = detail::copy_h5ad(output, table_->root(), all, table_->rows(), slots, {});
    std::erase_if(left_out, [](const std::string& path) { return path.ends_with(detail::weight_column); });
    return left_out.empty() ? left_out
                            : std::vector{detail::message(output.name(), " leaves out ", detail::listing(left_out))};
}

SKIM_IO_API Space matrix_name(const Dataset& input) {
    const std::string key = input.part == "raw/X" ? "raw" : input.part.substr(input.part.find('/') + 1);
    return input.embedding ? Space{.use_rep = key} : Space{.layer = input.part == "X" ? "" : key};
}

}  // namespace skim::io
