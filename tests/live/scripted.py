"""Scripted answers for every role, for tests only. Run as a program, this is a `command` agent."""

import hashlib
import json
import re
import sys


def answer(prompt: str) -> str:
    """A valid answer to a built-in user prompt, which depends on nothing else."""

    def each(tag: str, field: str = "index", **entry: object) -> list[dict[str, object]]:
        return [{field: index, **entry} for index in range(prompt.count(f"<{tag} index="))]

    mark = hashlib.sha256(prompt.encode()).hexdigest()[:8]
    candidates = re.findall(r"^(C\d+): (.*)", prompt, re.MULTILINE)
    kind = {"category": "Logic Error", "generalizability": "generalizable", "lintability": "lintable"}
    miss = {"human_summary": "Scripted.", "reasoning": "Scripted.", "verdict": "no_match"}
    answers: list[dict[str, object]] = [
        {"classifications": each("comment", actionable=True)},
        {"labels": each("comment", category="Logic Error", confidence="low")},
        {"candidates": [f"Scripted rule {mark}."]},
        {"dropped": [], "Code Style": [{"text": text, "from": [name]} for name, text in candidates]},
        {"categorizations": each("rule", **kind)},
        {"inline_comments": [], "general_comments": [{"comment": f"Scripted comment {mark}."}]},
        {"verdicts": each("reference_comment", "human_comment_index", **miss)},
    ]
    # The template ends with the form of its answer.
    return json.dumps(max(answers, key=lambda it: prompt.rfind(f'"{next(iter(it))}":')))


if __name__ == "__main__":
    print(answer(json.load(sys.stdin)["request"]["user_prompt"]))
