#pragma once

// NumPy's .npy format: a Python dict, then the values.

#include <charconv>
#include <memory>
#include <string>
#include <vector>

#include "skim/io/array/numbers.hpp"
#include "skim/io/array/row_store.hpp"
#include "skim/io/system/input_stream.hpp"
#include "skim/io/text/fields.hpp"
#include "skim/io/text/text_options.hpp"

namespace skim::io::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
    NumberType type;
    bool by_column = false;
    std::vector<Index> shape;
    std::size_t length = 0;  ///< Of all that precedes the values.
};

/// The rest of `dict`, from the value of `key` on.
[[nodiscard]] inline std::string_view npy_value(std::string_view dict, std::string_view key, std::string_view file) {
    const std::size_t colon = dict.find(':', dict.find(key));
    const std::size_t start = colon == npos ? npos : dict.find_first_not_of(' ', colon + 1);
    if (start == npos) {
        throw FileError(file, "the npy header is damaged: it has no '", key, "'");
    }
    return dict.substr(start);
}

[[nodiscard]] inline NumberType npy_type(std::string_view value, std::string_view file) {
    if (value.size() > 4 && value[0] == value[4] && std::string_view("fiub").find(value[2]) != npos) {
        const NumberType type{value[2] == 'b' ? 'u' : value[2], static_cast<std::size_t>(value[3] - '0'),
                              value[1] == (std::endian::native == std::endian::little ? '>' : '<')};
        if (type.valid()) {
            return type;
        }
    }
    throw FileError(file, "the array's type, ", value.substr(0, std::min<std::size_t>(value.find(','), 20)),
                    ", is not a plain number; save it with .astype('float32')");
}

[[nodiscard]] inline NpyHeader read_npy_header(InputStream& stream) {
    constexpr std::size_t longest = 1U << 20U;
    const std::string& file = stream.name();
    const std::string start(stream.peek(12));
    const std::size_t dict_at = start.size() > 6 && start[6] == 1 ? 10 : 12;
    const std::size_t length = start.size() < dict_at ? 0 : little_endian(start, 8, dict_at - 8);
    std::string dict(dict_at + std::min(length, longest), ' ');
    if (length > longest || stream.read(dict) < dict.size() || start[6] < 1 || start[6] > 3) {
        throw FileError(file, "the npy header is truncated or damaged");
    }
    NpyHeader header{npy_type(npy_value(dict, "descr", file), file),
                     npy_value(dict, "fortran_order", file).starts_with("True"),
                     {},
                     dict.size()};
    std::string_view shape = npy_value(dict, "shape", file);
    shape = shape.substr(0, shape.find(')'));
    for (std::size_t at = shape.find_first_not_of("(, L"); at != npos; at = shape.find_first_not_of(", L", at)) {
        const auto [end, error] = std::from_chars(&shape[at], shape.data() + shape.size(), header.shape.emplace_back());
        if (error != std::errc()) {
            throw FileError(file, "the npy header is damaged: its shape is ", excerpt(shape));
        }
        at = static_cast<std::size_t>(end - shape.data());
    }
    if (header.shape.empty() || header.shape.size() > 2) {
        throw FileError(file, "the array has ", header.shape.size(), " dimensions, but cells by columns has 2");
    }
    header.shape.resize(2, 1);
    return header;
}

/// The array in `stream`, read from its file on demand. A pipe or gzip is first copied to a temporary one.
[[nodiscard]] inline Cells read_npy(InputStream& stream, const TextOptions& options, const Execution& execution) {
    const std::string& file = stream.name();
    NpyHeader header = read_npy_header(stream);
    if (options.genes_in_rows) {
        std::swap(header.shape[0], header.shape[1]);
        header.by_column = !header.by_column;
    }
    const Index rows = header.shape[0];
    const Index cols = header.shape[1];
    check_shape(rows, cols, file);

    const std::size_t size = header.type.size;
    const Index needed = rows * cols * static_cast<Index>(size);
    const auto refuse_unless = [&](bool sound, std::string_view fault, const auto& stored) {
        if (!sound) {
            throw FileError(file, "the file is ", fault, ": ", rows, " by ", cols, " values take ", needed,
                            " bytes, but it has ", stored);
        }
    };
    const bool in_place = stream.is_plain_file();
    refuse_unless(in_place || needed <= stream.most_bytes(), "truncated", "too few to expand to that within the limit");
    const auto source = std::make_shared<const Descriptor>(in_place ? open_file(file, file) : scratch_file());
    const std::size_t start = in_place ? header.length : 0;
    const Index stored =
        in_place ? stream.stored_size() - static_cast<Index>(start) : stream.copy_to(*source, execution, needed);
    refuse_unless(stored >= needed, "truncated", stored);
    refuse_unless(stored == needed, "inconsistent", "more");
    const Numbers numbers{header.type, rows * cols, [source, start, size](Index first, std::span<std::byte> bytes) {
                              source->read_at(start + static_cast<std::size_t>(first) * size, bytes);
                          }};
    // Each column of a block costs a system call, so a wide or small array that is stored by column is turned round
    // once.
    constexpr Index widest_by_column = 256;
    if (header.by_column && cols > widest_by_column) {
        return transpose(dense_cells(numbers, rows, false, file + " (transposed)"), options.memory_limit);
    }
    Cells cells = dense_cells(numbers, cols, header.by_column, file);
    const bool floats = header.type.fits_float();
    if (header.by_column && static_cast<std::size_t>(rows * cols) * (floats ? 4 : 8) <= options.memory_limit) {
        return (floats ? held_by_row<float> : held_by_row<double>)(cells, execution);
    }
    return cells;
}

}  // namespace skim::io::detail
