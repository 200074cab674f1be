//! `relo envelopes`

use insta::assert_snapshot;

use crate::env::Env;

#[test]
fn list_show_and_check() {
    let env = Env::recorded();
    assert_snapshot!(env.run("relo envelopes list demo --role consolidate"), @"
    459a8dffdb61  consolidate demo/tuned_2/batch_01  (relay)
    5a06725049d3  consolidate demo/tuned_all/batch_01  (relay)
    f5ff1b70e011  consolidate demo/tuned_all/batch_02  (relay)
    [exit 0]
    ");
    let listed = env.ok("relo envelopes list --role judge --json").json();
    let start = &listed["envelopes"][0]["key"].as_str().unwrap()[..8];
    env.ok(&format!("relo envelopes show {start}"))
        .says("--- user prompt ---\nPull request: Add file 5")
        .says("--- answer ---\nThinking.");
    let file = env.json(&env.find(
        "data/envelopes",
        &format!("{}.json", listed["envelopes"][0]["key"].as_str().unwrap()),
    ));
    assert_eq!(
        env.ok(&format!("relo envelopes show {start} --json"))
            .json(),
        file
    );
    env.run("relo envelopes show xyz")
        .exits(2)
        .says("0 envelopes with a key that starts with `xyz`");
    assert_snapshot!(env.run("relo envelopes check"), @"
    30 envelopes checked, 0 damaged
    [exit 0]
    ");
}

#[test]
fn gc_lists_first_and_refuses_while_replay_is_incomplete() {
    let env = Env::recorded();
    env.write("prompts/categorize_rules.md", "Sort the rules.");
    let old = env.files("data/envelopes");
    env.run("relo envelopes gc -y")
        .exits(3)
        .says("nothing is deleted until every project replays completely");
    env.assert_files("data/envelopes", &old);

    env.record("relo run --backend live").exits(0);
    assert_snapshot!(env.run("relo envelopes gc"), @"
    404054ce9f96  categorize demo/tuned_2  (relay)
    f37aed0fbd66  categorize demo/tuned_all  (relay)
    2 envelopes to delete with -y; 0 of other takes or projects spared
    [exit 0]
    ");
    env.ok("relo envelopes gc -y --dry-run");
    assert_eq!(env.envelopes().len(), old.len() + 2);
    env.ok("relo envelopes gc -y").says("2 envelopes deleted");
    assert_eq!(env.envelopes().len(), old.len());
    env.ok("relo verify");
}

#[test]
fn gc_spares_what_followed_from_an_earlier_take_and_roles_that_run_does_not_derive() {
    let env = Env::recorded();
    let other = r#"{"general_comments": [{"comment": "Something else."}]}"#;
    env.record_with(
        "relo review --condition generic --review-only --backend live --force",
        |_| Some(other.to_owned()),
    )
    .exits(0);
    env.record("relo run --backend live").exits(0);
    let mut request = reviewlore::Request::default();
    request.role = "rerank".to_owned();
    request.agent = "relay".to_owned();
    let envelope = reviewlore::Envelope::new(
        "rerank demo/x",
        request,
        reviewlore::Response::text("a", None),
    );
    let path = format!(
        "data/envelopes/{}/{}.json",
        &envelope.key().as_str()[..2],
        envelope.key()
    );
    env.write(&path, serde_json::to_string(&envelope).unwrap());
    let store = env.files("data/envelopes");
    env.ok("relo envelopes gc -y")
        .says("0 envelopes deleted; 4 ");
    env.assert_files("data/envelopes", &store);

    env.remove("data/demo/takes.json");
    env.ok("relo run");
    env.ok("relo envelopes gc -y")
        .says("0 envelopes deleted; 5 ");

    env.edit(&path, "\"a\"", "\"b\"");
    env.run("relo verify").exits(1).says(&path);
}

#[test]
fn gc_spares_an_earlier_take_whose_envelope_names_another_project() {
    let env = Env::recorded();
    for (path, bytes) in env.files("data/demo/1_collected") {
        env.write(&path.replace("demo", "twin"), bytes);
    }
    env.configure("  twin: {platform: gitlab, repo: example/demo, subject_repo: repo}");
    env.record("relo run --backend live").exits(0);
    env.record("relo review twin --condition generic --backend live --force")
        .exits(0);
    // The first take of `generic` was recorded for `demo`, and now only `twin` has that condition.
    env.edit(
        "reviewlore.yaml",
        "demo: {",
        "demo: {conditions: [tuned_2, tuned_all], ",
    );
    env.ok("relo run");
    env.ok("relo envelopes gc -y").says("0 envelopes deleted");

    env.remove("data/twin/takes.json");
    env.ok("relo run");
}
