"""The figures as functions, and their colours."""

from itertools import combinations
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.colors import to_rgb

from tests.report.planted import clinical, planted
from tumordask.report import plots
from tumordask.report.palette import GROUP_COLOURS, look_of
from tumordask.values.errors import InputError
from tumordask.values.settings import MAX_CLUSTERS

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]])


def lab(colour, vision):
    x, y, z = np.cbrt(XYZ @ np.clip(np.dot(vision, np.power(to_rgb(colour), 2.2)), 0, 1))
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


@pytest.mark.parametrize("vision", VISION.values(), ids=VISION)
@pytest.mark.parametrize("colours", [[look_of(each).colour for each in range(10)], GROUP_COLOURS])
def test_colours_stay_apart_under_colour_blindness(colours, vision):
    gaps = [np.linalg.norm(lab(a, vision) - lab(b, vision)) for a, b in combinations(colours, 2)]
    assert min(gaps) > 10  # about 2 is the least difference that can be seen


def test_no_two_clusters_look_the_same():
    looks = map(look_of, range(MAX_CLUSTERS))
    assert len({(look.colour, look.marker) for look in looks}) == MAX_CLUSTERS


@pytest.mark.parametrize(
    "plot",
    [
        plots.plot_consensus,
        plots.plot_embedding,
        plots.plot_confidence,
        plots.plot_markers,
        plots.plot_survival,
        plots.plot_hazards,
    ],
)
def test_each_figure_shows_in_a_notebook_in_the_clusters_colours_whatever_the_settings(plot):
    with mpl.rc_context({"text.usetex": True}):
        svg = plot(SimpleNamespace(result_=planted(annotate=clinical)))._repr_svg_()
        assert mpl.rcParams["text.usetex"]
    assert all(look_of(cluster).colour in svg for cluster in range(3))


def test_tables_take_the_options_of_the_report():
    table = plots.table(planted(annotate=clinical), "hazard_ratios", covariates=["age"])
    assert table["variable"].tolist() == ["cluster"] * 3 + ["age"]


@pytest.mark.parametrize(
    ("plot", "model", "message"),
    [
        (plots.plot_survival, planted(20), "needs survival"),
        (plots.plot_choice, planted(20), "needs a run that chose k"),
        (plots.plot_consensus, object(), "fitted TumorClustering"),
    ],
)
def test_a_figure_that_cannot_be_drawn_says_why(plot, model, message):
    with pytest.raises(InputError, match=message):
        plot(model)
