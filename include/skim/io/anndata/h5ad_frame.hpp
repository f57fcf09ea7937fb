#pragma once

// The data frames of an h5ad, such as `obs` and `var`, in every encoding that anndata has used.

#include <charconv>
#include <string>
#include <vector>

#include "skim/io/dataset/annotation.hpp"
#include "skim/io/hdf5/h5_numbers.hpp"
#include "skim/io/system/utf8.hpp"

namespace skim::io::detail {

/// Numbers as text, in the fewest digits. NaN is empty.
template <typename Value>
[[nodiscard]] Names numbers_as_text(const H5Array& array) {
    const bool is_boolean = H5Tget_class(array.type) == H5T_ENUM && H5Tget_nmembers(array.type) == 2;
    Names texts;
    std::array<char, 32> digits{};
    for (const Value value : read_all<Value>(array)) {
        const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
        const std::string_view text(digits.data(), static_cast<std::size_t>(end - digits.data()));
        texts.push_back(is_boolean ? (value != 0 ? "True" : "False") : std::isnan(value) ? "" : text);
    }
    return texts;
}

[[nodiscard]] inline Names utf8_strings(const H5Array& array) {
    Names names = array.strings();
    for (Index row = 0; row < names.size(); ++row) {
        if (utf8_length(names[row]) < names[row].size()) {
            throw FileError(array.source(), "entry ", row,
                            " (counting from 0) is not UTF-8 text; save the file in UTF-8");
        }
    }
    return names;
}

[[nodiscard]] inline Names array_as_text(const H5Array& array) {
    const std::optional<NumberType> type = array.number_type();
    return !type               ? utf8_strings(array)
           : type->kind != 'f' ? numbers_as_text<Index>(array)
           : type->size == 8   ? numbers_as_text<double>(array)
                               : numbers_as_text<float>(array);
}

/// An array, or a group of `values` and a `mask` of the missing ones, which become empty.
[[nodiscard]] inline Names node_as_text(const H5Node& node) {
    if (!node.is_group()) {
        return array_as_text(H5Array(node));
    }
    Names values = array_as_text(H5Array(node.at("values")));
    const std::vector<std::int32_t> mask = read_all<std::int32_t>(H5Array(node.at("mask")));
    if (std::ssize(mask) != values.size()) {
        throw FileError(node.source(), "the file is damaged: the mask and the values differ in length");
    }
    if (std::all_of(mask.begin(), mask.end(), [](std::int32_t missing) { return missing == 0; })) {
        return values;
    }
    Names masked;
    for (Index row = 0; row < values.size(); ++row) {
        masked.push_back(mask[row] != 0 ? "" : values[row]);
    }
    return masked;
}

/// A group with a member for each column or, before anndata 0.7, one dataset with a field for each.
class H5Frame {
public:
    explicit H5Frame(H5Node node) : node_(std::move(node)) {
        node_.require_known(true);
        std::vector<Index> place = {0};  // Of the index among the columns.
        if (node_.listed) {
            columns_ = *node_.listed;
            place = node_.integers("df:index");
        } else if (!node_.is_group()) {
            columns_ = fields_of(H5Array(node_).type);
        } else if (const std::string index = node_.text("_index"); !index.empty()) {
            columns_ = node_.texts("column-order");
            columns_.insert(columns_.begin(), index);
        }
        if (place.size() != 1 || place[0] < 0 || place[0] >= std::ssize(columns_)) {
            throw FileError(node_.source(), "the file is damaged: this should be a table with an index");
        }
        index_ = columns_[place[0]];
        columns_.erase(columns_.begin() + place[0]);
    }

    [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
    [[nodiscard]] Names index() const { return texts(index_); }

    /// A column as it is stored, which for categories is their codes.
    [[nodiscard]] H5Array array(const std::string& column) const {
        if (!node_.is_group()) {
            return H5Array(node_, column);
        }
        const H5Node member = node_.at(column);
        return H5Array(!member.is_group() ? member : member.at(member.find("codes") ? "codes" : "values"));
    }

    /// The first row that a column of nullable values has masked as missing, if any.
    [[nodiscard]] std::optional<Index> first_masked(const std::string& column) const {
        const std::optional<H5Node> node = node_.is_group() ? node_.at(column).find("mask") : std::nullopt;
        const std::vector<std::int32_t> mask =
            node ? read_all<std::int32_t>(H5Array(*node)) : std::vector<std::int32_t>();
        const auto found = std::ranges::find(mask, 1);
        return found == mask.end() ? std::nullopt : std::optional(found - mask.begin());
    }

    /// A column as text, which is empty where a value is missing.
    [[nodiscard]] Names texts(const std::string& column) const {
        const std::optional<Annotation> coded = categorical(column);
        if (!coded) {
            return node_.is_group() ? node_as_text(node_.at(column)) : array_as_text(array(column));
        }
        Names names;
        for (const std::int32_t code : coded->codes) {
            names.push_back(code < 0 ? std::string_view() : coded->levels[code]);
        }
        return names;
    }

    /// A column of `rows` labels.
    [[nodiscard]] Annotation annotation(const std::string& column, Index rows) const {
        std::optional<Annotation> labels = categorical(column);
        if (labels) {
            tidy_levels(*labels);
        } else {
            const Names text = texts(column);
            labels = annotate(text, all_rows(text.size()), text.size());
        }
        if (std::ssize(labels->codes) != rows) {
            throw FileError(node_.source(), "the file is damaged: column ", excerpt(column), " has ",
                            labels->codes.size(), " values for ", rows, " cells");
        }
        labels->name = column;
        return *std::move(labels);
    }

    /// Whether a column is categorical, or holds text.
    [[nodiscard]] bool holds_labels(const std::string& column) const {
        return categories(column) || array(column).holds_strings();
    }

    /// Where the levels of a column are, if it is categorical.
    [[nodiscard]] std::optional<H5Node> categories(const std::string& column) const {
        if (!node_.is_group()) {
            const bool coded = array(column).number_type().has_value();
            return coded ? H5Node(node_.file).find("uns/" + column + "_categories") : std::nullopt;
        }
        const H5Node member = node_.at(column);
        return member.is_group() ? member.find("categories") : member.referred("categories");
    }

private:
    [[nodiscard]] std::optional<Annotation> categorical(const std::string& column) const {
        const std::optional<H5Node> levels = categories(column);
        if (!levels) {
            return std::nullopt;
        }
        Annotation labels{column, read_all<std::int32_t>(array(column)), node_as_text(*levels).strings()};
        for (const std::int32_t code : labels.codes) {
            if (code < -1 || code >= std::ssize(labels.levels)) {
                throw FileError(node_.source(), "the file is damaged: column ", excerpt(column), " has the code ", code,
                                ", but ", labels.levels.size(), " categories");
            }
        }
        return labels;
    }

    H5Node node_;
    std::string index_;
    std::vector<std::string> columns_;
};

}  // namespace skim::io::detail
