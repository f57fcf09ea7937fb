// The two forms of io, which are those of core/api.hpp. The CMake target `skim::io_compiled` sets `SKIM_IO_COMPILED`.

#pragma once

#include "skim/core/api.hpp"

#if defined(SKIM_IO_COMPILED)
#define SKIM_IO_API SKIM_LINKED
#else
#define SKIM_IO_API inline
#endif
