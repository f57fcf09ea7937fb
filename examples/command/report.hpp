#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "command.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/system/outputs.hpp"

namespace skim {
struct Evaluation;
struct SketchOptions;
struct SketchResult;
}  // namespace skim

namespace skim::cli {

/// What a report is about.
struct ReportSubject {
    const io::Dataset& input;
    const Cells& cells;                      ///< The input's embedding, or its PCs.
    std::span<const io::Annotation> labels;  ///< Each gets a table. Put cell types first: they colour the map.
    std::optional<Cells> umap;               ///< From `ReportArguments::read_umap()`.
};

/// --report and --umap.
struct ReportArguments {
    std::string path;
    std::string umap;

    [[nodiscard]] OptionGroup options();

    /// @throws UsageError for --umap alone.
    void check() const;

    /// The user's UMAP, if there is one. Read it before the long work.
    [[nodiscard]] std::optional<Cells> read_umap(const io::Dataset& input) const;
};

/// What the input calls the typical cell of each group that a sketch misses: its name, or else its index.
[[nodiscard]] std::vector<std::string> typical_names(const io::Dataset& input, const Evaluation& evaluation);

/// Evaluates what `sketch()` returned and writes the page. It has loss curves if `options.keep_feedback` was set.
void write_report(io::Output& output, const ReportSubject& subject, const SketchResult& result,
                  const SketchOptions& options, std::string method);

/// Writes the page for a sketch that is evaluated already.
void write_report(io::Output& output, const ReportSubject& subject, const Evaluation& evaluation);

}  // namespace skim::cli
