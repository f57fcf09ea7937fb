#pragma once

// Fills the library's option structs from keyword arguments, so that defaults and ranges are stated only in C++.

#include <string>
#include <type_traits>

#include "binding.hpp"
#include "skim/leverage/leverage_options.hpp"
#include "skim/preprocess/pca_options.hpp"

namespace skim::python {

/// Keyword arguments. None stands for the default.
class Keywords {
public:
    explicit Keywords(nb::dict given) : given_(std::move(given)) {}

    template <typename Value>
    void read(const char* name, Value& value) {
        known_.append(name);
        if (!given_.contains(name) || given_[name].is_none()) {
            return;
        }
        const nb::object object = given_[name];
        if constexpr (std::is_same_v<Value, std::vector<Index>>) {
            value = vector_of<Index>(object);
        } else if (!nb::try_cast(object, value)) {
            const char* kind = std::is_same_v<Value, bool> ? "True or False"
                               : std::is_integral_v<Value> ? "a whole number in range"
                                                           : "a number";
            throw nb::type_error(
                detail::message(name, " must be ", kind, ", but is ", nb::repr(object).c_str()).c_str());
        }
    }

    /// Refuses any keyword that was not read, since it would have no effect on `what`.
    void finish(std::string_view what) const {
        for (const auto& [name, value] : given_) {
            if (!value.is_none() && !nb::cast<bool>(known_.attr("__contains__")(name))) {
                const nb::str list(nb::str(", ").attr("join")(known_));
                throw nb::type_error(detail::message(nb::repr(name).c_str(), " is not an option of ", what,
                                                     known_.empty() ? "" : "; its options are ", list.c_str())
                                         .c_str());
            }
        }
    }

private:
    nb::dict given_;
    nb::list known_;
};

inline void read_genes(Keywords& keywords, GeneOptions& genes, Normalisation& normalisation) {
    keywords.read("genes", genes.count);
    keywords.read("features", genes.list);
    keywords.read("span", genes.span);
    keywords.read("total", normalisation.total);
    keywords.read("normalised", normalisation.done.emplace());  // The package has judged the values.
}

inline void read_pca(Keywords& keywords, PcaOptions& options) {
    keywords.read("components", options.components);
    keywords.read("clip", options.clip);
    read_genes(keywords, options.genes, options.normalisation);
}

inline void read_leverage(Keywords& keywords, LeverageOptions& options, bool on_counts) {
    keywords.read("estimate", options.estimate);
    if (options.estimate) {
        keywords.read("buckets", options.buckets);
        keywords.read("distortion", options.distortion);
    } else {
        keywords.read("rank", options.rank);
    }
    if (on_counts) {
        read_genes(keywords, options.genes, options.normalisation);
    }
}

}  // namespace skim::python
