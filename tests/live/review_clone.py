"""A scratch clone with a branch to review, and a mock of its model, for the checks of review_formats.py."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import mock_apis
from mock_apis import Json, Request
from real_clis import KEY, run, write_files

PROJECT = Path(__file__).resolve().parent.parent.parent
SOURCE = "src/widget.py"
# The branch adds a line after these, so a diff does not show the first ones.
OLD_CODE = "".join(f"SIZE_{number} = {number}\n" for number in range(9))
NEW_LINE = OLD_CODE.count("\n") + 1
ODD_PATH = "src/a `b` #1 100% é?.txt"


def comment(path: str | None, line: int | None, text: str, importance: str = "minor") -> Json:
    return {"file_path": path, "line_number": line, "importance": importance, "comment": text}


FLAW = comment(SOURCE, NEW_LINE, "The name `missing` is not defined.", "major")


@dataclass
class Reviewer:
    """A model that makes these comments on any change."""

    comments: list[Json]
    prompts: list[str] = field(default_factory=list)

    def __call__(self, request: Request) -> str:
        self.prompts.append(request.prompt)
        return json.dumps({"comments": self.comments})


@dataclass
class Clone:
    """It is at `root`/clone, on a branch that is one commit ahead of the main of `root`/origin."""

    root: Path
    bin_dir: Path
    env: dict[str, str]
    reviewer: Reviewer

    @property
    def folder(self) -> Path:
        return self.root / "clone"

    def run(self, *argv: str, code: int = 0) -> str:
        return run(list(argv), self.folder, self.env, code)

    def commit(self, files: dict[str, str]) -> str:
        write_files(self.folder, files)
        self.run("git", "add", "--all")
        self.run("git", "commit", "--message", "Change the widget")
        return self.run("git", "rev-parse", "HEAD")


def environment(relo: Path, bin_dir: Path, root: Path) -> dict[str, str]:
    write_files(root, {"home/.gitconfig": "[user]\nname = author-1\nemail = author-1@example.invalid\n"})
    (root / "bin").mkdir()
    (root / "bin/relo").symlink_to(relo)
    return {
        "HOME": str(root / "home"),
        "PATH": os.pathsep.join([str(root / "bin"), str(bin_dir), os.defpath]),
        "GIT_CONFIG_NOSYSTEM": "1",
        "ANTHROPIC_API_KEY": KEY,
    }


def config(url: str) -> str:
    return f"""\
recipe: 2
agent: mock
agents:
  mock: {{type: openai, model: mock-model, base_url: "{url}", api_key_env: ANTHROPIC_API_KEY}}
prices:
  mock: {{per_call: 0.05}}
projects:
  widgets: {{platform: github, repo: example/widgets, subject_repo: .}}
"""


@contextmanager
def scratch_clone(relo: Path, bin_dir: Path, root: Path) -> Iterator[Clone]:
    clone = Clone(root, bin_dir, environment(relo, bin_dir, root), Reviewer([FLAW]))
    with mock_apis.serve(mock_apis.chat_completions, clone.reviewer) as url:
        run(["git", "init", "--bare", "--initial-branch", "main", "origin"], root, clone.env)
        run(["git", "clone", "origin", "clone"], root, clone.env)
        clone.commit({"reviewlore.yaml": config(url), SOURCE: OLD_CODE, "README.md": "Widgets.\n"})
        clone.run("git", "push", "origin", "HEAD:main")
        # A clone of a repository that is not empty has this already.
        clone.run("git", "remote", "set-head", "origin", "main")
        clone.run("git", "switch", "--create", "topic")
        clone.commit({SOURCE: f"{OLD_CODE}TOTAL = missing\n", ODD_PATH: "first\nsecond\n"})
        yield clone
