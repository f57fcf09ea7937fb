#pragma once

// What the parts of the module share: arrays in and out, and running the library without the GIL.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <chrono>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "skim/core/cells.hpp"
#include "skim/core/counts.hpp"
#include "skim/core/execution.hpp"

namespace skim::python {

namespace nb = nanobind;

void bind_matrices(nb::module_& module);
void bind_rules(nb::module_& module);
void bind_sketch(nb::module_& module);
void bind_preprocess(nb::module_& module);
void bind_summary(nb::module_& module);
void bind_project(nb::module_& module);
void bind_evaluate(nb::module_& module);
void bind_blocks(nb::module_& module);

/// Arrays as arguments. One of another type or layout is converted.
template <typename Value>
using Vector = nb::ndarray<const Value, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <typename Value>
using Matrix = nb::ndarray<const Value, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

template <typename Value>
[[nodiscard]] std::span<const Value> span_of(const Vector<Value>& array) {
    return {array.data(), array.size()};
}

template <typename Value>
[[nodiscard]] std::vector<Value> vector_of(nb::handle object) {
    const auto array = nb::cast<Vector<Value>>(object);
    return {array.data(), array.data() + array.size()};
}

template <typename Value>
[[nodiscard]] RowMatrix<Value> matrix_of(nb::handle object) {
    const auto array = nb::cast<Matrix<Value>>(object);
    return Eigen::Map<const RowMatrix<Value>>(array.data(), static_cast<Index>(array.shape(0)),
                                              static_cast<Index>(array.shape(1)));
}

/// A numpy array that takes over the memory of a vector or a `RowMatrix`.
template <typename Values>
[[nodiscard]] nb::object to_numpy(Values values) {
    using Array = nb::ndarray<nb::numpy, typename Values::value_type>;
    auto held = std::make_unique<Values>(std::move(values));
    const nb::capsule owner(held.get(), [](void* pointer) noexcept { delete static_cast<Values*>(pointer); });
    Values& kept = *held.release();
    if constexpr (requires { kept.cols(); }) {
        return nb::cast(
            Array(kept.data(), {static_cast<std::size_t>(kept.rows()), static_cast<std::size_t>(kept.cols())}, owner));
    } else {
        return nb::cast(Array(kept.data(), {kept.size()}, owner));
    }
}

/// An `Execution` that heeds Ctrl-C and calls `listener(stage, done, total)`, which may be None and must outlive it.
/// It takes the GIL at most every 50 ms, as another Python thread may hold that for long.
[[nodiscard]] inline Execution execution_for(int threads, nb::handle listener) {
    using Clock = std::chrono::steady_clock;
    const auto last = std::make_shared<Clock::time_point>(Clock::now());
    return {threads, [listener, last](const Progress& progress) {
                if (Clock::now() - *last >= std::chrono::milliseconds(50)) {
                    const nb::gil_scoped_acquire gil;
                    if (PyErr_CheckSignals() != 0) {
                        throw nb::python_error();
                    }
                    if (!listener.is_none()) {
                        listener(progress.stage, progress.done, progress.total);
                    }
                    *last = Clock::now();
                }
                return true;
            }};
}

template <typename Work>
[[nodiscard]] auto without_gil(const Work& work) {
    const nb::gil_scoped_release released;
    return work();
}

template <typename Work>
[[nodiscard]] auto with_gil(const Work& work) {
    const nb::gil_scoped_acquire held;
    return work();
}

}  // namespace skim::python
