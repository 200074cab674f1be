"""Makes a workspace in which triage sorts AACR-Bench's comments, with the benchmark's own labels to check it by.

Usage: triage_aacr.py RELO DATASET CLONES WORKSPACE

DATASET holds positive_samples.json and negative_samples.json. CLONES holds a clone for each repository that is to be
used, as OWNER/NAME. Each becomes a project without reference comments, so every comment is unmatched. The accepted and
the rejected comments of a PR form one review, in the order of their places, so that nothing gives a label away.

The figures in docs/triage.md are from Checkmate, browser-use, cline, gemini-cli, gofr, ollama and waveterm. After this
script, `relo run --backend relay` and `relo validate compare --triage` in WORKSPACE gave them. The model could read
the checkout and run nothing. It called wrong 61 of the 110 rejected comments, and 90 of the 208 accepted ones.
"""

import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any


@dataclass
class PullRequest:
    base: str
    head: str
    comments: list[dict[str, Any]] = field(default_factory=list)


def read(dataset: Path) -> dict[str, dict[str, PullRequest]]:
    """The PRs by repository and then by the name of their case."""
    repositories: dict[str, dict[str, PullRequest]] = defaultdict(dict)
    for file, label in (("positive_samples.json", "valid"), ("negative_samples.json", "wrong")):
        for entry in json.loads((dataset / file).read_bytes()):
            owner, name, _, number = entry["githubPrUrl"].split("/")[3:7]
            case = f"pr_{number}"
            new = PullRequest(entry["source_commit"], entry["target_commit"])
            pr = repositories[f"{owner}/{name}"].setdefault(case, new)
            for comment in entry["comments"]:
                # A line on the left is one of the old file, which our comments cannot name.
                line = comment["from_line"] if comment["side"] == "right" else None
                place = {"file_path": comment["path"], "line_number": line}
                pr.comments.append({"case": case, **place, "comment": comment["note"].strip(), "label": label})
    return repositories


def has_commits(clone: Path, pr: PullRequest) -> bool:
    command = ["git", "-C", str(clone), "merge-base", pr.base, pr.head]
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def import_project(relo: str, workspace: Path, project: str, clone: Path, prs: dict[str, PullRequest]) -> None:
    def run(kind: str, records: list[dict[str, Any]], *options: str) -> None:
        path = workspace / f"{kind}.json"
        path.write_text(json.dumps(records), encoding="utf-8")
        subprocess.run([relo, "import", kind, path.name, "--project", project, *options], cwd=workspace, check=True)
        path.unlink()

    cases = [{"case": case, "base_sha": pr.base, "head_sha": pr.head, "comments": []} for case, pr in prs.items()]
    run("golden", cases, "--subject-repo", str(clone))
    labels = [comment for pr in prs.values() for comment in pr.comments]
    labels.sort(key=lambda comment: (comment["file_path"], comment["line_number"] or 0, comment["comment"]))
    reviews = [{key: value for key, value in comment.items() if key != "label"} for comment in labels]
    run("reviews", reviews, "--condition", "aacr")
    path = workspace / "data" / project / "triage_labels.json"
    path.write_text(json.dumps({"format": 1, "labels": labels}, indent=2), encoding="utf-8")


def main() -> None:
    relo = sys.argv[1]
    dataset, clones, workspace = (Path(argument).resolve() for argument in sys.argv[2:5])
    workspace.mkdir(parents=True)
    (workspace / "reviewlore.yaml").write_text("recipe: 2\ntriage: true\n", encoding="utf-8")
    for repository, prs in read(dataset).items():
        clone = clones / repository
        at_hand = {case: pr for case, pr in prs.items() if clone.is_dir() and has_commits(clone, pr)}
        if at_hand:
            import_project(relo, workspace, clone.name.lower(), clone, at_hand)


if __name__ == "__main__":
    main()
