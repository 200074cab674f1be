//! `complete: false`: a golden set that lists only some of each change's flaws.

use crate::env::Env;

/// `loud` catches all 12 flaws among much else, and `quiet` catches 4 and says no more. By F1, `quiet` is ahead.
fn two_tools() -> Env {
    Env::built_once(|| {
        let env = Env::empty();
        let mut golden = "pr,language,severity,comment\n".to_owned();
        let mut loud = "pr,comment\n".to_owned();
        let mut quiet = loud.clone();
        for pr in 1..=12 {
            golden += &format!("{pr},Rust,high,Flaw {pr}: mend it\n");
            loud += &format!("{pr},Flaw {pr}: seen\n");
            for number in 1..=5 {
                loud += &format!("{pr},Other {number}: seen\n");
            }
            let comment = if pr <= 4 {
                format!("Flaw {pr}: seen")
            } else {
                String::new()
            };
            quiet += &format!("{pr},{comment}\n");
        }
        env.write("golden.csv", golden);
        env.ok("relo import golden golden.csv --project ours");
        env.configure("    judges: [{name: judge}, {name: second, model: another}]\nagent: relay");
        env.import("loud.csv", &loud).exits(0);
        env.import("quiet.csv", &quiet).exits(0);
        env.judge_all().exits(0);
        env
    })
}

fn mark_as_partial(env: &Env) {
    env.ok("relo import golden golden.csv --project ours --partial");
    env.ok("relo run");
}

#[test]
fn ranks_conclusions_and_gates_go_by_recall() {
    let env = two_tools();
    assert_eq!(env.board("judge", ""), ["quiet 4/0/8", "loud 12/60/0"]);
    env.ok("relo diff loud quiet --max-drop 5 --fail-if-worse");

    mark_as_partial(&env);
    insta::assert_snapshot!(env.ok("relo results --judge judge").stdout.split("## Why it missed").next().unwrap(), @r"
    ## Leaderboard of ours

    | #   | Condition | Caught | Unmatched | Missed |            Recall | Could rank | Silent | Not run | Failed |
    | --- | --------- | -----: | --------: | -----: | ----------------: | ---------: | -----: | ------: | -----: |
    | 1   | loud      |     12 |        60 |      0 | 100.0 (76 to 100) |          1 |      0 |       0 |      0 |
    | 2   | quiet     |      4 |         0 |      8 |    33.3 (8 to 61) |          2 |      8 |       0 |      0 |

    Rates are in percent, with rough 95% intervals from resampling the 12 PRs.

    - loud against quiet: better, but with 6.0 comments a case against 0.3. Recall is 100.0% against 33.3%, +66.7 points (rough 95% interval +41.7 to +91.7; p 0.00781; 12 PRs). It made 6.0 comments a case against 0.3. A longer review catches more.
    - The list of flaws is partial, so an unmatched comment need not be wrong, and only recall is scored. More comments can raise recall, so read it beside the unmatched ones.
    - Where a tool was silent, the golden comments are missed. A PR that it was not run on, or whose review or judgment failed, is in none of its figures.

    | Above | Below | Conclusion | But                                  | Recall points |           95% interval |       p |  Holm p |
    | ----- | ----- | ---------- | ------------------------------------ | ------------: | ---------------------: | ------: | ------: |
    | loud  | quiet | better     | with 6.0 comments a case against 0.3 |         +66.7 | +41.7 to +91.7 (rough) | 0.00781 | 0.00781 |

    ## Recall within the first comments

    | Project | Condition |     Within 1 |     Within 2 |     Within 3 |     Within 5 |             All comments | Comments a case |
    | ------- | --------- | -----------: | -----------: | -----------: | -----------: | -----------------------: | --------------: |
    | ours    | loud      | 12/12 100.0% | 12/12 100.0% | 12/12 100.0% | 12/12 100.0% | 12/12 100.0% (76 to 100) |             6.0 |
    | ours    | quiet     |  4/12  33.3% |  4/12  33.3% |  4/12  33.3% |  4/12  33.3% |    4/12  33.3% (8 to 61) |             0.3 |

    Conclusions go by all comments, since the config sets no `budget`. This table counts every reference comment, under the first judge.
    ");
    env.run("relo diff loud quiet --max-drop 5 --fail-if-worse --beta 0.1")
        .exits(1)
        .says("quiet against loud: worse, but with 0.3 comments a case against 6.0")
        .says(
            "Gate `--fail-if-worse` **failed**. It goes by recall, which changes by -66.7 points.",
        )
        .says("Gate `--max-drop 5` **failed**");
    let diff = env.ok("relo diff quiet loud --json").json();
    let results = env.ok("relo results --json").json();
    let in_diff = &diff["comparisons"][0]["by_recall"]["gap"];
    let in_results = &results["projects"]["ours"]["leaderboards"]["judge"]["gaps"][0];
    // Eight PRs differ, all in the same direction.
    assert_eq!(in_results["p_value"], 2.0 / 256.0);
    for field in ["difference", "p_value", "conclusion"] {
        assert_eq!(in_diff[field], in_results[field], "{field}");
    }
}

#[test]
fn no_output_speaks_of_false_positives_precision_or_f_scores() {
    let words =
        regex::Regex::new(r"(?i:false.positive|precision|f.score)|\b(?:FP|fp|F1|beta)\b").unwrap();
    let outputs = |env: &Env| {
        let mut outputs = Vec::new();
        for line in [
            "run",
            "verify --update",
            "results --by language,severity",
            "results --by language,severity --json",
            "diff loud quiet",
            "diff loud quiet --json",
            "report --paper paper",
            "export artifact artifact -y",
        ] {
            outputs.push((line.to_owned(), env.ok(&format!("relo {line}")).stdout));
        }
        let mut paths = Vec::from_iter(env.files("paper").into_keys());
        paths.extend(env.files("data/ours/9_evaluation").into_keys());
        paths.extend(
            [
                "report.html",
                "EXPECTED-OUTPUT.md",
                "artifact/RESULTS.md",
                "artifact/README.md",
            ]
            .map(str::to_owned),
        );
        outputs.extend(
            paths
                .into_iter()
                .map(|path| (path.clone(), env.read(&path))),
        );
        outputs.retain(|(_, text)| words.is_match(text));
        outputs
    };
    assert!(outputs(&two_tools()).len() > 10);

    let env = two_tools();
    env.import("some.csv", "pr,comment\n1,Flaw 1: seen\n")
        .exits(0);
    env.judge_all().exits(0);
    mark_as_partial(&env);
    let found: Vec<String> = outputs(&env)
        .iter()
        .map(|(name, text)| format!("{name}: {}", words.find(text).unwrap().as_str()))
        .collect();
    assert_eq!(found, [""; 0]);
    env.ok("relo results")
        .says("as if it had been silent on them, by a recall of 8.3%");
    let block = env.read("EXPECTED-OUTPUT.md");
    assert!(block.contains("ours loud judge judge caught 12 unmatched 60 missed 0 not_run 0"));
    assert!(block.contains("ours quiet_vs_loud conclusion better recall by judge"));
}

#[test]
fn marking_a_list_as_partial_afterwards_does_not_verify() {
    let env = two_tools();
    env.ok("relo verify --update");
    env.edit(
        "reviewlore.yaml",
        "platform: imported",
        "platform: imported\n    complete: false",
    );
    env.run("relo verify").exits(1);
}

#[test]
fn what_contradicts_the_key_is_refused() {
    let env = Env::empty();
    for (project, problem) in [
        (
            "{platform: github, repo: a/b, complete: true}",
            "no full list",
        ),
        (
            "{platform: imported, complete: false, judges: [{method: rule}]}",
            "counts every unmatched comment as wrong",
        ),
    ] {
        env.write("reviewlore.yaml", format!("projects:\n  ours: {project}\n"));
        env.run("relo status").exits(2).says(problem);
    }
}
