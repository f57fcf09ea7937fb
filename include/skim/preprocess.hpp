#pragma once

// From counts to principal components.

#include "skim/core/counts_in_memory.hpp"
#include "skim/preprocess/cell_filter.hpp"
#include "skim/preprocess/normalise.hpp"
#include "skim/preprocess/pca.hpp"
#include "skim/preprocess/pca_options.hpp"
#include "skim/preprocess/variable_genes.hpp"
