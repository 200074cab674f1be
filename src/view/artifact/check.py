"""Checks this artifact with Python's standard library alone: hashes, digests, pages, recall and each judge's score.

It takes the verdict files, and the hashes of the cases and the pages, as they are stated. `relo verify` also derives
them again from the inputs and the recorded answers.
"""

import hashlib
import json
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
DATA = HERE / "data"
MANIFEST = "reviewlore-artifact.json"
END_OF_README = "Your own text can go below it. -->"


def load(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        sys.exit(f"FAILED: {path.relative_to(HERE)} is not JSON: {error}")


def sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def canonical(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def digest(projects: list[str], answers: dict[str, str], cases_hashes: dict[str, str]) -> str:
    """Over the answers that the stages' ledgers name and, from recipe 2 on, the hashes of the cases."""
    stages = [path for name in projects for path in (DATA / name).glob("[2-7]_*/**/*metadata.json")]
    keys = {charge["envelope"] for path in stages for charge in load(path).get("ledger", [])}
    lines = [f"{key} {answers.get(key)}\n" for key in sorted(keys)]
    lines += sorted(f"cases {cases_hashes[name]}\n" for name in projects if name in cases_hashes)
    return sha256("".join(lines)) if keys else "none"


def changed_pages() -> list[str]:
    """A problem for each page that is not as it was written."""
    if not (HERE / MANIFEST).exists():
        return [f"{MANIFEST} is missing, so the pages cannot be checked"]
    hashes = load(HERE / MANIFEST)["pages"]
    problems = []
    for name in ("README.md", "RESULTS.md", "report.html"):
        if not (HERE / name).exists():
            continue
        page = (HERE / name).read_text(encoding="utf-8-sig")
        if name == "README.md":
            generated, end, _ = page.partition(END_OF_README)
            page = generated + end
        if sha256(page.rstrip()) == hashes.get(name):
            print(name, "is as it was written")
        else:
            problems.append(f"{name} has changed since it was written")
    return problems


def folder_of(project: str, condition: str, judge: str) -> Path:
    return DATA / project / "7_judgments" / (condition if judge == "judge" else f"{condition}+{judge}")


def verdicts(project: str, condition: str, judge: str) -> list[str]:
    saved = DATA / project / "1_imported" / "judgments" / f"{judge}.json"
    judgments = [load(path) for path in folder_of(project, condition, judge).glob("**/verdicts.json")]
    if saved.exists():
        judgments = [judgment for judgment in load(saved)["judgments"][condition].values() if judgment]
    return [entry["verdict"] for judgment in judgments for entry in judgment["verdicts"]]


def verdicts_within(budget: int, project: str, condition: str, judge: str) -> list[str]:
    """A review's comments rank by their numbers. That does not hold for an imported one."""
    folder = folder_of(project, condition, judge)
    found = []
    for path in folder.glob("**/verdicts.json"):
        written = DATA / project / "6_reviews" / condition / path.parent.relative_to(folder) / "review.json"
        review = load(written) if written.exists() else {}
        comments = review.get("inline_comments", []) + review.get("general_comments", [])
        numbers = sorted(comment.get("index", position) for position, comment in enumerate(comments))
        counted = set(numbers[:budget] or range(budget))
        for entry in load(path)["verdicts"]:
            matched = {entry.get("matched_ai_comment_index"), *entry.get("matched_ai_comment_indices", [])}
            found.append(entry["verdict"] if matched & counted else "no_match")
    return found


def recall(found: list[str]) -> str:
    return f"{found.count('match')}/{len(found)}"


def caught_on_leaderboard(words: list[str]) -> str:
    return f"{words[4]}/{int(words[4]) + int(words[8])}"


def score(project: str, condition: str, judge: str, cases: int, missing: int) -> float:
    """A missing review scores 0."""
    folder = folder_of(project, condition, judge)
    marks = [load(path)["rule"] for path in folder.glob("**/verdicts.json")]
    marks += [load(path) for path in folder.glob("**/rubric.json")]
    return float(sum(mark["score"] for mark in marks) / max(len(marks), 1) * (cases - missing) / cases)


def main() -> int:
    problems = changed_pages()
    answers = {}
    for path in sorted(DATA.glob("envelopes/*/*.json")):
        envelope = load(path)
        hashes = [sha256(canonical(envelope.get(part))) for part in ("request", "response")]
        if hashes != [path.name[:64], envelope.get("response_sha256")]:
            problems.append(f"{path.relative_to(HERE)} does not match its hashes")
        answers[path.stem] = hashes[1]
    print(f"{len(answers)} envelopes hashed")

    block = (HERE / "EXPECTED-OUTPUT.md").read_text(encoding="utf-8-sig").split("reviewlore:checked:")[1]
    lines = [line.split() for line in block.splitlines() if line.count(" ") >= 2]
    everything = [words[0] for words in lines if words[1] == "cases" and words[0] != "(pooled)"]
    cases = {words[0]: int(words[2]) for words in lines if words[1] == "cases"}
    cases_hashes = {words[0]: words[2] for words in lines if words[1] == "cases_sha256"}
    pool = sorted({words[0] for words in lines if words[2] == "recall"} & set(everything))
    # The recall lines of a project with several judges are those of its first.
    first = {words[0]: words[3] for words in reversed(lines) if words[2] == "judge"}
    for name, *words in lines:
        projects = pool if name == "(pooled)" else [name]
        within = words[1].removeprefix("recall_") if words[1] != "judge" else words[-1]
        if within.startswith("within_"):
            if any((DATA / it / "1_imported" / "reviews" / f"{words[0]}.json").exists() for it in projects):
                print(name, words[0], within, "is not checked here, since an imported review ranks by severity")
                continue
            budget = int(within.removeprefix("within_"))
            if words[1] == "judge":
                what, stated = f"{words[0]} recall by {words[2]} {within}", caught_on_leaderboard(words)
                found = recall(verdicts_within(budget, name, words[0], words[2]))
            else:
                each = [verdicts_within(budget, it, words[0], first.get(it, "judge")) for it in projects]
                what, stated, found = f"{words[0]} {words[1]}", words[2], recall([it for own in each for it in own])
        elif words[1] == "recall":
            judged = [verdict for it in projects for verdict in verdicts(it, words[0], first.get(it, "judge"))]
            what, stated, found = f"{words[0]} recall", words[2], recall(judged)
        elif words[1] == "judge":
            what, stated = f"{words[0]} recall by {words[2]}", caught_on_leaderboard(words)
            found = recall(verdicts(name, words[0], words[2]))
        elif words[1] == "score":
            judges, scores = words[4:-4:3], words[5:-4:3]
            ours = [score(name, words[0], judge, cases[name], int(words[-3])) for judge in judges]
            # The last of six digits may be rounded the other way.
            agreed = [
                it if it == "none" or abs(float(it) - own) < 1e-6 else f"{own:.6f}" for it, own in zip(scores, ours)
            ]
            what, stated, found = f"{words[0]} score by {' '.join(judges)}", " ".join(scores), " ".join(agreed)
        elif words[0] == "digest":
            projects = everything if name == "(pooled)" else [name]
            what, stated, found = "digest", words[1], digest(projects, answers, cases_hashes)
        else:
            continue
        print(name, what, found)
        if found != stated:
            problems.append(f"{name} {what} is {found}, but EXPECTED-OUTPUT.md says {stated}")
    if not everything:
        problems.append("EXPECTED-OUTPUT.md names no project")
    print("\n".join(f"FAILED: {problem}" for problem in problems) or "OK")
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
