import sys

import pytest
from matplotlib.path import Path

from symvc import SymvcError
from symvc.classes import FeatureClass, HalfSpaces, Intervals, Picture, Rectangles
from symvc.classes.geometry.scene import Scene

POINTS = [(0, 0), (4, 0), (5, 3), (0, 4)]


@pytest.mark.parametrize("family", [HalfSpaces(), FeatureClass(lambda x, y: (x,))])
def test_each_region_covers_the_positive_points_alone(family):
    for panel in Scene(family.decide_all([(0, 0), (4, 1), (7, 5)])).panels:
        for positions, inside in ((panel.positive, True), (panel.negative, False)):
            for x, y in positions if panel.possible else ():
                assert any(Path(part).contains_point((x, y + 1e-6)) for part in panel.region) == inside


def test_the_impossible_labellings_are_marked():
    picture = Picture(HalfSpaces(), POINTS)
    assert picture.title == "Half-planes: 14 of 16 labellings"
    assert [text.get_text() for text in picture.plot().axes[0].texts] == ["impossible"] * 2
    assert picture.figure().tikz.count("{impossible}") == 2


@pytest.mark.parametrize(("suffix", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?xml")])
def test_the_same_picture_gives_the_same_file(tmp_path, suffix, start):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        Picture(Rectangles(), [(1, 1), (1, 1)]).save(path)
    assert paths[0].read_bytes() == paths[1].read_bytes() and paths[0].read_bytes().startswith(start)


def test_bad_requests(tmp_path, monkeypatch):
    with pytest.raises(SymvcError, match="in the plane"):
        Picture(Intervals(), [1, 2])
    with pytest.raises(SymvcError, match="up to 8 points"):
        Picture(HalfSpaces(), [(x, 0) for x in range(9)])
    with pytest.raises(SymvcError, match="ends in"):
        Picture(Rectangles(), POINTS).save(tmp_path / "picture.gif")
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(SymvcError, match="pip install matplotlib"):
        Picture(Rectangles(), POINTS).plot()
