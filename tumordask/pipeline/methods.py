"""The table of methods. Each is a declaration over the shared stages."""

from tumordask.pipeline.cut import cut_and_settle
from tumordask.pipeline.engine import Method
from tumordask.pipeline.members import default_members
from tumordask.pipeline.selection import select_refined
from tumordask.pipeline.weights import confidence_factors
from tumordask.values.options import check_choice
from tumordask.values.prior import Prior
from tumordask.values.settings import Settings

METHODS = {
    "ss-sbnc": Method(
        "an ensemble of feature-projected members that learn their metric from the prior "
        "knowledge, selected by information criteria and cut by a biased normalized cut",
        members=default_members,
        select=select_refined,
        weigh=confidence_factors,
        finish=cut_and_settle,
    ),
}


def method_for(settings: Settings, prior: Prior) -> Method:
    """Return the method that `settings` asks for, or refuse."""
    check_choice("method", settings.method, tuple(METHODS))
    return METHODS[settings.method]
