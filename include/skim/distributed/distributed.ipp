#include "skim/distributed.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "skim/distributed/pass_table.hpp"

namespace skim {

namespace detail {

class ScheduledPasses final : public Remote {
public:
    explicit ScheduledPasses(std::shared_ptr<Scheduler> scheduler) : scheduler_(std::move(scheduler)) {}

    void run(const PassCall& call, const Part& whole, void* result) const override {
        const PassEntry& entry = entry_for(call);
        bool is_first = true;
        const std::scoped_lock lock(mutex_);
        scheduler_->run(entry.stage, encoded(call, whole), whole.rows,
                        [&](std::string_view bytes) { entry.join(bytes, result, std::exchange(is_first, false)); });
    }

    [[nodiscard]] Cells keep(const PassCall& call, const Part& whole, Index cols) const override {
        const std::scoped_lock lock(mutex_);
        return remote_cells(whole.cells.rows(), cols, scheduler_->keep(entry_for(call).stage, encoded(call, whole)));
    }

private:
    static const PassEntry& entry_for(const PassCall& call) {
        const auto entry = std::ranges::find(pass_table(), call.pass, &PassEntry::pass);
        if (entry == pass_table().end()) {
            throw std::logic_error("a pass is missing from the table of passes");
        }
        return *entry;
    }

    static std::string encoded(const PassCall& call, const Part& whole) {
        const PassEntry& entry = entry_for(call);
        return entry.encode(&entry - pass_table().data(), whole.cells.scaling, call.settings);
    }

    std::shared_ptr<Scheduler> scheduler_;
    mutable std::mutex mutex_;
};

}  // namespace detail

SKIM_API Cells remote_cells(Index rows, Index cols, std::shared_ptr<Scheduler> scheduler) {
    return {rows, cols, std::make_shared<const detail::ScheduledPasses>(std::move(scheduler)),
            [](Index /*first*/, Index /*count*/, BlockBuffer& /*buffer*/) -> Block {
                throw std::invalid_argument("this needs all cells on one machine");
            }};
}

SKIM_API std::string run_block(std::string_view pass, const Cells& block, Index first_row,
                               std::optional<std::span<const Index>> rows) {
    detail::check_shape(block);
    if (first_row < 0 || first_row % tile_rows != 0) {
        throw std::invalid_argument(
            detail::message("a block must start at a multiple of ", tile_rows, " rows, but starts at ", first_row));
    }
    detail::check_rows(rows.value_or(std::span<const Index>()), block.rows());
    std::size_t number = 0;
    detail::Archive::decode(pass, number);
    return detail::pass_table().at(number).run(pass, {{block, {}}, {.threads = 1}, rows, first_row});
}

SKIM_API RowMatrix<float> keep_block(std::string_view pass, const Cells& block, Index first_row) {
    RowMatrix<float> values;
    detail::Archive::decode(run_block(pass, block, first_row), values);
    return values;
}

}  // namespace skim
