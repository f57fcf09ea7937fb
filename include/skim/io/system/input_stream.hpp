#pragma once

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "skim/core/execution.hpp"
#include "skim/io/system/descriptor.hpp"
#include "skim/io/system/size_limits.hpp"

namespace skim::io {

/// What messages call the input at `path`.
[[nodiscard]] inline std::string input_name(const std::string& path) {
    return path == "-" ? "standard input" : path;
}

/// The bytes of a file, or of standard input for "-", from first to last. Gzip is undone on the way.
class InputStream {
public:
    explicit InputStream(const std::string& path)
        : name_(input_name(path)),
          named_(path != "-"),
          file_(named_ ? ::open(path.c_str(), O_RDONLY | O_CLOEXEC) : ::dup(STDIN_FILENO), name_, "cannot open") {
        struct stat status = {};
        if (::fstat(file_.number(), &status) == 0 && S_ISREG(status.st_mode)) {
            stored_size_ = status.st_size;
            file_.watch();
        }
        if (peek(2) == "\x1F\x8B") {
            constexpr int gzip_only = 16;
            packed_ = std::exchange(peeked_, {});
            gzip_.reset(new z_stream{});
            if (inflateInit2(gzip_.get(), MAX_WBITS + gzip_only) != Z_OK) {
                throw std::bad_alloc();
            }
        }
    }

    [[nodiscard]] const std::string& name() const { return name_; }

    /// The file's size on disk, or 0 for a pipe.
    [[nodiscard]] Index stored_size() const { return stored_size_; }

    /// How much of `stored_size()` has been read.
    [[nodiscard]] Index stored_position() const { return std::min(position_, stored_size_); }

    /// No more bytes than this can be read in all.
    [[nodiscard]] Index most_bytes() const {
        return stored_size_ == 0 ? std::numeric_limits<Index>::max()
               : !gzip_          ? stored_size_
                                 : detail::max_unpacked(stored_size_);
    }

    /// Whether the bytes lie as they are in a file called `name()`, which can be read at any offset.
    [[nodiscard]] bool is_plain_file() const { return named_ && stored_size_ > 0 && !gzip_; }

    /// The next `count` bytes, or fewer at the end, which are still to be read afterwards.
    [[nodiscard]] std::string_view peek(std::size_t count) {
        std::string start(std::max(count, peeked_.size()), ' ');
        start.resize(read(start));
        peeked_ = std::move(start);
        return std::string_view(peeked_).substr(0, count);
    }

    /// Writes the rest to `file`, or stops once that is known to be over `most` bytes. Returns how much it wrote.
    Index copy_to(const detail::Descriptor& file, const Execution& execution,
                  Index most = std::numeric_limits<Index>::max()) {
        std::string bytes(std::size_t{256} << 10U, ' ');
        Index length = 0;
        while (const std::size_t count = length > most ? 0 : read(bytes)) {
            file.write(std::as_bytes(std::span(bytes).first(count)));
            length += static_cast<Index>(count);
            execution.report("reading", stored_position(), stored_size_);
        }
        return length;
    }

    /// Fills `bytes`, and returns how many it filled, which is fewer only at the end.
    /// @throws FileError if reading fails, or gzip data is cut short, damaged or expands beyond the limit.
    [[nodiscard]] std::size_t read(std::span<char> bytes) {
        std::size_t count = peeked_.copy(bytes.data(), bytes.size());
        peeked_.erase(0, count);
        while (count < bytes.size() && !ended_) {
            count += gzip_ ? unpack(bytes.subspan(count)) : read_stored(bytes.subspan(count));
        }
        if (stored_size_ > 0 && unpacked_ > detail::max_unpacked(position_)) {
            throw FileError(name_, "the gzip data expands more than the limit of ", detail::max_expansion,
                            " times; if it is real, unzip it first");
        }
        return count;
    }

private:
    struct EndInflating {
        void operator()(z_stream* stream) const {
            inflateEnd(stream);
            delete stream;
        }
    };

    std::size_t read_stored(std::span<char> bytes) {
        const std::size_t count = file_.read(bytes);
        position_ += static_cast<Index>(count);
        ended_ = count == 0;
        return count;
    }

    /// zlib's `gzread` would take a damaged start of a member for the end. Here only zeros may follow a member.
    std::size_t unpack(std::span<char> bytes) {
        if (used_ == packed_.size()) {
            packed_.resize(std::size_t{32} << 10U);
            packed_.resize(read_stored(packed_));
            used_ = 0;
        }
        if (!in_member_) {
            used_ = std::min(packed_.find_first_not_of('\0', used_), packed_.size());
            if (used_ == packed_.size()) {
                return 0;
            }
        }
        gzip_->next_in = reinterpret_cast<Bytef*>(packed_.data() + used_);
        gzip_->avail_in = static_cast<uInt>(packed_.size() - used_);
        gzip_->next_out = reinterpret_cast<Bytef*>(bytes.data());
        gzip_->avail_out = static_cast<uInt>(std::min<std::size_t>(bytes.size(), 1U << 30U));
        const int status = inflate(gzip_.get(), Z_NO_FLUSH);
        if (status == Z_MEM_ERROR) {
            throw std::bad_alloc();
        }
        in_member_ = status != Z_STREAM_END;
        if (in_member_ && (status != Z_OK || ended_)) {
            throw FileError(name_, "the gzip data is ", ended_ ? "truncated" : "damaged");
        }
        const auto count = reinterpret_cast<char*>(gzip_->next_out) - bytes.data();
        used_ = packed_.size() - gzip_->avail_in;
        unpacked_ += count;
        if (!in_member_) {
            inflateReset(gzip_.get());
        }
        return static_cast<std::size_t>(count);
    }

    std::string name_;
    bool named_;
    detail::Descriptor file_;
    Index stored_size_ = 0;
    Index position_ = 0;
    bool ended_ = false;
    std::string peeked_;

    std::unique_ptr<z_stream, EndInflating> gzip_;  ///< Null for a plain file.
    std::string packed_;
    std::size_t used_ = 0;  ///< Of `packed_`.
    Index unpacked_ = 0;
    bool in_member_ = false;
};

}  // namespace skim::io
