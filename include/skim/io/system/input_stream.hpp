#pragma once

#include <sys/stat.h>
#include <zlib.h>

#include <algorithm>
#include <memory>
#include <span>
#include <string>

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
    explicit InputStream(const std::string& path) : name_(input_name(path)) {
        detail::Descriptor descriptor(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC),
                                      name_, "cannot open");
        struct stat status = {};
        if (::fstat(descriptor.number(), &status) == 0 && S_ISREG(status.st_mode)) {
            stored_size_ = status.st_size;
        }
        file_.reset(gzdopen(descriptor.number(), "rb"));
        if (!file_) {
            throw std::bad_alloc();
        }
        descriptor.release();
        gzbuffer(file_.get(), 32U << 10U);
        named_ = path != "-";
    }

    [[nodiscard]] const std::string& name() const { return name_; }

    /// The file's size on disk, or 0 for a pipe.
    [[nodiscard]] Index stored_size() const { return stored_size_; }

    /// How much of `stored_size()` has been read.
    [[nodiscard]] Index stored_position() const { return std::clamp<Index>(gzoffset(file_.get()), 0, stored_size_); }

    /// No more bytes than this can be read in all.
    [[nodiscard]] Index most_bytes() const {
        return stored_size_ == 0            ? std::numeric_limits<Index>::max()
               : gzdirect(file_.get()) != 0 ? stored_size_
                                            : detail::max_unpacked(stored_size_);
    }

    /// Whether the bytes lie as they are in a file called `name()`, which can be read at any offset.
    [[nodiscard]] bool is_plain_file() const { return named_ && stored_size_ > 0 && gzdirect(file_.get()) != 0; }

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
        const std::size_t known = peeked_.copy(bytes.data(), bytes.size());
        peeked_.erase(0, known);
        const std::size_t count = known + gzfread(bytes.data() + known, 1, bytes.size() - known, file_.get());
        int status = Z_OK;
        gzerror(file_.get(), &status);
        if (status == Z_ERRNO) {
            detail::throw_errno(name_, "cannot read");
        }
        if (status == Z_MEM_ERROR) {
            throw std::bad_alloc();
        }
        if (status != Z_OK) {
            throw FileError(name_, "the gzip data is ", status == Z_BUF_ERROR ? "truncated" : "damaged");
        }
        if (stored_size_ > 0 && gztell(file_.get()) > detail::max_unpacked(gzoffset(file_.get()))) {
            throw FileError(name_, "the gzip data expands more than the limit of ", detail::max_expansion,
                            " times; if it is real, unzip it first");
        }
        return count;
    }

private:
    std::string name_;
    Index stored_size_ = 0;
    bool named_ = false;
    std::string peeked_;
    std::unique_ptr<gzFile_s, int (*)(gzFile)> file_{nullptr, gzclose};
};

}  // namespace skim::io
