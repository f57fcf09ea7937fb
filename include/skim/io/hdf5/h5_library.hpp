#pragma once

// The HDF5 library, with owned handles, what skim adds to it, and errors of one line.

#include <hdf5.h>
extern "C" {
#include <lzf.h>
}

#include <algorithm>
#include <mutex>
#include <string>
#include <utility>

#include "skim/io/system/file_error.hpp"

namespace skim::io::detail {

inline constexpr std::string_view hdf5_magic = "\x89HDF\r\n\x1A\n";
inline constexpr H5Z_filter_t lzf_filter = 32000;
inline constexpr std::size_t heap_reference_bytes = 16;

/// Owns an identifier of any kind.
class H5Id {
public:
    H5Id(hid_t id = H5I_INVALID_HID) : id_(id) {}
    H5Id(const H5Id& other) : id_(other.id_) {
        if (id_ >= 0) {
            H5Iinc_ref(id_);
        }
    }
    H5Id& operator=(H5Id other) noexcept {
        std::swap(id_, other.id_);
        return *this;
    }
    ~H5Id() {
        if (id_ >= 0) {
            H5Idec_ref(id_);
        }
    }

    operator hid_t() const { return id_; }

private:
    hid_t id_;
};

/// h5py's LZF filter, whose third parameter is the size of a chunk. skim only unpacks, but HDF5 has one list of filters
/// for the whole program, which may pack too.
inline std::size_t run_lzf(unsigned flags, std::size_t count, const unsigned* parameters, std::size_t size,
                           std::size_t* capacity, void** data) {
    constexpr std::size_t best_ratio = 100;
    const bool unpacks = (flags & H5Z_FLAG_REVERSE) != 0;
    const auto into = [&](std::size_t room) -> std::size_t {
        void* result = H5allocate_memory(room, false);
        const std::size_t length = result == nullptr
                                       ? 0
                                       : (unpacks ? lzf_decompress : lzf_compress)(*data, static_cast<unsigned>(size),
                                                                                   result, static_cast<unsigned>(room));
        H5free_memory(length > 0 ? std::exchange(*data, result) : result);
        *capacity = length > 0 ? room : *capacity;
        return length;
    };
    if (!unpacks) {
        return into(size + size / 16 + 64);
    }
    // For strings of any length, h5py gives a size that is too small.
    for (std::size_t room = count > 2 && parameters[2] > 0 ? std::min<std::size_t>(parameters[2], size * best_ratio)
                                                           : size;
         room > 0 && room <= 2 * size * best_ratio; room *= 2) {
        if (const std::size_t length = into(room); length > 0) {
            return length;
        }
    }
    return 0;
}

/// Whether HDF5 has a filter. It is given LZF when a file first needs that, unless the program has its own.
[[nodiscard]] inline bool has_filter(H5Z_filter_t filter) {
    static const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, lzf_filter, 1, 1, "lzf", nullptr, nullptr, run_lzf};
    return H5Zfilter_avail(filter) > 0 || (filter == lzf_filter && H5Zregister(&lzf) >= 0);
}

/// The type as which a string of variable length is read as the file has it: as its length and its place in a heap.
[[nodiscard]] inline H5Id heap_reference_type() {
    const H5Id type = H5Tcreate(H5T_OPAQUE, heap_reference_bytes);
    H5Tset_tag(type, "skim");
    return type;
}

/// Converts to that type, by doing nothing.
inline herr_t keep_reference(hid_t from, hid_t to, H5T_cdata_t* step, std::size_t /*count*/, std::size_t /*stride*/,
                             std::size_t /*background_stride*/, void* /*data*/, void* /*background*/, hid_t /*list*/) {
    if (step->command != H5T_CONV_INIT) {
        return 0;
    }
    step->need_bkg = H5T_BKG_NO;
    return H5Tget_size(from) == heap_reference_bytes && H5Tequal(to, heap_reference_type()) > 0 ? 0 : -1;
}

[[nodiscard]] inline H5Id text_type() {
    const H5Id type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, H5T_VARIABLE);
    H5Tset_cset(type, H5T_CSET_UTF8);
    return type;
}

/// Held where several of skim's threads may call HDF5 at once, as not every build of it allows that.
[[nodiscard]] inline std::unique_lock<std::mutex> lock_hdf5() {
    static std::mutex mutex;
    return std::unique_lock(mutex);
}

/// Surrounds all work with HDF5 on a thread. It readies HDF5, stops it from printing errors meanwhile, and names the
/// file that is to blame if HDF5 crashes.
class H5Scope {
public:
    explicit H5Scope(const std::string& file) : H5Scope() { suspect_file = file.c_str(); }
    H5Scope() {
        const auto lock = lock_hdf5();
        if (Printing& host = printing(); host.scopes++ == 0) {
            H5Eget_auto2(H5E_DEFAULT, &host.function, &host.data);
            H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
        }
        [[maybe_unused]] static const herr_t registered =
            H5Tregister(H5T_PERS_SOFT, "skim", text_type(), heap_reference_type(), keep_reference);
    }
    H5Scope(const H5Scope&) = delete;
    H5Scope& operator=(const H5Scope&) = delete;
    ~H5Scope() {
        const auto lock = lock_hdf5();
        if (Printing& host = printing(); --host.scopes == 0) {
            H5Eset_auto2(H5E_DEFAULT, host.function, host.data);
        }
        suspect_file = outer_;
    }

private:
    /// How the program had HDF5 print errors. A thread-safe build keeps that for each thread.
    struct Printing {
        int scopes = 0;
        H5E_auto2_t function = nullptr;
        void* data = nullptr;
    };

    static Printing& printing() {
#ifdef H5_HAVE_THREADSAFE
        thread_local Printing host;
#else
        static Printing host;
#endif
        return host;
    }

    const char* outer_ = suspect_file;
};

/// Returns the result of a call, or throws with HDF5's deepest reason if it failed.
template <typename Result>
Result checked(Result result, std::string_view source, std::string_view action = "cannot read") {
    if (result >= 0) {
        return result;
    }
    std::string cause = "the file is damaged";
    const auto deepest = [](unsigned /*depth*/, const H5E_error2_t* error, void* text) -> herr_t {
        if (error->desc != nullptr) {
            *static_cast<std::string*>(text) = error->desc;
        }
        return 1;
    };
    H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, deepest, &cause);
    // A failed system call is described at length, down to its buffer's address.
    if (const std::size_t at = cause.find("error message = '"); at != std::string::npos) {
        const std::size_t start = cause.find('\'', at) + 1;
        cause = (cause.starts_with("unable to lock") ? "another program is writing it: " : "") +
                cause.substr(start, cause.find('\'', start) - start);
    }
    const bool too_new = cause.find("bad version") != std::string::npos;
    throw FileError(source, action, ": ", cause,
                    too_new ? "; it is damaged, or needs a newer HDF5 than skim was built with" : "");
}

}  // namespace skim::io::detail
