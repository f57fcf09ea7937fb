#pragma once

// The tables that the command writes. `names` are those of the input's cells or genes, and may be empty.

#include <span>

#include "skim/core/execution.hpp"
#include "skim/io/array/names.hpp"
#include "skim/io/system/io_api.hpp"
#include "skim/io/system/outputs.hpp"
#include "skim/methods/sketch_result.hpp"
#include "skim/preprocess/pca_model.hpp"

namespace skim::io {

/// Writes `index,cell,weight`, one row a pick.
SKIM_IO_API void write_sketch(Output& output, const Selection& sketch, const Names& names,
                              const Execution& execution = {});

/// Writes `index,cell,selected,filtered` and the method's own columns, one row for each of `cells` cells.
SKIM_IO_API void write_details(Output& output, const SketchResult& sketch, Index cells, const Names& names,
                               const Execution& execution = {});

/// Writes `cell,leverage`, one row a cell.
SKIM_IO_API void write_leverage(Output& output, std::span<const double> scores, const Names& names,
                                const Execution& execution = {});

/// Writes `cell,PC1,...`, one row a cell.
SKIM_IO_API void write_pcs(Output& output, const RowMatrix<float>& embedding, const Names& names,
                           const Execution& execution = {});

/// Writes `gene,mean,deviation,PC1,...`, one row a gene of the model.
SKIM_IO_API void write_loadings(Output& output, const PcaModel& model, const Names& names,
                                const Execution& execution = {});

}  // namespace skim::io

#if !defined(SKIM_IO_COMPILED)
#include "skim/io/result_tables.ipp"
#endif
