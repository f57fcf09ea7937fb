#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "skim/io/hdf5/h5_node.hpp"

namespace skim::io::detail {

/// Whether these are all filters that skim undoes itself.
[[nodiscard]] inline bool can_unpack(std::span<const H5Z_filter_t> filters) {
    return std::all_of(filters.begin(), filters.end(), [](H5Z_filter_t filter) {
        return filter == H5Z_FILTER_DEFLATE || filter == H5Z_FILTER_SHUFFLE || filter == lzf_filter;
    });
}

/// Deflate, the strongest of those, shrinks nothing by more than this.
inline constexpr Index best_compression = 1100;

/// Selects `count` rows from row `first` of a dataset, and returns the spaces of the file and of the memory.
[[nodiscard]] inline std::pair<H5Id, H5Id> select_rows(hid_t dataset, Index first, Index count) {
    const H5Id space = H5Dget_space(dataset);
    std::array<hsize_t, H5S_MAX_RANK> start = {static_cast<hsize_t>(first)};
    std::array<hsize_t, H5S_MAX_RANK> size = {};
    const int rank = H5Sget_simple_extent_dims(space, size.data(), nullptr);
    if (rank < 1) {
        return {space, space};
    }
    size[0] = static_cast<hsize_t>(count);
    H5Sselect_hyperslab(space, H5S_SELECT_SET, start.data(), nullptr, size.data(), nullptr);
    return {space, H5Screate_simple(rank, size.data(), nullptr)};
}

/// A dataset, or one field of a compound one, whose size the file can really hold.
struct H5Array {
    explicit H5Array(H5Node dataset, std::string field_name = "")
        : node(std::move(dataset)), field(std::move(field_name)) {
        if (node.is_group()) {
            throw FileError(source(), "the file is damaged: this should be an array");
        }
        node.require_known();
        type = checked(H5Dget_type(node.id), source());
        properties = checked(H5Dget_create_plist(node.id), source());
        std::array<hsize_t, H5S_MAX_RANK> size = {};
        const int rank =
            checked(H5Sget_simple_extent_dims(H5Id(H5Dget_space(node.id)), size.data(), nullptr), source());
        shape.assign(size.begin(), size.begin() + rank);
        if (H5Pget_layout(properties) == H5D_CHUNKED) {
            chunk.assign(size.begin(),
                         size.begin() + checked(H5Pget_chunk(properties, H5S_MAX_RANK, size.data()), source()));
        }
        node.require_own(H5Pget_layout(properties) != H5D_VIRTUAL && H5Pget_external_count(properties) <= 0);
        check_filters();
        check_size();
        if (!field.empty()) {
            const int place = checked(H5Tget_member_index(type, field.c_str()), source());
            type = H5Tget_member_type(type, static_cast<unsigned>(place));
        }
    }

    H5Node node;
    std::string field;
    H5Id type;
    H5Id properties;
    std::vector<Index> shape;
    std::vector<Index> chunk;  ///< The shape of a chunk, or empty if it has none.
    std::vector<H5Z_filter_t> filters;

    [[nodiscard]] std::string source() const { return node.source(); }
    [[nodiscard]] Index rows() const { return shape.empty() ? 1 : shape[0]; }
    [[nodiscard]] bool holds_strings() const { return H5Tget_class(type) == H5T_STRING; }

    /// In the type `type`.
    [[nodiscard]] std::size_t row_bytes() const {
        std::size_t bytes = H5Tget_size(type);
        for (std::size_t axis = 1; axis < shape.size(); ++axis) {
            bytes *= static_cast<std::size_t>(shape[axis]);
        }
        return bytes;
    }

    /// The type of the values, if they are numbers or booleans, or fixed arrays of them.
    [[nodiscard]] std::optional<NumberType> number_type() const {
        H5Id base = type;
        while (H5Tget_class(base) == H5T_ARRAY || H5Tget_class(base) == H5T_ENUM) {
            base = H5Tget_super(base);
        }
        const H5T_class_t kind = H5Tget_class(base);
        if (kind != H5T_FLOAT && kind != H5T_INTEGER) {
            return std::nullopt;
        }
        const NumberType number{kind == H5T_FLOAT                   ? 'f'
                                : H5Tget_sign(base) == H5T_SGN_NONE ? 'u'
                                                                    : 'i',
                                H5Tget_size(base), H5Tget_order(base) != H5Tget_order(H5T_NATIVE_INT)};
        return number.valid() ? std::optional(number) : std::nullopt;
    }

    /// Reads rows through HDF5.
    [[nodiscard]] H5Read reader_of(Index first, Index count) const {
        const H5Read read = [this, first, count](hid_t memory, void* data) {
            const auto [stored, wanted] = select_rows(node.id, first, count);
            const herr_t status = H5Dread(node.id, memory, wanted, stored, H5P_DEFAULT, data);
            node.file->descriptor.require_unchanged();
            checked(status, source());
        };
        return field.empty() ? read : field_of(read, field);
    }

    /// How many rows to read at a time through HDF5, which unpacks a large chunk again for each call.
    [[nodiscard]] Index step() const {
        const Index fitting = std::max<Index>((1 << 19) / static_cast<Index>(std::max<std::size_t>(row_bytes(), 1)), 1);
        return std::clamp(chunk.empty() ? 1 : chunk[0], fitting, 128 * fitting);
    }

    [[nodiscard]] Names strings() const {
        if (!holds_strings() || shape.size() > 1) {
            throw FileError(source(), "the file is damaged: this should be a list of names");
        }
        check_loadable();
        StringReader reader(*node.file, source());
        Names names;
        for (Index first = 0; first < rows(); first += step()) {
            const Index count = std::min(step(), rows() - first);
            reader.append(type, static_cast<std::size_t>(count), reader_of(first, count), names);
        }
        return names;
    }

    /// Call it before holding all the values in memory, where each takes at least 8 bytes.
    void check_loadable() const {
        check_unpacked(bytes_of(shape) * std::max(8.0 / static_cast<double>(H5Tget_size(type)), 1.0), "this array");
    }

private:
    void check_filters() {
        for (int at = 0; at < H5Pget_nfilters(properties); ++at) {
            std::array<char, 64> name = {};
            unsigned flags = 0;
            filters.push_back(H5Pget_filter2(properties, static_cast<unsigned>(at), &flags, nullptr, nullptr,
                                             name.size(), name.data(), nullptr));
            if (!has_filter(filters.back())) {
                throw FileError(source(), "it is compressed with HDF5 filter ", filters.back(),
                                name[0] == '\0' ? "" : " " + excerpt(name.data()),
                                ", which is not installed; save it with gzip or LZF, or set HDF5_PLUGIN_PATH");
            }
        }
    }

    [[nodiscard]] double bytes_of(std::span<const Index> lengths, double least_length = 0) const {
        auto bytes = static_cast<double>(H5Tget_size(type));
        for (const Index length : lengths) {
            bytes *= std::max(static_cast<double>(static_cast<hsize_t>(length)), least_length);
        }
        return bytes;
    }

    void check_unpacked(double bytes, std::string_view what) const {
        if (bytes > static_cast<double>(max_unpacked(node.file->size))) {
            throw FileError(source(), what, " claims ", bytes, " bytes, more than the limit of ", max_expansion,
                            " times the file's size");
        }
    }

    /// HDF5 lets a few bytes claim any size, and fills in what was never written.
    void check_size() const {
        constexpr double slack = 16 << 20;
        if (const double room = bytes_of(shape, 1);
            room < 1 || room > 1e18 || bytes_of(chunk) < 1 || (!chunk.empty() && chunk.size() != shape.size())) {
            throw FileError(source(), "the file is damaged: this array claims an impossible shape");
        }
        if (const double bytes = std::max(bytes_of(shape), bytes_of({})); bytes > slack) {
            const auto stored = static_cast<double>(std::min<hsize_t>(H5Dget_storage_size(node.id), node.file->size));
            double most = stored * (filters.empty() ? 2 : best_compression);
            if (hsize_t written = 0;
                !can_unpack(filters)) {  // Such as zstd, which shrinks a run of ones without limit.
                H5Dget_num_chunks(node.id, H5Id(H5Dget_space(node.id)), &written);
                most = 2 * std::min(static_cast<double>(written), stored) * bytes_of(chunk);
            }
            if (bytes > slack + most) {
                throw FileError(source(), "the file is damaged: this array claims ", bytes, " bytes, but only ", stored,
                                " are stored");
            }
        }
        check_unpacked(bytes_of(chunk), "a chunk");
    }
};

}  // namespace skim::io::detail
