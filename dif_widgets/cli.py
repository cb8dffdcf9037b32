"""The `dif-widgets` command."""

import argparse
import atexit
import gc
import sys
import warnings
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Any, TextIO

import dif_widgets as dw
from dif_widgets.files import REPORT_ENDINGS, check_output, real, shipped, write_output
from dif_widgets.present.charts import renderer

GUIDE = "guided_analysis.ipynb"
SPELLINGS = (
    {"−": "-", "–": "-", "—": "-", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "...", "·": "-"}
    | {"×": "x", "±": "+/-", "≤": "<=", "≥": ">=", "²": "^2"}
    | {"α": "alpha", "χ": "chi", "π": "pi", "σ": "sigma", "τ": "tau", "Γ": "Gamma", "Δ": "Delta"}
)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="dif-widgets", description=dw.__doc__)
    parser.add_argument("--version", action="version", version=dw.__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    about = "open JupyterLab on the guided notebook, in this folder; further options go to JupyterLab"
    commands.add_parser("lab", help=about, description=about)
    run = commands.add_parser("run", help="run a saved analysis on a data file")
    run.add_argument("spec", type=Path, help="a .json file from spec.save or from the wizard")
    run.add_argument("data", type=Path, help="a CSV, TSV, Excel, SPSS, Stata, SAS, R or Parquet file")
    run.add_argument("--key", type=Path, help="a screen's answer key, as text, CSV or Excel, in place of the spec's")
    run.add_argument(
        "--report", type=Path, action="append", default=[], help="a .html, .pdf or .docx report; may be repeated"
    )
    run.add_argument("--audience", choices=["analyst", "stakeholder"], help="whom the reports are for")
    run.add_argument("--notebook", type=Path, help="a .ipynb notebook that reruns the analysis")
    run.add_argument("--tests", type=Path, help="the table of tests, as .csv")
    run.add_argument("--tables", type=Path, help="every table, as an .xlsx workbook")
    run.add_argument("--scores", type=Path, help="a screen's score for each person, with their ID, as .csv")
    run.add_argument("--sheet", help="a workbook's sheet, or an .RData file's data frame")
    run.add_argument("--header-row", type=int, help="the row that holds the column names, from 1")
    run.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    run.add_argument("--encoding", help="the text encoding, such as shift_jis")
    about = 'the columns of a fixed-width file, as in "id 1-5, sex 6, answers 7-26"'
    run.add_argument("--positions", metavar="LAYOUT", help=about)
    about = "a column with all of a person's answers in one string; may be repeated"
    run.add_argument("--split", action="append", metavar="COLUMN", help=about)
    run.add_argument("--join", type=Path, metavar="FILE", help="a second file, whose columns are added by ID")
    about = "the column of IDs; give it twice if the second file has another name for it"
    run.add_argument("--on", action="append", metavar="COLUMN", help=about)
    run.add_argument("--join-sheet", metavar="SHEET", help="the second file's sheet or data frame")
    about = "mark a folder of handed-in lessons from each student's seed, without running their notebooks"
    answers = commands.add_parser("answers", help=about, description=about)
    answers.add_argument("folder", type=Path, help="holds the .ipynb files, in subfolders or not")
    answers.add_argument("--table", type=Path, help="a .xlsx or .csv file, with a row for each student and exercise")
    return parser


def _without_news(_handler: object, page: dict[str, Any]) -> dict[str, Any]:
    """Turn off JupyterLab's question about news, which would pop up over the wizard's Next button."""
    return page | {"disabledExtensions": [*page["disabledExtensions"], "@jupyterlab/apputils-extension:announcements"]}


def _lab(jupyter_options: Sequence[str]) -> None:
    from jupyterlab.labapp import LabApp

    if not Path(GUIDE).exists():
        write_output(GUIDE, (shipped("notebooks") / GUIDE).read_bytes(), [".ipynb"])
    # Jupyter's own default, stated so that a configuration file cannot put respondents' data on the network.
    has_address = any(option.startswith(("--ip", "--ServerApp.ip")) for option in jupyter_options)
    address = [] if has_address else ["--ip=127.0.0.1"]
    LabApp.serverapp_config["tornado_settings"] = {"page_config_hook": _without_news}
    LabApp.launch_instance([GUIDE, f"--LabApp.default_url=/lab/tree/{GUIDE}", *address, *jupyter_options])


def _check_outputs(options: argparse.Namespace) -> None:
    """Refuse, before any work, a name that is sure to fail or to lose something."""
    read = [path for path in (options.spec, options.data, options.join, options.key) if path]
    others = [(options.notebook, [".ipynb"]), (options.tests, [".csv"]), (options.tables, [".xlsx"])]
    others.append((options.scores, [".csv"]))
    outputs = [*((path, REPORT_ENDINGS) for path in options.report), *(output for output in others if output[0])]
    for path, endings in outputs:
        check_output(path, endings, read)
    for (first, _), (second, _) in combinations(outputs, 2):
        # Windows and macOS ignore case in names.
        if str(real(first)).casefold() == str(real(second)).casefold():
            raise dw.ExportError(f"Two outputs would be written to {second}. Give each its own name.")


def _load_jsonschema_without_iri_parser() -> None:
    """Import jsonschema as if JupyterLab had not installed its optional parser of IRIs, which no report needs.

    That parser builds its grammar on import. Hiding it saves a quarter of the CPU time of a cold run with an HTML
    report (4.9 to 3.6 seconds, on the example quiz).
    """
    if "rfc3987_syntax" not in sys.modules:
        sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
        try:
            import jsonschema  # type: ignore[import-untyped]  # noqa: F401
        finally:
            del sys.modules["rfc3987_syntax"]


def _collect_garbage_rarely() -> None:
    """Spare the collector a vain search of the imported libraries' objects, during the run and on the way out.

    That saves 16% of the CPU time of a cold run (1.9 to 1.6 seconds, on the example quiz), or 8% with a report.
    """
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)


def _reading_options(options: argparse.Namespace) -> dict[str, Any]:
    """Return the arguments of `read_data` that the command line stands for."""
    same_names = ("sheet", "header_row", "decimal", "encoding", "positions", "split", "join")
    reading = {name: getattr(options, name) for name in same_names}
    if options.on:
        if len(options.on) > 2:
            raise dw.ReadError("Give --on once, or twice if the two files have different names for the column of IDs.")
        reading["on"] = options.on[0] if len(options.on) == 1 else {options.on[0]: options.on[1]}
    if options.join_sheet:
        reading["join_options"] = {"sheet": options.join_sheet}
    return reading


def _run(options: argparse.Namespace) -> None:
    _check_outputs(options)
    _collect_garbage_rarely()
    spec = dw.load_spec(options.spec)
    if options.scores and not isinstance(spec, dw.ItemScreen):
        raise dw.ExportError("--scores is for a screen of a whole test, and this analysis is none. Leave it out.")
    if options.key:
        with warnings.catch_warnings(record=True, action="always", category=UserWarning) as remarks:
            keyed: dict[str, Any] = spec.options() | {"key": dw.read_key(options.key, spec.examined)}
        for remark in remarks:
            _say(f"dif-widgets: {remark.message}", sys.stderr)
        spec = type(spec)(**keyed)
    draws = options.report or options.notebook
    if draws:
        renderer.warm_up()
    from dif_widgets.api.saved_remarks import remarks_for
    from dif_widgets.data.readers import read_for_analysis

    result = spec.fit(read_for_analysis(options.data, spec.file_columns, **_reading_options(options)))
    _say(str(result), sys.stdout)
    added, left_out = remarks_for(result, options.spec)
    if left_out and (draws or options.tables or options.scores):
        _say(f"dif-widgets: {left_out}", sys.stderr)
    if draws:
        _load_jsonschema_without_iri_parser()
    if options.tests:
        _say(f"Wrote {result.to_csv(options.tests)}", sys.stderr)
    if options.tables:
        _say(f"Wrote {result.to_excel(options.tables, added.get('decisions'))}", sys.stderr)
    for path in options.report:
        _say(f"Wrote {result.to_report(path, audience=options.audience, **added)}", sys.stderr)
    if options.notebook:
        _say(f"Wrote {result.to_notebook(options.notebook, **added)}", sys.stderr)
    if options.scores:
        _say(f"Wrote {result.to_scores(options.scores, added.get('decisions'))}", sys.stderr)


def _answers(options: argparse.Namespace) -> None:
    from dif_widgets.widgets.lessons import handed_in

    if options.table:
        check_output(options.table, handed_in.TABLE_ENDINGS)
    submissions = handed_in.read_folder(options.folder)
    _say(handed_in.as_text(submissions), sys.stdout)
    if options.table:
        _say(f"Wrote {handed_in.write_table(submissions, options.table)}", sys.stderr)


def _say(text: str, stream: TextIO) -> None:
    """Print on any console. A sign that it lacks is spelt out, since a lost minus would change the meaning."""
    encoding = stream.encoding or "utf-8"
    lacking = {ord(sign): spelling for sign, spelling in SPELLINGS.items() if not sign.encode(encoding, "ignore")}
    print(text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding), file=stream)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    options, rest = parser.parse_known_args(arguments)
    if rest and options.command != "lab":
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    try:
        if options.command == "lab":
            _lab(rest)
        elif options.command == "answers":
            _answers(options)
        else:
            _run(options)
    except dw.DIFError as error:
        _say(f"dif-widgets: {error}", sys.stderr)
        return 1
    return 0
