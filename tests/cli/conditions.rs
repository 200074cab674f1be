//! Conditions with a model, a prompt, rules or trials of their own.

use serde_json::{Value, json};

use crate::env::Env;

const LIVE: &str = "relo run --backend live";

fn with(conditions: &str) -> Env {
    let env = Env::tiny();
    env.edit(
        "reviewlore.yaml",
        "[generic, tuned_2, tuned_all]",
        conditions,
    );
    env
}

fn request(env: &Env, condition: &str) -> Value {
    let key =
        env.json(&env.case_file("6_reviews", condition, 6, "review.json"))["envelope"].clone();
    env.ok(&format!(
        "relo envelopes show --json {}",
        key.as_str().unwrap()
    ))
    .json()["request"]
        .clone()
}

#[test]
fn a_rules_file_a_prompt_and_a_model_each_make_a_condition() {
    let env = with(
        "[generic, {name: ours, rules: AGENTS.md}, {name: terse, prompt: terse.md}, {name: cheap, model: small, rules: tuned_2}]",
    );
    env.run(LIVE)
        .exits(2)
        .says("AGENTS.md: no such file\nhint: condition ours names it as its `rules`");
    assert!(env.files("relay").is_empty());
    env.write("AGENTS.md", "# Ours\nMend what is flawed.\n");
    env.write("terse.md", "Be terse.");
    env.record(LIVE).exits(0);

    let recalls = &env.ok("relo results --json").json()["pooled"]["judge_recall"];
    assert_eq!(
        *recalls,
        json!({"generic": 0.5, "ours": 1.0, "terse": 0.5, "cheap": 1.0})
    );
    assert!(
        request(&env, "ours")["system_prompt"]
            .as_str()
            .unwrap()
            .ends_with("# Ours\nMend what is flawed.")
    );
    assert_eq!(request(&env, "terse")["system_prompt"], "Be terse.");
    assert_eq!(request(&env, "cheap")["model"], "small");
    // The snapshot is learned although no condition has its name, and it stays.
    env.ok("relo run").says("0 files changed");
    env.ok("relo export rules - --json")
        .says("\"snapshot\": \"tuned_2\"");
    assert!(!env.path("data/demo/6_reviews/tuned_2").exists());

    env.write(
        "AGENTS.md",
        "\u{feff}# Ours\r\nMend what is flawed.\r\n\r\n",
    );
    env.ok("relo verify");
    env.write("terse.md", "Be brief.");
    assert_eq!(env.ok("relo status").stdout.matches("STALE").count(), 1);
    env.write("AGENTS.md", "Other rules.");
    env.run("relo results")
        .exits(2)
        .says("stale: these reviews were made with other rules than ours has now");
    env.run("relo verify").exits(3).says("+Other rules.");
}

#[test]
fn a_built_in_name_keeps_its_meaning() {
    with("[{name: tuned_2, rules: none}]")
        .run("relo status")
        .exits(2)
        .says("the name `tuned_2` says which rules it has");
    with("[generic@2]")
        .run("relo status")
        .exits(2)
        .says("cannot name a condition");
    with("[{name: generic, trials: 0}]")
        .run("relo status")
        .exits(2)
        .says("a whole number above 0");
}

#[test]
fn each_trial_has_answers_of_its_own_and_shows_the_noise() {
    let env = Env::recorded();
    let before = env.envelopes().len();
    env.edit(
        "reviewlore.yaml",
        "[generic,",
        "[{name: generic, trials: 2},",
    );
    let silent = json!({"inline_comments": [], "general_comments": []}).to_string();
    env.record_with(LIVE, |asked| {
        if asked.file["request"]["trial"] == 2 {
            Some(silent.clone())
        } else {
            None
        }
    })
    .exits(0);
    assert_eq!(env.envelopes().len(), before + 2);

    let results = env.ok("relo results --conditions generic,tuned_all");
    let sections: String = results
        .stdout
        .split("## ")
        .filter(|section| section.starts_with(['A', 'E']) || section.starts_with("Run-"))
        .collect();
    insta::assert_snapshot!(sections, @"
    Against generic

    | Project | Condition | Conclusion  | Points |            95% interval |   p | Holm p | Detectable | To settle |
    | ------- | --------- | ----------- | -----: | ----------------------: | --: | -----: | ---------: | --------: |
    | demo    | tuned_all | cannot tell |  +75.0 | -26.2 to +100.0 (rough) | 0.5 |    0.5 |          - |        11 |

    p is a sign-flip test over PRs, on the mean of each condition's trials.

    - tuned_all against generic: cannot tell. Recall is 100.0% against 25.0%, +75.0 points (rough 95% interval -26.2 to +100.0; p 0.5; 2 comments in 2 PRs). This sample is too small to detect any difference reliably. To settle 75.0 points would take about 11 comments. It made 1.0 comments a case against 0.5.

    Run-to-run noise

    | Project | Condition | Trials      |  Mean |    95% interval | SD, points | Caught only sometimes |
    | ------- | --------- | ----------- | ----: | --------------: | ---------: | --------------------: |
    | demo    | generic   | 50.0%, 0.0% | 25.0% | 0 to 80 (rough) |       35.4 | 1/2  50.0% (0 to 100) |

    Ensembles

    | Project | Caught by any of    |                 Recall |    As many trials of one condition |
    | ------- | ------------------- | ---------------------: | ---------------------------------: |
    | demo    | generic + tuned_all | 2/2 100.0% (34 to 100) | 2 x generic: 1/2  50.0% (0 to 100) |
    | demo    | generic + generic@2 |  1/2  50.0% (0 to 100) |                                  - |
    ");
    env.ok("relo verify --update");
    assert!(
        env.read("EXPECTED-OUTPUT.md")
            .contains("demo generic@2 recall 0/2")
    );

    env.edit("reviewlore.yaml", "trials: 2", "trials: 1");
    env.ok("relo run");
    assert!(!env.path("data/demo/6_reviews/generic@2").exists());
}

#[test]
fn a_dry_run_says_what_the_sample_can_detect() {
    let plan = Env::tiny().ok("relo run --backend live --dry-run");
    plan.says("With at most 2 reference comments in 2 PRs, a comparison will probably end in \"cannot tell\"");
    assert!(
        with("[generic]")
            .ok("relo run --backend live --dry-run --json")
            .json()["power"]
            .is_null()
    );
}
