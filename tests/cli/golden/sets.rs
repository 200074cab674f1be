//! `import golden`, on a team's own files.

use serde_json::json;

use super::GOLDEN;
use crate::env::Env;

#[test]
fn every_form_of_one_set_gives_the_same_cases() {
    let clean = Env::golden().files("data");
    let saved = "\u{feff}Golden comments, May;;;;\r\n\r\nPR;Title ;Language;SEVERITY;Comment;\r\n\
        #1;Add a cache;Rust;HIGH;Leak: the file is never closed.;\r\n;;;;\r\n1.0;Add a cache;RUST; low;\"Typo: the name is misspelt. \"\r\n\
        2;Parse dates;Go;critical;Crash: an empty date panics, always.\r\nPR 3;Add a flag;go;Medium;Default: the flag is on by default.\r\n\r\n";
    let utf_16: Vec<u8> = saved
        .replace(';', "\t")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let comment = |severity, text| json!({"severity": severity, "comment": text});
    let prs = [
        json!({"pr": 1, "pr_title": "Add a cache", "language": "Rust",
            "comments": [comment("High", "Leak: the file is never closed."), comment("Low", "Typo: the name is misspelt.")]}),
        json!({"pr": "2", "title": "Parse dates", "language": "Go", "severity": "Critical", "body": "Crash: an empty date panics, always."}),
        json!({"pr": 3, "title": "Add a flag", "language": "Go", "comments": [comment("Medium", "Default: the flag is on by default.")]}),
    ];
    let lines = prs
        .iter()
        .map(|pr| format!("{pr}\r\n\r\n"))
        .collect::<String>();
    let of_python = lines.replace("\"body\"", "\"line\": NaN, \"body\"");
    for (file, bytes) in [
        ("a.CSV", saved.into()),
        ("b.txt", utf_16),
        ("c.jsonl", lines.into()),
        ("python.jsonl", of_python.into()),
        ("d.json", format!("{:#}", json!(prs)).into()),
    ] {
        let env = Env::empty();
        env.write(file, bytes);
        env.ok(&format!("relo import golden {file} --project ours"))
            .says("3 PRs, 4 golden comments");
        env.assert_files("data", &clean);
    }
}

#[test]
fn what_is_ambiguous_is_named_by_row_and_nothing_is_imported() {
    let mut said = String::new();
    for (old, new) in [
        ("Low", "Minor"),
        ("\n2,", "\n\n,"),
        (
            "\"Crash: an empty date panics, always.\"",
            "Crash: an empty date panics, always.",
        ),
        ("always.\"", "always."),
        (
            "Low,Typo: the name is misspelt.",
            "High,Leak: the file is never closed.",
        ),
        ("Typo: the name is misspelt.", ""),
        ("3,Add a flag", "2,Add a flag"),
        ("language", "Comment"),
        ("Leak: the file is never closed.", "\"Leak: open"),
        ("\n3,", "\n#DIV/0!,"),
        ("\n3,", "\n\"1,400\","),
        ("comment\n", "remark\n"),
    ] {
        let env = Env::empty();
        env.write("golden.csv", GOLDEN.replacen(old, new, 1));
        said += &env
            .run("relo import golden golden.csv --project ours")
            .exits(2)
            .stderr;
        assert_eq!(env.files(".").len(), 1);
    }
    insta::assert_snapshot!(said, @"
    error: golden.csv: row 3: severity: `Minor` is not one of low, medium, high, critical
    error: golden.csv: row 5: it does not say which PR it is about
    hint: give every row its PR, also where cells were merged
    error: golden.csv: row 4: it has more cells than the header has names
    hint: put a cell that holds the separator in double quotes
    error: golden.csv: row 4: a quote opens a cell, and does not close at its end
    hint: put the whole cell in double quotes, and double those inside it
    error: golden.csv: row 3: PR pr_1 has this very comment already
    hint: remove the repeat, which would count twice
    error: golden.csv: row 3: it has no comment
    error: golden.csv: row 5: PR pr_2 has the title `Add a flag` here, and `Parse dates` earlier
    error: golden.csv: row 1: two columns are named `comment`
    error: golden.csv: row 2: a quote opens a cell, and does not close at its end
    hint: put the whole cell in double quotes, and double those inside it
    error: golden.csv: row 5: `#DIV/0!` does not name a PR
    hint: give its URL, or its number in plain digits
    error: golden.csv: row 5: `1,400` does not name a PR
    hint: give its URL, or its number in plain digits
    error: golden.csv: no row is a header
    hint: it needs a column named one of case, case_id, pr, pr_url, pr_link, pr_number, pr_id, pull_request, pull_request_url, mr, merge_request, url, link, introducing_commit, commit, commit_sha, commit_hash, sha, head_sha, head_commit; and one of comment, golden_comment, text, body, message, bug, description, note
    ");
}

#[test]
fn the_rest_of_the_config_and_the_other_projects_stay_as_they_were() {
    let env = Env::recorded();
    env.configure("\n# The end.");
    env.ok("relo verify --update");
    let config = env.read("reviewlore.yaml");
    let results = env.files("data/demo");
    env.write("golden.csv", GOLDEN);
    env.run("relo import golden golden.csv --project demo")
        .exits(2)
        .says("project demo is a repository's history");
    env.ok("relo import golden golden.csv --project ours --dry-run");
    assert_eq!(env.read("reviewlore.yaml"), config);
    env.ok("relo import golden golden.csv --project ours");
    let added = "  ours:\n    platform: imported\n    subject_repo: subject-repos/ours\n";
    assert_eq!(env.read("reviewlore.yaml").replace(added, ""), config);
    env.ok("relo run");
    env.assert_files("data/demo", &results);
    env.ok("relo verify demo");

    env.ok("relo import golden golden.csv --project ours");
    env.write("golden.csv", GOLDEN.replace("Medium", "High"));
    env.run("relo import golden golden.csv --project ours")
        .exits(2)
        .says("pr_3.json: it holds another version of this case");
    env.ok("relo import golden golden.csv --project ours --force");
    assert_eq!(
        env.json("data/ours/1_imported/cases/pr_3.json")["references"][0]["severity"],
        "High"
    );
}

#[test]
fn two_names_that_differ_only_in_letter_case_are_refused() {
    let env = Env::empty();
    env.write("both.csv", "case,comment\nCrash,One.\ncrash,Two.\n");
    env.run("relo import golden both.csv --project ours")
        .exits(2)
        .says("differs from `Crash` only in letter case");
    env.write("first.csv", "case,comment\nCrash,One.\n");
    env.write("second.csv", "case,comment\ncrash,Two.\n");
    env.ok("relo import golden first.csv --project ours");
    env.run("relo import golden second.csv --project ours")
        .exits(2)
        .says("differs from `Crash` only in letter case");
}

#[test]
fn a_config_of_another_shape_is_named_and_left_alone() {
    let env = Env::empty();
    env.write("golden.csv", GOLDEN);
    for config in [
        "projects: [ours]\n",
        "projects: ours\n",
        "projects:\n  ours: imported\n",
    ] {
        env.write("reviewlore.yaml", config);
        env.run("relo import golden golden.csv --project ours")
            .exits(2)
            .says("error: reviewlore.yaml:");
        assert_eq!(env.read("reviewlore.yaml"), config);
    }
}
