#include <zlib.h>

#include <span>
#include <string>

#include "skim/io/system/deflate.hpp"
#include "support/catch.hpp"

namespace {

Bytef* bytes_of(std::string& text) {
    return reinterpret_cast<Bytef*>(text.data());
}

std::string sample_text() {
    std::string text;
    for (int row = 0; row < 5000; ++row) {
        text += std::to_string(row * row) + '\n';
    }
    return text;
}

}  // namespace

TEST_CASE("zlib alone unpacks a chunk only if it is sound and of the right size") {
    std::string text = sample_text();
    uLongf length = compressBound(text.size());
    std::string packed(length, ' ');
    REQUIRE(compress(bytes_of(packed), &length, bytes_of(text), text.size()) == Z_OK);
    std::string plain;
    const auto unpacks = [&](std::size_t from, std::size_t to) {
        plain.assign(to, ' ');
        return skim::io::detail::inflate_exactly(std::as_bytes(std::span(packed).first(from)),
                                                 std::as_writable_bytes(std::span(plain)));
    };
    CHECK(unpacks(length, text.size()));
    CHECK(plain == text);
    CHECK_FALSE(unpacks(length, text.size() - 1));
    CHECK_FALSE(unpacks(length, text.size() + 1));
    CHECK_FALSE(unpacks(length / 2, text.size()));
}

TEST_CASE("zlib alone writes a whole gzip member") {
    std::string text = sample_text();
    std::string packed;
    skim::io::detail::gzip(text, packed);
    std::string plain(text.size(), ' ');
    z_stream stream = {};
    stream.next_in = bytes_of(packed);
    stream.avail_in = static_cast<uInt>(packed.size());
    stream.next_out = bytes_of(plain);
    stream.avail_out = static_cast<uInt>(plain.size());
    REQUIRE(inflateInit2(&stream, MAX_WBITS + 16) == Z_OK);
    CHECK(inflate(&stream, Z_FINISH) == Z_STREAM_END);
    inflateEnd(&stream);
    CHECK(stream.avail_in == 0);
    CHECK(plain == text);
}
