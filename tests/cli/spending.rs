//! Nothing is spent unasked, and no more than is allowed.

use insta::assert_snapshot;

use serde_json::json;

use crate::env::Env;
use crate::program::universal_answer;

fn priced() -> Env {
    let env = Env::with_command("");
    env.configure("prices: {mine: {per_call: 0.10}}");
    env
}

#[test]
fn without_a_terminal_a_live_run_shows_its_plan_and_refuses() {
    let env = priced();
    assert_snapshot!(env.run("relo run --backend live"), @r#"
    [stderr]
    ## Plan

    | Project | Stage                 | Agent | Calls |   Later |                Estimate |
    | ------- | --------------------- | ----- | ----: | ------: | ----------------------: |
    | demo    | filter                | mine  |     6 |         | $0.60 from prompt sizes |
    | demo    | label                 | mine  |     0 | about 6 | $0.60 from prompt sizes |
    | demo    | extract               | mine  |     0 | about 4 | $0.40 from prompt sizes |
    | demo    | consolidate/tuned_2   | mine  |     0 | about 1 | $0.10 from prompt sizes |
    | demo    | consolidate/tuned_all | mine  |     0 | about 2 | $0.20 from prompt sizes |
    | demo    | categorize/tuned_2    | mine  |     0 | about 1 | $0.10 from prompt sizes |
    | demo    | categorize/tuned_all  | mine  |     0 | about 1 | $0.10 from prompt sizes |
    | demo    | review/generic        | mine  |     0 | about 2 | $0.20 from prompt sizes |
    | demo    | review/tuned_2        | mine  |     0 | about 2 | $0.20 from prompt sizes |
    | demo    | review/tuned_all      | mine  |     0 | about 2 | $0.20 from prompt sizes |
    | demo    | judge/generic         | mine  |     0 | about 2 | $0.20 from prompt sizes |
    | demo    | judge/tuned_2         | mine  |     0 | about 2 | $0.20 from prompt sizes |
    | demo    | judge/tuned_all       | mine  |     0 | about 2 | $0.20 from prompt sizes |

    With at most 2 reference comments in 2 PRs, a comparison will probably end in "cannot tell". To detect 5 points takes about 820 comments. This assumes that two conditions differ by chance on one comment in five.

    A live run would make 6 calls, and later about 27 more that depend on answers not yet known, for about $3.30.

    error: a live run needs your leave, and there is no terminal to ask on
    hint: pass -y, with --max-cost or --max-calls to bound it
    [exit 2]
    "#);
    assert_eq!(env.calls(), 0);
    assert_eq!(env.envelopes().len(), 0);
}

#[test]
fn caps_stop_a_run_cleanly_and_the_next_goes_on() {
    let env = priced();
    env.run("relo run --backend live -y --jobs 8 --max-calls 2")
        .exits(4)
        .says("stopped by --max-calls 2");
    assert_eq!(env.calls(), 2);
    let capped = env
        .run("relo run --backend live -y --jobs 8 --max-cost 0.75")
        .exits(4)
        .says("stopped by --max-cost 0.75");
    capped
        .says("spent now: $0.70 for 7 new answers; replay saved $0.20")
        .says("demo filter: derived");
    assert_eq!(env.calls(), 9);
    env.ok("relo run --backend live --dry-run")
        .says("$0.30 from earlier calls");
    env.ok("relo run --backend live -y");
    assert_eq!(env.calls(), env.envelopes().len());
}

#[test]
fn the_total_budget_holds_across_restarts_and_deletions() {
    let env = priced();
    env.configure("total_budget: 0.5");
    env.run("relo run --backend live -y --max-calls 3").exits(4);
    for _ in 0..2 {
        env.run("relo run --backend live -y")
            .exits(4)
            .says("stopped by total_budget 0.5");
        assert_eq!(env.calls(), 5);
    }

    env.edit("reviewlore.yaml", "total_budget: 0.5", "total_budget: 100");
    env.ok("relo run --backend live -y");
    env.write("prompts/judge_system.md", "Judge.");
    env.ok("relo run --backend live -y");
    env.ok("relo envelopes gc -y").says("2 envelopes deleted");
    env.edit(
        "reviewlore.yaml",
        "total_budget: 100",
        &format!("total_budget: {}", env.calls() as f64 / 10.0),
    );
    env.run("relo judge --backend live -y --force")
        .exits(4)
        .says("stopped by total_budget");
    assert_eq!(env.calls(), env.envelopes().len() + 2);
}

#[test]
fn a_call_without_an_answer_counts_too() {
    let env = Env::tiny();
    let over = r#"{"type": "result", "is_error": true, "terminal_reason": "budget_exhausted", "total_cost_usd": 0.6}"#;
    env.install(
        "claude",
        over,
        1,
        r#"printf '%s\n' "$@" | grep -A1 max-budget | tail -1 >>"$here/allowed""#,
    );
    env.configure("total_budget: 1");
    for _ in 0..2 {
        env.run("relo filter --backend claude-code -y")
            .exits(4)
            .says("stopped by total_budget 1");
    }
    assert_eq!(
        env.read("allowed"),
        "1\n0.4\n",
        "each call is told what is left"
    );
}

#[test]
fn the_budgets_of_the_calls_in_flight_never_add_up_to_more_than_the_cap() {
    let env = Env::tiny();
    let cheap =
        json!({"type": "result", "result": universal_answer(), "total_cost_usd": 0.1}).to_string();
    // After one cheap answer, every call spends all that it is allowed.
    let greedy = r#"budget=$(printf '%s\n' "$@" | grep -A1 max-budget | tail -1)
        [ "$(wc -l <"$here/calls")" -eq 1 ] || { echo "{\"type\": \"result\", \"is_error\": true, \
            \"terminal_reason\": \"budget_exhausted\", \"total_cost_usd\": $budget}"; exit 1; }"#;
    env.install("claude", &cheap, 0, greedy);
    let run = env
        .run("relo filter --backend claude-code -y --jobs 4 --max-cost 2 --json")
        .exits(4)
        .json();
    assert_eq!(run["spent"]["known_cost_usd"], json!(2.0));
    assert_eq!(run["spent"]["stopped_by"], json!("--max-cost 2"));
}

#[test]
fn a_call_that_passes_its_deadline_is_taken_to_cost_its_estimate() {
    let env = priced();
    env.install("mine", "", 0, "sleep 600");
    env.configure("total_budget: 0.1\nbackend: {timeout: 1, retry_delay: 0}");
    for _ in 0..2 {
        env.run("relo filter --backend live -y")
            .exits(4)
            .says("stopped by total_budget");
        assert_eq!(
            env.read("data/unrecorded-costs.txt"),
            "0.1 filter demo/pr_1\n"
        );
    }
}

#[test]
fn the_plan_holds_the_categorising_of_supplied_rules() {
    let env = priced();
    env.edit("reviewlore.yaml", "tuned_2, tuned_all", "house");
    env.write(
        "data/demo/5_optimization/snapshots/house.md",
        "- **Code Style**\n  - Mend all.",
    );
    env.ok("relo run --backend live -y");
    env.ok("relo categorize --backend live -y");
    env.write("prompts/categorize_rules.md", "Sort.");
    env.run("relo run --backend live")
        .exits(2)
        .says("| categorize/house | mine  |     1 |");
}

#[test]
fn a_cost_cap_on_an_unpriced_agent_is_refused() {
    let env = Env::with_command("");
    assert_snapshot!(env.run("relo run --backend live -y --max-cost 1"), @"
    [stderr]
    error: a cap on cost cannot be kept, since agent mine has no price
    hint: add `prices: {mine: {per_call: 0.05}}` to the config, or use --max-calls
    [exit 2]
    ");
    env.ok("relo run --backend live --max-cost 1 --dry-run")
        .says("warning: a cap on cost cannot be kept");
    env.configure("prices: {mine: {input: 1, output: 1}}");
    env.run("relo run --backend live -y --max-cost 1")
        .exits(2)
        .says("has no price");
    assert_eq!(env.calls(), 0);
}
