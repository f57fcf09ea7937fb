// Each stage beside the output of Seurat 5.5.1 on two real data sets.

#include <map>
#include <skim/core/smallest.hpp>
#include <skim/io/open.hpp>
#include <skim/io/text/text_table.hpp>
#include <skim/leverage.hpp>
#include <skim/preprocess.hpp>

#include "support/catch.hpp"
#include "support/shared_data.hpp"

using namespace skim;

namespace {

struct SeuratRun {
    std::filesystem::path data;
    std::filesystem::path reference;
    Counts counts;

    /// Read once for all tests. It is null if the data are missing.
    static const SeuratRun* of(const std::string& name) {
        static std::map<std::string, SeuratRun> runs;
        const auto data = test::shared_data("data/" + name);
        const auto reference = data ? test::shared_data("reference/seurat/" + name) : std::nullopt;
        if (reference && !runs.contains(name)) {
            runs.emplace(name, SeuratRun{*data, *reference, io::open(*data / "counts").counts.value()});
        }
        return reference ? &runs.at(name) : nullptr;
    }

    [[nodiscard]] io::TextTable table(const std::string& file) const {
        return io::read_text_table(reference / (file + ".csv.gz"));
    }

    [[nodiscard]] static Eigen::ArrayXd numbers(const io::Names& column) {
        return Eigen::ArrayXd::NullaryExpr(column.size(),
                                           [&](Index row) { return std::stod(std::string(column[row])); });
    }

    [[nodiscard]] Eigen::ArrayXd numbers(const std::string& file, const std::string& column) const {
        return numbers(table(file).column(column));
    }

    [[nodiscard]] std::vector<Index> indices(const std::string& file, const std::string& column = "row") const {
        const Eigen::ArrayXd values = numbers(file, column);
        return {values.begin(), values.end()};
    }
};

Eigen::ArrayXd array_of(const std::vector<double>& values) {
    return Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
}

double worst_absolute(const Eigen::ArrayXd& found, const Eigen::ArrayXd& expected) {
    return (found - expected).abs().maxCoeff<Eigen::PropagateNaN>();
}

double worst_relative(const Eigen::ArrayXd& found, const Eigen::ArrayXd& expected) {
    return ((found - expected) / expected.max(1e-300)).abs().maxCoeff<Eigen::PropagateNaN>();
}

double spearman_of(const Eigen::ArrayXd& one, const Eigen::ArrayXd& other) {
    const auto ranks = [](const Eigen::ArrayXd& values) {
        Eigen::VectorXd centred(values.size());
        centred(detail::smallest_first(values.size(), values.size(), [&](Index at) { return values[at]; })) =
            Eigen::VectorXd::LinSpaced(values.size(), -1, 1);
        return centred.normalized().eval();
    };
    return ranks(one).dot(ranks(other));
}

/// Checks the table of vst, and the score at each rank, since Seurat orders tied genes by rounding noise.
GeneVariances check_vst(const SeuratRun& run, const Counts& counts, const std::string& prefix) {
    GeneVariances genes = gene_variances(counts);
    const io::TextTable vst = run.table(prefix + "vst");
    CHECK(worst_relative(array_of(genes.means), run.numbers(vst.column("mean"))) < 1e-8);
    CHECK(worst_relative(array_of(genes.variances), run.numbers(vst.column("variance"))) < 1e-8);
    CHECK(worst_relative(array_of(genes.expected), run.numbers(vst.column("expected"))) < 1e-8);
    const Eigen::ArrayXd scores = run.numbers(vst.column("standardized"));
    CHECK(worst_relative(array_of(genes.scores), scores) < 1e-8);
    CHECK(worst_relative(scores(genes.top(2000)), scores(run.indices(prefix + "genes"))) < 1e-8);
    return genes;
}

/// The share of the three rarest labels in 500-cell sketches, over their share of all cells.
double rare_enrichment(const std::vector<double>& scores, const io::Names& labels) {
    std::map<std::string_view, Index> sizes;
    for (Index cell = 0; cell < labels.size(); ++cell) {
        ++sizes[labels[cell]];
    }
    std::vector<Index> ascending(sizes.size());
    std::ranges::transform(sizes, ascending.begin(), [](const auto& entry) { return entry.second; });
    std::ranges::sort(ascending);
    const auto rare_share = [&](const std::vector<Index>& cells) {
        const auto rare = std::ranges::count_if(cells, [&](Index cell) { return sizes[labels[cell]] <= ascending[2]; });
        return static_cast<double>(rare) / static_cast<double>(cells.size());
    };
    const std::vector<Index> all = all_rows(labels.size());
    double sum = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        sum += rare_share(sample_by_score(scores, {all, 500, seed}).indices);
    }
    return sum / 100 / rare_share(all);
}

}  // namespace

TEST_CASE("normalisation and variable genes match Seurat's") {
    const std::string name = GENERATE("pbmc3k", "ifnb");
    CAPTURE(name);
    if (const SeuratRun* run = SeuratRun::of(name)) {
        const Eigen::VectorXd sums = normalise(run->counts) * Eigen::VectorXd::Ones(run->counts.cols());
        CHECK(worst_relative(sums, run->numbers("cells", "lognorm_sum")) < 1e-9);
        CHECK(std::ranges::is_permutation(check_vst(*run, run->counts, "").top(2000), run->indices("genes")));
        check_vst(*run, subset_cells(run->counts, run->indices("sketch_cells", "column")), "sketch_");
    }
}

TEST_CASE("the PCA of a sketch, and all cells projected into it, match Seurat's") {
    const std::string name = GENERATE("pbmc3k", "ifnb");
    CAPTURE(name);
    if (const SeuratRun* run = SeuratRun::of(name)) {
        const PcaResult fit = pca(subset_cells(run->counts, run->indices("sketch_cells", "column")),
                                  {.genes = {.list = run->indices("sketch_genes")}});
        CHECK(worst_relative(array_of(fit.model.component_deviations), run->numbers("sketch_pca_stdev", "stdev")) <
              1e-5);
        const RowMatrix<float> projected = project_pca(fit.model, run->counts);
        const io::TextTable loadings = run->table("sketch_pca_loadings");
        const io::TextTable embedding = run->table("sketch_pca_embeddings");
        const io::TextTable all = run->table("projected_pca");
        for (Index pc = 0; pc < 30; ++pc) {
            CAPTURE(pc);
            const Eigen::ArrayXd expected = run->numbers(loadings.columns[pc + 1]);
            const double sign = fit.model.loadings.col(pc).dot(expected.matrix()) < 0 ? -1 : 1;
            CHECK(worst_absolute(sign * fit.model.loadings.col(pc), expected) < 1e-6);
            CHECK(worst_absolute(sign * fit.embedding.col(pc).cast<double>(), run->numbers(embedding.columns[pc + 1])) <
                  1e-5);
            CHECK(worst_absolute(sign * projected.col(pc).cast<double>(), run->numbers(all.columns[pc + 1])) < 1e-5);
        }
    }
}

TEST_CASE("exact leverage matches Seurat's, and keeps the rare types that full-rank leverage does not") {
    const std::string name = GENERATE("pbmc3k", "ifnb");
    CAPTURE(name);
    if (const SeuratRun* run = SeuratRun::of(name)) {
        const std::vector<double> scores = leverage(run->counts);
        CHECK(worst_absolute(array_of(scores), run->numbers("leverage_exact", "seurat")) < 1e-4);
        CHECK(worst_absolute(array_of(scores), run->numbers("leverage_exact", "svd50")) < 1e-8);

        const io::Names labels = io::read_text_table(run->data / "labels.csv").column("label");
        CHECK(rare_enrichment(scores, labels) >= 1.25);
        // With so few cells the estimate hashes nothing: it is full-rank leverage, but for its random projection.
        CHECK(rare_enrichment(leverage(run->counts, {.estimate = true}), labels) < 1.25);
    }
}

TEST_CASE("the estimate of leverage is as good as Seurat's, and on its scale") {
    const std::string name = GENERATE("pbmc3k", "ifnb");
    CAPTURE(name);
    if (const SeuratRun* run = SeuratRun::of(name)) {
        GeneOptions genes{.list = run->indices("genes")};
        genes.list.resize(500);
        const Eigen::ArrayXd full_rank = run->numbers("leverage_approx", "full_rank");
        CHECK(worst_absolute(array_of(leverage(run->counts, {.rank = 500, .genes = genes})), full_rank) < 1e-8);
        for (const std::uint64_t seed : {123, 1, 7}) {
            const Eigen::ArrayXd scores =
                array_of(leverage(run->counts, {.genes = genes, .estimate = true, .buckets = 1250}, {}, {}, seed));
            CHECK(spearman_of(scores, full_rank) >= (name == "ifnb" ? 0.94 : 0.90));
            CHECK(scores.sum() > 14'500);
            CHECK(scores.sum() < 18'000);
        }
    }
}

TEST_CASE("leverage by group matches Seurat's layers") {
    if (const SeuratRun* run = SeuratRun::of("ifnb")) {
        const io::Names layers = run->table("layers_leverage").column("layer");
        const Eigen::ArrayXd expected = run->numbers("layers_leverage", "seurat");
        std::vector<std::int32_t> groups(layers.size());
        std::ranges::transform(all_rows(layers.size()), groups.begin(), [&](Index at) { return layers[at] == "STIM"; });
        const Eigen::ArrayXd on_own_genes = array_of(leverage(run->counts, {}, {}, groups));
        for (const std::string layer : {"CTRL", "STIM"}) {
            CAPTURE(layer);
            std::vector<Index> rows = all_rows(layers.size());
            std::erase_if(rows, [&](Index row) { return layers[row] != layer; });
            const LeverageOptions options{.genes = {.list = run->indices("layers_genes_" + layer)}};
            CHECK(worst_absolute(array_of(leverage(run->counts, options, {}, groups))(rows), expected(rows)) < 1e-4);
            // Our own lists differ from Seurat's in the few genes that tie at the cut.
            CHECK(spearman_of(on_own_genes(rows), expected(rows)) > 0.999);
        }
    }
}
