#!/usr/bin/env python3
"""Compares relo's tokens with those of NLTK's `word_tokenize` on real review comments, and what BLEU makes of both.

    benches/tokens_peer.py DATA PUNKT

DATA is the conformance data's folder. PUNKT is `tokenizers/punkt/PY3/english.pickle` from conda-forge's `nltk_data`.
It needs nltk==3.9.1, and rustc to compile src/metrics/treebank.rs on its own. Each difference goes to stderr.
"""

import difflib
import importlib
import json
import pickle
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

nltk = importlib.import_module("nltk")

# Texts come in and go out parted by NUL, and tokens by spaces.
DRIVER = r"""
mod treebank;
fn main() {
    for text in std::io::read_to_string(std::io::stdin()).unwrap().split('\0') {
        treebank::each_token(text, |token| print!("{token} "));
        print!("\0");
    }
}
"""

# A name, the files, and the key of a comment's text.
SOURCES = [
    ("SWE-CARE threads", "swe-care/*_pr_classification.jsonl", "text"),
    ("SWE-CARE posts, PRs and issues", "swe-care/*_graphql_prs_data.jsonl", "body"),
    ("ASE posts and PRs", "reviewlore-ase/data/ase/3_labeled/pr_*.json", "body"),
    ("golden comments", "golden-benchmark/golden_comments/*.json", "comment"),
    ("review tools' remarks", "golden-benchmark/results/*/candidates.json", "text"),
]


def values(tree: object, key: str) -> Iterator[str]:
    if isinstance(tree, dict):
        if isinstance(text := tree.get(key), str) and text.strip():
            yield text
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from values(branch, key)


def comments(files: list[Path], key: str) -> list[str]:
    """Each text once, in the order of the files."""
    documents = [
        json.loads(document)
        for file in files
        for document in (file.read_bytes().splitlines() if file.suffix == ".jsonl" else [file.read_bytes()])
    ]
    return list(dict.fromkeys(values(documents, key)))


def install_punkt(pickled: Path, scratch: Path) -> None:
    """NLTK 3.9 reads the model as tables, and conda-forge has it as a pickle."""
    tables = scratch / "tokenizers/punkt_tab/english"
    tables.mkdir(parents=True)
    nltk.tokenize.punkt.save_punkt_params(pickle.loads(pickled.read_bytes())._params, dir=str(tables))
    nltk.data.path.insert(0, str(scratch))


def compile_driver(scratch: Path) -> Path:
    (scratch / "treebank.rs").write_bytes((Path(__file__).parent.parent / "src/metrics/treebank.rs").read_bytes())
    (scratch / "driver.rs").write_text(DRIVER)
    subprocess.run(["rustc", "--edition", "2024", "-O", "driver.rs"], cwd=scratch, check=True)
    return scratch / "driver"


def bleu(reference: list[str], candidate: list[str]) -> float:
    scores = nltk.translate.bleu_score
    return float(scores.sentence_bleu([reference], candidate, smoothing_function=scores.SmoothingFunction().method4))


def compare(driver: Path, texts: list[str]) -> tuple[list[bool], list[float]]:
    """Whether each text has the same tokens, and how far the BLEU of each against the one before it moves."""
    output = subprocess.run([driver], input="\0".join(texts).encode(), stdout=subprocess.PIPE, check=True).stdout
    ours = [tokens.split() for tokens in output.decode().split("\0")[:-1]]
    theirs = [nltk.word_tokenize(text.lower().strip()) for text in texts]
    for our, their in zip(ours, theirs, strict=True):
        for kind, a, b, c, d in difflib.SequenceMatcher(None, our, their, autojunk=False).get_opcodes():
            if kind != "equal":
                print("relo", our[max(a - 1, 0) : b + 1], "nltk", their[max(c - 1, 0) : d + 1], file=sys.stderr)
    gaps = [abs(bleu(ours[at - 1], ours[at]) - bleu(theirs[at - 1], theirs[at])) for at in range(1, len(texts))]
    return [our == their for our, their in zip(ours, theirs, strict=True)], gaps


def report(name: str, same: list[bool], gaps: list[float]) -> None:
    print(
        f"{name}: {sum(same)} of {len(same)} identical ({statistics.fmean(same):.2%}); "
        f"BLEU moves by {statistics.fmean(gaps):.1e} on average, and by {max(gaps):.1e} at most"
    )


def main(data: Path, punkt: Path) -> None:
    print(f"NLTK {nltk.__version__}")
    with tempfile.TemporaryDirectory() as scratch:
        install_punkt(punkt, Path(scratch))
        driver = compile_driver(Path(scratch))
        all_same: list[bool] = []
        all_gaps: list[float] = []
        for name, pattern, key in SOURCES:
            same, gaps = compare(driver, comments(sorted(data.glob(pattern)), key))
            report(name, same, gaps)
            all_same += same
            all_gaps += gaps
        report("all", all_same, all_gaps)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
