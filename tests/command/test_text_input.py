"""A matrix gives the same result however it was saved, or else an error that says what to do."""

import csv
import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


def details(skim, text, *options):
    """Every cell's name and decrement, which changes with any value of the matrix."""
    Path("in.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return skim.table("sketch", "in.txt", "-n", 2, "--method", "skim", "-o", "/dev/null", "--details", "-", *options)


def error(skim, text, *options):
    Path("in.txt").write_bytes(text if isinstance(text, bytes) else text.encode())
    return skim.error("sketch", "in.txt", "-n", 1, *options)


def r_table(frame, sep=" ", decimal="."):
    """As R's write.table: quoted names, and no heading above them."""
    rows = [sep.join(f'"{name}"' for name in frame.columns)]
    for name, *values in frame.itertuples():
        rows.append(sep.join([f'"{name}"', *(str(value).replace(".", decimal) for value in values)]))
    return "\n".join(rows) + "\n"


def savetxt(frame, **options):
    text = io.StringIO()
    np.savetxt(text, frame.to_numpy(), **options)
    return text.getvalue()


def numbered(frame):
    return frame.set_axis(range(frame.shape[1]), axis=1)


NAMED = {
    "no header": lambda f: f.to_csv(header=False),
    "tabs": lambda f: f.to_csv(sep="\t"),
    "semicolons": lambda f: f.to_csv(sep=";"),
    "decimal commas": lambda f: f.to_csv(sep=";", decimal=","),
    "decimal commas, no header": lambda f: f.to_csv(sep=";", decimal=",", header=False),
    "quoted decimal commas": lambda f: f.to_csv(decimal=","),
    "all quoted": lambda f: f.to_csv(quoting=csv.QUOTE_ALL),
    "write.csv": lambda f: f.to_csv(quoting=csv.QUOTE_NONNUMERIC),
    "write.table": r_table,
    "write.table, tabs": lambda f: r_table(f, "\t"),
    "write.table, decimal commas": lambda f: r_table(f, ";", ","),
    "aligned": lambda f: f.to_string(),
    "numeric header": lambda f: numbered(f).to_csv(),
    "numeric header, named index": lambda f: numbered(f).to_csv(index_label="Cell ID"),
    "short numeric header": lambda f: numbered(f).to_csv(index_label=False),
    "row numbers, then names": lambda f: f.reset_index(names="cell").to_csv(),
    "names last": lambda f: f.assign(barcode=f.index).to_csv(index=False),
    "BOM and CRLF": lambda f: "\ufeff" + f.to_csv(lineterminator="\r\n", quoting=csv.QUOTE_NONNUMERIC),
    "CR": lambda f: f.to_csv(lineterminator="\r"),
    "no last line break": lambda f: f.to_csv().rstrip(),
    "blank rows": lambda f: "\n" + f.to_csv(lineterminator="\n\n") + ",,,,\n \n",
    "title": lambda f: "PCs of sample 1\n" + f.to_csv(),
    "padded title": lambda f: "PCs,,,,\n,,,,\n" + f.to_csv(),
    "export notes": lambda f: "Cells,60\nDate,2024-01-02\n\n" + f.to_csv(),
    "comments": lambda f: "# made by a script\n# a, b, c, d, e\n" + f.to_csv(),
    "Excel's hint": lambda f: "sep=;\n" + f.to_csv(sep=";"),
    "spaces and signs": lambda f: f.to_csv(float_format="%+.5f").replace(",", " , "),
    "trailing separator": lambda f: f.to_csv().replace("\n", ",\n"),
    "empty first column": lambda f: "".join("," + line for line in f.to_csv().splitlines(True)),
    "minus signs": lambda f: f.to_csv().replace("-", "\u2212"),
    "annotations": lambda f: f.assign(celltype="T cell", remarks=["", "odd"] * 30).to_csv(),
    "gzip": lambda f: gzip.compress(f.to_csv().encode()),
    "two gzip members": lambda f: gzip.compress(f.to_csv()[:99].encode()) + gzip.compress(f.to_csv()[99:].encode()),
}

UNNAMED = {
    "header": lambda f: f.to_csv(index=False),
    "bare": lambda f: f.to_csv(index=False, header=False),
    "bare, decimal commas": lambda f: f.to_csv(index=False, header=False, sep=";", decimal=","),
    "numeric header": lambda f: numbered(f).to_csv(index=False),
    "row numbers": lambda f: f.reset_index(drop=True).to_csv(),
    "row numbers, numeric header": lambda f: pd.DataFrame(f.to_numpy()).to_csv(),
    "R's row numbers": lambda f: r_table(f.reset_index(drop=True)),
    "savetxt": savetxt,
    "savetxt with a header": lambda f: savetxt(f, header=" ".join(f.columns)),
}


@pytest.mark.parametrize("columns", [2, pytest.param(4, marks=pytest.mark.heavy)])
@pytest.mark.parametrize("form", NAMED)
def test_forms_with_names(skim, pcs, form, columns):
    pcs = pcs.iloc[:, :columns]
    expected = details(skim, pcs.to_csv(index_label="cell"))
    assert list(expected.cell) == list(pcs.index)
    pd.testing.assert_frame_equal(details(skim, NAMED[form](pcs)), expected, check_exact=True)


@pytest.mark.parametrize("columns", [2, pytest.param(4, marks=pytest.mark.heavy)])
@pytest.mark.parametrize("form", UNNAMED)
def test_forms_without_names(skim, pcs, form, columns):
    pcs = pcs.iloc[:, :columns]
    found = details(skim, UNNAMED[form](pcs))
    assert list(found.cell) == [str(i) for i in range(60)]
    assert list(found.decrement) == list(details(skim, pcs.to_csv()).decrement)


@pytest.mark.parametrize("form", ["write.table", "tabs", "no header", "title", "decimal commas", "numeric header"])
def test_one_column(skim, pcs, form):
    pcs = pcs.iloc[:, :1]
    assert details(skim, NAMED[form](pcs)).equals(details(skim, pcs.to_csv(index_label="cell")))


def test_genes_in_rows(skim, pcs):
    assert details(skim, pcs.T.to_csv(sep="\t"), "--genes-in-rows").equals(details(skim, pcs.to_csv()))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_standard_input(skim, pcs_csv, pack):
    done = skim("sketch", "-", "-n", 9, input=pack(pcs_csv.read_bytes()))
    assert done.stdout == skim("sketch", pcs_csv, "-n", 9).stdout
    assert "read 60 cells and 4 columns from standard input" in done.stderr


def test_awkward_names_survive(skim, pcs):
    names = ["a,b", 'say "hi"', "two\nlines", " padded ", "tab\there", "a;b", "007", "NA", "Zellé", "#1", "1e5"]
    pcs.index = names + list(pcs.index[len(names) :])
    assert list(details(skim, pcs.to_csv(quoting=csv.QUOTE_NONNUMERIC)).cell) == list(pcs.index)


@pytest.mark.parametrize("power", [-200, 660])
def test_scales_beyond_float(skim, pcs, power):
    assert details(skim, (pcs * 2.0**power).to_csv()).selected.equals(details(skim, pcs.to_csv()).selected)


@pytest.mark.parametrize("field", ["NA", "nan", "inf", "-Inf", "", "abc", "1.2.3", "1e999", "1e", "0x10", "1 2"])
@pytest.mark.parametrize(
    ("row", "header"), [(0, False), *(pytest.param(row, True, marks=pytest.mark.heavy) for row in (0, 41))]
)
def test_bad_field_is_located(skim, pcs, field, row, header):
    pcs = pcs.astype(object)
    pcs.iloc[row, 2] = field
    assert f"in.txt: line {row + 1 + header}, column 4" in error(skim, pcs.to_csv(header=header))


def test_first_error_is_reported_from_any_chunk(skim):
    rows = [f'"c\n{i}",0.5,{i}.25\n\n' for i in range(60_000)]
    rows[30_000] = rows[59_000] = "c,0.5,oops\n"
    for threads in (1, 3):
        assert "line 90002, column 3 ('b')" in error(skim, "cell,a,b\n" + "".join(rows), "--threads", threads)


BAD = {
    "": "is empty",
    "\n\n": "is empty",
    "cell,PC1,PC2\n": "no rows",
    "a\nb\nc\n": "no columns of numbers",
    "cell,a,b\nc1,1.5,2.5\nc2,1.5\nc3,1.5,2.5\n": "line 3: expected 3 columns",
    "cell,a,b\nc1,1.5,2.5\nc2,1.5,2.5,3.5\nc3,1.5,2.5\n": "line 3: expected 3 columns",
    "c1,1.5\nc2,1.5,2.5,3.5,4.5\nc3,1.5,2.5,3.5,4.5\n": "line 1: expected 5 columns",
    "c1,1.5,2.5\nc2,1.5,2.5,3.5\nc3,1.5,2.5,3.5\n": "line 1: expected 4 columns",
    "c1,NA,NA\nc2,1.5,2.5\nc3,1.5,2.5\n": "line 1, column 2",
    "c1,,,\nc2,1.5,2.5,3.5\nc3,1.5,2.5,3.5\n": "line 1, column 2",
    "NA,1.5\n0.5,2.5\n1.5,3.5\n": "line 1, column 1",
    ",1.5\n0.5,2.5\n1.5,3.5\n": "line 1, column 1",
    "cell,a,b\nc1,x,y\nc2,1.5,2.5\nc3,1.5,2.5\n": "line 2, column 2",
    'cell,a,b\nc1,1.5,2.5\n"c2,1.5,2.5\nc3,1.5,2.5\n': "line 3, column 1: a quote is never closed",
    "cell,a,b\nc1,1.5,2.5\nc2,1.5,2.5\nTotal,3.0,5.0\n": "is a total",
    "cell;a;b\nc1;1,5;2,5\nc2;1.5;2,5\n": "line 3, column 2",
    "cell;a;b\nc1;1,234;25\nc2;12,500;3\n": "--decimal",
    "PC1,PC2\n(1.5),2.5\n(0.5),2.5\n": "line 2, column 1",
    "(1.5),2.5\n(0.5),2.5\n0.5,1.5\n": "line 1, column 1",
    "0,1,2\n5,0,7\n3,3,0\n": "--header or --no-header",
    "c1,1,2,3\nc2,0.5,1.5,2.5\nc3,0.5,1.5,2.5\n": "--header or --no-header",
}


@pytest.mark.parametrize("text", BAD)
def test_bad_files(skim, text):
    assert BAD[text] in error(skim, text)


def test_options_settle_doubts(skim):
    counts = "0,1,2\n5,0,7\n3,3,0\n"
    assert len(details(skim, counts, "--header")) == 2
    assert len(details(skim, counts, "--no-header")) == 3
    commas = "cell;a;b\nc1;1,234;25\nc2;12,500;3,125\n"
    assert details(skim, commas, "--decimal", "comma").equals(details(skim, commas.replace(",", ".")))


def test_damaged_bytes(skim, pcs):
    packed = gzip.compress(pcs.to_csv().encode())
    assert "truncated" in error(skim, packed[: len(packed) // 2])
    assert "truncated" in error(skim, packed[:-3])
    assert "damaged" in error(skim, packed[:-8] + bytes(8))
    assert "UTF-8" in error(skim, pcs.to_csv().encode("utf-16"))
    assert "absent.csv: cannot open" in skim.error("sketch", "absent.csv", "-n", 1)


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("labels", [["T", "B cell", "NK"], [0, 1, 2], [0.0, 1.0, 2.0]])
def test_labels_are_never_a_component(skim, pcs, labels, header):
    text = numbered(pcs).assign(group=labels * 20).to_csv(header=header)
    assert "--ignore-column 6" in error(skim, text)
    assert details(skim, text, "--ignore-column", "Group" if header else 6).equals(details(skim, pcs.to_csv()))


@pytest.mark.parametrize("numbers", [range(60), range(1, 61), range(300, 0, -5)])
def test_row_numbers_are_never_a_component(skim, pcs, numbers):
    text = pcs.set_axis(numbers).to_csv(header=False)
    assert "--names" in error(skim, text)
    named = details(skim, text, "--names")
    assert list(named.cell) == [str(number) for number in numbers]
    assert named.decrement.equals(details(skim, pcs.to_csv()).decrement)
    assert details(skim, text, "--no-names").equals(details(skim, text, "--all-columns"))


def test_a_measurement_beside_components_is_queried(skim, pcs):
    assert "'pseudotime'" in error(skim, pcs.assign(pseudotime=np.linspace(0, 1, 60)).to_csv())


def test_what_is_left_out_is_reported(skim, pcs):
    said = skim("sketch", "-", "-n", 1, input="Title\n" + pcs.assign(kind="T").to_csv()).stderr
    assert "skipped 1 line above the table" in said
    assert "left out column 6 ('kind')" in said


def test_whole_numbers_and_constant_columns_are_data(skim, pcs):
    for frame in (pcs.round().astype(int), pcs.assign(PC5=0)):
        done = skim("sketch", "-", "-n", 5, input=frame.to_csv(header=False, index=False))
        assert f"60 cells and {frame.shape[1]} columns" in done.stderr


def test_mangled_files_never_crash(skim, pcs):
    rng = np.random.default_rng(1)
    for _ in range(100):
        text = list(pcs.iloc[: rng.integers(1, 5), : rng.integers(1, 4)].to_csv())
        for _ in range(rng.integers(1, 8)):
            at = rng.integers(len(text) + 1)
            text[at : at + rng.integers(4)] = rng.choice(list(',;\t "\n\r#-.e1'))
        assert skim("sketch", "-", "-n", 1, input="".join(text), status=None).returncode in (0, 1), text
