"""The report, as headless Chromium shows it."""

import json
import os
import re
import shlex
import shutil
import subprocess
from html.parser import HTMLParser

import anndata
import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

HOSTILE = [
    "<script>document.title='run'</script>",
    "<img src=x onerror=alert(1)>",
    "</td></table></svg><h1>x",
    "a' onload='b\" c=\"",
    "&lt; & <!-- Müller β 細胞",
]


class Page(HTMLParser):
    """A page's elements, and its pieces of text by the element that holds them."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        if self.elements:
            self.texts.append((self.elements[-1][0], text))

    def text_of(self, tag):
        return [text for holder, text in self.texts if holder == tag]

    def spots(self, layer):
        """Where the dots of one layer of the map are."""
        start = self.elements.index(next(element for element in self.elements if element[1].get("id") == layer))
        spots = set()
        for tag, attributes in self.elements[start + 1 :]:
            if tag != "path" or "id" in attributes:
                break
            moves = np.array(re.findall(r"m(-?\d+) (-?\d+)h0", attributes["d"]), int)
            spots |= set(map(tuple, moves.cumsum(axis=0).tolist()))
        return spots


@pytest.fixture
def browse(tmp_path):
    """Opens a file in Chromium, and returns the document that it built and a screenshot."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("needs Chromium")

    def load(name):
        flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking", "--no-first-run"]
        flags += ["--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"]
        flags += ["--window-size=1200,900", f"--screenshot={tmp_path / 'page.png'}", "--dump-dom"]
        done = subprocess.run([program, *flags, (tmp_path / name).as_uri()], capture_output=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return Page(done.stdout.decode()), imread(tmp_path / "page.png")[..., :3]

    return load


def read_page(skim):
    return Page((skim.folder / "page.html").read_text(encoding="utf-8"))


@pytest.mark.heavy
def test_chromium_draws_the_page_and_keeps_names_as_text(skim, pcs, browse):
    name, column = "<b>&'pcs.csv", "<u>type"
    pcs.set_axis(HOSTILE[:4], axis=1).to_csv(name)
    pd.DataFrame({column: HOSTILE * 12}, pcs.index).to_csv("meta.csv")
    skim("sketch", name, "--method", "skim", "-n", 20, "-o", "sketch.csv")
    call = [
        "evaluate",
        name,
        "--sketch",
        "sketch.csv",
        "--meta",
        "meta.csv",
        "--label",
        column,
        "--report",
        "page.html",
    ]
    found = json.loads(skim(*call).stdout)

    page, picture = browse("page.html")
    assert page.text_of("title") == ["Sketch of " + name]
    assert {*HOSTILE, column} <= set(page.text_of("bdi"))
    assert set(HOSTILE[:2]) <= set(page.text_of("text"))
    assert shlex.split(page.text_of("pre")[0]) == skim.argv(*call)
    assert any(skim("--version").stdout.strip() in text for _, text in page.texts)
    assert f"{found['sketch']['hausdorff']:.4g}" in page.text_of("span")
    tags = [tag for tag, _ in page.elements]
    assert tags.count("h1") == 1 and not {"script", "img", "u", "link", "iframe"} & set(tags)
    for _, attributes in page.elements:
        assert not [key for key in attributes if key.startswith("on") or key == "src"]
        assert attributes.get("href", "#").startswith("#")

    def maps_showing(colour):
        matches = np.abs(255 * picture[400:600] - list(bytes.fromhex(colour))).max(axis=2) < 1
        return [third.sum() > 20 for third in np.array_split(matches, 3, axis=1)]

    assert all(map(any, zip(maps_showing("4e79a7"), maps_showing("f28e2b"), strict=True)))  # Two of the types.
    assert maps_showing("d5dae0")[1:] == [True, True]  # The cells that were not picked.


def test_the_map_follows_the_umap_by_name(skim, pcs, pcs_csv):
    umap = pd.DataFrame({"u": 0.0, "v": 0.0}, pcs.index)
    umap.loc["c7"], umap.loc["c9"] = (5, 0), (0, 2)
    umap[::-1].to_csv("umap.csv")
    (skim.folder / "names.txt").write_text("c7\nc8\n")
    call = ("evaluate", pcs_csv, "--sketch", "names.txt", "--umap", "umap.csv", "--report", "page.html")
    skim(*call)
    page = read_page(skim)
    assert page.spots("cells") == {(0, 0), (0, 319), (319, 319)}
    assert page.spots("picks") == {(0, 319), (319, 319)}
    assert "UMAP 1" in page.text_of("text") and "Loss curves" not in page.text_of("h2")

    (skim.folder / "page.html").unlink()
    umap.drop("c3").to_csv("umap.csv")
    assert "c3" in skim.error(*call)
    assert not (skim.folder / "page.html").exists()


def test_the_map_can_be_an_h5ads_umap(skim, pcs):
    umap = np.zeros((60, 2))
    umap[7] = (1, 1)
    cells = anndata.AnnData(obs=pcs[[]], obsm={"X_pca": pcs.to_numpy(), "X_umap": umap})
    cells.write_h5ad("cells.h5ad")
    (skim.folder / "names.txt").write_text("c7\n")
    call = ("evaluate", "cells.h5ad", "--sketch", "names.txt", "--report", "page.html", "--umap")
    skim(*call, "X_umap")
    assert read_page(skim).spots("picks") == {(319, 0)}
    assert "X_tsne" in skim.error(*call, "X_tsne")


def test_a_sketch_reports_its_filter_and_losses(skim, pcs_csv):
    call = ("sketch", pcs_csv, "-n", 10, "--filter-ratio", 0.1, "--plain-filter")
    assert skim(*call, "--report", "page.html").stdout == skim(*call).stdout
    page = read_page(skim)
    assert "Loss curves" in page.text_of("h2")
    assert any("before picking: 6 " in text for _, text in page.texts)
    assert [attributes for _, attributes in page.elements if attributes.get("id") == "filtered"]
