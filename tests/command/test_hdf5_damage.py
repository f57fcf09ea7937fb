"""Damage to an HDF5 file's own structure, which HDF5 does not check, gets one line of error."""

import struct
from pathlib import Path

import anndata
import h5py
import numpy as np
import pytest

CALL = "sketch", "in.h5ad", "-n", 9, "--method", "uniform", "--subset", "out.h5ad", "-o", "out.csv", "-q"


@pytest.fixture
def sound(skim, counts):
    records = np.array([("first", 1.0), ("second", 2.0)], [("name", "O"), ("score", "f8")])
    anndata.AnnData(counts, uns={"ranks": records}).write_h5ad("in.h5ad")
    return bytearray(Path("in.h5ad").read_bytes())


def reference_to(data, text):
    """Where the file has the length, the heap and the number of `text`."""
    start = data.index(struct.pack("<Q", len(text)) + text) - 8
    (number,) = struct.unpack_from("<H", data, start)
    return data.index(struct.pack("<IQI", len(text), data.rindex(b"GCOL", 0, start), number))


@pytest.mark.parametrize("text", [b"c17-1", b"dataframe", b"anndata", b"second"])
@pytest.mark.parametrize("offset", [0, 5, 14], ids=["length", "heap", "number"])
def test_a_wrong_reference_to_a_string(skim, sound, text, offset):
    sound[reference_to(sound, text) + offset] ^= 0x40
    Path("in.h5ad").write_bytes(sound)
    assert "the file is damaged: its text cannot be read" in skim.error(*CALL)


@pytest.mark.parametrize(
    "offset, value", [(8, 2**40), (24, 2**31), (24, 2**64 - 16), (16, 0)], ids=["heap", "object", "loop", "free space"]
)
def test_a_wrong_size_in_a_heap(skim, sound, offset, value):
    struct.pack_into("<Q", sound, sound.index(b"GCOL") + offset, value)
    Path("in.h5ad").write_bytes(sound)
    assert "its text cannot be read" in skim.error(*CALL)


def test_letters_of_a_gigabyte(skim, sound):
    string_type = b"\x19\x01\x01\0\x10\0\0\0\x10\0\0\0\1\0\0"
    Path("in.h5ad").write_bytes(sound.replace(string_type + b"\0", string_type + b"\x40"))
    error = skim.error(*CALL)
    assert "its text cannot be read" in error or "possibly corrupted" in error  # Newer HDF5 notices it first.


@pytest.mark.heavy  # The sanitizers would report HDF5's own fault.
def test_a_crash_of_hdf5(skim, sound):
    """An attribute claims gigabytes, which HDF5 1.10 copies from its few bytes."""
    at = sound.index(b"encoding-version\0") + 24
    struct.pack_into("<BBBBI", sound, at, 0x13, 0, 0, 0, 2**30)
    Path("in.h5ad").write_bytes(sound)
    assert "error: in.h5ad" in skim.error(*CALL)
    assert [path.name for path in Path().iterdir()] == ["in.h5ad"]


@pytest.mark.heavy
def test_a_chunk_shorter_than_its_checksum(skim, sound):
    with h5py.File("in.h5ad", "a") as file:
        file.create_dataset("uns/sums", (4,), "f4", chunks=(4,), fletcher32=True).id.write_direct_chunk((0,), b"x")
    assert "error: in.h5ad" in skim.error(*CALL)


def test_many_names_in_many_heaps(skim):
    names = ["é" * (cell % 40) + str(cell) for cell in range(70_000)]
    data = anndata.AnnData(np.ones((len(names), 1), "f4"), obs={"type": np.arange(len(names)) % 7})
    data.obs_names = names
    data.write_h5ad("in.h5ad", compression="gzip")
    picks = skim.table("sketch", "in.h5ad", "--fraction", 0.5, "--method", "uniform", "--subset", "out.h5ad")
    expected, subset = data[picks["index"].to_numpy()], anndata.read_h5ad("out.h5ad")
    assert list(picks["cell"]) == list(subset.obs_names) == list(expected.obs_names)
    assert list(subset.obs["type"]) == list(expected.obs["type"])


@pytest.mark.parametrize("kind", ["link", "storage", "virtual"])
def test_data_in_another_file_is_not_given_away(skim, sound, kind):
    with h5py.File("private.h5", "w") as file:
        file["secret"] = np.arange(8, dtype="u1")
    with h5py.File("in.h5ad", "a") as file:
        if kind == "link":
            file["uns/other"] = h5py.ExternalLink("private.h5", "secret")
        elif kind == "storage":
            file.create_dataset("uns/other", (8,), "u1", external=[("private.h5", 0, 8)])
        else:
            layout = h5py.VirtualLayout((8,), "u1")
            layout[:] = h5py.VirtualSource("private.h5", "secret", (8,))
            file.create_virtual_dataset("uns/other", layout)
    assert "(uns/other): its data lies in another file" in skim.error(*CALL)
