#pragma once

// Copies an h5ad with only some of its cells, keeping every type and encoding as it was.

#include <algorithm>
#include <string>
#include <vector>

#include "skim/io/anndata/h5ad_gather.hpp"
#include "skim/io/anndata/h5ad_slots.hpp"

namespace skim::io::detail {

/// The column of `obs` in which a subset has its weights.
inline constexpr const char* weight_column = "sketch_weight";

/// Values of any type, in memory that frees the strings which they point to.
class H5Values {
public:
    H5Values(const H5Id& type, const H5Id& space, const H5Read& read, const H5Node& node) : type_(type), space_(space) {
        const hssize_t count = checked(H5Sget_simple_extent_npoints(space), node.source());
        if (count > 0 && H5Tget_size(type) > static_cast<std::size_t>(max_unpacked(node.file->size) / count)) {
            throw FileError(node.source(), "the file is damaged: it claims more values than it holds");
        }
        bytes_.resize(H5Tget_size(type) * count + 1);
        if (count > 0) {
            StringReader(*node.file, node.source()).check(type, static_cast<std::size_t>(count), read);
            read(type, bytes_.data());
        }
    }
    H5Values(const H5Values&) = delete;
    H5Values& operator=(const H5Values&) = delete;
    ~H5Values() { H5Dvlen_reclaim(type_, space_, H5P_DEFAULT, bytes_.data()); }

    [[nodiscard]] std::byte* data() { return bytes_.data(); }

private:
    H5Id type_;
    H5Id space_;
    std::vector<std::byte> bytes_;
};

class H5adCopier {
public:
    H5adCopier(const H5Node& root, Index cells, const Selection& sketch, NumberedGroups& numbered,
               const Execution& execution)
        : root_(root), cells_(cells), sketch_(&sketch), numbered_(&numbered), execution_(&execution) {}

    /// Returns the paths that were left out.
    [[nodiscard]] std::vector<std::string> copy_to(const H5Target& target) && {
        copy_group(root_, target, false);
        for (const auto& [from, to] : references_) {
            hobj_ref_t reference = 0;
            target.check(H5Rcreate(&reference, target.id, to.c_str(), H5R_OBJECT, -1));
            from.set("categories", H5T_STD_REF_OBJ, space_of({}), &reference);
        }
        return std::move(left_out_);
    }

private:
    void copy_attributes(const H5Node& node, const H5Target& target) {
        for (const std::string& name : node.attributes()) {
            const H5Id attribute = checked(H5Aopen(node.id, name.c_str(), H5P_DEFAULT), node.source());
            const H5Id type = H5Aget_type(attribute);
            const H5Id space = H5Aget_space(attribute);
            if (H5Tget_class(type) != H5T_REFERENCE) {
                H5Values values(type, space, node.reader_of(attribute), node);
                target.set(name.c_str(), type, space, values.data());
            } else if (name == "categories") {
                // anndata 0.7 refers to them by address, which is known once all is written.
                references_.emplace_back(target, levels_of(node.path));
            }
        }
    }

    /// Where anndata 0.7 keeps the levels of a column. One called "CD4/CD8" lies a group further down in its table.
    [[nodiscard]] std::string levels_of(const std::string& column) const {
        for (std::size_t slash = column.find('/'); slash != npos; slash = column.find('/', slash + 1)) {
            if (std::string path = column.substr(0, slash) + "/__categories" + column.substr(slash); root_.find(path)) {
                return path;
            }
        }
        throw FileError(root_.file->name, "the file is damaged: the categories of ", excerpt(column), " are missing");
    }

    /// @param by_cell Whether the first axis of what the group holds runs over cells.
    void copy_group(const H5Node& node, const H5Target& target, bool by_cell) {
        constexpr std::ptrdiff_t deepest = 64;
        if (std::count(node.path.begin(), node.path.end(), '/') > deepest) {
            throw FileError(node.file->name, "the file is damaged: its groups contain themselves");
        }
        copy_attributes(node, target);
        const bool is_categorical = node.text("encoding-type") == "categorical";
        if (node.numbering) {
            const std::vector<Index> shape = node.integers("df:shape");
            numbered_->add(node.path, target, *node.numbering, shape.empty() ? -1 : by_cell ? picks() : shape[0]);
        }
        for (std::size_t place = 0; const std::string& name : node.children()) {
            const H5Node child = node.numbering ? node.member(place++) : node.at(name);
            const std::string& path = child.path;
            const bool is_levels = name == "__categories" || (is_categorical && name == "categories");
            const bool has_cells = (by_cell && !is_levels) || path == "X" || path == "obs" || path == "obsm" ||
                                   path == "layers" || path == "raw/X" || path == "raw.X";
            // A graph of neighbours does not hold for a subset. Before anndata 0.7 it lay in uns.
            if (node.path == "obsp" || (node.path == "uns/neighbors" && sparse_layout(child)) ||
                (has_cells && child.text("encoding-type") == "awkward-array")) {
                left_out_.push_back(path);
            } else if (node.path == "obs" && name == weight_column) {
                left_out_.push_back("the former " + path);
            } else {
                copy_element(child, target, node.numbering ? numbered_->append(node.path, name) : name,
                             has_cells && child.text("encoding-type") != "null");
            }
        }
    }

    void copy_element(const H5Node& node, const H5Target& parent, const std::string& name, bool by_cell) {
        if (!node.is_group()) {
            copy_array(H5Array(node), parent, name, by_cell);
            return;
        }
        node.require_known(by_cell);
        const H5Target target = parent.group(name);
        if (const std::optional<SparseLayout> layout = by_cell ? sparse_layout(node) : std::nullopt) {
            copy_sparse(node, *layout, target);
            return;
        }
        copy_group(node, target, by_cell);
        if (node.path == "obs") {
            if (!node.numbering) {
                std::vector<std::string> columns = node.texts("column-order");
                std::erase(columns, weight_column);
                columns.emplace_back(weight_column);
                target.set_texts("column-order", columns);
            }
            target.list(numbered_->link("obs", weight_column), picks(), H5T_NATIVE_DOUBLE, sketch_->weights.data())
                .encode("array", "0.2.0");
        } else if (const std::vector<Index> shape = node.integers("shape"); node.path == "raw" && shape.size() == 2) {
            target.set_shape("shape", picks(), shape[1]);
        }
    }

    [[nodiscard]] Index picks() const { return std::ssize(sketch_->indices); }

    void check_rows(Index rows, const H5Node& node) const {
        if (rows != cells_) {
            throw FileError(node.source(), "the file is damaged: there are ", rows, " rows for ", cells_, " cells");
        }
    }

    /// The picked rows as runs, or else all `rows`, with no more than `longest` in each.
    [[nodiscard]] std::vector<Stretch> runs(bool by_cell, Index rows, Index longest) const {
        std::vector<Stretch> all;
        for (Index first = 0; !by_cell && first < rows; first += longest) {
            all.push_back({first, std::min(longest, rows - first)});
        }
        for (const Index row : std::span(sketch_->indices).first(by_cell ? picks() : 0)) {
            if (all.empty() || all.back().first + all.back().count != row || all.back().count == longest) {
                all.push_back({row, 0});
            }
            ++all.back().count;
        }
        return all;
    }

    void copy_array(const H5Array& array, const H5Target& parent, const std::string& name, bool by_cell) {
        std::vector<Index> shape = array.shape;
        if (by_cell) {
            check_rows(shape.empty() ? 0 : shape[0], array.node);
            shape[0] = picks();
        }
        // Before anndata 0.7 obs is one array of records, to which the weights are added as a field.
        const bool is_obs = array.node.path == "obs" && H5Tget_class(array.type) == H5T_COMPOUND;
        const H5Id type = H5Tcopy(array.type);
        if (is_obs && H5Tget_member_index(type, weight_column) < 0) {
            H5Tset_size(type, H5Tget_size(array.type) + sizeof(double));
            H5Tinsert(type, weight_column, H5Tget_size(array.type), H5T_NATIVE_DOUBLE);
        }
        const H5Id space = shape.empty() ? H5Id(H5Dget_space(array.node.id)) : space_of(shape);
        const H5Target target = parent.dataset(name, type, space);
        copy_attributes(array.node, target);
        if (H5Sget_simple_extent_npoints(space) > 0) {
            copy_values(array, target, by_cell);
        }
        if (is_obs) {
            const H5Id field = H5Tcreate(H5T_COMPOUND, sizeof(double));
            H5Tinsert(field, weight_column, 0, H5T_NATIVE_DOUBLE);
            target.write_rows(0, picks(), field, sketch_->weights.data());
        }
    }

    void copy_values(const H5Array& array, const H5Target& target, bool by_cell) const {
        if (H5Tis_variable_str(array.type) > 0 && array.shape.size() <= 1) {
            const Names names = array.strings();
            return target.write_names(by_cell ? names.subset(sketch_->indices) : names, array.type);
        }
        const std::vector<Stretch> stretches = runs(by_cell, array.rows(), array.step());
        Index written = 0;
        const auto write = [&](Index rows, const std::byte* values) {
            target.write_rows(std::exchange(written, written + rows), rows, array.type, values);
        };
        if (array.number_type()) {
            return gather(numbers_of(array), stretches, array.node, *execution_,
                          [&](const Gathered& part) { write(part.rows, part.bytes.data()); });
        }
        const auto row_bytes = static_cast<Index>(array.row_bytes());
        each_window(std::span(stretches), array.step(), &Stretch::first, [&](std::span<const Stretch> near) {
            H5Values values(array.type, select_rows(array.node.id, near[0].first, extent(near)).second,
                            array.reader_of(near[0].first, extent(near)), array.node);
            std::vector<std::byte> kept(static_cast<std::size_t>(extent(near) * row_bytes));
            write((pack(near, values.data(), row_bytes, kept.data()) - kept.data()) / row_bytes, kept.data());
        });
    }

    void copy_sparse(const H5Node& node, const SparseLayout& layout, const H5Target& target) {
        check_rows(layout.rows, node);
        copy_attributes(node, target);
        target.set_shape(layout.shape_attribute, picks(), layout.cols);
        (layout.by_row ? copy_csr_rows : copy_csc_rows)(node, layout, sketch_->indices, target, *execution_);
    }

    H5Node root_;
    Index cells_;
    const Selection* sketch_;
    NumberedGroups* numbered_;
    const Execution* execution_;
    std::vector<std::pair<H5Target, std::string>> references_;
    std::vector<std::string> left_out_;
};

}  // namespace skim::io::detail
