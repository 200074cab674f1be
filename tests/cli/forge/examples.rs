//! The workflows in examples/ have what a live run on their service needs.

use serde_json::Value;

fn example(name: &str) -> Value {
    let path = format!("{}/examples/{name}", env!("CARGO_MANIFEST_DIR"));
    serde_saphyr::from_str(&std::fs::read_to_string(path).unwrap()).unwrap()
}

#[test]
fn each_fetches_the_reviewed_commits_before_it_runs() {
    for (name, steps) in [
        ("github-gate.yml", "/jobs/record/steps"),
        ("github-round.yml", "/jobs/relo/steps"),
        ("gitlab-gate.yml", "/record/script"),
    ] {
        let steps = example(name).pointer(steps).unwrap().to_string();
        let place = |command: &str| steps.find(command).expect(name);
        assert!(place("relo collect --commits-only") < place("relo run --backend live"));
    }
}

#[test]
fn gitlabs_script_ends_in_time_for_the_answers_to_be_saved() {
    let job = &example("gitlab-gate.yml")["record"];
    let minutes = |time: &Value| -> u32 {
        time.as_str()
            .unwrap()
            .trim_end_matches('m')
            .parse()
            .unwrap()
    };
    assert!(minutes(&job["variables"]["RUNNER_SCRIPT_TIMEOUT"]) + 10 <= minutes(&job["timeout"]));
    assert_eq!(job["artifacts"]["when"], "always");
}
