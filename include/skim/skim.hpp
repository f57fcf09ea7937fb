#pragma once

// The core library. Graphs and pooling are in <skim/summary.hpp>, and files in <skim/io.hpp>.

#include "skim/evaluate.hpp"
#include "skim/leverage.hpp"
#include "skim/preprocess.hpp"
#include "skim/project.hpp"
#include "skim/report.hpp"
#include "skim/sketch.hpp"
#include "skim/version.hpp"
