#pragma once

// Where the time of one call goes: by stage, and by how many threads could share it.

#include <dlfcn.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <skim/core/execution.hpp>
#include <string>
#include <utility>
#include <vector>

namespace benchmark {

[[nodiscard]] inline double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// While `active`, every OpenMP region runs on the calling thread, and is timed.
struct Regions {
    bool active = false;
    bool inside = false;
    double shared = 0;  ///< Seconds in regions that asked for several threads.
    double spared = 0;  ///< Those of them that the threads asked for would have saved, at best.
};
inline Regions regions;

struct Stage {
    std::string name;
    double seconds = 0;
    double shared = 0;
    double spared = 0;
};

/// Runs `work` once. A stage lasts until another starts, and the last entry is the total.
[[nodiscard]] inline std::vector<Stage> time_stages(const std::function<void(const skim::ProgressCallback&)>& work) {
    std::vector<Stage> stages;
    std::string current = "start";
    const Stage start{"total", now(), regions.shared, regions.spared};
    Stage last = start;
    const auto add = [&](const std::string& name, const Stage& since) {
        const auto known = std::ranges::find(stages, name, &Stage::name);
        Stage& stage = known != stages.end() ? *known : stages.emplace_back(Stage{name});
        stage.seconds += now() - since.seconds;
        stage.shared += regions.shared - since.shared;
        stage.spared += regions.spared - since.spared;
    };
    work([&](const skim::Progress& progress) {
        if (progress.stage != current) {
            add(std::exchange(current, progress.stage), last);
            last = {"", now(), regions.shared, regions.spared};
        }
        return true;
    });
    add(current, last);
    add("total", start);
    return stages;
}

}  // namespace benchmark

/// What g++ calls for `omp parallel`. FAISS's regions ask for no number of threads, and so count as serial.
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" __attribute__((used)) inline void GOMP_parallel(void (*body)(void*), void* data, unsigned threads,
                                                           unsigned flags) {
    using benchmark::regions;
    static const auto runtime = reinterpret_cast<decltype(&GOMP_parallel)>(dlsym(RTLD_NEXT, "GOMP_parallel"));
    if (!regions.active || regions.inside) {
        runtime(body, data, regions.active ? 1 : threads, flags);
        return;
    }
    regions.inside = true;
    const double start = benchmark::now();
    runtime(body, data, 1, flags);
    const double seconds = benchmark::now() - start;
    regions.inside = false;
    if (threads > 1) {
        regions.shared += seconds;
        regions.spared += seconds - seconds / threads;
    }
}
