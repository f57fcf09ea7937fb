#include "method_options.hpp"

#include "options.hpp"

namespace skim::cli {
namespace {

std::vector<Option> skim_hyperparameters(SketchOptions& options) {
    AutoencoderOptions& training = options.autoencoder;
    return {number("--clusters", "K", options.kmeans.clusters, "k-means clusters; 0 is 100 to 400, by cell count"),
            number("--filter-ratio", "R", options.filter.ratio, "Share of cells left out, those whose loss fell least"),
            {"--plain-filter", "", "Filter as the paper does, without sparing rare types",
             [&options](const std::string& /*value*/) { options.filter.guard = false; }},
            number("--latent", "N", training.latent, "Units in the autoencoder's bottleneck"),
            number("--epochs", "N", training.epochs, "Passes of training"),
            number("--stride", "N", training.stride, "Record losses after every N-th epoch"),
            number("--batches", "N", training.batches, "Mini-batches in an epoch"),
            number("--learning-rate", "X", training.learning_rate, "Adam's step size"),
            number("--beta1", "X", training.beta1, "Adam's decay of the mean gradient"),
            number("--beta2", "X", training.beta2, "Adam's decay of the mean squared gradient"),
            number("--epsilon", "X", training.epsilon, "Adam's guard against division by zero"),
            number("--kmeans-rounds", "N", options.kmeans.rounds, "Rounds of k-means"),
            number("--kmeans-sample", "N", options.kmeans.sample_per_cluster, "Cells a cluster that k-means fits on")};
}

}  // namespace

OptionGroup MethodArguments::options(SketchOptions& target) {
    OptionGroup group{"Tuning (of the skim method, unless another is named)", {}};
    const auto add = [&](Method method, std::vector<Option> options) {
        for (Option& option : options) {
            option.set = [this, method, name = option.names, set = option.set](const std::string& value) {
                given_.emplace_back(method, name);
                set(value);
            };
            group.options.push_back(std::move(option));
        }
    };
    add(Method::skim, skim_hyperparameters(target));
    add(Method::refined,
        {number("--refine-rounds", "N", target.refined.rounds, "refined: rounds of k-means"),
         number("--group-picks", "N", target.refined.group_picks, "refined: the most picks in a coarse group")});
    add(Method::treehopper,
        {number("--part-size", "CELLS", target.treehopper.part_size, "treehopper: the most cells in a part")});
    add(Method::scsampler,
        {number("--splits", "B", target.scsampler.splits, "scsampler: random blocks that are sampled apart")});
    return group;
}

void MethodArguments::check(Method method) const {
    for (const auto& [owner, name] : given_) {
        refuse_if(owner != method, name + " tunes another method than the one in use; see --method");
    }
}

}  // namespace skim::cli
