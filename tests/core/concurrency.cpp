// Calls that a user's own threads make at the same time must give what lone calls give.

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <latch>
#include <skim/skim.hpp>
#include <string>
#include <tuple>
#include <vector>

#include "support/catch.hpp"
#include "support/counts.hpp"
#include "support/simulate.hpp"

namespace {

using skim::Index;

/// Every number that a call returned.
using Outcome = std::vector<double>;

template <typename... Parts>
Outcome outcome_of(const Parts&... parts) {
    Outcome numbers;
    (numbers.insert(numbers.end(), parts.data(), parts.data() + parts.size()), ...);
    return numbers;
}

struct LibraryCall {
    std::string name;
    std::function<Outcome()> run;
};

/// Each entry point, on inputs that all callers share. The inputs span several tiles, so that each call uses threads.
class SharedCalls {
public:
    SharedCalls() {
        for (const skim::MethodEntry& entry : skim::methods()) {
            add_sketch(std::string(entry.name), {.method = entry.method, .threads = threads});
        }
        skim::SketchOptions grouped{.threads = threads};
        for (Index row = 0; row < cells_.rows(); ++row) {
            grouped.groups.labels.push_back(static_cast<std::int32_t>(row % 5));
        }
        add_sketch("groups", grouped);
        add_counts();
        add_analysis();
    }

    std::vector<LibraryCall> calls;

private:
    static constexpr int threads = 2;

    void add_sketch(const std::string& name, const skim::SketchOptions& options) {
        calls.push_back({name, [this, options] {
                             const skim::SketchResult picks = skim::sketch(cells_, 40, options);
                             return outcome_of(picks.indices, picks.weights, picks.decrement, picks.leverage);
                         }});
    }

    void add_counts() {
        calls.push_back(
            {"pca", [this] { return outcome_of(skim::pca(counts_, {.components = 4}, {threads}).embedding); }});
        calls.push_back({"scores", [this] { return skim::leverage(counts_, {.rank = 4}, {threads}); }});
    }

    void add_analysis() {
        const skim::Selection picks = skim::sketch(cells_, 40, {.method = skim::Method::uniform});
        skim::SketchAnalysis analysis{.labels = {{}}, .umap = cells_(picks.indices, Eigen::seqN(0, 2)).cast<double>()};
        analysis.values = analysis.umap;
        for (const Index row : picks.indices) {
            analysis.labels[0].push_back(std::to_string(skim::test::type_of(row, cells_.rows())));
        }
        const auto numbers = [](const skim::Projection& all) {
            return outcome_of(all.labels[0].codes, all.labels[0].scores, all.values, all.umap);
        };
        calls.push_back(
            {"project", [=, this] { return numbers(skim::project(cells_, picks.indices, analysis, {}, {threads})); }});
        calls.push_back({"one projector", [=, this, projector = skim::fit_projector(cells_, picks.indices, analysis)] {
                             return numbers(projector(cells_, 0, {threads}));
                         }});
        calls.push_back({"evaluate and report", [=, this] {
                             const auto found = skim::evaluate(cells_, picks, {.threads = threads});
                             return outcome_of(skim::report(cells_, found),
                                               Outcome{found.sketch.hausdorff, found.uniform.wasserstein_unweighted});
                         }});
    }

    skim::RowMatrix<float> cells_ = skim::test::typed_cells(4'200, 6, 1);
    skim::RowMatrix<float> dense_counts_ = skim::test::typed_counts(4'200, 30, 2);
    skim::Counts counts_ = skim::counts_from_dense(dense_counts_);
};

}  // namespace

TEST_CASE("concurrent calls give the results of lone calls", "[concurrency]") {
    constexpr int callers = 3;
    static const SharedCalls shared;
    const std::vector<LibraryCall>& calls = shared.calls;
    std::vector<std::vector<Outcome>> outcomes(callers, std::vector<Outcome>(calls.size()));
    // The first two callers make the same call at once, and the last works through them backwards.
    const auto call_all = [&](int caller) {
        for (std::size_t step = 0; step < calls.size(); ++step) {
            const std::size_t at = caller < callers - 1 ? step : calls.size() - 1 - step;
            outcomes[caller][at] = calls[at].run();
        }
    };

    SECTION("from std::thread") {
        std::vector<std::future<void>> threads(callers);
        for (int caller = 0; caller < callers; ++caller) {
            threads[caller] = std::async(std::launch::async, call_all, caller);
        }
        std::ranges::for_each(threads, &std::future<void>::get);
    }
    SECTION("from inside an OpenMP region") {
#pragma omp parallel for num_threads(callers)
        for (int caller = 0; caller < callers; ++caller) {
            call_all(caller);
        }
    }

    for (std::size_t at = 0; at < calls.size(); ++at) {
        const Outcome alone = calls[at].run();
        REQUIRE_FALSE(alone.empty());
        for (int caller = 0; caller < callers; ++caller) {
            CAPTURE(calls[at].name, caller);
            CHECK((outcomes[caller][at] == alone));
        }
    }
}

TEST_CASE("cancelling one call leaves another alone", "[concurrency]") {
    const skim::RowMatrix<float> cells = skim::test::typed_cells(9'000, 6, 3);
    const std::vector<Index> alone = skim::sketch(cells, 40).indices;
    // The call that is cancelled waits until the other has begun, and the other until that one has ended.
    std::latch begun(1);
    std::latch ended(1);
    std::atomic<bool> cancelled = false;
    const auto quitter = std::async(std::launch::async, [&] {
        try {
            std::ignore = skim::sketch(cells, 40, {.progress = [&](const skim::Progress& /*progress*/) {
                                           begun.wait();
                                           return false;
                                       }});
        } catch (const skim::Cancelled&) {
            cancelled = true;
        }
        ended.count_down();
    });
    const auto wait_for_quitter = [&](const skim::Progress& /*progress*/) {
        if (!begun.try_wait()) {
            begun.count_down();
            ended.wait();
        }
        return true;
    };
    CHECK(skim::sketch(cells, 40, {.progress = wait_for_quitter}).indices == alone);
    CHECK(cancelled);
}
