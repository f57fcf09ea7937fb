#pragma once

// Writes the library's slots into an h5ad.

#include <algorithm>
#include <cstddef>
#include <cstdint>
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

    void operator()(const std::vector<std::string>& texts) const {
        Names names;
        std::ranges::for_each(texts, [&](const std::string& text) { names.push_back(text); });
        const H5Target list = parent.dataset(name, text_type(), space_of({names.size()}));
        list.write_names(names, text_type());
        list.encode("string-array", "0.2.0");
    }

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

inline void remove_member(const H5Target& group, const std::string& name) {
    if (H5Lexists(group.id, name.c_str(), H5P_DEFAULT) > 0) {
        group.check(H5Ldelete(group.id, name.c_str(), H5P_DEFAULT));
    }
}

/// The group `name`, which is made a dictionary if it is new.
[[nodiscard]] inline H5Target dictionary_in(const H5Target& parent, const std::string& name) {
    if (H5Lexists(parent.id, name.c_str(), H5P_DEFAULT) > 0) {
        return {parent.check(H5Oopen(parent.id, name.c_str(), H5P_DEFAULT)), parent.file};
    }
    H5Target group = parent.group(name);
    group.encode("dict", "0.1.0");
    return group;
}

/// Adds slots to an h5ad, in place of any of the same paths. An entry of `uns` is replaced whole.
/// @param columns Those that `obs` has.
/// @return The paths that a file older than anndata 0.7 has no place for.
inline std::vector<std::string> write_slots(const H5Target& root, const Slots& slots,
                                            std::vector<std::string> columns) {
    for (const auto& [path, slot] : slots) {
        if (path.starts_with("uns/")) {
            remove_member(dictionary_in(root, "uns"), path.substr(4, path.find('/', 4) - 4));
        }
    }
    std::vector<std::string> left_out;
    for (const auto& [path, slot] : slots) {
        H5Target parent = root;
        std::string name = path;
        for (std::size_t slash = 0; (slash = name.find('/')) != npos && (name == path || path.starts_with("uns/"));) {
            parent = dictionary_in(parent, name.substr(0, slash));
            name.erase(0, slash + 1);
        }
        if (H5Iget_type(parent.id) != H5I_GROUP) {
            left_out.push_back(path);
            continue;
        }
        std::ranges::replace(name, '/', '_');  // HDF5 has no such names.
        remove_member(parent, name);
        std::visit(SlotWriter{parent, name}, slot);
        if (path.starts_with("obs/") && std::ranges::count(columns, name) == 0) {
            columns.push_back(name);
            parent.set_texts("column-order", columns);
        }
    }
    return left_out;
}

}  // namespace skim::io::detail
