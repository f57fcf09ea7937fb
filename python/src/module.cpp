#include <omp.h>

#include "binding.hpp"
#include "skim/core/given_options.hpp"
#include "skim/version.hpp"

NB_MODULE(_core, module) {
    // Objects that a notebook still holds at exit are no leak.
    nanobind::set_leak_warnings(false);
    nanobind::register_exception_translator([](const std::exception_ptr& error, void* /*payload*/) {
        try {
            std::rethrow_exception(error);
        } catch (const skim::WrongOption& wrong) {
            PyErr_SetString(PyExc_TypeError, wrong.what());
        }
    });
    module.attr("version") = std::string(skim::version);
    module.def("release_threads", [] { omp_pause_resource_all(omp_pause_soft); });
    skim::python::bind_matrices(module);
    skim::python::bind_rules(module);
    skim::python::bind_sketch(module);
    skim::python::bind_preprocess(module);
    skim::python::bind_summary(module);
    skim::python::bind_project(module);
    skim::python::bind_evaluate(module);
    skim::python::bind_blocks(module);
}
