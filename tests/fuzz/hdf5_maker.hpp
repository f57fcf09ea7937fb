#pragma once

// Writes files that are valid HDF5, but whose contents the fuzzer chooses. Choices of zero give a sound h5ad or 10x
// file, and a byte near 255 bends one part of it.

#include "fuzz.hpp"
#include "skim/io/hdf5/h5_writer.hpp"

namespace skim::fuzz {

class Hdf5Maker {
public:
    Hdf5Maker(const std::string& path, FuzzedDataProvider& choices) : choices_(&choices) {
        const io::detail::H5Scope scope;
        // Allows LZF to be asked for. It then declines to pack each chunk, unless one is written raw.
        (void)io::detail::has_filter(io::detail::lzf_filter);
        const H5Id access = H5Pcreate(H5P_FILE_ACCESS);
        H5Pset_libver_bounds(access, below(4) == 3 ? H5F_LIBVER_LATEST : H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
        file_ = H5Fcreate(path.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access);
        require(file_ >= 0, "the last input's file was closed");
        cells_ = 1 + (below(9) + 3) % 9;
        genes_ = 1 + (below(6) + 2) % 6;
    }

    void make_h5ad() && {
        frame(file_, "obs", cells_, {"type", "batch"});
        frame(file_, "var", genes_, {"gene_ids", "feature_types"});
        matrix(file_, "X");
        if (const Index extra = below(6); extra == 1 || extra == 2) {
            matrix(group(file_, extra == 1 ? "obsm" : "layers"), extra == 1 ? "X_pca" : "counts");
        } else if (extra == 3) {
            const H5Id raw = group(file_, "raw");
            matrix(raw, "X");
            frame(raw, "var", genes_, {});
        } else if (extra == 4) {
            records(file_, "obsm", cells_, {"X_pca"});
        }
        if (below(4) == 1) {
            const H5Id uns = group(file_, "uns");
            strings(uns, "type_categories", 3);
            records(uns, "ranks", 2, {"a", "b"});
        }
        file_ = {};
    }

    void make_tenx() && {
        const bool is_old = below(2) == 1;
        {
            const H5Id top = group(file_, is_old ? "a" : "matrix");
            compressed(top, cells_, genes_);
            numbers(top, "shape", {2}, {genes_, cells_});
            strings(top, "barcodes", cells_);
            const H5Id features = is_old ? top : group(top, "features");
            for (const char* name :
                 is_old ? std::vector{"genes", "gene_names"} : std::vector{"id", "name", "feature_type", "genome"}) {
                strings(features, name, genes_, name == std::string_view("feature_type"));
            }
        }
        file_ = {};
    }

private:
    using H5Id = io::detail::H5Id;
    using Shape = std::vector<Index>;
    using Columns = std::vector<std::string>;

    Index below(Index count) { return choices_->ConsumeIntegral<std::uint8_t>() % count; }
    bool bent() { return below(256) > 250; }

    Index any_number() {
        const Index base =
            std::array<Index, 8>{0, 8, 1 << 16, 10'000'000, 1LL << 31, 1LL << 32, 1LL << 61, -2}[below(8)];
        return base + below(5) - 2;
    }

    std::vector<Index> bend(std::vector<Index> values) {
        while (bent()) {
            const Index at = below(std::ssize(values) + 2);
            if (at < std::ssize(values)) {
                values[at] = any_number();
            } else if (at == std::ssize(values)) {
                values.push_back(any_number());
            } else if (!values.empty()) {
                values.pop_back();
            }
        }
        return values;
    }

    H5Id string_type() {
        const Index width = below(3);
        if (width == 0) {
            return io::detail::text_type();
        }
        const H5Id type = H5Tcopy(H5T_C_S1);
        H5Tset_size(type, bent() ? std::clamp<Index>(any_number(), 1, 1LL << 31) : width * 16);
        return type;
    }

    H5Id any_type() {
        const Index kind = below(17);
        const std::array<hid_t, 11> plain = {H5T_STD_I32LE,  H5T_STD_I64LE, H5T_STD_U8LE,      H5T_STD_I16BE,
                                             H5T_STD_U64LE,  H5T_STD_U32BE, H5T_IEEE_F32LE,    H5T_IEEE_F64BE,
                                             H5T_IEEE_F64LE, H5T_STD_I8LE,  H5T_NATIVE_LDOUBLE};
        if (kind < std::ssize(plain)) {
            return H5Tcopy(plain[kind]);
        }
        const hsize_t length = 1 + below(4);
        if (kind == 11) {
            const H5Id boolean = H5Tenum_create(H5T_NATIVE_INT8);
            H5Tenum_insert(boolean, "FALSE", "\0");
            H5Tenum_insert(boolean, "TRUE", "\1");
            return boolean;
        }
        return kind == 12   ? H5Id(H5Tarray_create2(H5T_IEEE_F32LE, 1, &length))
               : kind == 13 ? H5Id(H5Tvlen_create(H5T_STD_I32LE))
               : kind == 14 ? H5Id(H5Tcopy(H5T_STD_REF_OBJ))
               : kind == 15 ? H5Id(H5Tarray_create2(string_type(), 1, &length))
                            : string_type();
    }

    /// HDF5 may refuse an odd request. The element is then absent, and so is all that would be put in it.
    H5Id group(hid_t parent, const std::string& name) {
        if (bent()) {
            H5Lcreate_soft(std::array{"/", "/obs", "/X", "/none"}[below(4)], parent, name.c_str(), 0, 0);
            return {};
        }
        return H5Gcreate2(parent, name.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
    }

    /// Writes `data`, unless the shape or type was bent so far that it cannot fill the dataset.
    H5Id dataset(hid_t parent, const std::string& name, const Shape& wanted, hid_t type, hid_t memory,
                 const void* data) {
        if (bent()) {
            return group(parent, name);
        }
        const Shape shape = bend(wanted);
        const std::vector<hsize_t> size(shape.begin(), shape.end());
        const std::vector<hsize_t> unlimited(size.size(), H5S_UNLIMITED);
        const auto rank = static_cast<int>(size.size());
        const H5Id properties = H5Pcreate(H5P_DATASET_CREATE);
        const Index layout = below(4);
        bool has_checksum = false;
        std::vector<hsize_t> chunk;
        double chunk_bytes = static_cast<double>(H5Tget_size(type));
        if (layout >= 2) {
            for (int axis = 0; axis < rank; ++axis) {
                chunk.push_back(bent() ? any_number() : 1 + below(7));
                chunk_bytes *= static_cast<double>(chunk.back());
            }
            H5Pset_chunk(properties, rank, chunk.data());
            for (Index filter = below(5), count = 0; filter > 0 && count < 3; filter = below(5), ++count) {
                has_checksum = has_checksum || filter == 3;
                filter == 1   ? H5Pset_deflate(properties, 1)
                : filter == 2 ? H5Pset_shuffle(properties)
                : filter == 3 ? H5Pset_fletcher32(properties)
                              : H5Pset_filter(properties, io::detail::lzf_filter, H5Z_FLAG_OPTIONAL, 0, nullptr);
            }
        } else if (layout == 1 && shape == wanted) {
            H5Pset_layout(properties, H5D_COMPACT);
        }
        const H5Id space = rank == 0 ? H5Screate(below(2) == 0 ? H5S_SCALAR : H5S_NULL)
                                     : H5Screate_simple(rank, size.data(), layout == 3 ? unlimited.data() : nullptr);
        const H5Id id = H5Dcreate2(parent, name.c_str(), type, space, H5P_DEFAULT, properties, H5P_DEFAULT);
        const auto count = [](const Shape& lengths) {
            return std::accumulate(lengths.begin(), lengths.end(), 1.0, [](double all, Index length) {
                return all * std::max(static_cast<double>(static_cast<hsize_t>(length)), 1e-30);
            });
        };
        if (id < 0 || count(shape) > count(wanted) || chunk_bytes > 1e5 || bent()) {
            return id;
        }
        const H5Id transfer = H5Pcreate(H5P_DATASET_XFER);
        H5Pset_buffer(transfer, 4096, nullptr, nullptr);  // The usual megabyte is slow under the sanitizers.
        // A chunk of raw bytes is no valid HDF5, so it only goes where skim unpacks the chunks itself.
        if (H5Dwrite(id, memory, H5S_ALL, H5S_ALL, transfer, data) >= 0 && H5Pget_nfilters(properties) > 0 &&
            !has_checksum && shape == wanted && H5Tget_size(type) <= 8 && H5Tget_class(type) <= H5T_FLOAT &&
            H5Dget_storage_size(id) > 0 && bent()) {
            const std::string raw = "x" + choices_->ConsumeBytesAsString(below(40));
            H5Dwrite_chunk(id, H5P_DEFAULT, 0, std::vector<hsize_t>(size.size()).data(), raw.size(), raw.data());
        }
        return id;
    }

    H5Id numbers(hid_t parent, const std::string& name, const Shape& shape, std::vector<Index> values) {
        const std::size_t count = values.size();
        values = bend(values);
        std::vector<double> reals(values.begin(), values.end());
        reals.resize(count + 1);
        if (bent()) {
            reals[below(std::ssize(reals))] = std::array{0.5, 100.5, 1e300, std::nan("")}[below(4)];
        }
        const H5Id type = any_type();
        // Enough zeros for any type that numbers do not convert to.
        const std::vector<char> zeros(count * 64 + 64);
        const bool converts = H5Tget_class(type) <= H5T_FLOAT;
        const void* data = converts ? static_cast<const void*>(reals.data()) : zeros.data();
        return dataset(parent, name, shape, type, converts || H5Tget_size(type) > 64 ? H5T_NATIVE_DOUBLE : hid_t{type},
                       data);
    }

    H5Id some_numbers(hid_t parent, const std::string& name, const Shape& shape, Index limit) {
        std::vector<Index> values(shape[0] * (shape.size() > 1 ? shape[1] : 1));
        std::ranges::generate(values, [&, next = below(4)]() mutable { return next++ % limit; });
        return numbers(parent, name, shape, values);
    }

    H5Id strings(hid_t parent, const std::string& name, Index count, bool are_types = false) {
        if (bent()) {
            return some_numbers(parent, name, {count}, 100);
        }
        std::vector<std::array<char, 16>> fixed(count);
        std::vector<const char*> pointers;
        for (auto& text : fixed) {
            const std::string usual = are_types ? "Gene Expression" : std::string(1, 'a' + pointers.size());
            (bent() ? std::array{"", "a", "NA", "Peaks", "=1"}[below(5)] : usual).copy(text.data(), 15);
            pointers.push_back(text.data());
        }
        const H5Id type = string_type();
        if (H5Tis_variable_str(type) > 0) {
            return dataset(parent, name, {count}, type, type, pointers.data());
        }
        const H5Id memory = H5Tcopy(type);
        H5Tset_size(memory, 16);
        return dataset(parent, name, {count}, type, memory, fixed.data());
    }

    /// One array of records, as before anndata 0.7.
    void records(hid_t parent, const std::string& name, Index count, const Columns& fields) {
        constexpr std::size_t room = 64;
        const H5Id type = H5Tcreate(H5T_COMPOUND, room * fields.size());
        for (std::size_t at = 0; at < fields.size(); ++at) {
            H5Tinsert(type, fields[at].c_str(), at * room, fields[at] == "index" ? string_type() : any_type());
        }
        dataset(parent, name, {count}, type, type, std::vector<char>(room * fields.size() * count).data());
    }

    void attribute(hid_t parent, const char* name, hid_t type, Shape shape, const void* data) {
        if (!bent()) {
            const H5Id id = H5Acreate2(parent, name, type, io::detail::space_of(shape), H5P_DEFAULT, H5P_DEFAULT);
            H5Awrite(id, type, data);
        } else if (const H5Id other = any_type(); below(2) == 1 && H5Tget_size(other) < 100) {
            shape.resize(below(3), below(3));
            const H5Id id = H5Acreate2(parent, name, other, io::detail::space_of(shape), H5P_DEFAULT, H5P_DEFAULT);
        }
    }

    void text_attribute(hid_t parent, const char* name, const char* text) {
        text = bent() ? std::array{"", ".", "/", "type", "null", "csc_matrix", "categorical", "type/codes"}[below(8)]
                      : text;
        attribute(parent, name, io::detail::text_type(), {}, static_cast<const void*>(&text));
    }

    void column(hid_t parent, const std::string& name, Index count) {
        const Index kind = below(5);
        if (kind == 0) {
            strings(parent, name, count, name == "feature_types");
        } else if (kind == 1) {
            some_numbers(parent, name, {count}, 3);
        } else if (kind == 2) {
            const H5Id coded = group(parent, name);
            text_attribute(coded, "encoding-type", "categorical");
            some_numbers(coded, "codes", {count}, 3);
            strings(coded, "categories", 3, name == "feature_types");
        } else if (kind == 3) {
            const H5Id nullable = group(parent, name);
            strings(nullable, "values", count);
            some_numbers(nullable, "mask", {count}, 2);
        } else {
            strings(group(parent, "__categories"), name, 3);
            hobj_ref_t reference = 0;
            H5Rcreate(&reference, parent, bent() ? "/" : ("__categories/" + name).c_str(), H5R_OBJECT, -1);
            attribute(some_numbers(parent, name, {count}, 3), "categories", H5T_STD_REF_OBJ, {}, &reference);
        }
    }

    void frame(hid_t parent, const std::string& name, Index count, Columns columns) {
        if (below(8) == 7) {
            columns.insert(columns.begin(), "index");
            return records(parent, name, count, columns);
        }
        const H5Id table = group(parent, name);
        text_attribute(table, "_index", "_index");
        std::vector<const char*> order;
        std::ranges::transform(columns, std::back_inserter(order),
                               [](const std::string& text) { return text.c_str(); });
        attribute(table, "column-order", io::detail::text_type(), {std::ssize(columns)}, order.data());
        column(table, "_index", count);
        for (const std::string& heading : columns) {
            column(table, heading, count);
        }
    }

    void compressed(hid_t parent, Index lines, Index width) {
        std::vector<Index> offsets = {0};
        std::vector<Index> indices;
        for (Index line = 0; line < lines; ++line) {
            for (Index left = (below(4) + 2) % 4, index = below(width); left > 0; --left) {
                indices.push_back(index++ % width);
            }
            offsets.push_back(std::ssize(indices));
        }
        numbers(parent, "indptr", {lines + 1}, offsets);
        numbers(parent, "indices", {offsets.back()}, indices);
        some_numbers(parent, "data", {offsets.back()}, 50);
    }

    void matrix(hid_t parent, const std::string& name) {
        const Index kind = below(6);
        if (kind == 4) {
            some_numbers(parent, name, {cells_, genes_}, 5);
        } else if (kind == 5) {
            frame(parent, name, cells_, {"PC1", "PC2"});
        } else {
            const bool by_row = kind % 2 == 0;
            const H5Id sparse = group(parent, name);
            const Shape shape = bend({cells_, genes_});
            kind < 2 ? text_attribute(sparse, "encoding-type", by_row ? "csr_matrix" : "csc_matrix")
                     : text_attribute(sparse, "h5sparse_format", by_row ? "csr" : "csc");
            attribute(sparse, kind < 2 ? "shape" : "h5sparse_shape", H5T_NATIVE_INT64, {std::ssize(shape)},
                      shape.data());
            compressed(sparse, by_row ? cells_ : genes_, by_row ? genes_ : cells_);
        }
    }

    FuzzedDataProvider* choices_;
    H5Id file_;
    Index cells_ = 0;
    Index genes_ = 0;
};

}  // namespace skim::fuzz
