"""The parameters of a clustering."""

from dataclasses import dataclass
from math import isfinite
from numbers import Real

from tumordask.values.errors import InputError
from tumordask.values.options import check_choice, check_integer, comma_list, option

CRITERIA = ("mim", "mifs", "mrmr", "jmi", "disr", "cife", "icap", "condred")
SELECTIONS = (
    "auto", "all", "union", "mrmr", "random", "aces",
    "low-nmi", "medium-nmi", "high-nmi", "low-ari", "medium-ari", "high-ari",
)  # fmt: skip
MAX_CLUSTERS = 100
MAX_MEMBERS = 10_000
MAX_SEED = 2**63 - 1


def _count_or_auto(text: str) -> int | str:
    return "auto" if text.lower() == "auto" else int(text)


def _lower_case_list(text: str) -> tuple[str, ...]:
    return comma_list(text.lower())


@dataclass(frozen=True)
class Settings:
    """Everything that decides a clustering, apart from the data and the prior knowledge."""

    n_clusters: int | str = option(
        "auto", "the number of clusters, or auto (the default)", _count_or_auto, name="k"
    )
    max_clusters: int = option(
        10, "the largest k that auto considers (default 10)", int, name="max_k", metavar="N"
    )
    method: str = option("ss-sbnc", "the method (default ss-sbnc)", str.lower, metavar="NAME")
    n_members: int = option(
        100, "the number of ensemble members (default 100)", int, name="members", metavar="B"
    )
    seed: int = option(0, "the random seed, a whole number (default 0)", int, metavar="S")
    constraints: str = option(
        "soft",
        "soft (the default) may overrule prior knowledge; hard keeps all of it or refuses",
        str.lower,
        name="enforce",
        metavar="soft|hard",
    )
    criteria: tuple[str, ...] = option(
        CRITERIA,
        f"the criteria that pick genes and solutions, among {', '.join(CRITERIA)} (default all)",
        _lower_case_list,
        metavar="A,B",
    )
    selection: str = option(
        "auto",
        f"how solutions are selected: {', '.join(SELECTIONS)} (auto is the method's own way)",
        str.lower,
        metavar="NAME",
    )
    n_selected: int | None = option(
        None, "the number of solutions in the refined subset", int, name="selected", metavar="N"
    )
    penalty: float | None = option(
        None, "PC-KMeans' cost w of a broken pair (default: scaled to the data)", float, metavar="W"
    )
    gamma: float | None = option(
        None, "the biased Ncut's gamma, a number below the second eigenvalue", float, metavar="G"
    )

    def __post_init__(self) -> None:
        if self.n_clusters != "auto":
            check_integer("n_clusters", self.n_clusters, 1, MAX_CLUSTERS)
        check_integer("max_clusters", self.max_clusters, 2, MAX_CLUSTERS)
        check_integer("n_members", self.n_members, 1, MAX_MEMBERS)
        check_integer("seed", self.seed, 0, MAX_SEED)
        check_choice("constraints", self.constraints, ("soft", "hard"))
        check_choice("selection", self.selection, SELECTIONS)
        if isinstance(self.criteria, str):  # Python callers may give them as typed
            object.__setattr__(self, "criteria", _lower_case_list(self.criteria))
        if not self.criteria:
            raise InputError(f"criteria is empty, but needs one of: {', '.join(CRITERIA)}.")
        for criterion in self.criteria:
            check_choice("A criterion", criterion, CRITERIA)
        if self.n_selected is not None:
            check_integer("n_selected", self.n_selected, 1, self.n_members)
        for name, value in (("penalty", self.penalty), ("gamma", self.gamma)):
            if value is not None and not (isinstance(value, Real) and isfinite(value)):
                raise InputError(f"{name} is {value!r}, but must be a finite number.")
        if self.penalty is not None and self.penalty < 0:
            raise InputError(f"penalty is {self.penalty}, but must be at least 0.")
