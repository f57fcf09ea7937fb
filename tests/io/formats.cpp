#include <map>

#include "files.hpp"
#include "skim/io/array/name_index.hpp"
#include "skim/io/array/sparse_views.hpp"
#include "skim/io/open.hpp"
#include "support/catch.hpp"
#include "support/shared_data.hpp"

namespace {

using skim::Index;

/// All values, read in blocks of `step` rows.
skim::RowMatrix<double> values_of_dataset(const skim::io::Dataset& input, Index step) {
    const skim::Cells cells = input.embedding ? *input.embedding : skim::io::detail::dense_view(*input.counts);
    skim::RowMatrix<double> values(cells.rows(), cells.cols());
    skim::BlockBuffer buffer;
    for (Index first = 0; first < cells.rows(); first += step) {
        const skim::Block block = cells.read(first, std::min(step, cells.rows() - first), buffer);
        for (Index at = 0; at < block.rows * block.cols; ++at) {
            values(first + at / block.cols, at % block.cols) = block(at / block.cols, at % block.cols);
        }
    }
    return values;
}

struct FormatSample {
    std::string file;
    skim::io::OpenOptions options;
    Index rows;
    Index cols;
    Index nonzero;
    double sum;
};

std::pair<Index, double> nonzero_and_sum(const skim::io::Dataset& input) {
    if (input.embedding) {
        const skim::RowMatrix<double> values = values_of_dataset(input, 33);
        return {(values.array() != 0).count(), values.sum()};
    }
    skim::SparseBuffer buffer;
    const std::span<const float> values = input.counts->read(0, input.rows(), buffer).values;
    return {std::ssize(values) - std::count(values.begin(), values.end(), 0.0F),
            std::accumulate(values.begin(), values.end(), 0.0)};
}

}  // namespace

TEST_CASE("real files give the shape, non-zeros and sum that scanpy reads") {
    const auto folder = skim::test::shared_data("formats");
    if (!folder) {
        return;
    }
    const std::vector<FormatSample> samples = {
        {"10x_v2.h5", {}, 12, 343, 12, 12},
        {"10x_v2_mtx", {}, 12, 343, 12, 12},
        {"10x_v2_multi_genome.h5", {.genome = "hg19_chr21"}, 12, 343, 12, 12},
        {"10x_v2_multi_genome.h5", {.genome = "another_genome"}, 12, 343, 12, 13},
        {"10x_v3.h5", {}, 1107, 507, 23866, 41549},
        {"10x_v3_mtx", {}, 1107, 507, 23866, 41549},
        {"10x_v3_antibody_mtx", {.feature_type = "all"}, 5, 5, 8, 80147},
        {"10x_v3_antibody_mtx", {}, 5, 3, 4, 5610},
        {"10x_v6.h5", {}, 587, 50, 6280, 274980},
        {"10x_v6_mtx", {}, 587, 50, 6280, 274980},
        {"10x_v6_antibody.h5", {.feature_type = "all"}, 892, 36611, 2017078, 8671085},
        {"10x_v6_antibody.h5", {}, 892, 36601, 2009028, 6954542},
        {"10x_int_ids_mtx", {}, 5, 6, 3, 8},
        {"anndata_0.5_pbmc68k_reduced.h5ad", {.embedding = "X"}, 700, 765, 535433, -243.6811},
        {"anndata_0.5_pbmc68k_reduced.h5ad", {.layer = "raw"}, 700, 765, 174400, 319044.24},
        {"anndata_0.7.0.h5ad", {}, 30, 20, 228, 285},
        {"anndata_0.7.0.h5ad", {.layer = "raw"}, 30, 40, 480, 627},
        {"anndata_0.7.8.h5ad", {}, 30, 20, 239, 302},
        {"anndata_0.7.8.h5ad", {.layer = "raw"}, 30, 40, 453, 568},
        {"pbmc68k_reduced.h5ad", {.embedding = "X"}, 700, 765, 535433, -243.6811},
        {"pbmc68k_reduced.h5ad", {.layer = "raw"}, 700, 765, 174400, 319044.24}};
    for (FormatSample sample : samples) {
        // With the small limit nearly everything goes through a temporary file.
        for (const std::size_t limit : {skim::io::default_memory_limit, std::size_t{1000}}) {
            CAPTURE(sample.file, sample.cols, limit);
            sample.options.text.memory_limit = limit;
            const skim::io::Dataset input = skim::io::open(*folder / sample.file, sample.options);
            CHECK(input.rows() == sample.rows);
            CHECK(input.cols() == sample.cols);
            CHECK(input.cell_names.size() == sample.rows);
            CHECK(input.gene_ids.size() == sample.cols);
            CHECK(input.gene_symbols.size() == sample.cols);
            CHECK(input.normalised == (sample.nonzero == 174400));
            const auto [nonzero, sum] = nonzero_and_sum(input);
            CHECK(nonzero == sample.nonzero);
            CHECK(std::abs(sum - sample.sum) < 0.005);
        }
    }
    CHECK_THROWS_AS(skim::io::open(*folder / "anndata_0.11.4_no_x.h5ad"), skim::io::FileError);
    CHECK_THROWS_AS(skim::io::open(*folder / "10x_v2_multi_genome.h5"), skim::io::FileError);
}

TEST_CASE("Matrix Market entries in any order, with repeats, add up to the matrix") {
    const skim::test::Folder folder;
    // The ordered start spans several chunks of text, and the most entries fill several runs and bands.
    const auto [rows, ordered, entries] = GENERATE(
        table<Index, Index, Index>({{9, 0, 60000}, {3000, 50000, 60000}, {3000, 60000, 60000}, {3000, 9000, 1200000}}));
    constexpr Index cols = 40;
    skim::RowMatrix<double> expected = skim::RowMatrix<double>::Zero(rows + 2, cols + 1);
    std::string text = skim::detail::message("%%MatrixMarket matrix coordinate integer general\n", rows + 2, ' ',
                                             cols + 1, ' ', entries, '\n');
    std::uint64_t state = 1;
    const auto draw = [&](Index below) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        return static_cast<Index>(state >> 33U) % below;
    };
    for (Index entry = 0; entry < entries; ++entry) {
        const Index row = entry < ordered ? entry * rows / ordered : draw(rows);
        const Index col = draw(cols);
        const Index value = draw(9);
        expected(row, col) += static_cast<double>(value);
        text += std::to_string(row + 1) + ' ' + std::to_string(col + 1) + ' ' + std::to_string(value) + '\n';
    }
    const std::string path = folder.write("any.mtx", text);
    CHECK((values_of_dataset(skim::io::open(path, {}, {.threads = 1}), rows + 2) == expected));
    CHECK((values_of_dataset(skim::io::open(path, {.text = {.memory_limit = 5001}}, {.threads = 3}), 7) == expected));
    CHECK((values_of_dataset(skim::io::open(path, {.text = {.genes_in_rows = true}}), 5) == expected.transpose()));
}

TEST_CASE("an npy stored by column is the same held in memory and streamed") {
    const skim::test::Folder folder;
    const Eigen::MatrixXf values = Eigen::VectorXf::LinSpaced(Index{4100} * 3, 1, 2).reshaped(4100, 3);
    const std::string dict = "{'descr': '<f4', 'fortran_order': True, 'shape': (4100, 3), }\n";
    const std::string path = folder.write(
        "columns.npy", std::string("\x93NUMPY\x01") + '\0' + static_cast<char>(dict.size()) + '\0' + dict +
                           std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)));
    for (const std::size_t limit : {1000, 100'000}) {
        const skim::io::Dataset input = skim::io::open(path, {.text = {.memory_limit = limit}});
        CHECK(input.embedding.value().rows_in_memory().has_value() == (limit > 1000));
        CHECK((values_of_dataset(input, 77) == values.cast<double>()));
    }
}

TEST_CASE("the index of names agrees with a map") {
    const Index count = GENERATE(0, 1, 2, 255, 256, 5000);
    skim::io::Names names;
    skim::io::Names wanted;
    std::map<std::string, Index> first_row;
    for (Index row = 0; row < count; ++row) {
        const std::string name = std::to_string(row * row % 4001);
        names.push_back(name);
        first_row.emplace(name, row);
    }
    std::vector<Index> expected;
    for (Index number = 0; number < 4001; ++number) {
        wanted.push_back(std::to_string(number));
        const auto found = first_row.find(std::to_string(number));
        expected.push_back(found == first_row.end() ? -1 : found->second);
    }
    const skim::io::detail::NameIndex index(names);
    CHECK(index.find_all(wanted) == expected);
    if (std::ssize(first_row) == count) {
        CHECK_NOTHROW(index.require_distinct("names"));
    } else {
        CHECK_THROWS_AS(index.require_distinct("names"), skim::io::FileError);
    }
}
