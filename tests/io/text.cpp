#include <array>
#include <bit>
#include <cstdio>
#include <cstdlib>
#include <random>

#include "io/files.hpp"
#include "skim/core/given_options.hpp"
#include "skim/io/text/text_matrix.hpp"
#include "skim/io/text/text_table.hpp"

namespace {

using skim::Index;

/// A number in one of the ways that programs print them, at any scale.
std::string random_number(std::mt19937_64& random) {
    const double mantissa = static_cast<double>(random() >> 11U) / 0x1p52 - 1;
    const auto digits = static_cast<int>(random() % 20);
    std::array<char, 64> text{};
    if (random() % 4 == 0) {
        const double scale = std::pow(10.0, static_cast<double>(random() % 630) - 330);
        (void)std::snprintf(text.data(), text.size(), "%.*e", digits, mantissa * scale);
    } else {
        const double scale = std::pow(10.0, static_cast<double>(random() % 12) - 2);
        (void)std::snprintf(text.data(), text.size(), "%.*f", digits, mantissa * scale);
    }
    return text.data();
}

/// How many values of `cells` differ from `expected` in any bit, read in blocks that straddle every boundary.
Index mismatches(const skim::Cells& cells, const skim::RowMatrix<double>& expected) {
    REQUIRE(cells.rows() == expected.rows());
    REQUIRE(cells.cols() == expected.cols());
    skim::BlockBuffer buffer;
    Index wrong = 0;
    for (Index first = 0; first < cells.rows(); first += 7) {
        const skim::Block block = cells.read(first, std::min<Index>(7, cells.rows() - first), buffer);
        for (Index at = 0; at < block.rows * block.cols; ++at) {
            const double value = block(at / block.cols, at % block.cols);
            wrong += std::bit_cast<std::uint64_t>(value) !=
                     std::bit_cast<std::uint64_t>(expected(first + at / block.cols, at % block.cols));
        }
    }
    return wrong;
}

}  // namespace

TEST_CASE("a text matrix holds exactly what strtod reads, in memory, on disk and transposed") {
    // The second shape has lines longer than a chunk.
    const auto [rows, cols] = GENERATE(std::pair<Index, Index>(30'000, 11), std::pair<Index, Index>(5, 30'000));
    std::mt19937_64 random(static_cast<std::uint64_t>(rows));
    skim::RowMatrix<double> expected(rows, cols);
    std::string text = "cell";
    for (Index col = 0; col < cols; ++col) {
        text += ",g" + std::to_string(col);
    }
    for (Index row = 0; row < rows; ++row) {
        text += row % 3 == 0 ? "\n\"c,\n\"\"" + std::to_string(row) + "\"" : "\nc\"" + std::to_string(row);
        for (Index col = 0; col < cols; ++col) {
            const std::string number = random_number(random);
            expected(row, col) = std::strtod(number.c_str(), nullptr);
            text += "," + number;
        }
    }
    const skim::test::Folder folder;
    const std::string path = folder.write("in.csv", text);

    for (const std::size_t limit : {skim::io::default_memory_limit, std::size_t{300'001}}) {
        const auto matrix = skim::io::read_text_matrix(path, {.memory_limit = limit}, {.threads = 3});
        CHECK(mismatches(matrix.cells, expected) == 0);
        REQUIRE(matrix.cell_names.size() == rows);
        CHECK(matrix.cell_names[3] == "c,\n\"3");
        CHECK(matrix.cell_names[rows - 1] == "c\"" + std::to_string(rows - 1));
        CHECK(matrix.column_names[10] == "g10");

        const auto turned = skim::io::read_text_matrix(path, {.genes_in_rows = true, .memory_limit = limit});
        CHECK(mismatches(turned.cells, expected.transpose()) == 0);
        CHECK(turned.cell_names[10] == "g10");
    }
}

TEST_CASE("reading can be cancelled") {
    const skim::test::Folder folder;
    const skim::Execution cancel{.progress = [](const skim::Progress&) { return false; }};
    CHECK_THROWS_AS(skim::io::read_text_matrix(folder.write("in.csv", "0.5,1.5\n"), {}, cancel), skim::Cancelled);
}

TEST_CASE("a table of strings reads the same however it was saved") {
    const std::string text = GENERATE(
        "cell,Cell type\nc1,\"T, naive\"\nc2,\n", ",cell_type\r\nc1,\"T, naive\"\r\n\r\nc2,",
        "cell\tcell type\nc1\tT, naive\nc2\t\n",
        "\xEF\xBB\xBF"
        "cell;CellType\nc1;T, naive\nc2;\n;\n",
        "\"cell.type\"\n\"c1\" \"T, naive\"\n\"c2\" \"\"\n", "cell type\nc1\tT, naive\nc2\t\n",
        "My labels\ncell,cell type\nc1,\"T, naive\"\nc2,\n", "Labels,\n,\nspot,cell type\nc1,\"T, naive\"\nc2,\n",
        "Made by,me\n\nbarcode , cell type ,\nc1 , \"T, naive\" ,\nc2,,\n");
    CAPTURE(text);
    const skim::test::Folder folder;
    const auto table = skim::io::read_text_table(folder.write("meta.csv", text));
    REQUIRE(table.columns.size() == 2);
    REQUIRE(table.rows() == 2);
    CHECK(table.columns[0][1] == "c2");
    CHECK(table.column("cell type")[0] == "T, naive");
    CHECK(table.column("cell type")[1].empty());
}

TEST_CASE("a table's faults are named") {
    const skim::test::Folder folder;
    const auto read = [&](const char* text) { return skim::io::read_text_table(folder.write("meta.csv", text)); };
    CHECK_THROWS_WITH(read("cell,a\nc1,x\n").column("b"), EndsWith("no column 'b'; it has 'cell', 'a'"));
    CHECK_THROWS_WITH(read("cell,a,a\nc1,x,y\n").column("a"), ContainsSubstring("more than one column"));
    CHECK_THROWS_WITH(read("cell,a\nc1,x\nc2,x,y\nc3,x\n"), ContainsSubstring("line 3: expected 2 columns"));
}

TEST_CASE("a list keeps its first name and its spaces") {
    const std::string text =
        GENERATE("cell 1\ncell 2\n", "barcode\ncell 1\ncell 2", "cell 1\n\n\"cell 2\"\r\n", "cell 1\ta\ncell 2\tb\n");
    CAPTURE(text);
    const skim::test::Folder folder;
    const auto list = skim::io::read_text_list(folder.write("names.txt", text));
    REQUIRE(list.rows() == 2);
    CHECK(list.columns[0][0] == "cell 1");
    CHECK(list.columns[0][1] == "cell 2");
}

TEST_CASE("an error names the option that settles it, which the table then sets") {
    const skim::test::Folder folder;
    const std::string path = folder.write("pcs.txt", "cell;a;b\nc1;1,234;2,250\nc2;12,500;3,125\n");
    CHECK_THROWS_WITH(skim::io::read_text_matrix(path), ContainsSubstring("`decimal=comma`"));
    skim::io::TextOptions options;
    skim::set_options(options.table(), {{"decimal", std::string("comma")}, {"separator", std::string("semicolon")}},
                      "text");
    const skim::io::NamedMatrix matrix = skim::io::read_text_matrix(path, options);
    CHECK(mismatches(matrix.cells, skim::RowMatrix<double>{{1.234, 2.25}, {12.5, 3.125}}) == 0);
}
