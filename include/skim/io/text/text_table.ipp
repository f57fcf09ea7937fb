#include "skim/io/text/text_table.hpp"

#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skim/io/text/table_shape.hpp"

namespace skim::io {

namespace detail {

SKIM_IO_API std::optional<std::size_t> find_place(std::string_view wanted, std::span<const std::string> headings,
                                                  std::string_view file) {
    std::optional<std::size_t> found;
    for (const bool exact : {true, false}) {
        for (std::size_t at = 0; at < headings.size(); ++at) {
            if ((exact ? headings[at] == wanted : folded(headings[at]) == folded(wanted)) && std::exchange(found, at)) {
                throw FileError(file, "more than one column is called ", excerpt(wanted));
            }
        }
        if (found) {
            break;
        }
    }
    return found;
}

SKIM_IO_API std::size_t place_of(std::string_view wanted, std::span<const std::string> headings,
                                 std::string_view file) {
    if (const std::optional<std::size_t> place = find_place(wanted, headings, file)) {
        return *place;
    }
    throw FileError(file, "there is no column ", excerpt(wanted), "; it has ", listing(headings));
}

[[nodiscard]] inline TextTable read_strings(const std::string& path, Content content,
                                            const std::function<bool(std::string_view heading)>& wanted = {}) {
    TextSource source(path);
    TableShape shape = find_table(source, {}, content);
    Record header;
    const std::vector<std::string>& top = shape.rows[0].fields;
    if (content == Content::strings || is_list_heading(shape.rows[0][shape.first]) ||
        std::any_of(top.begin(), top.end(), is_cell_heading) || shape.has_short_header()) {
        header = take_header(shape, source);
    } else {
        source.skip_to(shape.rows[0].line);
    }
    TextTable table{source.name(), {}, std::vector<Names>(shape.width())};
    std::vector<std::size_t> kept;
    for (std::size_t column = shape.first; column < shape.end; ++column) {
        table.headings.emplace_back(header[column]);
        if (kept.empty() || !wanted || wanted(header[column])) {
            kept.push_back(column);
        }
    }
    source.each_record(shape.separator, [&](const Record& record) {
        shape.check(record, table.file);
        for (const std::size_t column : kept) {
            Names& texts = table.columns[column - shape.first];
            if (record.quoted[column] && !record[column].empty() && is_missing_label(record[column]) &&
                !record.all_quoted()) {
                table.literal.emplace(column - shape.first, texts.size());
            }
            texts.push_back(record[column]);
        }
    });
    return table;
}

}  // namespace detail

SKIM_IO_API TextTable read_text_table(const std::string& path,
                                      const std::function<bool(std::string_view heading)>& wanted) {
    return detail::read_strings(path, detail::Content::strings, wanted);
}

SKIM_IO_API TextTable read_text_list(const std::string& path) {
    return detail::read_strings(path, detail::Content::list);
}

}  // namespace skim::io
