"""Which reader opens which file. A reader's libraries load only when it is needed."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from .request import OPTIONS, FileTable, Request


@dataclass(frozen=True)
class Format:
    module: str
    function: str
    options: tuple[str, ...] = ()

    def read(self, request: Request) -> FileTable:
        request.check(self.options)
        return getattr(import_module(f".{self.module}", __package__), self.function)(request)


TEXT_OPTIONS = ("header_row", "decimal", "encoding", "positions")
FORMATS = {
    suffix: kind
    for suffixes, kind in {
        ".csv .tsv .txt .tab .dat .prn": Format("delimited", "read_delimited", TEXT_OPTIONS),
        ".xlsx .xlsm .xls .ods": Format("workbook", "read_workbook", ("sheet", "header_row", "decimal")),
        ".sav .zsav .dta .sas7bdat .xpt": Format("statistical", "read_statistical", ("encoding",)),
        ".rdata .rda .rds": Format("r_files", "read_r", ("sheet",)),
        ".parquet": Format("statistical", "read_parquet"),
        ".gz .bz2 .xz": Format("archives", "read_compressed", OPTIONS),
        ".zip": Format("archives", "read_zip", OPTIONS),
    }.items()
    for suffix in suffixes.split()
}
PACKED = {suffix for suffix, kind in FORMATS.items() if kind.module == "archives"}


def options_for(name: str) -> tuple[str, ...]:
    """The options that can apply to a file, as far as its name shows."""
    endings = [ending for ending in Path(name.lower()).suffixes[-2:] if ending in FORMATS]
    inner = [ending for ending in endings if ending not in PACKED]
    return FORMATS[(inner or endings)[-1]].options if endings else ()
