#pragma once

// Reading and writing files. Link `skim::io`, or `skim::io_compiled` to have the readers compiled once.
//
// The folders of io/, lowest first: system, array, text, dataset, numpy, hdf5, tenx, anndata.
// Each includes only those before it, and the entry points at the top of io/ may include all.

#include "skim/io/array/names.hpp"
#include "skim/io/cell_tables.hpp"
#include "skim/io/dataset/annotation.hpp"
#include "skim/io/dataset/dataset.hpp"
#include "skim/io/lists.hpp"
#include "skim/io/open.hpp"
#include "skim/io/projection_tables.hpp"
#include "skim/io/result_tables.hpp"
#include "skim/io/stored_sketch.hpp"
#include "skim/io/subset.hpp"
#include "skim/io/system/file_error.hpp"
#include "skim/io/system/input_stream.hpp"
#include "skim/io/system/outputs.hpp"
#include "skim/io/system/signals.hpp"
#include "skim/io/text/csv_writer.hpp"
#include "skim/io/text/text_matrix.hpp"
#include "skim/io/text/text_options.hpp"
#include "skim/io/text/text_table.hpp"
