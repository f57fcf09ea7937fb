// Times one feature of the library, for the scripts beside it, and prints "name,value" lines: the best run's seconds
// by stage and in total, and the peak bytes beyond the input.
//
// Usage: time_feature FEATURE NAME=VALUE...
//   FEATURE   a method, project, evaluate or report, on an npy; pca, counts-leverage, counts-project or read, on any
//             file; or limits
//   input, rows, columns, dtype, order   the file and, for an npy, what it holds
//   size, types, groups                  the sketch's size, and npy files of an int32 for each cell
//   repeats, seconds                     when to stop
//   cores                                instead of timing, estimate what so many cores could do
//   feedback, clusters                   also save these of SKIM

#include <fstream>
#include <iostream>
#include <map>
#include <skim/io.hpp>
#include <skim/preprocess/gene_sums.hpp>
#include <skim/skim.hpp>
#include <string>
#include <vector>

#include "limits.hpp"
#include "stages.hpp"

namespace {

using skim::Index;
using Work = std::function<void(const skim::Execution&)>;

struct Settings : std::map<std::string, std::string> {
    [[nodiscard]] Index number(const std::string& name) const { return contains(name) ? std::stoll(at(name)) : 0; }
};

/// On Linux. getrusage() would start from the peak of the script that ran us.
double peak_bytes() {
    std::ifstream status("/proc/self/status");
    std::string word;
    while (status >> word && word != "VmHWM:") {
    }
    double kilobytes = NAN;
    status >> kilobytes;
    return 1024 * kilobytes;
}

/// The values of an npy file, which are its last bytes.
template <typename Value>
std::vector<Value> load(const std::string& path, Index count) {
    std::vector<Value> values(count);
    const auto bytes = count * Index{sizeof(Value)};
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit);
    file.seekg(-bytes, std::ios::end).read(reinterpret_cast<char*>(values.data()), bytes);
    return values;
}

template <typename Value>
void save(const std::string& path, const Value* values, Index count) {
    std::ofstream(path, std::ios::binary).write(reinterpret_cast<const char*>(values), count * Index{sizeof(Value)});
}

void measure(const Settings& settings, const Work& work) {
    const auto cores = static_cast<int>(settings.number("cores"));
    const double before = peak_bytes();
    const double end = benchmark::now() + static_cast<double>(settings.number("seconds"));
    benchmark::regions.active = cores > 0;
    std::vector<benchmark::Stage> best;
    for (Index run = 0; run == 0 || (run < settings.number("repeats") && benchmark::now() < end); ++run) {
        auto stages = benchmark::time_stages([&](const auto& progress) { work({cores, progress}); });
        if (best.empty() || stages.back().seconds < best.back().seconds) {
            best = std::move(stages);
        }
    }
    benchmark::regions.active = false;
    for (const benchmark::Stage& stage : best) {
        std::cout << stage.name << ',' << stage.seconds << '\n';
    }
    const benchmark::Stage& total = best.back();
    if (cores > 0) {
        std::cout << "serial," << total.seconds - total.shared << "\nat best," << total.seconds - total.spared << '\n';
    }
    std::cout << "memory," << peak_bytes() - before << '\n';
}

skim::SketchAnalysis labels_of(const std::vector<std::int32_t>& types, const std::vector<Index>& rows) {
    skim::SketchAnalysis analysis{{{}}};
    for (const Index row : rows) {
        analysis.labels[0].push_back(std::to_string(types[row]));
    }
    return analysis;
}

void time_analysis(const std::string& feature, const skim::Cells& cells, const Settings& settings) {
    const auto types = load<std::int32_t>(settings.at("types"), cells.rows());
    const skim::SketchResult picks = skim::sketch(cells, settings.number("size"));
    const auto evaluate = [&](const skim::Execution& execution) {
        return skim::evaluate(cells, picks, {types, 0, execution.threads, execution.progress});
    };
    if (feature == "project") {
        const skim::SketchAnalysis analysis = labels_of(types, picks.indices);
        measure(settings, [&](const auto& how) { (void)skim::project(cells, picks.indices, analysis, {}, how); });
    } else if (feature == "evaluate") {
        measure(settings, evaluate);
    } else {
        const skim::Evaluation evaluation = evaluate({});
        const std::vector<std::string> levels(std::ranges::max(types) + 1, "type");
        const skim::ReportOptions options{.labels = {{"type", types, levels}}};
        measure(settings, [&](const auto& /*how*/) { (void)skim::report(cells, evaluation, options); });
    }
}

void time_method(const std::string& method, const skim::Cells& cells, const Settings& settings) {
    skim::SketchOptions options{.method = skim::method_named(method)};
    if (settings.contains("groups")) {
        options.groups.labels = load<std::int32_t>(settings.at("groups"), cells.rows());
    }
    measure(settings, [&](const skim::Execution& how) {
        options.threads = how.threads;
        options.progress = how.progress;
        (void)skim::sketch(cells, settings.number("size"), options);
    });
    if (settings.contains("feedback")) {
        const skim::SketchResult result = skim::sketch(cells, settings.number("size"), {.keep_feedback = true});
        save(settings.at("feedback"), result.feedback.data(), result.feedback.size());
        save(settings.at("clusters"), result.cluster.data(), cells.rows());
    }
}

template <typename Scalar>
void time_on_matrix(const std::string& feature, const Settings& settings) {
    const Index rows = settings.number("rows");
    const Index cols = settings.number("columns");
    const auto values = load<Scalar>(settings.at("input"), rows * cols);
    const bool by_row = settings.at("order") == "C";
    const skim::Cells cells = skim::Block{values.data(), rows, cols, by_row ? cols : 1, by_row ? 1 : rows};
    const bool is_analysis = feature == "project" || feature == "evaluate" || feature == "report";
    (is_analysis ? time_analysis : time_method)(feature, cells, settings);
}

/// From opening the file to the result.
void time_on_file(const std::string& feature, const Settings& settings) {
    const Index size = settings.number("size");
    measure(settings, [&](const skim::Execution& how) {
        const skim::io::Dataset data = skim::io::open(settings.at("input"), {}, how);
        if (data.embedding) {
            (void)skim::moments(*data.embedding, how);
            return;
        }
        const skim::Counts& counts = data.counts.value();
        const skim::Normalisation raw{.done = false};
        if (feature == "read") {
            (void)skim::detail::sum_genes(counts, how);
        } else if (feature == "pca") {
            (void)skim::pca(counts, {.components = settings.number("columns"), .normalisation = raw}, how);
        } else if (feature == "counts-leverage") {
            (void)skim::leverage(counts, {.genes = {.count = 2000}, .normalisation = raw}, how);
        } else {
            const std::vector<Index> rows = skim::uniform({skim::all_rows(counts.rows()), size}).indices;
            skim::PcaOptions options = skim::sketch_pca_options();
            options.normalisation = raw;
            const auto types = load<std::int32_t>(settings.at("types"), counts.rows());
            (void)skim::project(counts, rows, labels_of(types, rows), {}, options, how);
        }
    });
}

}  // namespace

int main(int argc, char** argv) try {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    const std::string& feature = arguments.at(0);
    Settings settings;
    for (const std::string& pair : std::span(arguments).subspan(1)) {
        settings[pair.substr(0, pair.find('='))] = pair.substr(pair.find('=') + 1);
    }
    if (feature == "limits") {
        std::cout << "products," << benchmark::products_a_second() << "\nbytes," << benchmark::bytes_a_second() << '\n';
    } else if (feature == "read" || feature == "pca" || feature.starts_with("counts-")) {
        time_on_file(feature, settings);
    } else {
        (settings.at("dtype") == "float64" ? time_on_matrix<double> : time_on_matrix<float>)(feature, settings);
    }
    return 0;
} catch (const std::exception& error) {
    std::cerr << "time_feature: " << error.what() << '\n';
    return 1;
}
