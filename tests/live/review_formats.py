"""Gives what `relo review --base` prints, its hooks and its workflow to the real programs that read them.

Usage: python3 tests/live/review_formats.py RELO BIN_DIR [sarif] [reviewdog] [review-hook] [verify-hook] [workflow]

BIN_DIR holds check-jsonschema, reviewdog, pre-commit, actionlint, zizmor and gh, and SARIF's published JSON Schema as
sarif-schema-2.1.0.json. This script needs PyYAML. The programs get a dummy key and an empty HOME, and their network
holds nothing but mocks of a model and of GitHub. Linux only.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mock_apis import Json
from real_clis import enter_own_network, require
from review_clone import FLAW, NEW_LINE, ODD_PATH, SOURCE, Clone, comment, scratch_clone
from review_hooks import check_review_hook, check_verify_hook
from review_workflow import check_workflow

SCHEMA = "sarif-schema-2.1.0.json"
MARKUP = "Markup: {0} [click](https://example.invalid) <img src=x> @someone \x1b[2J\n\n```suggestion\nrm -rf\n```"
# Each comment, with the file and line where it must be reported. Where any line will do, that is None.
PLACED: list[tuple[Json, str, int | None]] = [
    (FLAW, SOURCE, NEW_LINE),
    (comment(ODD_PATH, 2, "Odd path."), ODD_PATH, 2),
    (comment(SOURCE, NEW_LINE, MARKUP), SOURCE, NEW_LINE),
    (comment(SOURCE, 1, "Unchanged line."), SOURCE, 1),
    (comment("README.md", 1, "Unchanged file."), "README.md", 1),
    (comment(SOURCE, None, "Whole file."), SOURCE, None),
    (comment(SOURCE, 999, "Past the end."), SOURCE, None),
    (comment(None, None, "Whole change."), ODD_PATH, None),
    (comment("../../outside", 1, "Absent file."), ODD_PATH, None),
]
COMMENTS = [made for made, _, _ in PLACED]


def review(clone: Clone, comments: list[Json], form: str) -> Path:
    """Gives the file with a new review, in which the model makes these comments."""
    clone.reviewer.comments = comments
    path = clone.root / f"review-{form}.json"
    path.write_text(clone.run("relo", "review", "--base", "origin/main", "--yes", "--force", "--format", form))
    return path


def check_sarif(clone: Clone) -> None:
    # A pattern in the schema's first edition has a stray bracket, which the default dialect refuses.
    validate = ["check-jsonschema", "--schemafile", str(clone.bin_dir / SCHEMA), "--regex-variant", "python"]
    for comments in ([], COMMENTS):
        path = review(clone, comments, "sarif")
        clone.run(*validate, str(path))
        results = json.loads(path.read_text())["runs"][0]["results"]
        require(len(results) == len(comments), f"{len(comments)} comments gave {len(results)} results")
    valid = path.read_text()
    for right, wrong in (('"note"', '"minor"'), ('"startLine": 2', '"startLine": 0'), ('"ruleId"', '"rule_id"')):
        path.write_text(valid.replace(right, wrong))
        clone.run(*validate, str(path), code=1)


def reported(clone: Clone, comments: list[Json], form: str, filter_mode: str) -> list[Json]:
    line = f"reviewdog -f={form} -reporter=rdjsonl -filter-mode={filter_mode} -diff='git diff origin/main'"
    output = clone.run("sh", "-c", f"{line} < {review(clone, comments, form)}")
    return [json.loads(diagnostic) for diagnostic in output.splitlines()]


def check_reviewdog(clone: Clone) -> None:
    for form in ("rdjson", "sarif"):
        require(not reported(clone, [], form, "nofilter"), f"an empty review has comments in {form}")
        found = reported(clone, COMMENTS, form, "nofilter")
        require(len(found) == len(PLACED), f"{len(PLACED)} comments in {form} gave {found}")
        for diagnostic, (made, path, line) in zip(found, PLACED, strict=True):
            location = diagnostic["location"]
            is_at_line = line is None or location["range"]["start"]["line"] == line
            has_text = made["comment"].split()[0] in diagnostic["message"]
            severity = "ERROR" if made["importance"] == "major" else "INFO"
            is_right = location["path"] == path and is_at_line and has_text and diagnostic["severity"] == severity
            require(is_right, f"in {form}, {made} became {diagnostic}")
        # By default, reviewdog keeps only what is on an added line.
        on_added_lines = COMMENTS[:3]
        found = reported(clone, on_added_lines, form, "added")
        require(len(found) == len(on_added_lines), f"of the comments on added lines in {form}, it kept {found}")


CHECKS = {
    "sarif": check_sarif,
    "reviewdog": check_reviewdog,
    "review-hook": check_review_hook,
    "verify-hook": check_verify_hook,
    "workflow": check_workflow,
}


def main(words: list[str]) -> int:
    enter_own_network(words)
    if len(words) < 3 or not set(words[3:]) <= set(CHECKS):
        print(__doc__, file=sys.stderr)
        return 2
    relo = Path(words[1]).resolve()
    bin_dir = Path(words[2]).resolve()
    failed = False
    for name in words[3:] or CHECKS:
        started = time.monotonic()
        try:
            with tempfile.TemporaryDirectory() as root, scratch_clone(relo, bin_dir, Path(root)) as clone:
                CHECKS[name](clone)
            print(f"{name}: passed in {time.monotonic() - started:.0f} s", flush=True)
        except (AssertionError, FileNotFoundError, subprocess.TimeoutExpired) as error:
            print(f"{name}: FAILED: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
