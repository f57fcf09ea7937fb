// Both ends of a sketch over many machines: the scheduler that python/skim/_dask.py implements, and the workers' calls.

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "binding.hpp"
#include "skim/distributed.hpp"

namespace skim::python {
namespace {

std::string_view view_of(const nb::bytes& bytes) {
    return {bytes.c_str(), bytes.size()};
}

nb::bytes bytes_of(std::string_view text) {
    return nb::bytes(text.data(), text.size());
}

/// Calls the methods of the same names of a Python object.
class PythonScheduler final : public Scheduler {
public:
    explicit PythonScheduler(nb::object blocks) : blocks_(std::move(blocks)) {}

    ~PythonScheduler() override {
        const nb::gil_scoped_acquire gil;
        blocks_.reset();
    }

    void run(std::string_view stage, const std::string& pass, std::optional<std::span<const Index>> rows,
             const std::function<void(std::string_view)>& take) override {
        const nb::gil_scoped_acquire gil;
        using View = nb::ndarray<nb::numpy, const Index>;  // Valid during the call only.
        const nb::object listed =
            rows ? nb::cast(View(rows->data(), {rows->size()}), nb::rv_policy::reference) : nb::none();
        for (const nb::handle result : blocks_.attr("run")(stage, bytes_of(pass), listed)) {
            take(view_of(nb::cast<nb::bytes>(result)));
        }
    }

    std::shared_ptr<Scheduler> keep(std::string_view stage, const std::string& pass) override {
        const nb::gil_scoped_acquire gil;
        return std::make_shared<PythonScheduler>(blocks_.attr("keep")(stage, bytes_of(pass)));
    }

private:
    nb::object blocks_;
};

Cells cells_in_blocks(Index rows, Index cols, nb::object blocks) {
    return remote_cells(rows, cols, std::make_shared<PythonScheduler>(std::move(blocks)));
}

nb::bytes run_on(const nb::bytes& pass, const Cells& block, Index first_row, const std::optional<Vector<Index>>& rows) {
    const auto listed = rows ? std::optional(span_of(*rows)) : std::nullopt;
    const std::string_view message = view_of(pass);
    return bytes_of(without_gil([&] { return run_block(message, block, first_row, listed); }));
}

nb::object keep_on(const nb::bytes& pass, const Cells& block, Index first_row) {
    const std::string_view message = view_of(pass);
    return to_numpy(without_gil([&] { return keep_block(message, block, first_row); }));
}

}  // namespace

void bind_blocks(nb::module_& module) {
    module.attr("tile_rows") = tile_rows;
    module.def("remote_cells", cells_in_blocks);
    module.def("run_block", run_on, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
    module.def("keep_block", keep_on);
}

}  // namespace skim::python
