#pragma once

#include <algorithm>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "skim/core/parallel.hpp"
#include "skim/io/array/sparse_views.hpp"
#include "skim/io/system/scratch.hpp"

namespace skim::io::detail {

struct Entry {
    std::int32_t cell;
    std::int32_t gene;
    float value;
};

/// Turns entries that arrive once, in any order, into `Counts`, in bounded memory.
///
/// While cells ascend, entries go straight to their final place. After that each run of them is dealt into bands of
/// cells, and at the end each band is gathered from all runs and sorted by itself.
class CountsBuilder {
public:
    static constexpr Index run_entries = 1 << 20;

    /// Entries that have been dealt.
    struct Run {
        std::size_t start = 0;             ///< In `spilled_`, counting entries.
        std::vector<std::uint32_t> bands;  ///< Where each band starts within the run, and where the last ends.
    };

    /// @param entries About how many there will be.
    CountsBuilder(Index rows, Index cols, Index entries, std::size_t memory_limit, std::string source)
        : rows_(rows),
          cols_(cols),
          source_(std::move(source)),
          store_(std::make_shared<Store>(memory_limit / 2)),
          band_bits_(std::bit_width(
              static_cast<std::size_t>((rows - 1) / std::clamp<Index>(entries / band_entries, 1, most_bands)))),
          bands_(((rows - 1) >> band_bits_) + 1),
          spilled_(memory_limit / 2) {}

    /// Adds entries, which must lie within the matrix.
    void add(std::span<const Entry> entries) {
        if (in_order_ && append(entries)) {
            return;
        }
        if (std::exchange(in_order_, false)) {
            take_back_stored();
        }
        pending_.insert(pending_.end(), entries.begin(), entries.end());
        deal_pending(run_entries);
    }

    /// Adds what `deal` returned. Not to be mixed with the other `add`.
    void add(Run run) {
        in_order_ = false;
        runs_.push_back(std::move(run));
    }

    /// Stores the entries on which `each(visit)` calls `visit`. Several threads may call it at once.
    template <typename Each>
    [[nodiscard]] Run deal(const Each& each, std::vector<Entry>& buffer) {
        const Index bits = band_bits_;
        std::vector<std::uint32_t> places(static_cast<std::size_t>(bands_ + 1));
        each([&](const Entry& entry) { ++places[entry.cell >> bits]; });
        std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
        Run run{0, places};
        buffer.resize(places.back());
        each([&](const Entry& entry) { buffer[places[entry.cell >> bits]++] = entry; });
        run.start = spilled_.append(std::as_bytes(std::span(buffer))) / sizeof(Entry);
        return run;
    }

    [[nodiscard]] Counts finish(const Execution& execution) && {
        store_->offsets.resize(static_cast<std::size_t>(rows_ + 1), stored_);
        if (!in_order_) {
            deal_pending(1);
            sort_bands(execution);
        }
        return {rows_, cols_,
                [store = store_, cols = cols_, source = source_](Index first, Index count, SparseBuffer& buffer) {
                    store->read(first, count, buffer);
                    make_valid(buffer, first, cols, source);
                    return buffer.block();
                }};
    }

private:
    static constexpr Index band_entries = 1 << 17;
    static constexpr Index most_bands = 1024;

    struct Store {
        explicit Store(std::size_t memory_limit) : genes(memory_limit), values(memory_limit) {}

        void write(Index at, const SparseBuffer& buffer) {
            genes.write_at(at * sizeof(std::int32_t), std::as_bytes(std::span(buffer.genes)));
            values.write_at(at * sizeof(float), std::as_bytes(std::span(buffer.values)));
        }

        void read(Index first, Index count, SparseBuffer& buffer) const {
            slice_offsets(offsets, first, count, buffer.offsets);
            fit_entries(buffer);
            genes.read_at(offsets[first] * sizeof(std::int32_t), std::as_writable_bytes(std::span(buffer.genes)));
            values.read_at(offsets[first] * sizeof(float), std::as_writable_bytes(std::span(buffer.values)));
        }

        std::vector<Index> offsets;
        Scratch genes;
        Scratch values;
    };

    /// Returns false, and adds nothing, if the cells do not go on ascending. So too if they leap far ahead, as each
    /// costs memory and the file may yet prove too short for its claim.
    bool append(std::span<const Entry> entries) {
        constexpr Index longest_leap = 8'000'000;
        std::vector<Index>& offsets = store_->offsets;
        if (!std::ranges::is_sorted(entries, {}, &Entry::cell) ||
            (!entries.empty() &&
             (entries[0].cell + 1 < std::ssize(offsets) || entries.back().cell > stored_ + longest_leap))) {
            return false;
        }
        buffer_.genes.resize(entries.size());
        buffer_.values.resize(entries.size());
        for (Index at = 0; at < std::ssize(entries); ++at) {
            if (entries[at].cell >= std::ssize(offsets)) {
                offsets.resize(static_cast<std::size_t>(entries[at].cell) + 1, stored_ + at);
            }
            buffer_.genes[at] = entries[at].gene;
            buffer_.values[at] = entries[at].value;
        }
        store_->write(stored_, buffer_);
        stored_ += std::ssize(entries);
        return true;
    }

    void deal_pending(Index fewest) {
        if (std::ssize(pending_) >= fewest) {
            runs_.push_back(deal([&](const auto& visit) { std::ranges::for_each(pending_, visit); }, dealt_));
            pending_.clear();
        }
    }

    void take_back_stored() {
        const auto cells = static_cast<std::int32_t>(store_->offsets.size());
        store_->offsets.push_back(stored_);
        for (std::int32_t cell = 0; cell < cells; ++cell) {
            store_->read(cell, 1, buffer_);
            for (std::size_t at = 0; at < buffer_.genes.size(); ++at) {
                pending_.push_back({cell, buffer_.genes[at], buffer_.values[at]});
            }
            deal_pending(run_entries);
        }
    }

    void sort_bands(const Execution& execution) {
        std::vector<Index> starts(static_cast<std::size_t>(bands_ + 1));
        for (const Run& run : runs_) {
            std::ranges::transform(starts, run.bands, starts.begin(), std::plus());
        }
        store_->offsets.back() = starts.back();
        skim::detail::PerThread<std::pair<std::vector<Entry>, SparseBuffer>> memory(execution);
        skim::detail::parallel_for(bands_, 1, execution, "sorting by cell", [&](const auto& chunk) {
            const Index band = chunk.first;
            auto& [entries, sorted] = memory.of(chunk);
            entries.resize(static_cast<std::size_t>(starts[band + 1] - starts[band]));
            std::span<Entry> rest = entries;
            for (const Run& run : runs_) {
                const std::size_t count = run.bands[band + 1] - run.bands[band];
                spilled_.read_at((run.start + run.bands[band]) * sizeof(Entry),
                                 std::as_writable_bytes(rest.first(count)));
                rest = rest.subspan(count);
            }
            sort_band(band << band_bits_, starts[band], entries, sorted);
        });
    }

    /// A counting sort of the band that starts at cell `first`, and whose entries belong at `start`.
    void sort_band(Index first, Index start, std::span<const Entry> entries, SparseBuffer& sorted) {
        const Index count = std::min(Index{1} << band_bits_, rows_ - first);
        std::vector<Index>& places = sorted.offsets;
        places.assign(static_cast<std::size_t>(count), 0);
        for (const Entry& entry : entries) {
            ++places[entry.cell - first];
        }
        std::exclusive_scan(places.begin(), places.end(), places.begin(), Index{0});
        for (Index cell = 0; cell < count; ++cell) {
            store_->offsets[first + cell] = start + places[cell];
        }
        sorted.genes.resize(entries.size());
        sorted.values.resize(entries.size());
        for (const Entry& entry : entries) {
            const Index place = places[entry.cell - first]++;
            sorted.genes[place] = entry.gene;
            sorted.values[place] = entry.value;
        }
        store_->write(start, sorted);
    }

    Index rows_;
    Index cols_;
    std::string source_;
    std::shared_ptr<Store> store_;
    Index stored_ = 0;
    SparseBuffer buffer_;
    bool in_order_ = true;
    Index band_bits_;
    Index bands_;
    std::vector<Entry> pending_;
    std::vector<Entry> dealt_;
    std::vector<Run> runs_;
    Scratch spilled_;
};

/// A matrix that is compressed by gene, turned round.
[[nodiscard]] inline Counts by_cell(const CompressedArrays& arrays, Index cells, std::size_t memory_limit,
                                    const std::string& source, const Execution& execution) {
    const Counts genes = compressed_rows(arrays, cells, source + ", stored by column");
    std::vector<Index> starts = {0};
    while (starts.back() < genes.rows()) {
        const Index fitting = row_of_entry(arrays.offsets, arrays.offsets[starts.back()] + CountsBuilder::run_entries);
        starts.push_back(std::max(fitting, starts.back() + 1));
    }
    CountsBuilder builder(cells, genes.rows(), arrays.data.size, memory_limit, source);
    std::vector<CountsBuilder::Run> runs(starts.size() - 1);
    skim::detail::PerThread<std::pair<SparseBuffer, std::vector<Entry>>> memory(execution);
    // In batches, after each of which what was unpacked can be dropped.
    const Index batch = Index{8} * skim::detail::thread_count(execution);
    for (Index done = 0; done < std::ssize(runs); done += batch) {
        execution.report("reading", done, std::ssize(runs));
        const Index count = std::min(batch, std::ssize(runs) - done);
        skim::detail::parallel_for(count, 1, execution.silent(), "", [&](const auto& chunk) {
            const Index run = done + chunk.first;
            const SparseBlock block = genes.read(starts[run], starts[run + 1] - starts[run], memory.of(chunk).first);
            const auto each = [&](const auto& visit) {
                for (Index row = 0; row < block.rows(); ++row) {
                    const auto gene = static_cast<std::int32_t>(starts[run] + row);
                    for (Index at = block.offsets[row], end = block.offsets[row + 1]; at < end; ++at) {
                        visit({block.genes[at], gene, block.values[at]});
                    }
                }
            };
            runs[run] = builder.deal(each, memory.of(chunk).second);
        });
        arrays.indices.forget();
        arrays.data.forget();
    }
    for (CountsBuilder::Run& run : runs) {
        builder.add(std::move(run));
    }
    return std::move(builder).finish(execution);
}

}  // namespace skim::io::detail
