"""Measures real review tools with the YAML that docs/tools.md shows, and replays each run without the tool.

Usage: python3 tests/live/real_tools.py RELO BIN_DIR [ruff] [pr-agent] [bwrap]

BIN_DIR holds the programs. `bwrap` is ruff inside that sandbox. The tools get a dummy key and an empty HOME, and
their network holds nothing but a mock of their model. Linux only.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import mock_apis
from mock_apis import Request
from real_clis import KEY, check_replay, enter_own_network, read_files, require, run, write_files

HERE = Path(__file__).resolve().parent
SOURCE = "src/widget.py"
RULE = "# Our rules"
LIVE = ["run", "--backend", "live", "--allow-exec", "-y"]
# The first import is older than any PR, and too far from the end of the file for a diff to show it.
OLD_CODE = "import os\n\n" + "".join(f"SIZE_{number} = {number}\n" for number in range(8))
FLAWED_LINE = OLD_CODE.count("\n") + 1
REVIEW = f"""\
review:
  key_issues_to_review:
    - relevant_file: |
        {SOURCE}
      issue_header: |
        Possible Bug
      issue_content: |
        `missing` is not defined.
      start_line: {FLAWED_LINE}
      end_line: {FLAWED_LINE}
  security_concerns: |
    No
"""


def documented(holding: str) -> str:
    """The block of YAML in the docs that holds this text."""
    page = (HERE.parent.parent / "docs/tools.md").read_text()
    blocks: list[str] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    return next(block for block in blocks if holding in block)


def build_history(workspace: Path) -> None:
    """Three merged PRs. The reviewed commit of each uses a name that is not defined, and a person says so."""
    repo = workspace / "subject"

    def git(*words: str) -> str:
        identity = ["-c", "user.name=author-1", "-c", "user.email=author-1@example.invalid"]
        return run(["git", *identity, *words], repo, {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"})

    def commit(last_line: str) -> str:
        write_files(repo, {SOURCE: f"{OLD_CODE}{last_line}\n", "src/other.py": "import sys\n"})
        git("add", "--all")
        git("commit", "--message", "Change the widget")
        return git("rev-parse", "HEAD")

    repo.mkdir(parents=True)
    git("init", "--initial-branch", "main")
    commit("TOTAL = 0")
    for number in (1, 2, 3):
        git("switch", "--create", f"pr-{number}")
        reviewed = commit(f"TOTAL = missing + {number}")
        final = commit(f"TOTAL = {number}")
        git("switch", "main")
        git("merge", "--no-ff", "--no-edit", f"pr-{number}")
        comment = {
            "author": "reviewer-1",
            "body": "The name `missing` is not defined, so this fails on import.",
            "file_path": SOURCE,
            "line_number": FLAWED_LINE,
            "commit_sha": reviewed,
            "created_at": f"2025-01-0{number}T10:00:00Z",
        }
        pr = {
            "platform": "github",
            "project": "widgets",
            "number": number,
            "title": f"Set the total to {number}",
            "author": "author-1",
            "merged_at": f"2025-01-0{number}T12:00:00Z",
            "base_ref": "main",
            "merge_commit_sha": git("rev-parse", "HEAD"),
            "final_head_sha": final,
            "review_threads": [{"comments": [comment]}],
        }
        write_files(workspace, {f"data/widgets/1_collected/pr_{number}.json": json.dumps(pr)})


def prepare(root: Path, programs: list[Path], yaml: str) -> dict[str, str]:
    """Builds `root`/workspace, and gives the environment of a live run. A script filters, labels and judges."""
    workspace = root / "workspace"
    # A tool writes this path in a URI, where it is escaped.
    temporary = root / "tmp é"
    for folder in (workspace, root / "home", root / "bin", temporary):
        folder.mkdir()
    for program in programs:
        require(os.access(program, os.X_OK), f"{program} is not installed")
        (root / "bin" / program.name).symlink_to(program)
    build_history(workspace)
    script = {"type": "command", "argv": [sys.executable, str(HERE / "scripted.py")], "inputs": []}
    config = yaml.replace("agents:\n", f"agents:\n  script: {json.dumps(script)}\n") + (
        "recipe: 2\nagent: script\njudges: [{name: judge, method: strict_rule}]\n"
        "projects: {widgets: {platform: github, repo: example/widgets, subject_repo: subject}}\n"
    )
    write_files(workspace, {"reviewlore.yaml": config, "AGENTS.md": f"{RULE}\n\n- Imports: use each one.\n"})
    return {"HOME": str(root / "home"), "PATH": str(root / "bin"), "TMPDIR": str(temporary)}


def check_review(workspace: Path, condition: str, text: str) -> None:
    (path,) = workspace.glob(f"data/widgets/6_reviews/{condition}/*/*/review.json")
    comments = json.loads(path.read_text())["inline_comments"]
    found = [(comment["file_path"], comment["line_number"], comment["comment"]) for comment in comments]
    require(found == [(SOURCE, FLAWED_LINE, text)], f"the review of {condition} is {found}")


def check_without_tool(relo: Path, root: Path, env: dict[str, str]) -> None:
    workspace = root / "workspace"
    leaks = [str(path) for path, content in read_files(workspace / "data").items() if root.name.encode() in content]
    require(not leaks, f"the temporary folder is named in {leaks}")
    shutil.rmtree(root / "bin")
    check_replay(relo, workspace, env)


def measure_ruff(relo: Path, root: Path, env: dict[str, str]) -> None:
    workspace = root / "workspace"
    results = run([str(relo), *LIVE], workspace, env)
    check_review(workspace, "ruff", "Undefined name `missing`")
    require("100.0%" in results, f"it did not catch the comment:\n{results}")
    require(re.search("scope `diff` leaves out [1-9]", results), f"the older findings were not left out:\n{results}")
    check_without_tool(relo, root, env)


def check_ruff(relo: Path, bin_dir: Path, root: Path) -> None:
    measure_ruff(relo, root, prepare(root, [bin_dir / "ruff"], documented("argv: [ruff")))


def check_bwrap(relo: Path, bin_dir: Path, root: Path) -> None:
    # The docs' sandbox has only the system's programs.
    yaml = documented("wrapper:").replace("[bwrap,", f"[bwrap, --ro-bind, {bin_dir / 'ruff'}, /opt/ruff,")
    yaml = yaml.replace("argv: [ruff", "argv: [/opt/ruff")
    measure_ruff(relo, root, prepare(root, [bin_dir / "bwrap"], yaml))


def check_pr_agent(relo: Path, bin_dir: Path, root: Path) -> None:
    workspace = root / "workspace"
    env = prepare(root, [bin_dir / "pr-agent", Path("/usr/bin/env")], documented("pr-agent"))
    # One of PR-Agent's dependencies ships the tokenizer that it would otherwise download.
    installed = (bin_dir / "pr-agent").resolve().parent.parent
    tokenizers = next(installed.glob("lib/*/site-packages/litellm/litellm_core_utils/tokenizers"))
    env |= {"TIKTOKEN_CACHE_DIR": str(tokenizers), "OPENAI__KEY": KEY}
    prompts: list[str] = []

    def refusing(request: Request) -> str:
        raise mock_apis.Rejected(401, "authentication_error", "The key is wrong.")

    def reviewing(request: Request) -> str:
        prompts.append(request.prompt)
        return REVIEW

    with mock_apis.serve(mock_apis.chat_completions, refusing) as url:
        said = run([str(relo), *LIVE], workspace, {**env, "OPENAI__API_BASE": url}, code=4)
    # PR-Agent exits with 0 when its model fails.
    require(said.count("wrote no file at {output}") == 2, f"a run without a model was not a failure: {said}")
    with mock_apis.serve(mock_apis.chat_completions, reviewing) as url:
        results = run([str(relo), *LIVE], workspace, {**env, "OPENAI__API_BASE": url})
    require(all("TOTAL = missing + 3" in prompt for prompt in prompts), "the model was not shown the change")
    require(sorted(RULE in prompt for prompt in prompts) == [False, True], "not just one condition had the rules")
    for condition in ("pr_agent", "pr_agent_with_rules"):
        check_review(workspace, condition, "Possible Bug: `missing` is not defined.")
    require("100.0%" in results, f"it did not catch the comment:\n{results}")
    check_without_tool(relo, root, env)


CHECKS = {"ruff": check_ruff, "pr-agent": check_pr_agent, "bwrap": check_bwrap}


def main(words: list[str]) -> int:
    enter_own_network(words)
    if len(words) < 3 or not set(words[3:]) <= set(CHECKS):
        print(__doc__, file=sys.stderr)
        return 2
    failed = False
    for name in words[3:] or CHECKS:
        started = time.monotonic()
        try:
            with tempfile.TemporaryDirectory() as root:
                CHECKS[name](Path(words[1]).resolve(), Path(words[2]).resolve(), Path(root))
            print(f"{name}: measured and replayed in {time.monotonic() - started:.0f} s", flush=True)
        except (AssertionError, subprocess.TimeoutExpired) as error:
            print(f"{name}: FAILED: {error}", file=sys.stderr)
            failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
