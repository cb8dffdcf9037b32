"""The kinds of file that can be read, by their endings, and the options that apply to each."""

from pathlib import Path

from .request import OPTIONS

TEXT = (".csv", ".tsv", ".txt", ".tab", ".dat", ".prn")
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
STATISTICAL = (".sav", ".zsav", ".dta", ".sas7bdat", ".xpt")
R_FILES = (".rdata", ".rda", ".rds")
PACKED = (".gz", ".bz2", ".xz", ".zip")

OPTIONS_BY_SUFFIX: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(TEXT, ("header_row", "decimal", "encoding", "positions")),
    **dict.fromkeys(WORKBOOKS, ("sheet", "header_row", "decimal")),
    **dict.fromkeys(STATISTICAL, ("encoding",)),
    **dict.fromkeys(R_FILES, ("sheet",)),
    ".parquet": (),
    **dict.fromkeys(PACKED, OPTIONS),
}
SUFFIXES = tuple(OPTIONS_BY_SUFFIX)


def options_for(name: str) -> tuple[str, ...]:
    """Return the reading options that can apply to a file, as far as its name shows."""
    endings = [ending for ending in Path(name.lower()).suffixes[-2:] if ending in SUFFIXES]
    inner = [ending for ending in endings if ending not in PACKED]
    return OPTIONS_BY_SUFFIX[(inner or endings)[-1]] if endings else ()
