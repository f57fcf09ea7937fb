#pragma once

#include <memory>
#include <string>
#include <utility>

#include "skim/io/hdf5/h5_library.hpp"
#include "skim/io/system/input_stream.hpp"
#include "skim/io/system/staging.hpp"

namespace skim::io::detail {

/// A file open both in HDF5, for its structure, and directly, for its large arrays.
struct H5File {
    H5File(const std::string& path, std::string file_name)
        : name(std::move(file_name)),
          descriptor(open_file(path, name)),
          size(::lseek(descriptor.number(), 0, SEEK_END)) {
        const H5Scope scope(name);
        const auto lock = lock_hdf5();
        id = checked(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT), name, "cannot open as HDF5");
        std::size_t address_size = 0;
        std::size_t length_size = 0;
        const H5Id properties = H5Fget_create_plist(id);
        H5Pget_sizes(properties, &address_size, &length_size);
        H5Pget_userblock(properties, &base);
        if (address_size != 8 || length_size != 8) {
            throw FileError(name, "the file is damaged: its addresses do not have 8 bytes");
        }
    }

    H5File(const H5File&) = delete;
    H5File& operator=(const H5File&) = delete;
    ~H5File() {
        const H5Scope scope(name);  // Damage can crash HDF5 as late as this.
        id = {};
    }

    /// Zeros stand in for what lies beyond the file.
    [[nodiscard]] std::string bytes_at(haddr_t address, std::size_t count) const {
        std::string bytes(count, '\0');
        if (const auto end = static_cast<haddr_t>(size) - base; address < end) {
            descriptor.read_at(base + address,
                               std::as_writable_bytes(std::span(bytes)).first(std::min<haddr_t>(count, end - address)));
        }
        return bytes;
    }

    std::string name;
    Descriptor descriptor;
    Index size;
    hsize_t base = 0;  ///< Addresses count from here, after a block that the writer kept for itself.
    H5Id id;
};

/// Whether HDF5's signature is at the start of `stream`, or after a user block of 512 bytes, or 1,024, up to 1 MB.
[[nodiscard]] inline bool is_hdf5(InputStream& stream) {
    for (std::size_t at = 0; at <= 1U << 20U; at = std::max<std::size_t>(2 * at, 512)) {
        const std::string_view start = stream.peek(at + hdf5_magic.size());
        if (start.size() > at && start.substr(at) == hdf5_magic) {
            return true;
        }
    }
    return false;
}

/// HDF5 needs a path, so a pipe or gzip is copied to a temporary file, whose name is removed once it is open.
[[nodiscard]] inline std::shared_ptr<const H5File> open_hdf5(InputStream& stream, const Execution& execution) {
    if (stream.is_plain_file()) {
        return std::make_shared<const H5File>(stream.name(), stream.name());
    }
    const std::string name = scratch_name();
    const StagingFolder folder(scratch_folder() / "", name);
    const std::string path = (folder.path() / "input").string();
    stream.copy_to({::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), name, "cannot create"}, execution);
    return std::make_shared<const H5File>(path, stream.name());
}

}  // namespace skim::io::detail
