"""Which annotations, by their names, stand for something that confounds subtypes."""

import re

from tumordask.analysis.columns import words_of

BATCH, SITE, SEX, TISSUE = "batch", "site", "sex", "tissue type"
PURITY, DEPTH = "tumour purity", "sequencing depth"
GROUPING_ROLES = (BATCH, SITE, SEX, TISSUE)  # whose numbers are codes, not measurements

# Each is sought in the name's words, joined by spaces. The first that matches wins.
_CONFOUNDERS = {
    BATCH: r"batch\w*|plate|lane|flow ?cell|platform|(scan|hyb\w*|run|seq\w*) date"
    r"|^(seq\w* )?run( id)?$",
    SITE: r"^(\w*source |collection |study |clinical )?site( id| code| name)?$|source site|tss"
    r"|cent(er|re)|hospital|institut\w+|^(lab|laboratory|cohort|study|dataset)( id)?$",
    SEX: r"sex|gender",
    TISSUE: r"(sample|tissue|specimen) ?type|^tissue$|source name|ffpe|(biopsy|tissue) site"
    r"|tumou?r (or |vs )?normal",
    PURITY: r"\w*purity|cellularity|tumou?r (cell )?(content|fraction|nuclei|percent\w*)"
    r"|percent\w* (of )?tumou?r",
    DEPTH: r"^depth$|(seq\w*|read) depth|lib(rary)? ?size|read counts?"
    r"|(total|n|num|mapped) ?(counts?|reads|umis?)",
}
CONFOUNDING_ROLES = tuple(_CONFOUNDERS)


def confounding_role(name: str) -> str | None:
    """Return which of `CONFOUNDING_ROLES` a column's name speaks of, if any."""
    phrase = " ".join(words_of(name))
    found = (role for role, each in _CONFOUNDERS.items() if re.search(rf"\b({each})\b", phrase))
    return next(found, None)
