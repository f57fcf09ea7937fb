#include <hdf5.h>

#include <numeric>

#include "io/files.hpp"
#include "skim/io/hdf5/h5_numbers.hpp"
#include "skim/io/hdf5/h5_writer.hpp"
#include "skim/io/open.hpp"

TEST_CASE("a program's own handler of HDF5's errors stays, and hears nothing of skim's") {
    H5E_auto2_t usual = nullptr;
    void* usual_data = nullptr;
    H5Eget_auto2(H5E_DEFAULT, &usual, &usual_data);
    int errors = 0;
    H5Eset_auto2(
        H5E_DEFAULT, [](hid_t /*stack*/, void* count) { return ++*static_cast<int*>(count); }, &errors);

    const skim::test::Folder folder;
    const std::string path = folder.write("cut.h5ad", "\x89HDF\r\n\x1A\n");
    CHECK_THROWS_AS(skim::io::open(path), skim::io::FileError);
    CHECK(errors == 0);
    CHECK(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT) < 0);
    CHECK(errors == 1);
    H5Eset_auto2(H5E_DEFAULT, usual, usual_data);
}

TEST_CASE("the LZF filter that skim may add also packs") {
    using namespace skim::io::detail;
    const skim::test::Folder folder;
    std::vector<std::int32_t> values(10'000, 7);
    std::iota(values.begin(), values.begin() + 100, 0);
    REQUIRE(has_filter(lzf_filter));
    {
        const H5Target root{H5Fcreate((folder / "own.h5").c_str(), H5F_ACC_EXCL, H5P_DEFAULT, H5P_DEFAULT), "own.h5"};
        const H5Id properties = H5Pcreate(H5P_DATASET_CREATE);
        const hsize_t chunk = 4000;
        H5Pset_chunk(properties, 1, &chunk);
        H5Pset_filter(properties, lzf_filter, H5Z_FLAG_MANDATORY, 0, nullptr);
        root.dataset("values", H5T_NATIVE_INT32, space_of({std::ssize(values)}), properties)
            .write_rows(0, std::ssize(values), H5T_NATIVE_INT32, values.data());
    }
    const H5Array array(H5Node(std::make_shared<const H5File>(folder / "own.h5", "own.h5")).at("values"));
    CHECK(H5Dget_storage_size(array.node.id) < 4000);
    CHECK(read_all<std::int32_t>(array) == values);
}
