// `Cells` and `Counts` over Python's matrices, in memory or read on demand.

#include <variant>

#include "binding.hpp"
#include "skim/core/counts_in_memory.hpp"

namespace skim::python {
namespace {

using Strided = nb::ndarray<nb::ro, nb::ndim<2>, nb::device::cpu>;
using AnyVector = nb::ndarray<nb::ro, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Calls `visit` with the array's data as a pointer to whichever of the types it holds.
template <typename Value, typename... Others, typename Array, typename Visit>
auto with_data(const Array& array, const Visit& visit) {
    if (array.dtype() == nb::dtype<Value>()) {
        return visit(static_cast<const Value*>(array.data()));
    }
    if constexpr (sizeof...(Others) > 0) {
        return with_data<Others...>(array, visit);
    } else {
        throw nb::type_error("the array's type of number is not one that skim reads");
    }
}

Block block_of(const Strided& array) {
    return with_data<float, double>(array, [&](const auto* values) {
        return Block{values, static_cast<Index>(array.shape(0)), static_cast<Index>(array.shape(1)), array.stride(0),
                     array.stride(1)};
    });
}

/// Refers to the array, so whatever is made from it must keep it alive.
Cells cells_in_memory(const Strided& array) {
    return block_of(array);
}

template <typename Value>
Block hold(const Value* values, Index rows, Index cols, std::vector<Value>& buffer) {
    buffer.assign(values, values + rows * cols);
    return {buffer.data(), rows, cols, cols, 1};
}

/// `read(first, count)` gives a C-ordered array. It is shared, because threads without the GIL copy readers.
Cells cells_on_demand(Index rows, Index cols, const nb::callable& read) {
    return {rows, cols, [cols, read = std::make_shared<nb::callable>(read)](Index first, Index count, BlockBuffer& to) {
                const auto array = with_gil([&] { return nb::cast<Strided>((*read)(first, count)); });
                const Block block = block_of(array);
                detail::check_range("the number of cells read", block.rows, count, count);
                detail::check_range("the number of columns read", block.cols, cols, cols);
                const auto* floats = std::get_if<const float*>(&block.data);
                return floats != nullptr ? hold(*floats, count, cols, to.floats)
                                         : hold(std::get<const double*>(block.data), count, cols, to.doubles);
            }};
}

Counts counts_in_memory(Index cols, const Vector<Index>& offsets, const AnyVector& genes, const AnyVector& values) {
    const Counts view = with_data<std::int32_t, Index>(genes, [&](const auto* gene_data) {
        return with_data<float, double, std::int32_t, Index>(values, [&](const auto* value_data) {
            return counts_from_csr(cols, span_of(offsets), std::span(gene_data, genes.size()),
                                   std::span(value_data, values.size()));
        });
    });
    return {view.rows(), cols, [view, offsets, genes, values](Index first, Index count, SparseBuffer& buffer) {
                return view.read(first, count, buffer);
            }};
}

/// `read(first, count)` gives those cells as `Counts` in memory.
Counts counts_on_demand(Index rows, Index cols, const nb::callable& read) {
    return {rows, cols,
            [cols, read = std::make_shared<nb::callable>(read)](Index first, Index count, SparseBuffer& to) {
                const Counts part = with_gil([&] { return nb::cast<Counts>((*read)(first, count)); });
                detail::check_range("the number of cells read", part.rows(), count, count);
                detail::check_range("the number of genes read", part.cols(), cols, cols);
                try {
                    return part.read(0, count, to);  // Counts in memory always fill the buffer.
                } catch (const std::invalid_argument& error) {
                    throw std::invalid_argument(
                        detail::message("in the block that starts at cell ", first, ", ", error.what()));
                }
            }};
}

}  // namespace

void bind_matrices(nb::module_& module) {
    nb::class_<Cells>(module, "Cells").def_prop_ro("rows", &Cells::rows).def_prop_ro("cols", &Cells::cols);
    nb::class_<Counts>(module, "Counts").def_prop_ro("rows", &Counts::rows).def_prop_ro("cols", &Counts::cols);
    module.def("cells_in_memory", cells_in_memory, nb::keep_alive<0, 1>());
    module.def("cells_on_demand", cells_on_demand);
    module.def("counts_in_memory", counts_in_memory);
    module.def("counts_on_demand", counts_on_demand);
    module.def("counts_from_dense", counts_from_dense, nb::keep_alive<0, 1>());
}

}  // namespace skim::python
