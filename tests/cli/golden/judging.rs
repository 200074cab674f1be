//! The same-issue judge, and what the leaderboard makes of its verdicts.

use serde_json::json;

use super::scripted;
use crate::env::Env;

const LOUD: &str = "pr,severity,comment\n1,,Leak: one.\n1,,Leak: two.\n1,,Typo: three.\n2,low,Style: four.\n2,,Other: five.\n3,,Default: six.\n";

fn with_tools() -> Env {
    let env = Env::golden();
    env.import("loud.csv", LOUD).exits(0);
    env.import("quiet.csv", "pr,comment\n1,\n2,Crash: seven.\n")
        .exits(0);
    env
}

#[test]
fn silent_not_run_and_failed_cases_are_counted_separately() {
    let env = with_tools();
    let fails = |asked: &crate::script::Asked| {
        if asked.user.contains("Default: six") {
            Some("No.".to_owned())
        } else {
            scripted(asked)
        }
    };
    env.record_with("relo run --backend live", fails).exits(4);
    insta::assert_snapshot!(env.run("relo results --by language,severity"), @r"
    ## Leaderboard of ours

    | #   | Condition |  TP |  FP |  FN |         Precision |          Recall |              F1 | Could rank | Silent | Not run | Failed |
    | --- | --------- | --: | --: | --: | ----------------: | --------------: | --------------: | ---------: | -----: | ------: | -----: |
    | 1   | loud      |   2 |   2 |   1 |   50.0 (0 to 100) | 66.7 (0 to 100) | 57.1 (0 to 100) |     1 to 2 |      0 |       0 |      1 |
    | 2   | quiet     |   1 |   0 |   2 | 100.0 (21 to 100) | 33.3 (0 to 100) | 50.0 (0 to 100) |     1 to 2 |      1 |       1 |      0 |

    Rates are in percent, with rough 95% intervals from resampling the 3 PRs.

    - loud against quiet: cannot tell. F1 is 57.1% against 50.0%, +7.1 points (rough 95% interval -100.0 to +100.0; p 1; 2 PRs). This sample is too small to detect any difference reliably. It made 2.5 comments a case against 0.5. Of 3 cases, this leaves out 1 whose review or judgment failed.
    - Where a tool was silent, the golden comments are missed. A PR that it was not run on, or whose review or judgment failed, is in none of its figures.
    - quiet was not run on pr_3

    | Above | Below | Conclusion  | F1 points |             95% interval |   p | Holm p |
    | ----- | ----- | ----------- | --------: | -----------------------: | --: | -----: |
    | loud  | quiet | cannot tell |      +7.1 | -100.0 to +100.0 (rough) |   1 |      1 |

    | F1 by language |                Go |              Rust |
    | -------------- | ----------------: | ----------------: |
    | loud           |     0.0 (0 to 72) | 100.0 (51 to 100) |
    | quiet          | 100.0 (34 to 100) |     0.0 (0 to 79) |

    | Recall by severity |              Critical |                  High | Medium |                   Low |
    | ------------------ | --------------------: | --------------------: | -----: | --------------------: |
    | loud               |     0/1 0.0 (0 to 79) | 1/1 100.0 (21 to 100) |  0/0 - | 1/1 100.0 (21 to 100) |
    | quiet              | 1/1 100.0 (21 to 100) |     0/1 0.0 (0 to 79) |  0/0 - |     0/1 0.0 (0 to 79) |

    ## Recall within the first comments

    | Project | Condition |   Within 1 |   Within 2 |          All comments | Comments a case |
    | ------- | --------- | ---------: | ---------: | --------------------: | --------------: |
    | ours    | loud      | 1/3  33.3% | 1/3  33.3% | 2/3  66.7% (0 to 100) |             2.5 |
    | ours    | quiet     | 1/3  33.3% | 1/3  33.3% | 1/3  33.3% (0 to 100) |             0.5 |

    Conclusions go by all comments, since the config sets no `budget`. This table counts every reference comment, under the first judge.

    ## Why it missed

    | Project | Condition | Missed | File not shown | Comment on that line | Another condition caught it | No known reason |
    | ------- | --------- | -----: | -------------: | -------------------: | --------------------------: | --------------: |
    | ours    | loud      |      1 |              0 |                    0 |                           1 |               0 |
    | ours    | quiet     |      2 |              0 |                    0 |                           2 |               0 |

    A miss counts under the first of these that holds, and no model was asked. A file was not shown if neither the diff nor the context held it. A comment on that line is one that the judge found to say something else.

    ## Cost

    | Project | Step  | Calls |    Cost | Tokens in | Tokens out |
    | ------- | ----- | ----: | ------: | --------: | ---------: |
    | ours    | judge |     6 | unknown |   unknown |    unknown |
    | ours    | total |     6 | unknown |   unknown |    unknown |

    ## Notes

    - ours: adopted from elsewhere: review/loud, review/quiet

    ## Failed, and in no score above

    - judge ours/loud/pr_3: the answer was malformed or cut off
    [exit 4]
    ");
    env.ok("relo verify --update");
    assert!(
        env.read("EXPECTED-OUTPUT.md")
            .contains("ours quiet judge judge tp 1 fp 0 fn 2 not_run 1 failed_cases 0")
    );
}

#[test]
fn severity_and_beta_change_only_the_scoring() {
    let env = with_tools();
    env.judge_all().exits(0);
    // Both comments on the leak match it, so neither is a false positive.
    assert_eq!(env.board("judge", ""), ["loud 3/2/1", "quiet 1/0/2"]);
    assert_eq!(
        env.board("judge", "--beta 0.2"),
        ["quiet 1/0/2", "loud 3/2/1"]
    );
    assert_eq!(
        env.board("judge", "--severity Low-Neutral"),
        ["loud 2/1/1", "quiet 1/0/1"]
    );
    env.run("relo results --by langauge")
        .exits(2)
        .says("did you mean `language`?");
    let diff = env.run("relo diff loud quiet --max-drop 5").exits(1);
    diff.says("F1 is 50.0% against 57.1%, -7.1 points")
        .says("Left out, only in `loud`: ours/pr_3");
}

#[test]
fn the_order_of_a_tools_comments_changes_no_request() {
    let env = with_tools();
    env.judge_all().exits(0);
    let reversed: Vec<&str> = LOUD
        .lines()
        .take(1)
        .chain(LOUD.lines().rev().take(6))
        .collect();
    env.import("reversed.csv", &reversed.join("\n")).exits(0);
    env.ok("relo run");
    assert_eq!(
        env.board("judge", "")[..2],
        ["loud 3/2/1", "reversed 3/2/1"]
    );
}

#[test]
fn judges_stand_side_by_side() {
    let env = with_tools();
    env.configure("judges: [{name: whole}, {name: Pairwise, calls: PAIR, model: strict}]");
    let mut pairs = 0;
    let miss = json!({"verdicts": [{"human_comment_index": 0, "human_summary": "s", "reasoning": "r", "verdict": "no_match"}]});
    let run = env.record_with("relo run --backend live", |asked| {
        let is_strict = asked.file["request"]["model"] == "strict";
        if is_strict {
            pairs += 1;
        }
        assert!(asked.file["checkout"].is_null());
        assert!(asked.file["request"]["tools"].is_null());
        if is_strict && (asked.user.contains("Typo") || asked.user.contains("Default")) {
            Some(miss.to_string())
        } else {
            scripted(asked)
        }
    });
    run.exits(0)
        .says("whole and Pairwise agree on 71.4% of 7 verdicts")
        .says("Ranks that move: loud 1 to 2, quiet 2 to 1");
    assert_eq!(pairs, 2 * 3 + 2 + 1 + 1);
    assert_eq!(
        env.board("Pairwise", "--judge Pairwise"),
        ["quiet 1/0/2", "loud 1/4/3"]
    );
    assert!(
        !env.ok("relo results --judge whole")
            .stdout
            .contains("Pairwise")
    );
    env.run("relo results --judge hole")
        .exits(2)
        .says("did you mean `whole`?");
    env.ok("relo envelopes gc").says("0 envelopes to delete");

    env.edit(
        "reviewlore.yaml",
        ", {name: Pairwise, calls: PAIR, model: strict}",
        "",
    );
    env.ok("relo run");
    assert!(env.path("data/ours/7_judgments/loud+whole").exists());
    assert!(!env.path("data/ours/7_judgments/loud+Pairwise").exists());
}

#[test]
fn prose_is_divided_into_issues_and_force_never_replaces_an_imported_review() {
    let env = Env::golden();
    env.import(
        "bot/pr_1.md",
        "Looks fine.\n- Leak: one.\n- Style: two (nit).\n- Other: three.\n",
    )
    .exits(0)
    .says("1 in prose");
    env.judge_all().exits(0);
    assert_eq!(env.board("judge", ""), ["bot 1/1/1"]);
    assert_eq!(
        env.json("data/ours/6_issues/bot/pr_1/issues.json")["optional"][0]["comment"],
        "Style: two (nit)."
    );
    env.record_with("relo run --backend live --force", |asked| {
        Some(scripted(asked).expect("nobody is asked to review"))
    })
    .exits(0);

    env.write("bot/pr_1.md", "- Typo: four.");
    env.run("relo import reviews bot --project ours")
        .exits(2)
        .says("another review of the same case");
    env.ok("relo import reviews bot --project ours --force");
    env.run("relo results")
        .exits(2)
        .says("stale: these are the issues of another review");
}

#[test]
fn a_live_condition_can_answer_in_prose() {
    let env = Env::golden();
    env.edit(
        "reviewlore.yaml",
        "    platform:",
        "    conditions: [{name: own, output: markdown}]\n    platform:",
    );
    env.run("relo run --backend live")
        .exits(2)
        .says("no case has a diff for own to review");
    env.write(
        "more.json",
        json!([{"pr": 4, "diff": "+x\n", "comments": ["Leak: of x."]}]).to_string(),
    );
    env.ok("relo import golden more.json --project ours")
        .says("ours still has 3 other cases");
    let run = env.record_with("relo run --backend live", |asked| {
        assert!(
            asked.role != "review"
                || !asked.user.contains("JSON") && asked.file["checkout"].is_null()
        );
        scripted(asked).or(Some("- Leak: here.".to_owned()))
    });
    run.exits(0);
    assert_eq!(env.board("judge", ""), ["own 1/0/0"]);
    env.ok("relo export artifact out -y");
}

#[test]
fn a_gate_does_not_pass_on_fewer_cases_or_other_golden_comments() {
    let env = with_tools();
    env.judge_all().exits(0);
    env.run("relo diff loud quiet --max-drop 50")
        .exits(4)
        .says("1 case could not be compared");
    env.commit_all();
    env.configure("expect: {ours: {quiet: 10%}}");
    env.run("relo verify")
        .exits(1)
        .says("it was not run on 1 of the cases");

    env.write(
        "golden.csv",
        super::GOLDEN
            .replace("High", "Low")
            .replace("Critical", "Low")
            .replace("Medium", "Low")
            + "3,Add a flag,Go,,More.\n",
    );
    env.ok("relo import golden golden.csv --project ours --force");
    env.judge_all().exits(0);
    env.run("relo diff main:loud .")
        .exits(2)
        .says("have different reference comments");
    env.run("relo diff main:loud . --allow-different --max-drop 0")
        .exits(2)
        .says("the scores cannot be compared");
}

#[test]
fn an_excluded_case_is_neither_judged_nor_counted() {
    let env = Env::golden();
    env.import(
        "tool.csv",
        "pr,comment\n1,Leak: it stays open.\n2,Noise: nothing.\n",
    )
    .exits(0);
    env.edit(
        "reviewlore.yaml",
        "platform: imported",
        "exclude: {2: its label is wrong}\n    platform: imported",
    );
    env.judge_all()
        .exits(0)
        .says("ours: PR 2 is excluded: its label is wrong");
    assert_eq!(env.board("judge", ""), ["tool 1/0/1"]);
    assert_eq!(env.envelopes().len(), 1);
}

#[test]
fn a_study_without_its_golden_set_verifies_once_that_is_imported_again() {
    let env = Env::golden();
    env.import(
        "tool.csv",
        "pr,comment\n1,Leak: it stays open.\n2,Noise: nothing.\n",
    )
    .exits(0);
    env.judge_all().exits(0);
    let digest = env
        .ok("relo export artifact out --answers-only --json")
        .json()["digest"]
        .clone();
    let study = crate::artifact::moved(&env, "out");
    assert!(study.files("data/ours/1_imported/cases").is_empty());
    study
        .run("relo verify")
        .exits(2)
        .says("import its cases with `relo import`");
    study.write("golden.csv", super::GOLDEN.replace("misspelt", "wrong"));
    study.ok("relo import golden golden.csv --project ours");
    study
        .run("relo verify")
        .exits(1)
        .says("1.json has changed since the study");
    study.write("golden.csv", super::GOLDEN);
    study.ok("relo import golden golden.csv --project ours --force");
    assert_eq!(study.ok("relo verify --json").json()["digest"], digest);
}
