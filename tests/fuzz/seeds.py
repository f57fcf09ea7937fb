"""seeds.py FOLDER: writes a folder of first inputs for each target, and the words that they may try."""

import gzip
import itertools
import random
import struct
import sys
from collections.abc import Iterator
from pathlib import Path

MATRICES = [
    ",PC1,PC2\nc0,0.5,-1e3\nc1,2.5,3.25\n",
    '# note\nTitle\n\n"PC_1";"PC_2";"type"\r\n"c ""0""";0,5;1,25;B\r\n"c\n1";2,5;3,5;T\r\n',
    "\ufeffgene\tc0\tc1\rA\t0\t3\rB\t7\t0\r",
    "0 1 2\n 0.5  1.5 2.5\n1.5 2.5 0.25\n",
]
TABLES = [
    "cell,type,UMAP\nc2,T,0.5\nc0,B,1.5\nc1,NA,2\n",
    "cell;x\n2;0,5\n0;NA\n",
    "index,cell,weight\n0,c0,1.5\n2,c2,1.5\n",
    ',x\n1,"c0"\n2,"c2"\n',
    "A\nb\nA.1\n",
]
MARKETS = [
    "coordinate integer general\n%metadata_json\n2 3 3\n1 1 5\n2 3 1\n1 2 7\n",
    "coordinate real symmetric\n2 2 2\n2 1 0.5\n1 1 1e1\n",
    "coordinate pattern general\n3 2 2\n3 1\n1 2\n",
    "array real skew-symmetric\n3 3\n1\n0\n2.5\n",
    "coordinate integer general\n2 3 2\n1 1 5\n2 3 1\n\fa\nb\nc\n\fG1\tA\tGene Expression\nG2\tB\tPeaks\n",
]
WORDS = [
    "cell",
    "barcode",
    "index",
    "weight",
    "selected",
    "type",
    "Total",
    "sep=",
    "cluster",
    "PC1",
    "NA",
    "nan",
    "inf",
    "1e308",
    "1,234",
    "'=A",
    "ACGTACGTACGT",
    "ENSG00000243485",
    "2147483646",
    "10000000",
    "4294967297",
    "array",
    "pattern",
    "symmetric",
    "skew-symmetric",
    "True",
    "<f2",
    ">i8",
    "|b1",
    "<u4",
]


def npy_files() -> Iterator[bytes]:
    for kind, order, (rows, cols) in itertools.product(["<f4", ">f8", "<i2", "|u1"], [False, True], [(3, 2), (1, 260)]):
        header = repr({"descr": kind, "fortran_order": order, "shape": (rows, cols)}).encode()
        yield b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + bytes(rows * cols * int(kind[2]))


def seeds() -> dict[str, list[bytes]]:
    draws = random.Random(0)
    options = [bytes([common, 0]) for common in (0, 1, 2, 24)]
    matrices = [text.encode() for text in MATRICES]
    return {
        "text": [start + file for start in options for file in [*matrices, gzip.compress(matrices[0])]]
        + [bytes([128, kind]) + text.encode() for kind in range(10) for text in TABLES],
        "market": [start + f"%%MatrixMarket matrix {text}".encode() for start in options for text in MARKETS],
        "npy": [start + file for start in [*options, b"\0\xff"] for file in npy_files()],
        "hdf5": [draws.randbytes(2) + bytes(draws.choices(range(limit), k=400)) for limit in [2, 3, 6, 10] * 50],
    }


if __name__ == "__main__":
    top = Path(sys.argv[1])
    for target, files in seeds().items():
        (top / target).mkdir(parents=True, exist_ok=True)
        for number, file in enumerate(files):
            (top / target / f"seed-{number}").write_bytes(file)
    (top / "words").write_text("".join(f'"{word}"\n' for word in WORDS))
