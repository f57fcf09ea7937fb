#pragma once

// The Matrix Market format: a banner, comments, the sizes, and then one entry a line.

#include <string>
#include <vector>

#include "skim/io/array/counts_builder.hpp"
#include "skim/io/text/parse_rounds.hpp"

namespace skim::io::detail {

struct MarketHeader {
    bool coordinates = true;  ///< Otherwise every value is listed, column by column.
    bool pattern = false;     ///< Entries have no values, and stand for 1.
    int mirror = 0;           ///< What an entry's mirror image is multiplied by, if only a triangle is stored.
    bool from_cell_ranger = false;
    Index rows = 0;
    Index cols = 0;
    Index entries = 0;
};

[[nodiscard]] inline bool is_matrix_market(std::string_view start) {
    start.remove_prefix(start.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    return folded(start.substr(0, 14)) == "%%matrixmarket";
}

/// Splits the first line off `text`, into its words.
inline void take_words(std::string_view& text, std::vector<std::string_view>& words) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    words.clear();
    for (std::size_t at = line.find_first_not_of(" \t\r"); at != npos;) {
        const std::size_t end = line.find_first_of(" \t\r", at);
        words.push_back(line.substr(at, end - at));
        at = line.find_first_not_of(" \t\r", end);
    }
}

/// Reads all that precedes the entries.
[[nodiscard]] inline MarketHeader read_market_header(TextSource& source) {
    const std::string& file = source.name();
    std::string_view head = source.head();
    std::vector<std::string_view> words;
    take_words(head, words);
    if (words.size() != 5 || !is_matrix_market(words[0]) || !is_one_of(words[2], {"coordinate", "array"}) ||
        !is_one_of(words[3], {"real", "double", "integer", "unsignedinteger", "pattern"}) ||
        !is_one_of(words[4], {"general", "symmetric", "skewsymmetric"})) {
        throw FileError(file, "line 1 is not the Matrix Market banner of a matrix of real numbers");
    }
    MarketHeader header{folded(words[2]) == "coordinate", folded(words[3]) == "pattern"};
    header.mirror = folded(words[4]) == "general" ? 0 : folded(words[4]) == "symmetric" ? 1 : -1;
    Index line = 1;
    do {
        header.from_cell_ranger = header.from_cell_ranger || head.starts_with("%metadata_json");
        take_words(head, words);
        ++line;
    } while (!head.empty() && (words.empty() || words[0].starts_with('%')));

    const bool complete = words.size() == (header.coordinates ? 3 : 2);
    header.rows = complete ? to_index(words[0]) : -1;
    header.cols = complete ? to_index(words[1]) : -1;
    header.entries = complete && header.coordinates ? to_index(words[2]) : 0;
    if (std::min({header.rows, header.cols, header.entries}) < 0 || std::max(header.rows, header.cols) > max_cells ||
        (header.mirror != 0 && header.rows != header.cols) || (header.pattern && !header.coordinates)) {
        throw FileError(file, "line ", line, " does not give possible sizes for the matrix");
    }
    if (!header.coordinates) {
        header.entries =
            header.mirror == 0 ? header.rows * header.cols : header.rows * (header.rows + header.mirror) / 2;
    }
    source.skip_to(line + 1);
    return header;
}

/// Turns one chunk of text after another into entries, with the file's rows as cells. Each thread needs its own.
class MarketParser {
public:
    MarketParser(const MarketHeader& header, std::string_view file) : header_(header), file_(file) {}

    void parse(const TextChunk& chunk) {
        entries.clear();
        std::string_view text = chunk.text;
        for (Index line = chunk.line; !text.empty(); ++line) {
            if (!header_.coordinates || header_.pattern || !read_plain_line(text)) {
                read_any_line(text, line);
            }
        }
    }

    std::vector<Entry> entries;

private:
    /// Reads one to nine digits. Returns their end, or null.
    static const char* scan_digits(const char* first, std::uint32_t& number) {
        const char* at = first;
        for (number = 0; static_cast<unsigned char>(*at - '0') < 10; ++at) {
            number = number * 10 + static_cast<std::uint32_t>(*at - '0');
        }
        return at > first && at - first < 10 ? at : nullptr;
    }

    /// The fast path, for a line as programs write it. On anything else it returns false and leaves `text` as it was.
    bool read_plain_line(std::string_view& text) {
        const char* const last = text.data() + text.size();
        std::uint32_t row = 0;
        std::uint32_t col = 0;
        std::uint32_t whole = 0;
        const char* at = scan_digits(text.data(), row);
        at = at != nullptr && is_space(*at) ? scan_digits(at + 1, col) : nullptr;
        if (at == nullptr || !is_space(*at) || row - 1 >= header_.rows || col - 1 >= header_.cols) {
            return false;
        }
        const char* end = scan_digits(++at, whole);
        double value = whole;
        if (end == nullptr || *end != '\n') {
            end = scan_number(at, last, '.', value);
            end = end != nullptr && *end == '\r' ? end + 1 : end;
            if (end == nullptr || *end != '\n') {
                return false;
            }
        }
        Entry& entry = entries.emplace_back();
        entry.cell = static_cast<std::int32_t>(row - 1);
        entry.gene = static_cast<std::int32_t>(col - 1);
        entry.value = static_cast<float>(value);
        text = {end + 1, last};
        return true;
    }

    void read_any_line(std::string_view& text, Index line) {
        take_words(text, words_);
        if (words_.empty() || words_[0].starts_with('%')) {
            return;
        }
        const std::size_t expected = (header_.coordinates ? 2 : 0) + (header_.pattern ? 0 : 1);
        if (words_.size() != expected) {
            throw FileError(file_, "line ", line, ": expected ", expected, " numbers, found ", words_.size());
        }
        const Index row = header_.coordinates ? to_index(words_[0]) : 1;
        const Index col = header_.coordinates ? to_index(words_[1]) : 1;
        if (row < 1 || row > header_.rows || col < 1 || col > header_.cols) {
            throw FileError(file_, "line ", line, ": row ", excerpt(words_[0]), ", column ", excerpt(words_[1]),
                            " is not within the matrix of ", header_.rows, " by ", header_.cols, ", counting from 1");
        }
        const std::optional<double> value = header_.pattern ? 1 : to_number(words_.back(), '.');
        if (!value) {
            throw FileError(file_, "line ", line, ": ", excerpt(words_.back()), " is not a finite number");
        }
        entries.push_back(
            {static_cast<std::int32_t>(row - 1), static_cast<std::int32_t>(col - 1), static_cast<float>(*value)});
    }

    MarketHeader header_;
    std::string_view file_;
    std::vector<std::string_view> words_;
};

/// Gives the values of an array their places, going on from `next`, and drops the zeros.
inline void place_values(std::vector<Entry>& entries, const MarketHeader& header, Entry& next) {
    for (Entry& entry : entries) {
        entry = {next.cell, next.gene, entry.value};
        if (++next.cell == header.rows) {
            ++next.gene;
            next.cell = header.mirror == 0 ? 0 : next.gene + (header.mirror < 0 ? 1 : 0);
        }
    }
    std::erase_if(entries, [](const Entry& entry) { return entry.value == 0; });
}

inline void add_mirror_images(std::vector<Entry>& entries, int factor) {
    for (std::size_t at = 0, count = entries.size(); at < count; ++at) {
        if (const Entry entry = entries[at]; entry.cell != entry.gene) {
            entries.push_back({entry.gene, entry.cell, entry.value * static_cast<float>(factor)});
        }
    }
}

/// Reads the entries that follow `header`.
[[nodiscard]] inline Counts read_market_entries(TextSource& source, const MarketHeader& header, bool genes_in_rows,
                                                std::size_t memory_limit, const Execution& execution) {
    const std::string& file = source.name();
    const Index cells = genes_in_rows ? header.cols : header.rows;
    const Index genes = genes_in_rows ? header.rows : header.cols;
    check_shape(cells, genes, file);
    // Every cell costs memory, so a few bytes must not claim billions. Cell Ranger's raw output lists under 8 million.
    constexpr Index most_empty = 20'000'000;
    if (cells > most_empty + header.entries) {
        throw FileError(file, "it claims ", cells, " cells, of which more than the limit of ", most_empty,
                        " would be empty");
    }
    if (header.entries > source.stream().most_bytes() / (header.coordinates ? 4 : 2)) {
        throw FileError(file, "the file is truncated: it is too short for the ", header.entries, " entries declared");
    }

    CountsBuilder builder(cells, genes, header.entries, memory_limit, file);
    Index count = 0;
    Entry next{header.mirror < 0 ? 1 : 0, 0, 0};
    const auto store = [&](MarketParser& part) {
        if ((count += std::ssize(part.entries)) > header.entries) {
            throw FileError(file, "the file is inconsistent: it has more entries than the ", header.entries,
                            " declared");
        }
        if (!header.coordinates) {
            place_values(part.entries, header, next);
        }
        if (header.mirror != 0) {
            add_mirror_images(part.entries, header.mirror);
        }
        for (std::size_t at = 0; genes_in_rows && at < part.entries.size(); ++at) {
            std::swap(part.entries[at].cell, part.entries[at].gene);
        }
        builder.add(part.entries);
    };
    parse_rounds(source, ' ', MarketParser(header, file), store, execution);
    if (count < header.entries) {
        throw FileError(file, "the file is truncated: it has ", count, " of the ", header.entries, " entries declared");
    }
    return std::move(builder).finish(execution);
}

}  // namespace skim::io::detail
