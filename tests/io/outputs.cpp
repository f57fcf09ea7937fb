#include "skim/io/system/outputs.hpp"

#include "io/files.hpp"
#include "skim/io/text/csv_writer.hpp"

using skim::io::OutputKind;

TEST_CASE("CSV keeps text as text and numbers exact") {
    const skim::test::Folder folder;
    skim::io::Outputs outputs;
    using skim::io::column;
    skim::io::write_table(
        outputs.add(folder / "out.csv"),
        {column("a,b", [](skim::Index) { return 0.1 + 0.2; }), column("5\"", [](skim::Index) { return 0.1F; }),
         column("x\ny", [](skim::Index) { return -7; }), column(" a", [](skim::Index) { return NAN; }),
         column("", [](skim::Index) { return "plain"; })},
        1);
    outputs.commit();
    CHECK(folder.read("out.csv") == "\"a,b\",\"5\"\"\",\"x\ny\",\" a\",\n0.30000000000000004,0.1,-7,,plain\n");
}

TEST_CASE("a long table is written in order by any number of threads, zipped or not") {
    const skim::test::Folder folder;
    const std::string name = GENERATE("out.tsv", "out.TSV.gz");
    const int threads = GENERATE(1, 3);
    constexpr skim::Index rows = 5000;
    const std::vector columns(300, skim::io::column("a", [](skim::Index row) { return row % 7; }));
    skim::io::Outputs outputs;
    skim::io::write_table(outputs.add(folder / name), columns, rows, {threads});
    outputs.commit();

    std::string expected;
    for (skim::Index row = -1; row < rows; ++row) {
        for (std::size_t left = columns.size(); left > 0; --left) {
            expected += {row < 0 ? 'a' : static_cast<char>('0' + row % 7), left > 1 ? '\t' : '\n'};
        }
    }
    CHECK(folder.read(name).starts_with(name == "out.tsv" ? "a\t" : "\x1F\x8B"));
    CHECK((skim::io::InputStream(folder / name).peek(expected.size() + 1) == expected));
}

TEST_CASE("files and folders written by path appear together or not at all") {
    const skim::test::Folder folder;
    folder.write("data.h5", "old");
    const std::string ending = GENERATE("committed", "abandoned", "obstructed");
    {
        skim::io::Outputs outputs;
        std::ofstream(outputs.add(folder / "data.h5", OutputKind::file).staged_path()) << "new";
        const auto staged = outputs.add(folder / "tenx/", OutputKind::folder).staged_path();
        std::filesystem::create_directory(staged);
        std::ofstream(staged / "matrix.mtx") << "counts";
        CHECK(folder.read("data.h5") == "old");

        if (ending == "committed") {
            outputs.commit();
        } else if (ending == "obstructed") {
            folder.write("tenx", "in the way");
            CHECK_THROWS_AS(outputs.commit(), skim::io::FileError);
        }
    }
    CHECK(folder.read("data.h5") == (ending == "committed" ? "new" : "old"));
    CHECK(folder.read("tenx/matrix.mtx") == (ending == "committed" ? "counts" : ""));
    CHECK(folder.entries() == (ending == "abandoned" ? 1 : 2));
}

TEST_CASE("an output must suit its target") {
    const skim::test::Folder folder;
    folder.write("precious", "data");
    skim::io::Outputs outputs;
    CHECK_THROWS_WITH(outputs.add(folder / "", OutputKind::folder), ContainsSubstring("not an empty folder"));
    CHECK_THROWS_WITH(outputs.add("-", OutputKind::file), ContainsSubstring("pipe"));
}
