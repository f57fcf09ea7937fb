#include "skim/io/cell_tables.hpp"

#include <cstddef>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/core/selections.hpp"
#include "skim/io/anndata/h5ad_matrix.hpp"
#include "skim/io/anndata/h5ad_reader.hpp"
#include "skim/io/anndata/h5ad_table.hpp"
#include "skim/io/dataset/cell_matching.hpp"
#include "skim/io/open.hpp"
#include "skim/io/system/input_stream.hpp"
#include "skim/io/text/matrix_layout.hpp"
#include "skim/scaling/gather.hpp"

namespace skim::io {

namespace detail {

/// The decimal mark of `columns`: a comma if one occurs in a number that cannot be a count of thousands.
[[nodiscard]] inline char decimal_of(const TextTable& table, std::span<const std::size_t> columns) {
    for (const std::size_t column : columns) {
        for (Index row = 0; row < table.rows(); ++row) {
            const std::string_view field = table.columns[column][row];
            if (field.find(',') != npos && is_number(field) && !could_be_thousands(field)) {
                return ',';
            }
        }
    }
    return '.';
}

/// Whether the input's `obs` stands in for a column that is not among a table's `headings`.
[[nodiscard]] inline bool is_left_to_obs(const std::string& column, std::span<const std::string> headings,
                                         std::string_view file, const Dataset& input, const Required& required) {
    return std::ranges::count(required.columns, column) == 0 && !find_place(column, headings, file) &&
           find_place(column, input.obs_columns, input.file);
}

[[nodiscard]] inline std::vector<Annotation> h5ad_annotations(const H5adTable& table, const Dataset& input,
                                                              const std::vector<std::string>& columns,
                                                              const Required& required) {
    const H5Scope scope(table.file());
    const std::vector<Index> cells = table.cells(input, required.cells);
    std::vector<Annotation> annotations;
    for (const std::string& column : columns) {
        const std::vector<std::string>& headings = table.obs().columns();
        if (is_left_to_obs(column, headings, table.file(), input, required)) {
            annotations.push_back(std::move(read_annotations(input, {column})[0]));
            continue;
        }
        require_cells(cells, required.cells, required.all, input, table.file());
        const Annotation own =
            table.obs().annotation(headings[place_of(column, headings, table.file() + " (obs)")], table.rows());
        Annotation& all =
            annotations.emplace_back(Annotation{own.name, std::vector<std::int32_t>(input.rows(), -1), own.levels});
        for (Index row = 0; row < table.rows(); ++row) {
            if (cells[row] >= 0) {
                all.codes[cells[row]] = own.codes[row];
            }
        }
        tidy_levels(all);
    }
    return annotations;
}

/// The path of an h5ad and what follows its colon, if `path` names one.
[[nodiscard]] inline std::optional<std::pair<std::string, std::string>> h5ad_and_key(const std::string& path) {
    const std::size_t colon = path.rfind(':');
    if (colon != npos && is_h5ad_name(path.substr(0, colon))) {
        return std::pair(path.substr(0, colon), path.substr(colon + 1));
    }
    return is_h5ad_name(path) ? std::optional(std::pair(path, std::string())) : std::nullopt;
}

/// The numbers under `key` for every row of an h5ad.
[[nodiscard]] inline CellValues h5ad_values(const H5adTable& table, std::string key, bool allow_missing) {
    const H5Scope scope(table.file());
    const std::optional<H5Node> obsm = table.root().find("obsm");
    std::vector<std::string> entries = obsm ? obsm->children() : std::vector<std::string>();
    if (key.empty()) {
        std::erase_if(entries, [](const std::string& entry) { return entry.ends_with("_pca") || entry == "X_umap"; });
        key = entries.size() == 1 ? entries[0] : "";
    }
    if (table.has_column(key) && !table.obs().categories(key)) {
        const Names texts = table.obs().texts(key);
        CellValues found{{key}, RowMatrix<double>(table.rows(), 1)};
        for (Index row = 0; row < table.rows(); ++row) {
            const std::optional<double> number = row < texts.size() ? to_number(texts[row], '.') : std::nullopt;
            if (!number && row < texts.size() && !is_missing(texts[row])) {
                throw FileError(table.file(), "column ", excerpt(key), " holds ", excerpt(texts[row]),
                                ", which is no number");
            }
            found.values(row, 0) = number.value_or(std::numeric_limits<double>::quiet_NaN());
        }
        return found;
    }
    if (std::ranges::count(entries, key) == 0) {
        throw FileError(table.file(),
                        key.empty() ? "say which numbers to take" : "there are no numbers " + excerpt(key), ", as in ",
                        table.file(), ":KEY, for a column of obs or an entry of obsm, which has ", listing(entries));
    }
    const H5Node node = obsm->at(key);
    const Cells cells = read_h5ad_matrix(node, "", table.rows(), default_memory_limit, {}).cells();
    CellValues found{{}, RowMatrix<double>(cells.rows(), cells.cols())};
    if (allow_missing && !node.is_group()) {
        const std::span values(found.values.data(), static_cast<std::size_t>(found.values.size()));
        numbers_of(H5Array(node)).read(0, values);
        std::ranges::replace_if(
            values, [](double value) { return std::isinf(value); }, std::numeric_limits<double>::quiet_NaN());
    } else {
        found.values = skim::detail::copy_rows(cells, all_rows(cells.rows()), {});
    }
    for (Index col = 1; col <= cells.cols(); ++col) {
        found.columns.push_back(message(key.starts_with("X_") ? key.substr(2) : key, "_", col));
    }
    return found;
}

/// The row of a table for each of the input's cells, given the cell of each row.
[[nodiscard]] inline std::vector<Index> rows_by_cell(std::span<const Index> matched, Index cells) {
    std::vector<Index> row_of(static_cast<std::size_t>(cells));
    for (Index row = 0; row < std::ssize(matched); ++row) {
        if (matched[row] >= 0) {
            row_of[matched[row]] = row;
        }
    }
    return row_of;
}

}  // namespace detail

SKIM_IO_API std::vector<Annotation> read_label_columns(const Dataset& input) {
    std::vector<Annotation> columns;
    if (input.h5ad) {
        const detail::H5Scope scope(input.file);
        const detail::H5Frame obs(detail::H5Node(input.h5ad).at("obs"));
        for (const std::string& column : obs.columns()) {
            if (obs.holds_labels(column)) {
                columns.push_back(obs.annotation(column, input.rows()));
            }
        }
    }
    return columns;
}

SKIM_IO_API std::optional<Cells> pcs_beside(const Dataset& input) {
    const detail::H5Scope scope(input.file);
    const std::string path = input.h5ad ? detail::path_of_pcs(detail::H5Node(input.h5ad)) : "";
    return path.empty() ? std::nullopt : open_beside(input, {.embedding = path}).embedding;
}

SKIM_IO_API std::vector<Annotation> read_annotations(const Dataset& input, const std::vector<std::string>& columns) {
    const std::string source = input.file + " (obs)";
    std::vector<Annotation> annotations;
    for (const std::string& column : columns) {
        if (!input.read_obs) {
            throw FileError(input.file, "it has no table of cells to take ", detail::excerpt(column),
                            " from; give the path of one");
        }
        annotations.push_back(input.read_obs(input.obs_columns[detail::place_of(column, input.obs_columns, source)]));
    }
    return annotations;
}

SKIM_IO_API std::vector<Annotation> read_annotations(const std::string& path, const Dataset& input,
                                                     const std::vector<std::string>& columns,
                                                     const Required& required) {
    if (detail::is_h5ad_name(path)) {
        return detail::h5ad_annotations(detail::H5adTable(path), input, columns, required);
    }
    const TextTable table = read_text_table(path, [&](std::string_view heading) {
        return detail::is_cell_heading(heading) || std::any_of(columns.begin(), columns.end(), [&](const auto& column) {
                   return detail::folded(column) == detail::folded(heading);
               });
    });
    const std::vector<Index> cells = detail::match_rows(table, input, required.cells);
    std::vector<Annotation> annotations;
    for (const std::string& column : columns) {
        if (detail::is_left_to_obs(column, table.headings, table.file, input, required)) {
            annotations.push_back(std::move(read_annotations(input, {column})[0]));
            continue;
        }
        const std::size_t place = detail::place_of(column, table.headings, table.file);
        detail::require_cells(cells, required.cells, required.all, input, table.file);
        std::vector<Index> labelled = cells;
        for (Index row = 0; row < table.rows(); ++row) {
            if (detail::is_missing_label(table.columns[place][row]) && !table.literal.contains({place, row})) {
                labelled[row] = -1;
            }
        }
        annotations.push_back(detail::annotate(table.columns[place], labelled, input.rows()));
        annotations.back().name = table.headings[place];
    }
    return annotations;
}

SKIM_IO_API CellValues read_cell_values(const std::string& path, const Dataset& input, std::span<const Index> cells,
                                        bool allow_missing) {
    if (const auto h5ad = detail::h5ad_and_key(path)) {
        const detail::H5adTable table(h5ad->first);
        const std::vector<Index> matched = table.cells(input, cells);
        detail::require_cells(matched, cells, false, input, table.file());
        const CellValues all = detail::h5ad_values(table, h5ad->second, allow_missing);
        return {all.columns, all.values(skim::detail::rows_at(detail::rows_by_cell(matched, input.rows()), cells),
                                        Eigen::indexing::all)};
    }
    const TextTable table = read_text_table(path);
    const std::vector<Index> matched = detail::match_rows(table, input, cells);
    detail::require_cells(matched, cells, false, input, table.file);
    const std::vector<Index> row_of = detail::rows_by_cell(matched, input.rows());

    CellValues result;
    const std::size_t names = detail::names_column(table, input);
    const bool has_names = !input.cell_names.empty() || detail::is_names_heading(table.headings[names]) ||
                           detail::is_text(table.columns[names][0]);
    std::vector<std::size_t> columns;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        if (!has_names || (column != names && (column > 0 || !detail::is_names_heading(table.headings[0])))) {
            columns.push_back(column);
            result.columns.push_back(table.headings[column]);
        }
    }
    if (columns.empty()) {
        throw FileError(table.file, "there are no columns of numbers beside the names");
    }
    const char decimal = detail::decimal_of(table, columns);
    result.values.resize(std::ssize(cells), std::ssize(columns));
    for (Index col = 0; col < result.values.cols(); ++col) {
        for (Index row = 0; row < result.values.rows(); ++row) {
            const std::string_view field = table.columns[columns[col]][row_of[cells[row]]];
            const std::optional<double> number = detail::to_number(field, decimal);
            if (!number && !(allow_missing && detail::is_missing(field))) {
                throw FileError(table.file, "cell ", detail::describe_cell(input.cell_names, cells[row]), ", column ",
                                detail::excerpt(result.columns[col]), ": ", detail::excerpt(field),
                                " is not a finite number with a decimal ", decimal == '.' ? "point" : "comma");
            }
            result.values(row, col) = number.value_or(std::numeric_limits<double>::quiet_NaN());
        }
    }
    return result;
}

SKIM_IO_API CellValues read_umap(const std::string& path, const Dataset& input, std::span<const Index> cells) {
    CellValues table = read_cell_values(detail::is_h5ad_name(path) ? path + ":X_umap" : path, input, cells);
    if (table.values.cols() != 2 && table.values.cols() != 3) {
        throw FileError(input_name(path), "a UMAP has 2 or 3 columns beside the names, but this has ",
                        table.values.cols(), ": ", detail::listing(table.columns));
    }
    return table;
}

}  // namespace skim::io
