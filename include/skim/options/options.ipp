#include "skim/options.hpp"

#include <stdexcept>
#include <string>
#include <string_view>

#include "skim/core/parallel.hpp"

namespace skim {

SKIM_API void SketchOptions::check() const {
    detail::check_range("`threads`", threads, 0, detail::max_threads);
    for (const MethodEntry& entry : methods()) {
        check_ranges(entry.table(const_cast<SketchOptions&>(*this)));  // Only read.
    }
    autoencoder.check();
    leverage.check();
    pca.check();
    groups.check();
}

SKIM_API MethodEntry method_entry(Method method) {
    for (const MethodEntry& entry : methods()) {
        if (entry.method == method) {
            return entry;
        }
    }
    throw std::invalid_argument("the method is none of skim::Method's");
}

SKIM_API Method method_named(std::string_view name) {
    std::string names;
    for (const MethodEntry& entry : methods()) {
        if (entry.name == name) {
            return entry.method;
        }
        names += detail::message(names.empty() ? "" : ", ", entry.name);
    }
    throw std::invalid_argument(detail::message("the method must be one of ", names, ", but is '", name, "'"));
}

}  // namespace skim
