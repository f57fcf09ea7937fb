#pragma once

// Writes the library's slots into an h5ad.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <type_traits>
#include <variant>
#include <vector>

#include "skim/io/hdf5/h5_writer.hpp"
#include "skim/summary/slots.hpp"

namespace skim::io::detail {

/// Writes one slot as the member `name` of a group.
struct SlotWriter {
    const H5Target& parent;
    const std::string& name;

    template <typename Value>
    [[nodiscard]] static hid_t type_of() {
        return std::is_same_v<Value, float>    ? H5T_NATIVE_FLOAT
               : std::is_same_v<Value, double> ? H5T_NATIVE_DOUBLE
               : sizeof(Value) == 4            ? H5T_NATIVE_INT32
                                               : H5T_NATIVE_INT64;
    }

    void scalar(hid_t type, const void* value, const char* encoding = "numeric-scalar") const {
        const H5Target target = parent.dataset(name, type, space_of({}));
        target.check(H5Dwrite(target.id, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, value));
        target.encode(encoding, "0.2.0");
    }

    /// Booleans are enumerations, as in h5py.
    [[nodiscard]] static H5Id boolean_type() {
        H5Id type = H5Tenum_create(H5T_NATIVE_INT8);
        for (const std::int8_t value : {0, 1}) {
            H5Tenum_insert(type, value == 0 ? "FALSE" : "TRUE", &value);
        }
        return type;
    }

    void operator()(bool value) const { scalar(boolean_type(), &value); }
    void operator()(Index value) const { scalar(H5T_NATIVE_INT64, &value); }
    void operator()(double value) const { scalar(H5T_NATIVE_DOUBLE, &value); }

    void operator()(const std::string& value) const {
        const char* const text = value.c_str();
        scalar(text_type(), static_cast<const void*>(&text), "string");
    }

    void operator()(const std::vector<std::string>& texts) const { parent.write_texts(name, texts); }

    template <typename Value>
    void operator()(const std::vector<Value>& values) const {
        parent.list(name, std::ssize(values), type_of<Value>(), values.data()).encode("array", "0.2.0");
    }

    template <typename Value>
    void operator()(const RowMatrix<Value>& matrix) const {
        const H5Target target = parent.dataset(name, type_of<Value>(), space_of({matrix.rows(), matrix.cols()}));
        target.write_rows(0, matrix.rows(), type_of<Value>(), matrix.data());
        target.encode("array", "0.2.0");
    }

    void operator()(const Labels& labels) const {
        const H5Target group = parent.group(name);
        const bool ordered = false;
        group.encode("categorical", "0.2.0");
        group.set("ordered", boolean_type(), space_of({}), &ordered);
        SlotWriter{group, "codes"}(labels.codes);
        SlotWriter{group, "categories"}(labels.levels);
    }

    template <typename Value>
    void operator()(const SparseMatrix<Value>& matrix) const {
        const H5Target group = parent.group(name);
        group.encode("csr_matrix", "0.1.0");
        group.set_shape("shape", matrix.rows(), matrix.cols);
        group.list("data", std::ssize(matrix.values), type_of<Value>(), matrix.values.data());
        group.list("indices", std::ssize(matrix.columns), H5T_NATIVE_INT32, matrix.columns.data());
        write_indptr(group, matrix.offsets);
    }
};

/// The groups of an output whose members are numbered, by their paths.
class NumberedGroups {
public:
    /// @param rows Those of a data frame, or -1 for a dictionary.
    void add(const std::string& path, const H5Target& group, Numbering numbering, Index rows) {
        groups_.emplace(path, Group{group, numbering, rows});
    }

    [[nodiscard]] bool contains(const std::string& path) const { return groups_.contains(path); }

    /// Lists a further member of such a group, and returns its link.
    [[nodiscard]] std::string append(const std::string& path, const std::string& name) {
        Group& group = groups_.at(path);
        group.names.push_back(name);
        return group.numbering.link(group.names.size() - 1);
    }

    /// The link that the member `name` of any group has, or is to have.
    [[nodiscard]] std::string link(const std::string& path, std::string name) {
        if (!contains(path)) {
            std::ranges::replace(name, '/', '_');  // HDF5 has no such names.
            return name;
        }
        const Group& group = groups_.at(path);
        const auto found = std::ranges::find(group.names, name);
        return found == group.names.end() ? append(path, name) : group.numbering.link(found - group.names.begin());
    }

    /// Forgets the groups from `path` down, which have been removed.
    void forget(const std::string& path) {
        std::erase_if(groups_, [&](const auto& entry) { return (entry.first + "/").starts_with(path + "/"); });
    }

    /// Writes the lists of names, once all members are there.
    void finish() const {
        for (const auto& [path, group] : groups_) {
            group.target.write_texts(group.numbering.list, group.names);
            if (group.rows >= 0) {
                group.target.set_shape("df:shape", group.rows, std::ssize(group.names));
            }
        }
    }

private:
    struct Group {
        H5Target target;
        Numbering numbering;
        Index rows;
        std::vector<std::string> names = {};
    };

    std::map<std::string, Group> groups_;
};

/// The group at `link`, which is made a dictionary if it is new.
[[nodiscard]] inline H5Target dictionary_in(const H5Target& parent, const std::string& link) {
    if (parent.has(link)) {
        return {parent.check(H5Oopen(parent.id, link.c_str(), H5P_DEFAULT)), parent.file};
    }
    H5Target group = parent.group(link);
    group.encode("dict", "0.1.0");
    return group;
}

/// Adds slots to an h5ad, in place of any of the same paths. An entry of `uns` is replaced whole.
/// @param columns Those that `obs` has.
/// @return The paths that a file older than anndata 0.7 has no place for.
inline std::vector<std::string> write_slots(const H5Target& root, const Slots& slots, std::vector<std::string> columns,
                                            NumberedGroups numbered = {}) {
    for (const auto& [path, slot] : slots) {
        if (path.starts_with("uns/")) {
            const std::string entry = path.substr(0, path.find('/', 4));
            numbered.forget(entry);
            dictionary_in(root, "uns").remove(numbered.link("uns", entry.substr(4)));
        }
    }
    std::vector<std::string> left_out;
    for (const auto& [path, slot] : slots) {
        H5Target parent = root;
        std::string group;
        std::string name = path;
        for (std::size_t slash = 0; (slash = name.find('/')) != npos && (name == path || path.starts_with("uns/"));) {
            parent = dictionary_in(parent, numbered.link(group, name.substr(0, slash)));
            name.erase(0, slash + 1);
            group = path.substr(0, path.size() - name.size() - 1);
        }
        if (H5Iget_type(parent.id) != H5I_GROUP) {
            left_out.push_back(path);
            continue;
        }
        const std::string link = numbered.link(group, name);
        numbered.forget(path);
        parent.remove(link);
        std::visit(SlotWriter{parent, link}, slot);
        if (group == "obs" && !numbered.contains(group) && std::ranges::count(columns, link) == 0) {
            columns.push_back(link);
            parent.set_texts("column-order", columns);
        }
    }
    numbered.finish();
    return left_out;
}

}  // namespace skim::io::detail
