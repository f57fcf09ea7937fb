// The two forms of the library. A public header declares its functions with `SKIM_API`, and the `.ipp` file of the
// same name defines them. By default the header includes that file. With `SKIM_COMPILED`, which the CMake target
// `skim::compiled` sets, it does not: each `.ipp` file is then a source file of that target.

#pragma once

#include <Eigen/Core>

#define SKIM_QUOTE(text) #text
#define SKIM_VALUE_OF(macro) SKIM_QUOTE(macro)

/// Eigen's allocator follows `-march`, so a program built with another one than a compiled target would corrupt its
/// heap. With this in the functions' names, it fails to link instead.
#define SKIM_LINKED __attribute__((abi_tag("eigen_aligned_to_" SKIM_VALUE_OF(EIGEN_DEFAULT_ALIGN_BYTES))))

#if defined(SKIM_COMPILED)
#define SKIM_API SKIM_LINKED
#else
#define SKIM_API inline
#endif
