"""Real pre-commit runs the hooks of .pre-commit-hooks.yaml, in real commits and pushes."""

import json
import shutil

from real_clis import require, run, write_files
from review_clone import FLAW, PROJECT, SOURCE, Clone

MANIFEST = ".pre-commit-hooks.yaml"


def publish_hooks(clone: Clone) -> None:
    """Puts the manifest in a repository of its own, since the project's may have uncommitted changes."""
    hooks = clone.root / "hooks"
    hooks.mkdir()
    shutil.copy(PROJECT / MANIFEST, hooks)
    for words in (["init"], ["add", "--all"], ["commit", "--message", "Add the hooks"], ["tag", "v1.0"]):
        run(["git", *words], hooks, clone.env)
    run(["pre-commit", "validate-manifest", MANIFEST], hooks, clone.env)


def use_hook(clone: Clone, **hook: object) -> None:
    repo = {"repo": str(clone.root / "hooks"), "rev": "v1.0", "hooks": [hook]}
    clone.commit({".pre-commit-config.yaml": json.dumps({"repos": [repo]})})
    clone.run("pre-commit", "install", "--hook-type", "pre-commit", "--hook-type", "pre-push")


def shell(clone: Clone, line: str, code: int = 0) -> str:
    """Gives all that the line prints, since git sends a hook's output to either stream."""
    return clone.run("sh", "-c", f"{line} >&2" if code else f"{line} 2>&1", code=code)


def check_review_hook(clone: Clone) -> None:
    prompts = clone.reviewer.prompts
    publish_hooks(clone)
    use_hook(clone, id="relo-review")
    clone.commit({"README.md": "More widgets.\n"})
    require(not prompts, "a commit was reviewed")

    said = shell(clone, "git push origin topic")
    require(FLAW["comment"] in said and "Passed" in said, f"the push did not show the comment:\n{said}")
    require(len(prompts) == 1 and "TOTAL = missing" in prompts[0], "the model was not shown the branch once")

    clone.run("git", "worktree", "add", "-b", "linked", "../linked")
    # pre-commit runs no hook for a push without a new commit.
    said = shell(clone, "cd ../linked && git commit --allow-empty --message Nothing && git push origin linked")
    require(FLAW["comment"] in said and len(prompts) == 1, f"a linked worktree did not reuse the review:\n{said}")
    write_files(clone.root / "linked", {SOURCE: "TOTAL = linked\n"})
    shell(clone, "cd ../linked && git commit --all --message Link && git push origin linked")
    require("TOTAL = linked" in prompts[-1], "the linked worktree's own change was not reviewed")

    use_hook(clone, id="relo-review", args=["--base=origin/main", "--fail-on=major"])
    said = shell(clone, "git push origin topic", code=1)
    require("1 comment at --fail-on major" in said, f"a major comment did not stop the push:\n{said}")

    asked = len(prompts)
    use_hook(clone, id="relo-review")
    clone.commit({"reviewlore.yaml": (clone.folder / "reviewlore.yaml").read_text().replace("0.05", "2.5")})
    said = shell(clone, "git push origin topic", code=1)
    require("--max-cost 2" in said and len(prompts) == asked, f"the default cap did not hold:\n{said}")


def check_verify_hook(clone: Clone) -> None:
    publish_hooks(clone)
    clone.run("relo", "init", "--sample", "sample")
    use_hook(clone, id="relo-verify", args=["-C", "sample"])
    clone.run("git", "worktree", "add", "-b", "linked", "../linked")

    write_files(clone.folder, {"README.md": "More widgets.\n"})
    said = shell(clone, "git commit --all --message Reword")
    require("Passed" in said, f"the hook did not run:\n{said}")

    with (clone.root / "linked/sample/prompts/judge_system.md").open("a") as prompt:
        prompt.write("Be kind.\n")
    said = shell(clone, "cd ../linked && git commit --all --message Reword", code=1)
    require("+Be kind." in said, f"the edited prompt did not stop the commit:\n{said}")
