#pragma once

// All of the core library. The file readers and writers are in <skim/io.hpp>.

#include "skim/evaluate.hpp"
#include "skim/leverage.hpp"
#include "skim/preprocess.hpp"
#include "skim/project.hpp"
#include "skim/report.hpp"
#include "skim/sketch.hpp"
#include "skim/summary.hpp"
#include "skim/version.hpp"
