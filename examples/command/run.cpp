#include "run.hpp"

#include <hdf5.h>
#include <filesystem>
#include <future>

#include "options.hpp"

namespace skim::cli {
namespace {

std::vector<std::string> with_named_inputs(std::vector<std::string> inputs) {
    inputs.insert(inputs.end(), call().inputs.begin(), call().inputs.end());
    refuse_if(std::ranges::count(inputs, "-") > 1, "only one file can come from standard input");
    return inputs;
}

/// Starts OpenMP's threads now, after a trial, since it ends the program if it cannot.
void start_threads(int count) {
    try {
        std::vector<std::future<void>> trial;
        while (std::ssize(trial) + 1 < count) {
            trial.push_back(std::async(std::launch::async, [] {}));
        }
    } catch (const std::system_error&) {
        throw std::runtime_error(message("out of memory or processes for ", count, " threads; see --threads"));
    }
    detail::parallel_for(count, 1, {count}, "", [](const detail::Chunk& /*chunk*/) {});
}

}  // namespace

OptionGroup CommonArguments::options() {
    const auto set_threads = [this](const std::string& value) {
        threads = parse_number<int>(value);
        check_usage([this] { detail::check_range("the number of threads", threads, 0, detail::max_threads); });
    };
    return {"General",
            {text("-o,--output", "FILE", output, "Write the result here instead of to standard output"),
             number("--seed", "S", seed, "The same seed gives the same result"),
             {"--threads", "T", "Threads to use; it never changes the result [all cores]", set_threads},
             flag("-q,--quiet", quiet, "Print nothing but errors on standard error")}};
}

Run::Run(const CommonArguments& common, std::vector<std::string> inputs)
    : threads(common.threads), outputs(with_named_inputs(std::move(inputs))), console(common.quiet) {
    H5dont_atexit();  // After a failed write, such as to a full disk, HDF5 1.10 crashes in its own clean-up.
    start_threads(detail::thread_count({threads}));
}

io::Output* Run::add_text(const std::string& path) {
    if (path.empty()) {
        return nullptr;
    }
    io::Output& output = outputs.add(path);
    refuse_if(io::detail::stem_of(path, {"h5ad", "h5", "npy", "mtx", "rds", "xlsx"}).has_value(),
              path + " would hold text, whatever its ending; for the picked cells' data, use skim sketch --subset");
    return &output;
}

io::Output* Run::add_h5ad(const std::string& path) {
    if (path.empty()) {
        return nullptr;
    }
    refuse_if(
        !io::detail::folded(std::filesystem::path(path).extension().string()).ends_with("h5ad"),
        path == "-" ? "name the h5ad to write with -o" : path + " would hold an h5ad, so its name must end in .h5ad");
    return &outputs.add(path, io::OutputKind::file);
}

}  // namespace skim::cli
