#include "skim/io/lists.hpp"

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "skim/io/dataset/cell_matching.hpp"

namespace skim::io {

namespace detail {

/// The names in `column` of a list, or in the next where R or pandas saved a bare vector behind its row numbers.
[[nodiscard]] inline const Names& listed_names(const TextTable& list, std::size_t column) {
    const bool numbered = list.columns.size() > 1 && is_one_of(list.headings[0], {"", "unnamed0"}) &&
                          !list.headings[1].empty() && is_row_numbers(list.columns[0]);
    return list.columns[column == 0 && numbered ? 1 : column];
}

/// The cell of each row of a list, all of which must be in the input.
[[nodiscard]] inline std::vector<Index> listed_cells(const TextTable& list, const Dataset& input) {
    const Names& names = listed_names(list, names_column(list, input));
    const Names* indices = list.find("index");
    const bool named = &names != indices;
    const bool indexed = indices != nullptr && (named || all_indices(*indices));
    std::vector<Index> cells = indexed && named ? std::vector<Index>(names.size(), -1) : find_cells(names, input);
    if (indexed && std::find(cells.begin(), cells.end(), -1) != cells.end()) {
        for (Index row = 0; row < names.size(); ++row) {
            const Index cell = cells[row] = to_index((*indices)[row]);
            if (cell < 0) {
                throw FileError(list.file, excerpt((*indices)[row]), " is not an index of a cell");
            }
            if (cell >= input.rows()) {
                throw FileError(list.file, "index ", cell, " is beyond the ", input.rows(), " cells of ", input.file);
            }
            if (named &&
                (input.cell_names.empty() ? to_index(names[row]) != cell : names[row] != input.cell_names[cell])) {
                throw FileError(list.file, "index ", cell, " is cell ", excerpt(names[row]), " here, but ",
                                input.cell_names.empty() ? "has no name" : excerpt(input.cell_names[cell]), " in ",
                                input.file, ", so it was made from another input");
            }
        }
    }
    if (const auto absent = std::find(cells.begin(), cells.end(), -1); absent != cells.end()) {
        const auto others = std::count(absent, cells.end(), -1) - 1;
        throw FileError(list.file, excerpt(names[absent - cells.begin()]),
                        others > 0 ? message(" and ", others, " more are not cells of ") : " is not a cell of ",
                        naming_of(input));
    }
    return cells;
}

/// Species differ in the case of their symbols, and Seurat turns underscores into hyphens.
[[nodiscard]] inline std::string loose_symbol(std::string_view symbol) {
    std::string loose(symbol);
    for (char& letter : loose) {
        letter = letter == '_' ? '-' : letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return loose;
}

/// The columns that answer to a name: by id, by symbol, as "TBCE.1" or "TBCE-1" for the second TBCE, or loosely.
class GeneFinder {
public:
    explicit GeneFinder(const Dataset& input) {
        for (const Names* names : {&input.gene_ids, &input.gene_symbols}) {
            for (Index gene = 0; gene < names->size(); ++gene) {
                add(exact_[std::string((*names)[gene])], gene);
                add(loose_[loose_symbol((*names)[gene])], gene);
            }
        }
    }

    [[nodiscard]] std::span<const Index> find(const std::string& name) const {
        if (const auto found = exact_.find(name); found != exact_.end()) {
            return found->second;
        }
        if (const std::size_t mark = name.find_last_of(".-"); mark != npos) {
            const auto found = exact_.find(name.substr(0, mark));
            const Index copy = to_index(name.substr(mark + 1));
            if (found != exact_.end() && copy > 0 && copy < std::ssize(found->second)) {
                return {&found->second[copy], 1};
            }
        }
        const auto found = loose_.find(loose_symbol(name));
        return found == loose_.end() ? std::span<const Index>() : found->second;
    }

private:
    static void add(std::vector<Index>& genes, Index gene) {
        if (genes.empty() || (genes.front() != gene && genes.back() != gene)) {
            genes.push_back(gene);
        }
    }

    std::unordered_map<std::string, std::vector<Index>> exact_;
    std::unordered_map<std::string, std::vector<Index>> loose_;
};

inline void sort_distinct(std::vector<Index>& rows) {
    std::sort(rows.begin(), rows.end());
    rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
}

}  // namespace detail

SKIM_IO_API std::vector<Index> read_cell_list(const std::string& path, const Dataset& input) {
    std::vector<Index> cells = detail::listed_cells(read_text_list(path), input);
    detail::sort_distinct(cells);
    return cells;
}

SKIM_IO_API Selection read_sketch(const std::string& path, const Dataset& input) {
    const TextTable list = read_text_list(path);
    const std::vector<Index> cells = detail::listed_cells(list, input);
    const Names* weights = list.find("weight");
    const Names* selected = list.find("selected");  // In the table of all cells.
    std::vector<Index> order = all_rows(list.rows());
    std::erase_if(order, [&](Index row) { return selected != nullptr && (*selected)[row] == "0"; });
    if (order.empty()) {
        throw FileError(list.file, "the sketch has no cells");
    }
    std::sort(order.begin(), order.end(), [&](Index one, Index other) { return cells[one] < cells[other]; });

    Selection sketch;
    for (const Index row : order) {
        const auto cell = [&] { return detail::describe_cell(input.cell_names, cells[row]); };
        if (!sketch.indices.empty() && sketch.indices.back() == cells[row]) {
            throw FileError(list.file, "cell ", cell(), " is repeated");
        }
        double weight = static_cast<double>(input.rows()) / static_cast<double>(order.size());
        if (weights != nullptr) {
            const std::string_view field = (*weights)[row];
            weight = detail::to_number(field, field.find(',') == detail::npos ? '.' : ',').value_or(0);
            if (weight <= 0) {
                throw FileError(list.file, "the weight of cell ", cell(), ", ", detail::excerpt(field),
                                ", is not a positive number");
            }
        }
        sketch.indices.push_back(cells[row]);
        sketch.weights.push_back(weight);
    }
    return sketch;
}

SKIM_IO_API GeneList match_genes(const Names& names, const Dataset& input, std::string_view source) {
    if (input.gene_ids.empty()) {
        throw FileError(input.file, "its columns have no names, so the genes of ", source, " cannot be found");
    }
    const detail::GeneFinder finder(input);
    GeneList list;
    for (Index at = 0; at < names.size(); ++at) {
        const std::string name(names[at]);
        const std::span<const Index> found = finder.find(name);
        if (found.size() != 1) {
            (found.empty() ? list.absent : list.ambiguous).push_back(name);
        }
        if (!found.empty()) {
            list.genes.push_back(found[0]);
        }
    }
    if (list.genes.empty()) {
        throw FileError(source, "none of its ", names.size(), " genes is in ", input.source(),
                        ", whose genes are like ", detail::excerpt(input.gene_symbols[0]));
    }
    detail::sort_distinct(list.genes);
    if (!list.absent.empty()) {
        list.notes.push_back(detail::message(source, ": ", list.absent.size(), " of ", names.size(),
                                             " genes not found: ", detail::listing(list.absent)));
    }
    if (!list.ambiguous.empty()) {
        list.notes.push_back(detail::message(
            source, ": ambiguous, so the first gene of that name was taken: ", detail::listing(list.ambiguous)));
    }
    return list;
}

SKIM_IO_API GeneList read_gene_list(const std::string& path, const Dataset& input) {
    const TextTable list = read_text_list(path);
    return match_genes(detail::listed_names(list, 0), input, list.file);
}

}  // namespace skim::io
