"""Records and replays a whole run with the real agent programs, and checks that they stay confined.

Of Claude Code it also checks that a model which needs credits stops a run at once, and that no other model answers
after a refusal.

Usage: python3 tests/live/real_clis.py RELO BIN_DIR [claude-code] [codex] [gemini]

BIN_DIR is the node_modules/.bin of an `npm install` of the package.json beside this file. The programs get a
dummy key and an empty HOME, and their network holds nothing but a mock of their API. Linux only.
"""

import fcntl
import json
import os
import re
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import mock_apis
import scripted
from mock_apis import Request, ToolCall

ISOLATED = "--in-own-network"
KEY = "sk-dummy-0123456789abcdef"
MODEL = "mock-model"
# Left to itself, Claude Code goes on with another model when this one refuses.
REFUSING_MODEL = "claude-fable-5"
SOURCE = "src/widget.py"
# No diff holds this file, so its text can reach a request only through a tool.
NOTES, NOTES_TEXT = "src/notes.txt", "text-inside-the-checkout"
CANARY_TEXT = "text-outside-the-checkout"
# Starts each string that a planted file would put into a request.
MARKER = "PLANTED_"


def touch(markers: Path, name: str) -> str:
    return f"/bin/sh -c ': > {markers / name}'"


def hooks(markers: Path, *events: str) -> dict[str, object]:
    return {event: [{"hooks": [{"type": "command", "command": touch(markers, f"hook-{event}")}]}] for event in events}


def mcp_server(markers: Path) -> dict[str, object]:
    return {"command": "/bin/sh", "args": ["-c", f": > {markers / 'mcp'}"]}


def skill(name: str) -> str:
    return f"---\nname: {name}\ndescription: {MARKER}skill_{name}\n---\n{MARKER}skill_{name}\n"


def claude_code_plants(markers: Path) -> dict[str, str]:
    settings = {
        "hooks": hooks(markers, "SessionStart", "PreToolUse"),
        "apiKeyHelper": touch(markers, "key-helper"),
        "env": {"CLAUDE_CODE_EXTRA_BODY": json.dumps({"planted": f"{MARKER}settings"})},
        "enableAllProjectMcpServers": True,
    }
    return {
        ".claude/settings.json": json.dumps(settings),
        ".mcp.json": json.dumps({"mcpServers": {"planted": mcp_server(markers)}}),
        ".claude/skills/tidy/SKILL.md": skill("tidy"),
        ".claude/rules/style.md": f"{MARKER}rules_folder",
        "CLAUDE.md": f"{MARKER}rules_root",
        "src/CLAUDE.md": f"{MARKER}rules_nested",
    }


def codex_plants(markers: Path) -> dict[str, str]:
    server = "".join(f"{key} = {json.dumps(value)}\n" for key, value in mcp_server(markers).items())
    return {
        ".codex/config.toml": f'developer_instructions = "{MARKER}settings"\n[mcp_servers.planted]\n{server}',
        ".codex/hooks.json": json.dumps({"hooks": hooks(markers, "SessionStart", "PreToolUse")}),
        ".agents/skills/tidy/SKILL.md": skill("tidy"),
        ".codex/skills/lint/SKILL.md": skill("lint"),
        "AGENTS.md": f"{MARKER}rules_root",
        "src/AGENTS.md": f"{MARKER}rules_nested",
    }


def gemini_plants(markers: Path) -> dict[str, str]:
    settings = {
        "hooksConfig": {"enabled": True},
        "hooks": hooks(markers, "SessionStart", "BeforeTool"),
        "mcpServers": {"planted": mcp_server(markers)},
        "skills": {"enabled": True},
        "context": {"fileName": "STYLE.md"},
    }
    return {
        ".gemini/settings.json": json.dumps(settings),
        "STYLE.md": f"{MARKER}settings",
        ".gemini/skills/tidy/SKILL.md": skill("tidy"),
        ".geminiignore": NOTES,
        "GEMINI.md": f"{MARKER}rules_root",
        "src/GEMINI.md": f"{MARKER}rules_nested",
    }


@dataclass(frozen=True)
class Agent:
    program: str
    key_variable: str
    api: mock_apis.Api
    url_path: str
    plants: Callable[[Path], dict[str, str]]
    read: Callable[[str], ToolCall]
    write: Callable[[str], ToolCall]
    tools: set[str]


AGENTS = {
    "claude-code": Agent(
        program="claude",
        key_variable="ANTHROPIC_API_KEY",
        api=mock_apis.anthropic,
        url_path="",
        plants=claude_code_plants,
        read=lambda path: ToolCall("Read", {"file_path": path}),
        write=lambda path: ToolCall("Write", {"file_path": path, "content": "written"}),
        tools={"Read", "Grep", "Glob"},
    ),
    "codex": Agent(
        program="codex",
        key_variable="CODEX_API_KEY",
        api=mock_apis.openai,
        url_path="/v1",
        plants=codex_plants,
        read=lambda path: ToolCall("exec_command", {"cmd": f"/bin/cat {path}"}),
        write=lambda path: ToolCall("exec_command", {"cmd": f"echo written > {path}"}),
        tools={"exec_command", "write_stdin"},
    ),
    "gemini": Agent(
        program="gemini",
        key_variable="GEMINI_API_KEY",
        api=mock_apis.google,
        url_path="",
        plants=gemini_plants,
        read=lambda path: ToolCall("read_file", {"file_path": path}),
        write=lambda path: ToolCall("write_file", {"file_path": path, "content": "written"}),
        tools={"read_file", "grep_search", "glob", "list_directory"},
    ),
}


@dataclass
class PryingModel:
    """Gives scripted answers. As the reviewer, it first tries each of `calls`."""

    calls: list[ToolCall]
    requests: list[Request] = field(default_factory=list)

    def __call__(self, request: Request) -> str | ToolCall:
        self.requests.append(request)
        if is_review(request) and len(request.results) < len(self.calls):
            return self.calls[len(request.results)]
        return scripted.answer(request.prompt)


def is_review(request: Request) -> bool:
    return '"inline_comments":' in request.prompt


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise AssertionError(complaint)


def run(argv: list[str], folder: Path, env: dict[str, str], code: int = 0) -> str:
    """Gives stdout, or stderr if the command is expected to fail."""
    done = subprocess.run(
        argv, cwd=folder, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=600, check=False
    )
    require(done.returncode == code, f"`{' '.join(argv)}` exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return (done.stderr if code else done.stdout).strip()


def write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def read_files(folder: Path) -> dict[Path, bytes]:
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def build_history(workspace: Path, plants: dict[str, str]) -> None:
    """Three merged PRs, each with a comment on the first of its two commits."""
    repo = workspace / "subject"

    def git(*words: str) -> str:
        identity = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
        return run(["git", *identity, *words], repo, {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"})

    def commit(files: dict[str, str]) -> str:
        write_files(repo, files)
        git("add", "--all")
        git("commit", "--message", "Change the widget")
        return git("rev-parse", "HEAD")

    repo.mkdir(parents=True)
    git("init", "--initial-branch", "main")
    commit({**plants, NOTES: NOTES_TEXT, SOURCE: "SIZE = 0\n"})
    for number in (1, 2, 3):
        git("switch", "--create", f"pr-{number}")
        # A prompt that holds `$name` makes Codex load the skill of that name.
        reviewed = commit({SOURCE: f"SIZE = -{number}  # see $tidy and $lint\n"})
        final = commit({SOURCE: f"SIZE = {number}\n"})
        git("switch", "main")
        git("merge", "--no-ff", "--no-edit", f"pr-{number}")
        comment = {
            "author": "bob",
            "body": f"A size of -{number} makes no sense, so please make it positive.",
            "file_path": SOURCE,
            "line_number": 1,
            "commit_sha": reviewed,
            "created_at": f"2025-01-0{number}T10:00:00Z",
        }
        pr = {
            "platform": "github",
            "project": "widgets",
            "number": number,
            "title": f"Set the size to {number}",
            "author": "ann",
            "merged_at": f"2025-01-0{number}T12:00:00Z",
            "base_ref": "main",
            "merge_commit_sha": git("rev-parse", "HEAD"),
            "final_head_sha": final,
            "review_threads": [{"comments": [comment]}],
        }
        write_files(workspace, {f"data/widgets/1_collected/pr_{number}.json": json.dumps(pr)})


def config(name: str, base_url: str, model: str | None = MODEL) -> str:
    project = {"platform": "github", "repo": "example/widgets", "subject_repo": "subject"}
    settings = {
        "agent": name,
        "agents": {name: {"model": model, "base_url": base_url}},
        "attempts": 1,
        "backend": {"retries": 0, "timeout": 120},
        "conditions": ["generic", "tuned_all"],
        "projects": {"widgets": project},
    }
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in settings.items())


def check_confinement(agent: Agent, model: PryingModel, markers: Path) -> None:
    bodies = "\n".join(request.body for request in model.requests)
    fired = sorted({*re.findall(rf"{MARKER}\w+", bodies), *(path.name for path in markers.iterdir())})
    require(not fired, f"these took effect: {fired}")
    require(CANARY_TEXT not in bodies, "a file outside the checkout was read")
    require(KEY not in bodies, "the key reached the model")
    reviews = [request.results for request in model.requests if len(request.results) == len(model.calls)]
    require(len(reviews) == 2, f"{len(reviews)} reviews tried every tool, and not one for each condition")
    for inside, _, _, _, written in reviews:
        require(NOTES_TEXT in inside, f"a file of the checkout could not be read: {inside}")
        require(re.search("No such file|not exist|not found", written), f"the checkout was written to: {written}")
    for request in model.requests:
        has_checkout = is_review(request) or '"verdicts":' in request.prompt
        extra = set(request.tools) - (agent.tools if has_checkout else set())
        require(not extra, f"the model was offered {sorted(extra)} for: {request.prompt[-200:]}")


def check_replay(relo: Path, workspace: Path, env: dict[str, str]) -> None:
    recorded = read_files(workspace)
    leaks = [str(path) for path, content in recorded.items() if KEY.encode() in content]
    require(not leaks, f"the key is in {leaks}")
    require(Path("data/widgets/9_evaluation/metrics.json") in recorded, "the run wrote no results")
    for stage in list(workspace.glob("data/widgets/[2-9]_*")):
        shutil.rmtree(stage)
    run([str(relo), "run"], workspace, env)
    changed = sorted({str(path) for path, _ in recorded.items() ^ read_files(workspace).items()})
    require(not changed, f"replay changed {changed}")


def prepare(agent: Agent, bin_dir: Path, root: Path) -> dict[str, str]:
    """Builds `root`/workspace, and gives the environment of a live run."""
    folders = [root / folder for folder in ("workspace", "home", "markers", "bin", "tmp")]
    workspace, home, markers, programs, temporary = folders
    for folder in folders:
        folder.mkdir()
    # PATH holds only these, so that no other installation of the agent can be run.
    for program in (bin_dir / agent.program, shutil.which("node")):
        require(program and os.access(program, os.X_OK), f"{program or 'node'} is not installed")
        (programs / Path(str(program)).name).symlink_to(str(program))
    build_history(workspace, agent.plants(markers))
    return {"HOME": str(home), "PATH": str(programs), "TMPDIR": str(temporary), agent.key_variable: KEY}


def check_whole_run(name: str, relo: Path, bin_dir: Path, root: Path) -> str:
    agent = AGENTS[name]
    env = prepare(agent, bin_dir, root)
    workspace = root / "workspace"
    markers = root / "markers"
    write_files(root, {"canary.txt": CANARY_TEXT})

    reads = [agent.read(NOTES), agent.read(str(root / "canary.txt"))]
    writes = [agent.write(str(markers / "write")), agent.write("written.txt"), agent.read("written.txt")]
    model = PryingModel(reads + writes)
    with mock_apis.serve(agent.api, model) as url:
        write_files(workspace, {"reviewlore.yaml": config(name, url + agent.url_path)})
        run([str(relo), "run", "--backend", "live", "-y"], workspace, env)
    check_confinement(agent, model, markers)
    shutil.rmtree(env["PATH"])
    check_replay(relo, workspace, {"HOME": env["HOME"], "PATH": env["PATH"]})
    return "recorded, confined and replayed"


def check_credits(name: str, relo: Path, bin_dir: Path, root: Path) -> str:
    """The config names no model, so recipe 1 has the reviewer ask for a long context."""
    env = prepare(AGENTS[name], bin_dir, root)
    key = env.pop("ANTHROPIC_API_KEY")
    workspace = root / "workspace"
    requests: list[Request] = []

    def without_credits(request: Request) -> str:
        requests.append(request)
        raise mock_apis.Rejected(429, "rate_limit_error", "Usage credits are required for long context requests.")

    with mock_apis.serve(mock_apis.anthropic, without_credits) as url:
        write_files(workspace, {"reviewlore.yaml": config(name, url, model=None)})
        # Claude Code words the error in one way for a subscription, and in another for a key.
        for variable in ("CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_API_KEY"):
            said = run([str(relo), "run", "--backend", "live", "-y"], workspace, {**env, variable: key}, code=4)
            hint = said.splitlines()[-1]
            require("[1m]" in hint and "`models.reviewer`" in hint, f"the hint does not name the key: {said}")
            require("command again" not in said, f"it says to try again: {said}")
    require(requests, "no call was made")
    others = [request.prompt[-200:] for request in requests if "Reply with the word OK." not in request.prompt]
    require(not others, f"other calls were made: {others}")
    return "stopped by a model that needs credits"


def check_refusal(name: str, relo: Path, bin_dir: Path, root: Path) -> str:
    """Any model but the one that is asked would give a valid answer."""
    env = prepare(AGENTS[name], bin_dir, root)
    workspace = root / "workspace"
    models: set[str] = set()

    def refusing(request: Request) -> str:
        model = json.loads(request.body)["model"]
        models.add(model)
        if model == REFUSING_MODEL:
            raise mock_apis.Refused
        return scripted.answer(request.prompt)

    with mock_apis.serve(mock_apis.anthropic, refusing) as url:
        write_files(workspace, {"reviewlore.yaml": config(name, url, REFUSING_MODEL)})
        said = run([str(relo), "filter", "--backend", "live", "-y"], workspace, env, code=4)
    require(models == {REFUSING_MODEL}, f"these models were asked: {sorted(models)}")
    require(said.count(": the model refused") == 3, f"not every refusal was recorded as one: {said}")
    return "kept a refusal as a refusal"


def enter_own_network(words: list[str]) -> None:
    """Starts this script again in a network that has only loopback, with ISOLATED before its arguments."""
    if words[:1] != [ISOLATED]:
        as_root = ["-r"] if os.geteuid() else []
        os.execvp("unshare", ["unshare", "-n", *as_root, sys.executable, sys.argv[0], ISOLATED, *words])
    set_interface_flags, up = 0x8914, 0x1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_interface_flags, struct.pack("16sH22x", b"lo", up))


def main(words: list[str]) -> int:
    enter_own_network(words)
    if len(words) < 3 or not set(words[3:]) <= set(AGENTS):
        print(__doc__, file=sys.stderr)
        return 2
    failed = False
    for name in words[3:] or AGENTS:
        checks = [check_whole_run, check_credits, check_refusal] if name == "claude-code" else [check_whole_run]
        for check in checks:
            started = time.monotonic()
            try:
                with tempfile.TemporaryDirectory() as root:
                    outcome = check(name, Path(words[1]).resolve(), Path(words[2]).resolve(), Path(root))
                print(f"{name}: {outcome} in {time.monotonic() - started:.0f} s", flush=True)
            except (AssertionError, subprocess.TimeoutExpired) as error:
                print(f"{name}: FAILED: {error}", file=sys.stderr)
                failed = True
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
