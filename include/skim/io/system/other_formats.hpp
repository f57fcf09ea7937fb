#pragma once

// Formats that people have and skim does not read, each with the way to use it.

#include <filesystem>
#include <string>
#include <string_view>

#include "skim/io/system/paths.hpp"

namespace skim::io::detail {

[[noreturn]] inline void refuse_format(std::string_view file, std::string_view format, std::string_view way) {
    throw FileError(file, "this is ", format, ", which skim does not read; ", way);
}

/// Throws if the input at `path`, whose bytes begin with `start` once unzipped, is of such a format.
inline void refuse_other_format(const std::string& path, std::string_view name, std::string_view start) {
    using namespace std::string_view_literals;
    const auto holds = [&](const char* file) {
        std::error_code error;
        return std::filesystem::exists(std::filesystem::path(path) / file, error);
    };
    const bool is_zip = start.starts_with("PK\3\4");
    if (stem_of(path, {"rds", "rda", "rdata", "qs", "h5seurat"}) || start.starts_with("X\n\0\0\0"sv) ||
        start.starts_with("RDX3\n")) {
        refuse_format(name, "an R object (rds)",
                      "in R, save its PCs by write.csv(Embeddings(object, 'pca'), 'pcs.csv'), with reducedDim for a "
                      "SingleCellExperiment, or its counts by DropletUtils::write10xCounts");
    }
    if (holds(".zgroup") || holds("zarr.json") || (is_zip && path.ends_with(".zarr.zip"))) {
        refuse_format(name, "a zarr store",
                      "in Python, give anndata.read_zarr(path) to skim.pp.sketch, or save it by write_h5ad");
    }
    if (holds("storage_order") && holds("idxptr")) {
        refuse_format(name, "a BPCells matrix",
                      "in R, save it by write_matrix_10x_hdf5(open_matrix_dir(path), 'counts.h5')");
    }
    if (start.size() > 262 && start.substr(257, 5) == "ustar" && start.find('\0') != npos) {
        refuse_format(name, "a tar archive", "unpack it by tar -xf, and give the folder");
    }
    if (is_zip && stem_of(path, {"npz"})) {
        refuse_format(name, "an npz archive", "save the matrix by numpy.save or scipy.io.mmwrite");
    }
    if ((is_zip && stem_of(path, {"zip"})) || (start.starts_with("BZh") && start.substr(3).find("1AY&SY") == 1) ||
        start.starts_with("\xFD"
                          "7zXZ") ||
        start.starts_with("\x28\xB5\x2F\xFD")) {
        refuse_format(name, "packed by zip, bzip2, xz or zstd", "unpack it first");
    }
}

}  // namespace skim::io::detail
