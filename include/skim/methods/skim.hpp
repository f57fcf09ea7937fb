#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/task.hpp"
#include "skim/methods/skim/autoencoder.hpp"
#include "skim/methods/skim/filter.hpp"
#include "skim/methods/skim/filter_guard.hpp"
#include "skim/methods/skim/kmeans.hpp"
#include "skim/methods/skim/sampler.hpp"
#include "skim/options.hpp"

namespace skim::detail {

/// Gives each of some ascending rows its cluster, by their losses.
using Clusterer = std::function<std::vector<std::int32_t>(std::span<const Index> rows, const Task&)>;

/// SKIM from the decrements on, wherever the cells and their losses lie. The filter sees all cells, and the picker one
/// group at a time.
[[nodiscard]] inline Picker filter_and_sample(const SketchOptions& options, SketchDetails& details,
                                              const std::function<void()>& guard, Clusterer clusterer) {
    // 2. Leave out the cells whose loss fell least, unless they look like a rare type.
    details.filtered = quantile_filter(details.decrement, options.filter, options.execution());
    if (options.filter.guard) {
        guard();
    }
    details.cluster.assign(details.decrement.size(), -1);

    return [&details, cluster = std::move(clusterer)](const Task& task) {
        std::vector<Index> kept = kept_rows(details.filtered, task.rows);
        if (std::ssize(kept) < task.budget) {
            restore_filtered(details.filtered, details.decrement, task.rows, task.budget);
            kept = kept_rows(details.filtered, task.rows);
        }

        // 3. Cluster the others by their losses.
        const std::vector<std::int32_t> clusters = cluster(kept, task);

        // 4. Sample each cluster, keeping the small ones whole.
        task.execution.report("drawing", 0, 1);
        parallel_for(std::ssize(kept), scan_rows, task.execution.silent(), "", [&](const Chunk& chunk) {
            for (Index at = chunk.first; at < chunk.first + chunk.count; ++at) {
                details.cluster[kept[at]] = clusters[at];
            }
        });
        Selection picks = sample_by_size(kept, clusters, task.budget, task.seed, task.execution);
        task.execution.report("drawing", 1, 1);
        return picks;
    };
}

/// The SKIM method (Bai et al., 2026).
[[nodiscard]] inline Picker skim_picker(const ScaledCells& cells, const SketchOptions& options,
                                        SketchDetails& details) {
    // 1. Train a linear autoencoder, and record each cell's loss at each epoch.
    details.feedback = record_feedback(cells, options.autoencoder, options.seed, options.execution());
    details.decrement = decrements(details.feedback, options.execution());

    return filter_and_sample(
        options, details,
        [&] { spare_rare_types(details.filtered, cells, details.decrement, options.seed, options.execution()); },
        [&options, &details](std::span<const Index> rows, const Task& task) {
            return kmeans(ScaledCells{details.feedback, {}}, rows, task.budget, options.kmeans, task.seed,
                          task.execution);
        });
}

}  // namespace skim::detail
