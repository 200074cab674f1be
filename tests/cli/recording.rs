//! Recording through the relay, and replaying what was recorded.

use insta::assert_snapshot;
use serde_json::json;

use crate::env::Env;

#[test]
fn a_recording_run_equals_its_replay() {
    let env = Env::tiny();
    let recording = env.record("relo run --backend live").exits(0);
    let recorded = env.files("data");
    let roles: std::collections::BTreeSet<String> = env
        .envelopes()
        .values()
        .map(|envelope| envelope["request"]["role"].to_string())
        .collect();
    assert_eq!(roles.len(), 7, "{roles:?}");

    env.remove_derived("demo");
    env.remove("repo");
    let replay = env.ok("relo run");
    env.assert_files("data", &recorded);
    assert_eq!(replay.stdout, recording.stdout);
    // The digest covers every key, so this pins all that decides which requests recipe 1 makes.
    assert_snapshot!(replay, @"
    ## Recall

    | Project | Condition | Cases |     Recall |      95% interval |  Reachable | ROUGE-L | chrF++ |   Dice |
    | ------- | --------- | ----: | ---------: | ----------------: | ---------: | ------: | -----: | -----: |
    | demo    | generic   |     2 | 1/2  50.0% |  0 to 100 (rough) | 1/2  50.0% |  0.2143 | 0.1279 | 0.2056 |
    | demo    | tuned_2   |     2 | 2/2 100.0% | 34 to 100 (rough) | 2/2 100.0% |  0.4286 | 0.2095 | 0.3704 |
    | demo    | tuned_all |     2 | 2/2 100.0% | 34 to 100 (rough) | 2/2 100.0% |  0.4286 | 0.2095 | 0.3704 |

    ## Comment by comment, against generic

    | Project | Condition | Both | Lost | Gained | Neither | Points | Odds |   p | Holm p |
    | ------- | --------- | ---: | ---: | -----: | ------: | -----: | ---: | --: | -----: |
    | demo    | tuned_2   |    1 |    0 |      1 |       0 |  +50.0 |    - |   1 |      1 |
    | demo    | tuned_all |    1 |    0 |      1 |       0 |  +50.0 |    - |   1 |      1 |

    Odds are gained over lost. p is McNemar's exact test, and Holm adjusts it over the conditions.

    ## Against generic

    | Project | Condition | Conclusion  | Points |            95% interval |   p | Holm p | Detectable | To settle |
    | ------- | --------- | ----------- | -----: | ----------------------: | --: | -----: | ---------: | --------: |
    | demo    | tuned_2   | cannot tell |  +50.0 | -39.8 to +100.0 (rough) |   1 |      1 |          - |        18 |
    | demo    | tuned_all | cannot tell |  +50.0 | -39.8 to +100.0 (rough) |   1 |      1 |          - |        18 |

    p is a sign-flip test over PRs.

    - tuned_2 against generic: cannot tell. Recall is 100.0% against 50.0%, +50.0 points (rough 95% interval -39.8 to +100.0; p 1; 2 comments in 2 PRs). This sample is too small to detect any difference reliably. To settle 50.0 points would take about 18 comments. It made 1.0 comments a case against 1.0.
    - tuned_all against generic: cannot tell. Recall is 100.0% against 50.0%, +50.0 points (rough 95% interval -39.8 to +100.0; p 1; 2 comments in 2 PRs). This sample is too small to detect any difference reliably. To settle 50.0 points would take about 18 comments. It made 1.0 comments a case against 1.0.

    ## Notes

    - intervals resample whole PRs, and are rough where there are fewer than 30

    Run digest: 391769e9fe232230c775647b6eb1de693054da8215d4240a1e235e80c63861a1
    [stderr]
    30 answers used, 0 of them new; 75 files changed
    [exit 0]
    ");
}

#[test]
fn the_relay_hands_out_only_the_request_and_waits_for_a_whole_answer() {
    let env = Env::tiny();
    assert_snapshot!(env.run("relo filter --backend relay"), @"
    [stderr]
    0 answers used, 0 of them new; 0 files changed
    waiting for answers to 6 requests in relay
    hint: answer each <key>.request.json in <key>.answer.txt; then run the command again to go on
    [exit 4]
    ");
    let request = env
        .files("relay")
        .into_keys()
        .find(|path| path.ends_with(".request.json"))
        .unwrap();
    assert_eq!(
        env.json(&request)
            .as_object()
            .unwrap()
            .keys()
            .collect::<Vec<_>>(),
        ["request", "checkout"]
    );

    env.write(
        &request.replace(".request.json", ".answer.txt"),
        "\u{feff} \r\n",
    );
    env.run("relo filter --backend relay")
        .exits(4)
        .says("6 requests");
    assert!(env.envelopes().is_empty());
    assert!(env.files("data/demo/2_filtered").is_empty());

    env.write(
        &request.replace(".request.json", ".answer.txt"),
        r#"{"classifications": [],}"#,
    );
    env.run("relo filter --backend relay")
        .exits(4)
        .says("is unusable: its JSON is invalid or cut off");

    env.record("relo filter --backend relay").exits(0);
    assert_eq!(
        env.files("relay").into_keys().collect::<Vec<_>>(),
        ["relay/.gitignore"]
    );
    let envelope = env.envelopes().pop_first().unwrap().1;
    assert_eq!(envelope["request"].get("model"), None);
    assert_eq!(envelope["response"]["duration_ms"], json!(null));
    assert_eq!(
        env.json("data/demo/2_filtered/metadata.json")["cost"],
        json!({"total_usd": null})
    );
}

#[test]
fn force_makes_a_new_take_of_one_condition_and_loses_nothing() {
    let env = Env::recorded();
    env.ok("relo verify --update");
    env.ok("relo run --backend live")
        .says("no call was made, as every answer is already recorded; --force asks again");
    let before = env.envelopes();
    let first_take = env.files("data/demo");

    let finds_all = json!({"general_comments": [{"comment": "A line is flawed."}]}).to_string();
    env.record_with(
        "relox review demo --condition generic --backend live --force",
        |asked| (asked.role == "review").then(|| finds_all.clone()),
    )
    .exits(0);
    assert_eq!(
        env.json("data/demo/takes.json")["takes"],
        json!({"review/generic": {"take": 2}, "judge/generic": {"take": 2}})
    );
    assert_eq!(env.envelopes().len(), before.len() + 4);
    assert!(
        before
            .iter()
            .all(|(path, envelope)| env.json(path) == *envelope)
    );

    env.run("relo verify").exits(1);
    env.ok("relo verify --update");
    env.ok("relo verify")
        .says("demo: review/generic is on take 2")
        .says("| generic   |     2 | 2/2");
    env.ok("relo envelopes gc").says("0 envelopes to delete");

    env.remove("data/demo/takes.json");
    env.ok("relo run");
    env.assert_files("data/demo", &first_take);
}

#[test]
fn a_forced_run_that_stops_early_goes_on_with_every_stage() {
    let env = Env::recorded();
    let before = env.envelopes().len();
    env.run("relo run --backend live --force")
        .exits(4)
        .says("run the command again, without --force, to go on");
    env.record("relo run --backend live").exits(0);
    assert_eq!(env.envelopes().len(), 2 * before);
}

#[test]
fn force_under_replay_changes_nothing() {
    let env = Env::recorded();
    let before = env.files(".");
    env.ok("relo run --force")
        .says("--force changes nothing under replay");
    env.assert_files(".", &before);
}

#[test]
fn a_dry_run_calls_nothing_and_writes_nothing() {
    let env = Env::recorded();
    env.remove("data/demo/9_evaluation");
    let before = env.files(".");
    assert_snapshot!(env.run("relo judge --condition generic --backend live --force --dry-run"), @r#"
    ## Plan

    | Project | Stage         | Agent | Calls | Later | Estimate |
    | ------- | ------------- | ----- | ----: | ----: | -------: |
    | demo    | judge/generic | relay |     2 |       |  unknown |

    With at most 2 reference comments in 2 PRs, a comparison will probably end in "cannot tell". To detect 5 points takes about 820 comments. This assumes that two conditions differ by chance on one comment in five.

    A live run would make 2 calls, at a cost that is not known.
    [exit 0]
    "#);
    env.ok("relo run --dry-run")
        .says("The recorded answers change 3 files. A live run would make 0 calls.");
    env.assert_files(".", &before);
}

#[test]
fn a_trial_makes_a_few_calls_in_a_root_of_its_own() {
    let env = Env::tiny();
    let before = env.files("data");
    let mut asked_for = Vec::new();
    env.record_with("relo run --trial --backend live", |asked| {
        assert_eq!(asked.file["request"].get("tools"), None);
        asked_for.push(asked.role.clone());
        None
    })
    .exits(0);
    env.assert_files("data", &before);
    let calls = ["extract", "consolidate", "categorize", "review", "judge"]
        .map(|role| asked_for.iter().filter(|asked| *asked == role).count());
    assert_eq!(calls, [2, 1, 1, 1, 1]);
    assert_eq!(env.read("data-trial/demo/4_split/test.txt"), "4\n5\n6\n");
    assert!(
        env.path("data-trial/demo/5_optimization/snapshots/tuned_100_trial_categorized.json")
            .exists()
    );
    env.ok("relo verify --trial");
}

#[test]
fn the_originals_system_prompts_are_enough_to_run_live() {
    let env = Env::tiny();
    let files = [
        "filter_actionability",
        "label_bitsai",
        "optimizer_extract",
        "optimizer_consolidate",
        "categorize_rules",
        "reviewer_system",
        "judge_system",
    ];
    for file in files {
        env.write(
            &format!("prompts/{file}.md"),
            format!("You are {file}. Answer like {{{{\"a\": 1}}}} {{# or not.\n"),
        );
    }
    env.configure("prompts: {judge: {path: prompts/judge_system.md, version: 3}}");
    let whole_set =
        json!({"Code Defect": ["Mend line 3.", "Mend line 4."], "Code Style": []}).to_string();
    env.record_with("relo run --backend live", |asked| {
        assert!(asked.system.starts_with("You are "), "{}", asked.system);
        assert!(
            asked.system.contains("{{\"a\": 1}} {# or not."),
            "{}",
            asked.system
        );
        (asked.role == "consolidate").then(|| whole_set.clone())
    })
    .exits(0);
    let rules = env.json("data/demo/5_optimization/snapshots/tuned_2.json");
    assert_eq!(
        rules["Code Defect"],
        json!([{"text": "Mend line 3.", "source_prs": [3]}, {"text": "Mend line 4.", "source_prs": [4]}])
    );
    assert_eq!(
        env.json("data/demo/7_judgments/metadata.json")["prompt_versions"],
        json!({"judge": 3})
    );
}

#[test]
fn files_without_revisions_make_the_same_requests_from_git() {
    let env = Env::recorded();
    let digest = env.ok("relo run --json").json()["digest"].clone();
    env.forget_revisions();
    assert_eq!(env.ok("relo run --json").json()["digest"], digest);

    env.remove("repo");
    assert_snapshot!(env.run("relo run"), @"
    [stderr]
    error: demo: the file of PR 5 holds no `revisions`, so they must come from git: repo: cannot open the subject repository: no such folder
    hint: clone it there, or correct the project's `subject_repo`
    [exit 2]
    ");
}
