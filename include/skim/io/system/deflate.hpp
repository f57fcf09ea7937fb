#pragma once

// Deflate on whole buffers: by libdeflate where CMake found it, as it is two to three times faster, or else by zlib.

#ifdef SKIM_LIBDEFLATE
#include <libdeflate.h>
#else
#include <zlib.h>
#endif

#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>

namespace skim::io::detail {

/// Unpacks a zlib stream. Returns false unless that fills `plain` exactly.
[[nodiscard]] inline bool inflate_exactly(std::span<const std::byte> packed, std::span<std::byte> plain) {
#ifdef SKIM_LIBDEFLATE
    const std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> unpacker(
        libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
    if (!unpacker) {
        throw std::bad_alloc();
    }
    return libdeflate_zlib_decompress(unpacker.get(), packed.data(), packed.size(), plain.data(), plain.size(),
                                      nullptr) == LIBDEFLATE_SUCCESS;
#else
    uLongf length = plain.size();
    const int status = uncompress(reinterpret_cast<Bytef*>(plain.data()), &length,
                                  reinterpret_cast<const Bytef*>(packed.data()), packed.size());
    if (status == Z_MEM_ERROR) {
        throw std::bad_alloc();
    }
    return status == Z_OK && length == plain.size();
#endif
}

/// Makes `packed` a whole gzip file of `text`, at the fastest level. Such files, end to end, are one gzip file.
inline void gzip(std::string_view text, std::string& packed) {
#ifdef SKIM_LIBDEFLATE
    const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> packer(
        libdeflate_alloc_compressor(1), libdeflate_free_compressor);
    if (!packer) {
        throw std::bad_alloc();
    }
    packed.resize(libdeflate_gzip_compress_bound(packer.get(), text.size()));
    packed.resize(libdeflate_gzip_compress(packer.get(), text.data(), text.size(), packed.data(), packed.size()));
#else
    constexpr int gzip_wrapper = 16;
    packed.resize(text.size() + text.size() / 4 + 64);
    z_stream stream = {};
    if (deflateInit2(&stream, 1, Z_DEFLATED, MAX_WBITS + gzip_wrapper, 8, Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
    stream.avail_in = static_cast<uInt>(text.size());
    stream.next_out = reinterpret_cast<Bytef*>(packed.data());
    stream.avail_out = static_cast<uInt>(packed.size());
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    packed.resize(stream.total_out);
#endif
}

}  // namespace skim::io::detail
