//! `verify` says exactly what no longer holds.

use insta::assert_snapshot;
use serde_json::json;

use crate::env::Env;

fn accepted() -> Env {
    Env::built_once(|| {
        let env = Env::recorded();
        env.ok("relo verify --update");
        env
    })
}

#[test]
fn the_checked_block_has_its_frozen_format() {
    assert_snapshot!(accepted().read("EXPECTED-OUTPUT.md"), @"
    # Expected output

    `relo verify` derives these lines again and compares them. `relo verify --update` rewrites them.

    <!-- reviewlore:checked:begin -->
    ```text
    demo cases 2 reference_comments 2 failures 0
    demo generic recall 1/2 failed_cases 0 rouge_l 0.214286 chrf 0.127889
    demo tuned_2 recall 2/2 failed_cases 0 rouge_l 0.428571 chrf 0.209465
    demo tuned_all recall 2/2 failed_cases 0 rouge_l 0.428571 chrf 0.209465
    demo generic_vs_tuned_2 lost 0 gained 1 p 1.000000 holm 1.000000
    demo generic_vs_tuned_all lost 0 gained 1 p 1.000000 holm 1.000000
    demo digest 391769e9fe232230c775647b6eb1de693054da8215d4240a1e235e80c63861a1
    ```
    <!-- reviewlore:checked:end -->
    ");
}

#[test]
fn a_changed_result_is_shown_as_a_diff_and_nothing_is_written() {
    let env = accepted();
    env.edit(
        &env.case_file("7_judgments", "generic", 6, "verdicts.json"),
        "no_match",
        "match",
    );
    env.edit(
        "EXPECTED-OUTPUT.md",
        "generic recall 1/2",
        "generic recall 2/2",
    );
    env.remove("data/demo/4_split/test.txt");
    env.write("data/demo/2_filtered/pr_9.json", "{}");
    let before = env.files(".");
    assert_snapshot!(env.run("relo verify"), @r#"
    extra file: data/demo/2_filtered/pr_9.json
    missing file: data/demo/4_split/test.txt
    --- data/demo/7_judgments/generic/pr_6/rev_66a2d4b3/verdicts.json (stored)
    +++ data/demo/7_judgments/generic/pr_6/rev_66a2d4b3/verdicts.json (derived)
    @@ -7,5 +7,5 @@
           "human_line": 1,
           "human_summary": "s",
    -      "verdict": "match",
    +      "verdict": "no_match",
           "matched_ai_comment_index": null,
           "matched_ai_comment_indices": [],
    --- EXPECTED-OUTPUT.md (stored)
    +++ EXPECTED-OUTPUT.md (derived)
    @@ -1,4 +1,4 @@
     demo cases 2 reference_comments 2 failures 0
    -demo generic recall 2/2 failed_cases 0 rouge_l 0.214286 chrf 0.127889
    +demo generic recall 1/2 failed_cases 0 rouge_l 0.214286 chrf 0.127889
     demo tuned_2 recall 2/2 failed_cases 0 rouge_l 0.428571 chrf 0.209465
     demo tuned_all recall 2/2 failed_cases 0 rouge_l 0.428571 chrf 0.209465
    [stderr]
    error: the stored results do not hold: 4 differences
    hint: if the new results are right, accept them with `relo verify --update`
    [exit 1]
    "#);
    env.assert_files(".", &before);
}

#[test]
fn formatting_and_litter_are_no_difference() {
    let env = accepted();
    let metrics = "data/demo/9_evaluation/metrics.json";
    env.write(metrics, format!("\u{feff}{}", env.json(metrics)));
    for path in [
        "EXPECTED-OUTPUT.md",
        "reviewlore.yaml",
        "data/demo/4_split/test.txt",
        &env.envelopes().pop_first().unwrap().0,
    ] {
        env.write(path, env.read(path).replace('\n', "\r\n"));
    }
    env.write("data/demo/9_evaluation/comparison.md", "an older rendering");
    for litter in [
        "data/envelopes/.DS_Store",
        "data/demo/1_collected/pr_1.json~",
        "data/demo/2_filtered/.DS_Store",
    ] {
        env.write(litter, [0, 0xff]);
    }
    env.ok("relo verify");

    // The first release wrote this field, so no file may lack it.
    env.write(metrics, env.read(metrics).trim_start_matches('\u{feff}'));
    env.edit_json(metrics, |metrics| {
        metrics.as_object_mut().unwrap().remove("ensembles");
    });
    env.run("relo verify").exits(1).says("+  \"ensembles\": [");
}

#[test]
fn a_file_without_its_results_is_a_difference() {
    let env = accepted();
    env.write(
        &env.case_file("7_judgments", "generic", 6, "verdicts.json"),
        r#"{"derived_by": "reviewlore"}"#,
    );
    env.run("relo verify").exits(1).says("+  \"verdicts\": [");
}

#[test]
fn removing_derived_by_does_not_exempt_a_file() {
    let env = accepted();
    let verdicts = env.case_file("7_judgments", "generic", 6, "verdicts.json");
    env.edit_json(&verdicts, |file| {
        file.as_object_mut().unwrap().shift_remove("derived_by");
    });
    env.run("relo verify").exits(1).says("+  \"derived_by\"");
    let before = env.files(".");
    env.run("relo run").exits(2).says("it has no `derived_by`");
    env.assert_files(".", &before);
}

#[test]
fn update_accepts_results_but_never_expectations() {
    let env = accepted();
    env.configure("expect: {demo: {generic: 1/2, tuned_2: '>= 1/2', tuned_all: 100%}}");
    env.write(
        "EXPECTED-OUTPUT.md",
        format!(
            "Our words.\n\n{}\nMore of them.\n",
            env.read("EXPECTED-OUTPUT.md")
        ),
    );
    env.ok("relo verify");

    let nothing = json!({"inline_comments": [], "general_comments": []}).to_string();
    env.record_with("relo review --backend live --force", |_| {
        Some(nothing.clone())
    })
    .exits(0);
    let config = env.read("reviewlore.yaml");
    assert_snapshot!(env.run("relo verify --update").exits(1).stderr, @"
    updated 3 files
    error: expectation not met: demo/generic: recall must be exactly 1/2, but it is 0/2
    error: expectation not met: demo/tuned_2: recall must be at least 1/2, but it is 0/2
    error: expectation not met: demo/tuned_all: recall must be at least 100%, but it is 0/2
    ");
    assert_eq!(env.read("reviewlore.yaml"), config);
    let page = env.read("EXPECTED-OUTPUT.md");
    assert!(page.starts_with("Our words."), "{page}");
    assert!(page.ends_with("More of them.\n"), "{page}");
    assert!(page.contains("generic recall 0/2"), "{page}");
}

#[test]
fn an_absent_store_a_changed_request_and_a_lost_envelope_are_told_apart() {
    let env = accepted();
    let before = env.files("data");
    env.write(
        "prompts/judge_system.md",
        include_str!("../../prompts/judge_system.md").replace("same concern.", "same concern!"),
    );
    assert_snapshot!(env.run("relo verify"), @"
    [stderr]
    error: no recorded answer for 3 calls; the first is judge demo/generic/pr_5/rev_ca91cb8a
      its request differs from envelope 69298981 in the system prompt (prompts/judge_system.md):
      -Two comments match when they raise the same concern. The test: had the author seen only the AI comment and acted on it, would the writer of the reference comment feel that their point had been made?
      +Two comments match when they raise the same concern! The test: had the author seen only the AI comment and acted on it, would the writer of the reference comment feel that their point had been made?
    hint: undo the edit, or record new answers with `relo run demo --backend live`
    [exit 3]
    ");
    env.run("relo run").exits(3);
    env.assert_files("data", &before);
    env.remove("prompts");

    env.configure("models: {reviewer: other}");
    env.run("relo verify")
        .exits(3)
        .says("in `model`: it was not set and is \"other\"");
    env.edit("reviewlore.yaml", "models: {reviewer: other}", "");

    let key = env.json("data/demo/2_filtered/pr_1.json")["filter_envelope"]
        .as_str()
        .unwrap()
        .to_owned();
    env.remove(&format!("data/envelopes/{}/{key}.json", &key[..2]));
    assert_snapshot!(env.run("relo verify"), @"
    [stderr]
    error: no recorded answer for 1 call: filter demo/pr_1
      the store has no envelope c19e1b37, and no earlier one for that call
    hint: restore the envelope if it was deleted, or record it with `relo run demo --backend live`
    [exit 3]
    ");

    env.remove("data/envelopes");
    assert_snapshot!(env.run("relo verify"), @"
    [stderr]
    error: there is no envelope store at data/envelopes, so nothing can be replayed
    hint: restore that folder, or record answers with `relo run demo --backend live`
    [exit 3]
    ");
}

#[test]
fn one_changed_character_in_an_envelope_names_its_file() {
    let env = accepted();
    let path = env.envelopes().pop_first().unwrap().0;
    let intact = env.read(&path);
    for (old, new, problem) in [
        (
            "\"relay\"",
            "\"relaY\"",
            "its request does not hash to its key",
        ),
        (
            "\"effort\"",
            "\"efforT\"",
            "its request does not hash to its key",
        ),
        (
            "Thinking.",
            "Thinking!",
            "its response does not hash to its response_sha256",
        ),
        ("\"response\": {", "\"response\": [", "expected"),
    ] {
        env.edit(&path, old, new);
        for line in [
            "relo verify",
            "relo run",
            "relo run --backend live",
            "relo envelopes check",
        ] {
            env.run(line)
                .exits(1)
                .says(&format!("damaged envelope {path}: {problem}"));
        }
        env.write(&path, &intact);
    }
    env.edit(&path, "\"format\": 1", "\"format\": 2");
    env.run("relo verify").exits(2).says("upgrade relo");
}

#[test]
fn a_rewritten_answer_with_a_fitting_hash_changes_the_digest() {
    let env = accepted();
    let (path, envelope) = env.envelopes().pop_first().unwrap();
    let output = envelope["response"]["output"]
        .as_str()
        .unwrap()
        .replace("Thinking.", "Musing.");
    let forged = reviewlore::Envelope::new(
        "",
        serde_json::from_value(envelope["request"].clone()).unwrap(),
        reviewlore::Response::text(output, None),
    );
    env.write(&path, json!(forged).to_string());
    env.ok("relo envelopes check");
    env.run("relo verify").exits(1).says("-demo digest ");
}
