//! Golden records that name commits, whose changes are read from a clone.

use serde_json::{Value, json};

use super::repository::{FIX, History, history};
use crate::env::{Env, Transcript};

const IMPORT: &str = "relo import golden bugs.csv --project ours --subject-repo app";

fn with_clone() -> (Env, History) {
    let env = Env::empty();
    let history = history(&env, "app");
    (env, history)
}

fn import(env: &Env, csv: &str, flags: &str) -> Transcript {
    env.write("bugs.csv", csv);
    env.run(&format!("{IMPORT} {flags}"))
}

fn bugs(History { cache, dates, .. }: &History) -> String {
    format!(
        "commit,file,bug\n{cache},cache.rs,Leak: the file is never closed.\n\
         {cache},cache.rs,Typo: the name is misspelt.\n{dates},dates.rs,Crash: an empty date panics.\n"
    )
}

fn case_file(commit: &str) -> String {
    format!("data/ours/1_imported/cases/commit_{commit:.8}.json")
}

fn changed_files(case: &Value) -> Vec<&str> {
    let lines = case["change"]["diff"].as_str().unwrap().lines();
    lines
        .filter_map(|line| line.strip_prefix("+++ b/"))
        .collect()
}

/// The bugs, reviewed and judged.
fn recorded() -> (Env, History) {
    let (env, history) = with_clone();
    import(&env, &bugs(&history), "--partial --condition generic").exits(0);
    env.configure("agent: relay");
    env.judge_all().exits(0);
    (env, history)
}

#[test]
fn three_commands_lead_from_a_list_of_bugs_to_recall() {
    let (env, history) = with_clone();
    insta::assert_snapshot!(import(&env, &bugs(&history), "--partial --condition generic"), @r"
    Imported into ours: 2 cases (2 read from commits), 3 golden comments, 0 tools, 0 judges.
    Next: relo run ours --backend live
    [exit 0]
    ");
    insta::assert_snapshot!(env.read("reviewlore.yaml"), @r"
    # A ReviewLore workspace. Paths are relative to this file, and an unknown key is an error.
    recipe: 2

    projects:
      ours:
        platform: imported
        subject_repo: app
        complete: false
        conditions:
          - generic
    ");
    env.record_with("relo run --backend relay", super::scripted)
        .exits(0);
    env.ok("relo results")
        .says("| 1   | generic   |      1 |         2 |      2 | 33.3 (");

    let config = env.read("reviewlore.yaml");
    env.ok(&format!("{IMPORT} --partial --condition generic"));
    assert_eq!(env.read("reviewlore.yaml"), config);
}

#[test]
fn the_reviewer_gets_the_commit_and_nothing_that_gives_the_bug_away() {
    let (env, History { cache, fix, .. }) = with_clone();
    let csv = format!(
        "commit,title,description,comment,fix_commit,fix_pr,link\n\
         {cache},{FIX},{FIX},Leak: {FIX},{fix},https://github.com/example/app/pull/9,https://example.invalid/1\n"
    );
    import(&env, &csv, "--condition generic")
        .exits(0)
        .says("did not read 3 columns: `link`, `fix_commit`, `fix_pr`")
        .says("left out `title` and `description` beside a commit, from bugs.csv: row 2 on");
    let case = env.json(&case_file(&cache));
    assert_eq!(case["title"], "Add a cache");
    assert_eq!(case["change"]["description"], "It saves a read.");

    env.run("relo review --backend relay").exits(4);
    let given = env.files("relay");
    let checkout = format!(
        "relay/checkouts/{}",
        case["change"]["tree"].as_str().unwrap()
    );
    assert!(
        env.read(&format!("{checkout}/cache.rs"))
            .starts_with("// Leak")
    );
    assert_eq!(env.files(&checkout).len(), 2);
    assert!(given.keys().all(|path| !env.read(path).contains(FIX)));

    let csv = format!("commit,pr_title,pr_description,bug\n{cache},Ours,Our words,Leak\n");
    import(&env, &csv, "--force").exits(0);
    let case = env.json(&case_file(&cache));
    assert_eq!(case["title"], "Ours");
    assert_eq!(case["change"]["description"], "Our words");
}

#[test]
fn every_spelling_of_a_commit_is_one_case() {
    let (clean, history) = with_clone();
    import(&clean, &bugs(&history), "").exits(0);
    let cache = &history.cache;
    for spelling in [
        cache[..7].to_owned(),
        cache.to_uppercase(),
        format!(" `{cache:.12}` "),
        "v1".to_owned(),
        format!("{}^", history.dates),
        format!("https://git.example.invalid/app/commit/{cache}#diff"),
    ] {
        let (env, _) = with_clone();
        import(&env, &bugs(&history).replacen(cache, &spelling, 1), "").exits(0);
        env.assert_files("data", &clean.files("data"));
    }
}

#[test]
fn a_range_starts_at_the_merge_base_and_a_merge_at_its_first_parent() {
    let (
        env,
        History {
            cache,
            dates,
            help,
            merge,
            ..
        },
    ) = with_clone();
    let records = json!([
        {"base_sha": dates, "head_sha": help, "comments": []},
        {"commit": merge, "comments": []},
    ]);
    env.write("cases.json", records.to_string());
    env.ok("relo import golden cases.json --project ours --subject-repo app")
        .says("2 cases (2 read from commits), 0 golden comments");

    let range = env.json(&format!(
        "data/ours/1_imported/cases/range_{dates:.8}_{help:.8}.json"
    ));
    assert_eq!(changed_files(&range), ["flag.rs", "help.txt"]);
    assert_eq!(range["change"]["merge_base_sha"], cache);
    assert_eq!(range["title"], "Add a flag");
    assert_eq!(range["change"]["description"], "Explain the flag");
    let merged = env.json(&case_file(&merge));
    assert_eq!(changed_files(&merged), ["flag.rs", "help.txt"]);
    assert_eq!(merged["change"]["merge_base_sha"], dates);
}

#[test]
fn a_change_that_cannot_be_read_is_named_by_row_or_skipped() {
    let (
        env,
        History {
            root,
            cache,
            dates,
            flag,
            empty,
            ..
        },
    ) = with_clone();
    let first_row = format!("pr,commit,base_sha,comment\n1,{cache},,Leak\n");
    let mut said = String::new();
    for row in [
        ",0123456789abc,".to_owned(),
        format!(",{cache:.5},"),
        format!(",{root},"),
        format!(",{empty},"),
        format!(",{cache},{dates}"),
        ",v1:README,".to_owned(),
    ] {
        let csv = format!("{first_row}{row},Crash\n");
        said += &import(&env, &csv, "").exits(2).stderr;
        import(&env, &csv, "--skip-unreadable --dry-run")
            .exits(0)
            .says("left out 1 record whose change cannot be read:\n  bugs.csv: row 3: ")
            .says("1 case (1 read from commits), 1 golden comment");
    }
    for row in [format!("1,{flag},"), format!("2,{cache},"), ",,".to_owned()] {
        said += &import(&env, &format!("{first_row}{row},Crash\n"), "")
            .exits(2)
            .stderr;
    }
    said += &import(&env, &format!("commit,bug,note\n{cache},B-1,Leak\n"), "")
        .exits(2)
        .stderr;
    env.write("bugs.csv", format!("commit,bug\n{cache},Leak\n"));
    for flags in ["", "--subject-repo elsewhere"] {
        let line = format!("relo import golden bugs.csv --project ours {flags}");
        said += &env.run(&line).exits(2).stderr;
    }
    insta::assert_snapshot!(said, @r"
    error: bugs.csv: row 3: app has no commit `0123456789abc`
    hint: fetch it into the clone, or correct it; --skip-unreadable leaves such cases out
    error: bugs.csv: row 3: `f0267` is too short to name a commit
    hint: give at least 7 digits of its id; --skip-unreadable leaves such cases out
    error: bugs.csv: row 3: commit 8c5af6b7 has no parent to compare it with
    hint: a repository's first commit cannot be a case; --skip-unreadable leaves such cases out
    error: bugs.csv: row 3: `6e939af311bff359964a5e05c551b539e60cf3e6` changes nothing that a reviewer is shown
    hint: give the commit that changed the code; --skip-unreadable leaves such cases out
    error: bugs.csv: row 3: there is no change between the base 0a282064 and the head f0267365, as the base already holds the head
    hint: swap them, or give a base from before the merge; --skip-unreadable leaves such cases out
    error: bugs.csv: row 3: `v1:README` is no commit in app
    hint: give a commit's id, a tag or a branch; --skip-unreadable leaves such cases out
    error: bugs.csv: row 3: pr_1 is `be357049cc4daa600c4f59a2db451a0d8d8a07ea` here, and `f0267365107a9676fbc82c6df9133f9092dde1b7` earlier
    hint: a case is one change, so give each change a `case` of its own, or no name
    error: bugs.csv: row 3: pr_2 has the same commits as pr_1
    hint: a change is one case, so give its rows the same name, or none
    error: bugs.csv: row 3: it does not say which change it is about
    hint: give every row its `commit`, or both `base_sha` and `head_sha`, also where cells were merged
    error: bugs.csv: row 2: `bug` or `note` could be its comment
    hint: call one of them `comment`
    error: bugs.csv: row 2: there is no clone to read `f0267365107a9676fbc82c6df9133f9092dde1b7` from
    hint: name one with --subject-repo DIR; --skip-unreadable leaves such cases out
    error: elsewhere: cannot open the subject repository: no such folder
    hint: give --subject-repo the top of a clone, or a folder with a clone at owner__name for each repository
    ");
    assert!(!env.path("data").exists());
    assert!(!env.path("reviewlore.yaml").exists());
}

#[test]
fn a_row_without_a_name_joins_the_pr_that_has_its_commit() {
    let (env, History { cache, .. }) = with_clone();
    let csv = format!("pr,commit,file,comment\n,{cache},other.rs,Typo\n7,v1,cache.rs,Leak\n");
    import(&env, &csv, "")
        .exits(0)
        .says("1 case (1 read from commits), 2 golden comments")
        .says("found 1 golden comment on a file that the case's commits do not change, such as other.rs in pr_7");
}

#[test]
fn a_tools_reviews_find_their_case_by_its_commit() {
    let (env, history) = recorded();
    let History { cache, dates, .. } = &history;
    let csv = format!("commit,comment\n{cache:.7},Typo: here.\n{dates},Crash: there.\n");
    env.import("tool.csv", &csv).exits(0);
    env.import(&format!("prose/{dates}.md"), "- Crash: there.")
        .exits(0);
    env.judge_all().exits(0);
    env.ok("relo results")
        .says("| 1   | tool      |      2 |         0 |      1 |");
}

#[test]
fn verify_compares_a_stored_diff_with_the_clone_and_needs_none() {
    let (env, history) = recorded();
    env.ok("relo verify --update");
    env.edit(&case_file(&history.dates), "it is short", "Crash");
    env.judge_all().exits(0);
    env.run("relo verify --update")
        .exits(1)
        .says("is not the repository's");

    env.edit(
        &case_file(&history.dates),
        "Noise: Crash",
        "Noise: it is short",
    );
    env.ok("relo run");
    env.ok("relo envelopes gc -y");
    env.remove("app");
    env.ok("relo verify");
}

#[test]
fn an_artifact_has_each_checkout_and_nothing_later() {
    let (env, history) = recorded();
    env.ok("relo export artifact artifact -y");
    env.remove("app");
    env.ok("relo -C artifact verify");
    let packed = git2::Repository::open(env.path("artifact/subject-repos/ours")).unwrap();
    let tree = env.json(&case_file(&history.cache))["change"]["tree"].clone();
    assert!(
        packed
            .find_tree(tree.as_str().unwrap().parse().unwrap())
            .is_ok()
    );
    let fixed = git2::Oid::hash_object(git2::ObjectType::Blob, FIX.as_bytes()).unwrap();
    assert!(packed.find_blob(fixed).is_err());
}

#[test]
fn a_folder_of_clones_serves_the_repositories_that_it_has() {
    let env = Env::empty();
    let first = history(&env, "clones/example__first");
    let second = history(&env, "later/example__second");
    let record = |repo: &str, history: &History| {
        json!({"url": format!("https://git.example.invalid/example/{repo}/pull/1"),
            "base_sha": history.root, "head_sha": history.cache, "comments": ["Leak: open."]})
    };
    let records = json!([record("first", &first), record("second", &second)]);
    env.write("set.json", records.to_string());
    let line =
        "relo import golden set.json --project ours --subject-repo clones --condition generic";
    env.ok(line)
        .says("2 cases (1 read from commits)")
        .says("no clone has the commits of 1 case, such as example__second-1");

    std::fs::rename(
        env.path("later/example__second"),
        env.path("clones/example__second"),
    )
    .unwrap();
    env.ok(line).says("2 cases (2 read from commits)");
    env.edit(
        "reviewlore.yaml",
        "- generic",
        "- {name: generic, context: oracle}",
    );
    env.configure("agent: relay");
    env.run("relo review --backend live").exits(4);
    let case = env.json("data/ours/1_imported/cases/example__second-1.json");
    let readme = format!(
        "relay/checkouts/{}/README",
        case["change"]["tree"].as_str().unwrap()
    );
    assert_eq!(env.read(&readme), "later/example__second");

    env.judge_all().exits(0);
    assert_eq!(env.board("judge", ""), ["generic 2/2/0"]);
    env.ok("relo export artifact artifact -y");
    assert!(
        env.path("artifact/subject-repos/ours/example__second/HEAD")
            .exists()
    );
    env.ok("relo -C artifact verify");

    let stored = env.files("data/ours/1_imported");
    env.remove("clones");
    env.ok("relo import golden set.json --project ours");
    env.assert_files("data/ours/1_imported", &stored);
}

#[test]
fn a_column_about_the_fix_or_the_commit_is_not_taken_for_the_bug() {
    let (env, History { cache, dates, .. }) = with_clone();
    import(
        &env,
        &format!("commit,message,bug\n{cache},Add a cache,It leaks.\n"),
        "",
    )
    .exits(2)
    .says("`bug` or `message` could be its comment");
    import(
        &env,
        &format!("commit,introducing_commit,bug\n{dates},{cache},It leaks.\n"),
        "",
    )
    .exits(0)
    .says("did not read 1 column: `commit`");
    assert!(env.path(&case_file(&cache)).exists());
    assert!(!env.path(&case_file(&dates)).exists());
}

#[test]
fn a_condition_can_be_one_of_the_configs_agents() {
    let (env, history) = with_clone();
    import(&env, &bugs(&history), "--condition generic").exits(0);
    env.configure("agents: {lint: {type: tool, argv: [lint], output: sarif}}");
    env.configure("conditions: [{name: lint, agent: lint}]");
    let unused = "condition lint stands at the top of the config";
    env.ok("relo run --dry-run").says(unused);

    import(&env, &bugs(&history), "--condition lnit")
        .exits(2)
        .says("unknown condition `lnit`");
    import(&env, &bugs(&history), "--condition lint").exits(0);
    let plan = env.ok("relo run --dry-run").says("review/lint");
    assert!(!plan.stderr.contains(unused), "{plan}");
}
