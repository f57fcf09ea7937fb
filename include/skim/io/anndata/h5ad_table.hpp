#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "skim/io/anndata/h5ad_frame.hpp"
#include "skim/io/dataset/cell_matching.hpp"
#include "skim/io/system/paths.hpp"
#include "skim/summary/slots.hpp"

namespace skim::io::detail {

[[nodiscard]] inline bool is_h5ad_name(const std::string& path) {
    return stem_of(path, {"h5ad"}).has_value();
}

/// An h5ad that describes some of the input's cells, such as a subset that has been clustered.
class H5adTable {
public:
    /// The scope, which lasts for the call, covers the reading of the members too.
    explicit H5adTable(const std::string& path, const H5Scope& /*quiet*/ = {})
        : file_(input_name(path)), root_(root_of(path)), obs_(root_.at("obs")), names_(obs_.index()) {
        const H5Scope scope(file_);
        // A sketch of a sketch has two records, and its own has the fewer picks.
        for (const std::string& key : root_.find("uns") ? root_.at("uns").children() : std::vector<std::string>()) {
            const std::optional<H5Node> members = root_.at("uns/" + key).find("members");
            const std::optional<H5Node> indices = members ? root_.at("uns/" + key).find("indices") : std::nullopt;
            if (indices && has_column(key + "_weight") &&
                (!record_ || H5Array(*indices).rows() < H5Array(record_->at("indices")).rows())) {
                record_ = root_.at("uns/" + key);
                key_ = key;
            }
        }
        if (record_ && numbers<Index>("format").at(0) > sketch_format) {
            throw FileError(file_, "it was written by skim ", text("version"), ", which is newer than this one");
        }
    }

    [[nodiscard]] const std::string& file() const { return file_; }
    [[nodiscard]] const H5Node& root() const { return root_; }
    [[nodiscard]] const H5Frame& obs() const { return obs_; }
    [[nodiscard]] Index rows() const { return names_.size(); }
    [[nodiscard]] const std::string& key() const { return key_; }
    [[nodiscard]] bool has_column(const std::string& name) const {
        return std::ranges::count(obs_.columns(), name) > 0;
    }

    /// The array at a path below the record, if there is one.
    [[nodiscard]] std::optional<H5Array> entry(const std::string& path) const {
        const H5Scope scope(file_);
        const std::size_t slash = path.find('/');
        std::optional<H5Node> node = record_ ? record_->find(path.substr(0, slash)) : std::nullopt;
        node = node && slash != npos ? node->find(path.substr(slash + 1)) : node;
        return node ? std::optional(H5Array(*node)) : std::nullopt;
    }

    template <typename Value>
    [[nodiscard]] std::vector<Value> numbers(const std::string& path) const {
        const H5Scope scope(file_);
        const std::optional<H5Array> array = entry(path);
        std::vector<Value> values;
        if (array) {
            const Numbers all = numbers_of(*array);
            values.resize(all.size);
            all.read(0, std::span(values));
        }
        return values;
    }

    [[nodiscard]] std::string text(const std::string& path) const {
        const H5Scope scope(file_);
        const std::optional<H5Array> array = entry(path);
        return array && array->rows() > 0 ? std::string(array->strings()[0]) : "";
    }

    /// The input's cell for each row, or -1: the rows that were picked if they still bear these names, so that repeated
    /// names are no obstacle, and otherwise by name.
    [[nodiscard]] std::vector<Index> cells(const Dataset& input, std::span<const Index> required = {}) const {
        std::vector<Index> rows = recorded_cells(input);
        return rows.empty() ? match_rows({file_, {"cell"}, {names_}}, input, required) : rows;
    }

    /// Empty unless the record fits the input.
    [[nodiscard]] std::vector<Index> recorded_cells(const Dataset& input) const {
        const H5Scope scope(file_);
        if (numbers<Index>("cells") != std::vector{input.rows()}) {
            return {};
        }
        const std::vector<Index> indices = numbers<Index>("indices");
        std::vector<Index> rows =
            has_column(key_ + "_pick") ? read_all<Index>(obs_.array(key_ + "_pick")) : all_rows(names_.size());
        for (Index at = 0; at < std::ssize(rows); ++at) {
            const Index row = rows[at] >= 0 && rows[at] < std::ssize(indices) ? indices[rows[at]] : -1;
            if (at >= names_.size() || row < 0 || row >= input.rows() ||
                (input.cell_names.empty() ? to_index(names_[at]) != row : names_[at] != input.cell_names[row])) {
                return {};
            }
            rows[at] = row;
        }
        return std::ssize(rows) == names_.size() ? rows : std::vector<Index>();
    }

    [[nodiscard]] std::string_view name(Index row) const { return names_[row]; }

private:
    static H5Node root_of(const std::string& path) {
        const std::string name = input_name(path);
        const H5Scope scope(name);
        InputStream stream(path);
        if (!is_hdf5(stream)) {
            throw FileError(input_name(path),
                            "the file does not start as an h5ad should, so it is damaged or misnamed");
        }
        return H5Node(open_hdf5(stream, {}));
    }

    std::string file_;
    H5Node root_;
    H5Frame obs_;
    Names names_;
    std::optional<H5Node> record_;
    std::string key_ = "sketch";
};

}  // namespace skim::io::detail
