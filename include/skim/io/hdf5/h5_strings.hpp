#pragma once

// HDF5 keeps strings of variable length in heaps, and follows references to them unchecked, so that damage crashes or
// hangs it. skim reads the heaps itself, which is also several times faster.

#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

#include "skim/io/array/names.hpp"
#include "skim/io/array/numbers.hpp"
#include "skim/io/hdf5/h5_file.hpp"

namespace skim::io::detail {

/// Puts some values of a dataset or an attribute into `data`, as the type `memory`.
using H5Read = std::function<void(hid_t memory, void* data)>;

/// The names of the fields of a compound type, and none for another.
[[nodiscard]] inline std::vector<std::string> fields_of(hid_t type) {
    std::vector<std::string> fields;
    for (int at = 0; H5Tget_class(type) == H5T_COMPOUND && at < H5Tget_nmembers(type); ++at) {
        char* name = H5Tget_member_name(type, static_cast<unsigned>(at));
        fields.emplace_back(name == nullptr ? "" : name);
        H5free_memory(name);
    }
    return fields;
}

/// `read`, for one field of compound values.
[[nodiscard]] inline H5Read field_of(H5Read read, const std::string& field) {
    return [read = std::move(read), field](hid_t memory, void* data) {
        const H5Id record = H5Tcreate(H5T_COMPOUND, H5Tget_size(memory));
        H5Tinsert(record, field.c_str(), 0, memory);
        read(record, data);
    };
}

/// Reads the strings of one dataset or attribute.
class StringReader {
public:
    StringReader(const H5File& file, std::string source) : file_(&file), source_(std::move(source)) {}

    /// Appends `count` strings of `type` to `names`.
    void append(hid_t type, std::size_t count, const H5Read& read, Names& names) {
        const bool in_heap = H5Tis_variable_str(type) > 0;
        require(!in_heap || H5Tget_size(H5Id(H5Tget_super(type))) == 1);
        const std::size_t width = in_heap ? heap_reference_bytes : H5Tget_size(type);
        stored_.assign(count * width, '\0');
        read(in_heap ? heap_reference_type() : H5Id(H5Tcopy(type)), stored_.data());
        heaps_.clear();
        heap_ = nullptr;
        heap_bytes_ = 0;
        for (std::size_t at = 0; at < count; ++at) {
            std::string_view text = std::string_view(stored_).substr(at * width, width);
            text = in_heap ? follow(text) : text;
            names.push_back(text.substr(0, text.find('\0')));
        }
    }

    /// Throws unless HDF5 can safely read the strings in `count` values of `type`, or in their fields.
    void check(hid_t type, std::size_t count, const H5Read& read) {
        if (Names unused; H5Tis_variable_str(type) > 0) {
            append(type, count, read, unused);
        }
        for (unsigned place = 0; const std::string& field : fields_of(type)) {
            check(H5Id(H5Tget_member_type(type, place++)), count, field_of(read, field));
        }
    }

private:
    struct Heap {
        haddr_t address = 0;
        std::string bytes;
        std::vector<std::string_view> objects;
    };

    void require(bool sound) const {
        if (!sound) {
            throw FileError(source_, "the file is damaged: its text cannot be read");
        }
    }

    /// A reference is the string's length, the address of its heap, and its number there.
    [[nodiscard]] std::string_view follow(std::string_view reference) {
        const std::size_t length = little_endian(reference, 0, 4);
        const haddr_t address = little_endian(reference, 4, 8);
        const std::size_t number = little_endian(reference, 12, 4);
        if (address == 0) {
            return {};  // Never written.
        }
        if (heap_ == nullptr || heap_->address != address) {
            heap_ = &heaps_[address];
            if (std::exchange(heap_->address, address) == 0) {
                load(*heap_);
            }
        }
        require(number < heap_->objects.size() && heap_->objects[number].data() != nullptr &&
                heap_->objects[number].size() == length);
        // No two strings share their text, so a small file cannot stand for much.
        require((text_bytes_ += length) <= static_cast<std::size_t>(file_->size));
        return heap_->objects[number];
    }

    /// A heap starts with "GCOL", its version and its size. Each object then has its number, its size, and its bytes
    /// padded to a multiple of 8. Object 0 is the free space, and comes last.
    void load(Heap& heap) {
        constexpr std::size_t head = 16;
        const std::string start = file_->bytes_at(heap.address, head);
        const std::size_t size = little_endian(start, 8, 8);
        require(start.starts_with("GCOL\1") && size >= head && size <= file_->size - heap_bytes_);
        heap_bytes_ += size;
        heap.bytes = file_->bytes_at(heap.address, size);
        for (std::string_view rest = std::string_view(heap.bytes).substr(head); rest.size() >= head;) {
            const std::size_t number = little_endian(rest, 0, 2);
            const std::size_t length = little_endian(rest, 8, 8);
            if (number == 0) {
                require(length == rest.size());
                break;
            }
            require(length <= (rest.size() - head) / 8 * 8);
            if (number >= heap.objects.size()) {
                heap.objects.resize(2 * number);
            }
            heap.objects[number] = rest.substr(head, length);
            rest.remove_prefix(head + (length + 7) / 8 * 8);
        }
    }

    const H5File* file_;
    std::string source_;
    std::string stored_;
    std::unordered_map<haddr_t, Heap> heaps_;
    Heap* heap_ = nullptr;  ///< The last that was used.
    std::size_t heap_bytes_ = 0;
    std::size_t text_bytes_ = 0;
};

}  // namespace skim::io::detail
