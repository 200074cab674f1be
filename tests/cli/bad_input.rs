//! Bad input gets exit 2 with its place and a suggestion, and nothing is lost.

use insta::assert_snapshot;

use crate::env::Env;
use crate::tiny::collected;

/// Makes each edit in turn, runs `line`, and collects its errors. The file is restored after each edit.
fn complaints(env: &Env, line: &str, path: &str, edits: &[(&str, &str)]) -> String {
    let intact = env.read(path);
    let mut said = String::new();
    for (old, new) in edits {
        env.edit(path, old, new);
        let before = env.files(".");
        let transcript = env.run(line).exits(2);
        env.assert_files(".", &before);
        env.write(path, &intact);
        said += &transcript.stderr;
    }
    said
}

#[test]
fn bad_config() {
    let edits = [
        ("conditions:", "condtions:"),
        ("batch_size", "batchsize"),
        ("batch_size: 3", "batch_size: 0"),
        ("0.7", "70"),
        ("0.7", "most"),
        ("agent: relay", "agent:"),
        ("agent: relay", "attempts: many"),
        ("agent: relay", "backend: replay"),
        ("[generic, tuned_2, tuned_all]", "generic"),
        ("[generic,", "[generic"),
        ("[generic,", "[generc,"),
        ("tuned_2,", "tuned-2,"),
        ("tuned_2,", "tuned_all,"),
        ("tuned_2,", "../up,"),
        ("agent: relay", "agent: claud-code"),
        ("agent: relay", "agent: relay\nagent: relay"),
        ("agent: relay", "recipe: 999"),
        ("gitlab", "gitlap"),
        ("repo: example/demo, ", ""),
        ("agent: relay", "prompts: {reviewer_system: {version: 1}}"),
        (
            "agent: relay",
            "prompts: {filter_actionability: {path: gone.md}}",
        ),
        ("agent: relay", "filter: {exclude_patterns: ['(']}"),
        ("agent: relay", "expect: {demo: {tuned_3: 1/2}}"),
        ("agent: relay", "expect: {demo: {generic: 50}}"),
    ];
    assert_snapshot!(complaints(&Env::recorded(), "relo run", "reviewlore.yaml", &edits), @r#"
    error: reviewlore.yaml:2:1: unknown key `condtions`
    hint: did you mean `conditions`?
    error: reviewlore.yaml:4:13: unknown key `batchsize`
    hint: did you mean `batch_size`?
    error: reviewlore.yaml:4:13: invalid value: integer `0`, expected a whole number above 0
      optimizer: {batch_size: 0}
    error: reviewlore.yaml:3:23: a ratio lies from 0 to 1, and 70 does not
      split: {tuning_ratio: 70}
    error: reviewlore.yaml:3:23: expected a number
      split: {tuning_ratio: most}
    error: reviewlore.yaml:1:6: a value is missing
      agent:
    error: reviewlore.yaml:1:11: expected a whole number up to 65535
      attempts: many
    error: reviewlore.yaml:1:10: expected `key: value` lines here
      backend: replay
    error: reviewlore.yaml:2:13: expected a list here
      conditions: generic
    error: reviewlore.yaml:2:14: `generic tuned_2` cannot name a condition: start with a letter or digit, and add only `_`, `-` and `.`
      conditions: [generic tuned_2, tuned_all]
    error: reviewlore.yaml: unknown condition `generc`
    hint: did you mean `generic`?
    error: reviewlore.yaml: unknown condition `tuned-2`
    hint: did you mean `tuned_2`?
    error: reviewlore.yaml: conditions: `tuned_all` is listed twice
    error: reviewlore.yaml:2:23: `../up` cannot name a condition: start with a letter or digit, and add only `_`, `-` and `.`
      conditions: [generic, ../up, tuned_all]
    error: reviewlore.yaml: agent: unknown agent `claud-code`
    hint: did you mean `claude-code`?
    error: reviewlore.yaml:2:1: duplicate mapping key: agent
      agent: relay
    error: reviewlore.yaml: recipe 999 is newer than this release, whose newest is 2
    hint: upgrade relo
    error: reviewlore.yaml: projects.demo.platform: unknown platform `gitlap`
    hint: did you mean `gitlab`?
    error: reviewlore.yaml: projects.demo: it needs a `repo`, as owner/name
    error: reviewlore.yaml: prompts: unknown prompt `reviewer_system`
    hint: that file's prompt is called `reviewer_generic`
    error: gone.md: no such prompt file
    hint: create it, or remove its `path` under `prompts:` to use the built-in prompt
    error: reviewlore.yaml:1:29: `(` is not a regular expression: unclosed group
      filter: {exclude_patterns: ['(']}
    error: reviewlore.yaml: expect.demo: unknown condition `tuned_3`
    hint: did you mean `tuned_2`?
    error: reviewlore.yaml:1:26: `50` is not a recall: write it exact as `7/22`, or as a minimum: `0.3`, `30%` or `">= 7/22"`
      expect: {demo: {generic: 50}}
    "#);
}

#[test]
fn corrupt_data() {
    let env = Env::recorded();
    let edits = [
        ("\"title\":", "\"title\""),
        ("\"title\":", "\"titel\":"),
        ("\"line_number\": 1", "\"line_number\": \"one\""),
        ("\"number\": 1", "\"number\": 2"),
        ("2026-01-20T12:00:00Z", "01/02/2026"),
        ("\"commit_sha\": \"", "\"commit_sha\": \"../"),
    ];
    assert_snapshot!(complaints(&env, "relo run", &collected(1), &edits), @r#"
    error: data/demo/1_collected/pr_1.json: expected `:` at line 5 column 11
    error: data/demo/1_collected/pr_1.json: missing field `title` at line 62 column 1
    error: data/demo/1_collected/pr_1.json: review_threads[0].comments[0].line_number: invalid type: string "one", expected u64 at line 22 column 30
    error: data/demo/1_collected/pr_1.json: it holds PR 2
    hint: each PR has one file, named by its number: rename this to pr_2.json, or move it away
    error: data/demo/1_collected/pr_1.json: merged_at: `01/02/2026` is not an ISO 8601 date such as 2026-03-31 or 2026-03-31T12:00:00Z at line 8 column 27
    error: data/demo/1_collected/pr_1.json: review_threads[0].comments[0].commit_sha: `../c8bcb7a257eb3f1f6035124f49daaf9e86fd6b24` is not a full git object id at line 23 column 69
    "#);
    let verdicts = env.case_file("7_judgments", "generic", 5, "verdicts.json");
    let edits = [
        ("\"match\"", "\"maybe\""),
        ("\"verdict\": \"match\",", ""),
        ("\"human_comment_index\": 0", "\"human_comment_index\": 1"),
    ];
    assert_snapshot!(complaints(&env, "relo evaluate", &verdicts, &edits), @"
    error: data/demo/7_judgments/generic/pr_5/rev_ca91cb8a/verdicts.json: verdicts[0].verdict: unknown variant `maybe`, expected `match` or `no_match` at line 9 column 24
    error: data/demo/7_judgments/generic/pr_5/rev_ca91cb8a/verdicts.json: verdicts[0]: missing field `verdict` at line 15 column 5
    error: data/demo/7_judgments/generic/pr_5/rev_ca91cb8a/verdicts.json: it does not have one verdict for each of the 1 reference comments, in order
    ");
    assert_snapshot!(complaints(&env, "relo run", &verdicts, &[("\"verdicts\": [", "\"verdicts\": [[")]), @"error: data/demo/7_judgments/generic/pr_5/rev_ca91cb8a/verdicts.json: expected `,` or `]` at line 17 column 18");
}

#[test]
fn unknown_names() {
    let env = Env::recorded();
    let lines = [
        "relo run demp",
        "relo review --condition tuned_al",
        "relo run --backend repaly",
        "relo categorize --snapshot tuned2",
        "relo results --volumes 7",
    ];
    assert_snapshot!(lines.map(|line| env.run(line).exits(2).stderr).concat(), @"
    error: unknown project `demp`
    hint: did you mean `demo`?
    error: unknown condition `tuned_al`
    hint: did you mean `tuned_all`?
    error: unknown backend `repaly`
    hint: did you mean `replay`?
    error: unknown condition `tuned2`
    hint: did you mean `tuned_2`?
    error: unknown snapshot `tuned_7`
    hint: did you mean `tuned_2`?
    ");
    env.run("relo verfy").exits(2).says("verify");
    env.run("relo optimize --merged-before 01/02/2026")
        .exits(2)
        .says("is not an ISO 8601 date");
}

#[test]
fn a_broken_template_is_named_with_its_line() {
    let env = Env::tiny();
    env.write(
        "prompts/filter_actionability_user.md",
        "Sort these.\n{{ coments }}",
    );
    assert_snapshot!(env.run("relo filter --backend live"), @"
    [stderr]
    error: prompts/filter_actionability_user.md: line 2: undefined value: `coments` is undefined
    hint: docs/prompts.md lists the values that each template can use
    [exit 2]
    ");
}

#[test]
fn a_copy_of_an_extraction_is_not_learned_from_twice() {
    let env = Env::recorded();
    let folder = "data/demo/5_optimization/extraction";
    env.write(
        &format!("{folder}/pr_4 - Copy.json"),
        env.read(&format!("{folder}/pr_4.json")),
    );
    assert_snapshot!(env.run("relo optimize --consolidate-only"), @"
    [stderr]
    error: data/demo/5_optimization/extraction: it holds two extractions of PR 4
    hint: keep only pr_4.json
    [exit 2]
    ");
}
