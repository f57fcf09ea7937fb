#pragma once

// Reading and writing files. Link `skim::io`.

#include "skim/io/annotation.hpp"
#include "skim/io/cell_tables.hpp"
#include "skim/io/csv_writer.hpp"
#include "skim/io/dataset.hpp"
#include "skim/io/error.hpp"
#include "skim/io/input_stream.hpp"
#include "skim/io/lists.hpp"
#include "skim/io/names.hpp"
#include "skim/io/open.hpp"
#include "skim/io/outputs.hpp"
#include "skim/io/projection.hpp"
#include "skim/io/result_tables.hpp"
#include "skim/io/signals.hpp"
#include "skim/io/subset.hpp"
#include "skim/io/text_matrix.hpp"
#include "skim/io/text_options.hpp"
#include "skim/io/text_table.hpp"
