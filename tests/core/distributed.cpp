#include <memory>
#include <skim/distributed.hpp>
#include <skim/sketch.hpp>

#include "support/catch.hpp"
#include "support/simulate.hpp"

namespace skim::test {
namespace {

/// A scheduler of blocks in this process.
class LocalBlocks final : public Scheduler {
public:
    std::vector<RowMatrix<float>> blocks;

    void run(std::string_view /*stage*/, const std::string& pass, std::optional<std::span<const Index>> rows,
             const std::function<void(std::string_view)>& take) override {
        for (Index first = 0; const RowMatrix<float>& block : blocks) {
            std::vector<Index> own;
            for (const Index row : rows.value_or(std::span<const Index>())) {
                if (row >= first && row < first + block.rows()) {
                    own.push_back(row - first);
                }
            }
            if (!rows || !own.empty()) {
                take(rows ? run_block(pass, block, first, own) : run_block(pass, block, first));
            }
            first += block.rows();
        }
    }

    std::shared_ptr<Scheduler> keep(std::string_view /*stage*/, const std::string& pass) override {
        const auto kept = std::make_shared<LocalBlocks>();
        for (Index first = 0; const RowMatrix<float>& block : blocks) {
            kept->blocks.push_back(keep_block(pass, block, first));
            first += block.rows();
        }
        return kept;
    }
};

Cells in_blocks(const RowMatrix<float>& cells, Index block_rows) {
    const auto scheduler = std::make_shared<LocalBlocks>();
    for (Index first = 0; first < cells.rows(); first += block_rows) {
        scheduler->blocks.emplace_back(cells.middleRows(first, std::min(block_rows, cells.rows() - first)));
    }
    return remote_cells(cells.rows(), cells.cols(), scheduler);
}

TEST_CASE("cells in blocks give the bits of one machine, or a refusal") {
    const RowMatrix<float> cells = typed_cells(4 * tile_rows + 77, 12, 4);
    const Cells remote = in_blocks(cells, tile_rows * GENERATE(1, 3));
    SketchOptions options{.seed = 6, .keep_feedback = true, .leverage = {.rank = 5}};
    const bool grouped = GENERATE(false, true);
    for (Index row = 0; grouped && row < cells.rows(); ++row) {
        options.groups.labels.push_back(static_cast<std::int32_t>(row % 3));
    }
    for (const MethodEntry& entry : methods()) {
        CAPTURE(entry.name);
        options.method = entry.method;
        if (!entry.distributed) {
            CHECK_THROWS_WITH(sketch(remote, 300, options), ContainsSubstring("one machine"));
            continue;
        }
        const SketchResult expected = sketch(cells, 300, options);
        const SketchResult found = sketch(remote, 300, options);
        CHECK(found.indices == expected.indices);
        CHECK(found.weights == expected.weights);
        CHECK(found.cluster == expected.cluster);
        CHECK(found.feedback == expected.feedback);
        CHECK(found.leverage == expected.leverage);
    }
}

TEST_CASE("a block must start on a tile") {
    const RowMatrix<float> cells = typed_cells(100, 3, 1);
    CHECK_THROWS_WITH(sketch(in_blocks(cells, 50), 5), ContainsSubstring("multiple of 2048"));
}

}  // namespace
}  // namespace skim::test
