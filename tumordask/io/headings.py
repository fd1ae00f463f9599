"""What the names of rows and columns say about their contents. All are compared `folded`."""

import re
from collections import Counter
from collections.abc import Sequence

from tumordask.io.cells import folded

_ID = "(?:s|ids?|names?|barcodes?|codes?|no|number|identifier)?"
_SAMPLE = re.compile(
    f"(?:bcr|tumou?r)?(?:sample|specimen|array|cell|aliquot|barcode|run){_ID}|geoaccession|gsm"
)
_PATIENT = re.compile(f"(?:bcr)?(?:patient|case|subject|donor|participant|tumou?r){_ID}")
_GENE = re.compile(
    "(?:ensembl|entrez|hugo|hgnc|ncbi|affy|external|refseq)?"
    f"(?:gene|probe|probeset|feature|transcript|mirna|protein|symbol)(?:symbols?|{_ID})"
    "|(?:ensembl|entrez|hugo|hgnc|affy|refseq|ncbi|locuslink|locusid|unigene)(?:id)?"
    "|idref|geneaccessionnumber|compositeelementref|hybridizationref|targetid|trackingid"
)
# Not "ids": IDS is a gene.
_ANY_ID = re.compile(r"|x|id|names?|uid|index|rownames?|unnamed0|identifier|no|number|code")
_IDS = re.compile("|".join(kind.pattern for kind in (_ANY_ID, _SAMPLE, _PATIENT, _GENE)))
_ABOUT_GENES = re.compile(
    r"(?:gene)?(?:description|title|type|biotype|length|start|end)|chr|chrom|chromosome(?:name)?"
    r"|strand|stop|(?:start|end)(?:pos|position)|width|effectivelength|efflength|locus|cytoband"
    r"|gccontent|gweight|gorder|(?:abs)?call\d*|.*detectionp(?:val|value)\d*|seqnames?|genechr"
    r"|(?:exon|exonic|transcript|tx|cds)length"
    # The statistics of DESeq2, limma and edgeR, and a user's own.
    r"|basemean|aveexpr|logcpm|(?:log2?)?foldchange|log2?fc|lfcse|(?:adj)?[pq]val(?:ue)?|padj|fdr"
    r"|(?:row|gene)(?:means?|medians?|sums?|sds?|vars?)|variance|stdev|totalcounts?"
)
_ABOUT_SAMPLES = re.compile(
    r"(?:true|known)?(?:labels?|class|subtype)|group|cluster|target|condition|diagnosis|batch|plate"
    r"|site|age|ageatdiagnosis|sex|gender|grade|stage|(?:tumou?r)?purity|time|event|status|eweight"
    r"|(?:os|dfs|dss|pfs|pfi|dfi|rfs|survival|overallsurvival)(?:time|days|months|status|event)"
    r"|os|survival|vitalstatus|pam50|response|outcome|treatment|bmi|rin|tmb|kps|ecog"
)
# HTSeq's and STAR's tallies of reads that no gene got, and a spreadsheet's own sums.
_SUMMARY = re.compile(
    r"__\w+|N_(?:unmapped|multimapping|noFeature|ambiguous)|no_feature|ambiguous|too_low_aQual"
    r"|not_aligned|alignment_not_unique|(?:grand |sub)?totals?:?|sum|mean|average|median",
    re.IGNORECASE,
)
_SAMPLE_ID = re.compile(
    r"(?:TCGA|TARGET|GTEX|MB|ACH|C3[LN])[-._]\w|GSM\d|[SED]R[RSX]\d{5}|(?:.*[-_.])?[ACGT]{12}"
    r"|(?:sample|patient|tumou?r|case|subject|donor|cell|pt|s)[-._ ]?\d+(?:$|[-._ ])"
    r"|.*\.(?:bam|cel)\b",
    re.IGNORECASE,
)
_GENE_ID = re.compile(
    r"ENS[A-Z]*[GTP]\d{6}|.*_(?:at|st)$|ILMN_\d|A_\d\d_P\d|MIMAT\d|(?:hsa|mmu)[-.]|cg\d{8}"
    r"|[NX][MR]_\d{5}|.+\|\d+$|(?:gene|probe|feature|g)[-._ ]?\d+$",
    re.IGNORECASE,
)
# Large families of symbols, and the genes that most cancer panels have. Each is one piece of
# evidence however often it occurs, since samples may well be called CD1 to CD40.
_SYMBOL = re.compile(
    r"(?:(SLC|COL|CYP|ALDH|ATP|S100|UGT|SERPIN|ABC|HOX|FOX|ITG|KCN|NDUF|PSM|WNT)\d*[A-Z]\d+"
    r"|(RP[LS]|ZNF|KRT|CD|CDH|CDK|CDC|IL|CCL|CXCL|MMP|TMEM|LINC|KIF|SOX|GATA|FGFR?|ERBB|BRCA|MUC"
    r"|CCN[ABDE]|BCL|TP|ESR|STAT|SMAD|NOTCH|MAPK|IDH|AKT|CASP|MCM|ADAM|RAB|USP|TRIM|GPR)\d+[A-Z]?\d?"
    r"|(C)\d+orf\d+|(EGFR|MYC|PTEN|KRAS|BRAF|MKI67|PGR|VIM|GAPDH|ACTB|A1BG|A2M|AURKA|BIRC5|VEGFA"
    r"|PIK3CA|CDKN2A|EPCAM|TOP2A|FN1|MDM2|PTPRC|GFAP))",
    re.IGNORECASE,
)


def heads_samples(name: str) -> bool:
    """Whether this heads a column of sample ids."""
    return _SAMPLE.fullmatch(folded(name)) is not None


def heads_patients(name: str) -> bool:
    return _PATIENT.fullmatch(folded(name)) is not None


def heads_rows(name: str) -> bool:
    """Whether this surely heads samples or patients. "Tumour" may as well be a class."""
    return heads_samples(name) or (heads_patients(name) and not folded(name).startswith("tumo"))


def heads_genes(name: str) -> bool:
    return _GENE.fullmatch(folded(name)) is not None


def heads_ids(name: str) -> bool:
    """Whether this heads a column of ids of any kind. An empty corner does."""
    return _IDS.fullmatch(folded(name)) is not None


def describes_genes(name: str) -> bool:
    return _ABOUT_GENES.fullmatch(folded(name)) is not None


def describes_samples(name: str, named: Sequence[str] = ()) -> bool:
    """Whether this is a usual annotation of samples, or one that the user has `named`."""
    return _ABOUT_SAMPLES.fullmatch(folded(name)) is not None or is_among(name, named)


def is_among(name: str, names: Sequence[str]) -> bool:
    return bool(names) and folded(name) in map(folded, names)


def is_summary(name: str) -> bool:
    return _SUMMARY.fullmatch(name.strip()) is not None


def is_sample_id(name: str) -> bool:
    return _SAMPLE_ID.match(name) is not None


def is_gene_id(name: str) -> bool:
    """Whether this is an accession or a probe. For symbols, see `symbol_family`."""
    return _GENE_ID.match(name) is not None


def symbol_family(name: str) -> str | None:
    """Return "KRT" for KRT5, and None for what is no well-known gene symbol."""
    found = _SYMBOL.fullmatch(name)
    return found[found.lastindex or 0].upper() if found else None


def shape_of(name: str) -> str:
    """Return what numbered names share: S1 and S22 are both "S#"."""
    return re.sub(r"\d+", "#", name.strip())


def common_shape(names: Sequence[str]) -> str | None:
    """Return the shape that most of the names have, if there is one."""
    shapes = Counter(map(shape_of, names[:200]))
    return next((shape for shape, n in shapes.items() if 2 * n > max(shapes.total(), 2)), None)
