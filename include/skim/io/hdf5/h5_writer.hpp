#pragma once

// Writes HDF5 groups, attributes and arrays, encoded as anndata does.

#include <algorithm>
#include <string>
#include <vector>

#include "skim/io/hdf5/h5_array.hpp"

namespace skim::io::detail {

/// Values with this shape, or a single one.
[[nodiscard]] inline H5Id space_of(const std::vector<Index>& shape) {
    const std::vector<hsize_t> size(shape.begin(), shape.end());
    return size.empty() ? H5Screate(H5S_SCALAR) : H5Screate_simple(static_cast<int>(size.size()), size.data(), nullptr);
}

/// A group or a dataset that is being written.
struct H5Target {
    H5Id id;
    std::string_view file;  ///< What messages call the output.

    template <typename Result>
    Result check(Result result) const {
        return checked(result, file, "cannot write");
    }

    [[nodiscard]] H5Target group(const std::string& name) const {
        return {check(H5Gcreate2(id, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT)), file};
    }

    [[nodiscard]] H5Target dataset(const std::string& name, hid_t type, hid_t space,
                                   hid_t properties = H5P_DEFAULT) const {
        // A copy of the type belongs to no other file.
        return {check(H5Dcreate2(id, name.c_str(), H5Id(H5Tcopy(type)), space, H5P_DEFAULT, properties, H5P_DEFAULT)),
                file};
    }

    /// An empty list that `append` lengthens.
    [[nodiscard]] H5Target growing_list(const std::string& name, hid_t type) const {
        const hsize_t none = 0;
        const hsize_t unlimited = H5S_UNLIMITED;
        const hsize_t chunk = 16384;
        const H5Id properties = H5Pcreate(H5P_DATASET_CREATE);
        H5Pset_chunk(properties, 1, &chunk);
        return dataset(name, type, H5Id(H5Screate_simple(1, &none, &unlimited)), properties);
    }

    void write_rows(Index first, Index count, hid_t type, const void* data) const {
        if (count > 0) {
            const auto [stored, given] = select_rows(id, first, count);
            check(H5Dwrite(id, type, given, stored, H5P_DEFAULT, data));
        }
    }

    /// Fills a list of strings of variable length.
    void write_names(const Names& names, hid_t type) const {
        constexpr Index step = 16384;
        std::string text;
        std::vector<const char*> pointers;
        for (Index first = 0; first < names.size(); first += step) {
            const Index count = std::min(step, names.size() - first);
            text.clear();
            for (Index row = first; row < first + count; ++row) {
                text.append(names[row]) += '\0';
            }
            pointers = {text.data()};
            for (Index row = first; row + 1 < first + count; ++row) {
                pointers.push_back(pointers.back() + names[row].size() + 1);
            }
            write_rows(first, count, type, pointers.data());
        }
    }

    void append(Index count, hid_t type, const void* data) const {
        const Index first = H5Sget_simple_extent_npoints(H5Id(H5Dget_space(id)));
        const hsize_t length = static_cast<hsize_t>(first) + static_cast<hsize_t>(count);
        check(H5Dset_extent(id, &length));
        write_rows(first, count, type, data);
    }

    /// Writes a whole list at once.
    H5Target list(const std::string& name, Index count, hid_t type, const void* data) const {
        H5Target target = dataset(name, type, space_of({count}));
        target.write_rows(0, count, type, data);
        return target;
    }

    /// Sets an attribute, replacing any of that name.
    void set(const char* name, hid_t type, hid_t space, const void* data) const {
        if (H5Aexists(id, name) > 0) {
            check(H5Adelete(id, name));
        }
        const H5Id attribute = check(H5Acreate2(id, name, H5Id(H5Tcopy(type)), space, H5P_DEFAULT, H5P_DEFAULT));
        if (H5Sget_simple_extent_npoints(space) > 0) {
            check(H5Awrite(attribute, type, data));
        }
    }

    void set_text(const char* name, const char* text) const {
        set(name, text_type(), space_of({}), static_cast<const void*>(&text));
    }

    void set_texts(const char* name, const std::vector<std::string>& texts) const {
        std::vector<const char*> pointers(texts.size());
        std::ranges::transform(texts, pointers.begin(), [](const std::string& text) { return text.c_str(); });
        set(name, text_type(), space_of({std::ssize(texts)}), pointers.data());
    }

    void set_shape(const char* name, Index rows, Index cols) const {
        set(name, H5T_NATIVE_INT64, space_of({2}), std::array{rows, cols}.data());
    }

    void encode(const char* encoding, const char* version) const {
        set_text("encoding-type", encoding);
        set_text("encoding-version", version);
    }

    void write_texts(const std::string& name, const std::vector<std::string>& texts) const {
        Names names;
        std::ranges::for_each(texts, [&](const std::string& text) { names.push_back(text); });
        const H5Target target = dataset(name, text_type(), space_of({names.size()}));
        target.write_names(names, text_type());
        target.encode("string-array", "0.2.0");
    }

    [[nodiscard]] bool has(const std::string& link) const { return H5Lexists(id, link.c_str(), H5P_DEFAULT) > 0; }

    void remove(const std::string& link) const {
        if (has(link)) {
            check(H5Ldelete(id, link.c_str(), H5P_DEFAULT));
        }
    }
};

/// Offsets are signed, as SciPy needs, and as narrow as the indices beside them unless they do not fit.
inline void write_indptr(const H5Target& group, std::span<const Index> offsets) {
    const bool fits = offsets.back() <= std::numeric_limits<std::int32_t>::max();
    group.dataset("indptr", fits ? H5T_NATIVE_INT32 : H5T_NATIVE_INT64, space_of({std::ssize(offsets)}))
        .write_rows(0, std::ssize(offsets), H5T_NATIVE_INT64, offsets.data());
}

}  // namespace skim::io::detail
