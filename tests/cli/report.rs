//! `relo report`: its files, and text from the data staying text in each. `tests/report/` drives the page.

use std::path::Path;

use insta::assert_snapshot;
use serde_json::json;

use crate::env::Env;
use crate::frozen::first_sample_after_a_run;
use crate::tiny::collected;

#[test]
fn it_writes_the_same_bytes_wherever_the_workspace_is() {
    let env = Env::recorded();
    let before = env.files(".");
    env.ok("relo report --paper paper --dry-run")
        .says("Would write report.html");
    env.assert_files(".", &before);
    assert_snapshot!(env.ok("relo report --paper paper"), @r"
    This sample cannot tell whether tuned_2 or tuned_all catches more of the reference comments than generic.
    Wrote report.html, and 32 files in paper.
    [exit 0]
    ");
    assert_snapshot!(env.read("paper/recall.tex"), @r"
    % Recall. The share of reference comments that a review caught. The 95\% interval shows how far it could move with other PRs. Reachable leaves out comments on files that the change does not touch. A failed case is neither caught nor missed. $^\dagger$ Rough: it rests on fewer than 30 PRs.
    % Needs \usepackage{booktabs}.
    \begin{tabular}{llrrrrrr}
    \toprule
    Project & Condition & Recall & Caught & Missed & Reachable & Cases & Failed cases \\
    \midrule
    demo & generic & 50.0\% {\footnotesize {[}0.0, 100.0]$^\dagger$} & 1 & 1 & 50.0\% {\footnotesize {[}0.0, 100.0]$^\dagger$} & 2 & 0 \\
    demo & tuned\_2 & 100.0\% {\footnotesize {[}34.2, 100.0]$^\dagger$} & 2 & 0 & 100.0\% {\footnotesize {[}34.2, 100.0]$^\dagger$} & 2 & 0 \\
    demo & tuned\_all & 100.0\% {\footnotesize {[}34.2, 100.0]$^\dagger$} & 2 & 0 & 100.0\% {\footnotesize {[}34.2, 100.0]$^\dagger$} & 2 & 0 \\
    \bottomrule
    \end{tabular}
    ");
    assert_snapshot!(env.read("paper/differences.md"), @r"
    | Project | Condition | Conclusion  |             Difference | Gained | Lost |     p | Holm p | Detectable |   To settle |
    | ------- | --------- | ----------- | ---------------------: | -----: | ---: | ----: | -----: | ---------: | ----------: |
    | demo    | tuned_2   | cannot tell | +50.0 [−39.8, +100.0]† |      1 |    0 | 1.000 |  1.000 |          – | 18 for 50.0 |
    | demo    | tuned_all | cannot tell | +50.0 [−39.8, +100.0]† |      1 |    0 | 1.000 |  1.000 |          – | 18 for 50.0 |

    Differences from generic. How much more of the same reference comments one condition caught than another, in percentage points, with 95% intervals. p is how often chance alone would give so large a difference, by a sign-flip test over PRs, and it decides the conclusion. Holm p allows for making several comparisons. Detectable is the smallest difference that a study of this size would find four times in five. To settle is about how many reference comments it would take to find so many points. † Rough: it rests on fewer than 30 PRs.
    ");
    let page = env.read("report.html");
    assert!(page.contains("The cost of the reviews is unknown") && !page.contains("synthetic"));

    let moved = Env::copy_of(&env.path("."), &["reviewlore.yaml", "data", "repo"]);
    let written = moved
        .ok("relo report --html out/page.html --paper paper --json")
        .json();
    assert_eq!(
        (&written["html"], &written["paper"][0]),
        (&json!("out/page.html"), &json!("paper/curve.md"))
    );
    assert!(moved.read("out/page.html") == page);
    moved.assert_files("paper", &env.files("paper"));

    // Only the acted-on rates need the clone.
    moved.remove("repo");
    moved.remove("paper");
    moved.ok("relo report --paper paper");
    let mut others = env.files("paper");
    others.retain(|path, _| !path.starts_with("paper/acted-on."));
    moved.assert_files("paper", &others);
}

#[test]
fn a_data_root_is_enough_and_bad_input_is_named() {
    let env = Env::recorded();
    env.remove("reviewlore.yaml");
    env.ok("relo report -o data --conditions generic")
        .says("generic caught 50.0% of 2 reference comments");
    assert!(!env.read("report.html").contains("tuned_"));
    env.run("relo report -o data --conditions tuned_3")
        .exits(2)
        .says("did you mean `tuned_2`?");
    env.run("relo report -o data --html data")
        .exits(2)
        .says("data: cannot write");
}

#[test]
fn the_notes_name_synthetic_data_takes_and_failures() {
    let env = Env::recorded();
    env.record_with(
        "relo review --condition tuned_2 --backend live --force",
        |asked| asked.is("review", 6).then(|| "No findings.".to_owned()),
    )
    .exits(4);
    env.write(
        "data/demo/1_collected/metadata.json",
        r#"{"synthetic": true}"#,
    );
    env.run("relo report --paper paper")
        .exits(4)
        .says("which no figure includes");
    let page = env.read("report.html").replace("&#x2f;", "/");
    for note in [
        "are synthetic and model-written",
        "review/tuned_2 is on take 2",
        "<li>review demo/tuned_2/pr_6",
    ] {
        assert!(page.contains(note), "no {note:?}");
    }
    assert_snapshot!(env.read("paper/recall.csv"), @"
    project,condition,recall,recall_low,recall_high,recall_rough,caught,missed,reachable,reachable_low,reachable_high,reachable_rough,cases,failed_cases
    demo,generic,0.5,0,1,1,1,1,0.5,0,1,1,2,0
    demo,tuned_2,1,0.206549,1,1,1,0,1,0.206549,1,1,1,1
    demo,tuned_all,1,0.34238,1,1,2,0,1,0.34238,1,1,2,0
    ");
}

#[test]
fn text_from_the_data_stays_text_in_every_format() {
    const TEXT: &str =
        "=cmd|\"x\",y </script><script>alert(1)</script><!-- \\input{x} [a](b) 5%\n_$";
    let env = Env::tiny();
    env.edit_json(&collected(5), |pr| {
        pr["title"] = json!(format!("Add file 5 {TEXT}"));
        pr["review_threads"][0]["comments"][0]["body"] = json!(TEXT);
    });
    env.record("relo run --backend live").exits(0);
    env.edit(
        "reviewlore.yaml",
        "tuned_all]",
        "{name: ours, rules: rules.md}]",
    );
    env.write("rules.md", TEXT);
    env.edit_json("data/demo/3_labeled/pr_5.json", |pr| {
        pr["review_threads"][0]["comments"][0]["category"] = json!(TEXT)
    });
    env.record("relo review --backend live").exits(0);
    env.ok("relo report --paper paper");

    let page = env.read("report.html");
    assert!(page.contains("&lt;script&gt;alert(1)") && page.contains("\\u003cscript>alert(1)"));
    // The index, the page's own script, and a detail for each of the two cases.
    assert_eq!(
        ["<script", "</script", "<!--"].map(|markup| page.matches(markup).count()),
        [4, 4, 0]
    );
    let row = |extension: &str| {
        let table = env.read(&format!("paper/categories.{extension}"));
        table
            .lines()
            .find(|line| line.contains("cmd"))
            .unwrap()
            .to_owned()
    };
    assert_snapshot!(row("csv"), @r#""'=cmd|""x"",y </script><script>alert(1)</script><!-- \input{x} [a](b) 5% _$",1,1,0.206549,1,1,1,1,1,0.206549,1,1,1,1,1,0.206549,1,1,1,1"#);
    assert_snapshot!(row("tex"), @r#"=cmd$|$"x",y $<$/script$>$$<$script$>$alert(1)$<$/script$>$$<$!-- \textbackslash{}input\{x\} {[}a](b) 5\% \_\$ & 1 & 1/1, 100.0\% {\footnotesize {[}20.7, 100.0]$^\dagger$} & 1/1, 100.0\% {\footnotesize {[}20.7, 100.0]$^\dagger$} & 1/1, 100.0\% {\footnotesize {[}20.7, 100.0]$^\dagger$} \\"#);
    assert_snapshot!(row("md"), @r#"| =cmd\|"x",y \</script\>\<script\>alert(1)\</script\>\<!-- \\input{x} \[a\](b) 5% \_\$ |        1 | 1/1, 100.0% [20.7, 100.0]† | 1/1, 100.0% [20.7, 100.0]† | 1/1, 100.0% [20.7, 100.0]† |"#);
}

/// Three scripted tools on four PRs, one of them without a golden comment, under the judges `lenient` and `strict`.
fn import_golden(env: &Env) {
    let set = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/report/golden");
    for file in [
        "golden_comments/all.json",
        "results/pr_labels.json",
        "results/lenient/evaluations.json",
        "results/strict/evaluations.json",
    ] {
        env.write(
            &format!("set/{file}"),
            std::fs::read(set.join(file)).unwrap(),
        );
    }
    env.ok("relo import golden set --project gold");
}

#[test]
fn a_benchmark_alone_is_reported_as_a_leaderboard() {
    let env = Env::empty();
    import_golden(&env);
    env.run("relo report --paper paper")
        .exits(4)
        .says("Under the first of 2 judges, shaky ranks first in gold, with an F1 of 90.9%");
    let table = env.read("paper/leaderboard-gold+strict.csv");
    let counts = table.lines().map(|line| {
        let fields: Vec<&str> = line.split(',').collect();
        [&fields[..2], &fields[4..7], &fields[19..]]
            .concat()
            .join(" ")
    });
    assert_snapshot!(counts.collect::<Vec<_>>().join("\n"), @"
    condition rank tp fp fn silent not_run failed
    keen 1 4 2 1 0 0 0
    shy 2 1 0 3 2 1 0
    shaky 3 1 3 3 1 0 1
    ");
    assert!(
        env.read("paper/ranks-gold.csv")
            .contains("shaky,1,0.909091,3,0.25,2")
    );
    assert!(
        env.read("paper/severity-gold+strict.md")
            .contains("Critical")
    );
    assert!(
        env.read("paper/precision-gold+strict.svg")
            .contains(">F1 50%<")
    );
    assert!(!env.path("paper/recall.md").exists() && !env.path("paper/categories.md").exists());
    let page = env.read("report.html");
    assert!(
        page.contains("has 4 code changes, and lists 5 comments") && !page.contains("synthetic")
    );
    assert!(
        page.replace("&#x2f;", "/")
            .contains("<li>judge gold/shaky+strict/")
    );

    env.write(
        "data/gold/1_imported/metadata.json",
        r#"{"synthetic": true}"#,
    );
    env.edit_json(&env.find("data/gold/1_imported/cases", "1.json"), |case| {
        case["change"] =
            json!({"diff": "--- /dev/null\n+++ b/cart.go\n@@ -0,0 +1 @@\n+package cart\n"})
    });
    env.ok("relo report --judge strict --conditions keen --severity low-neutral --beta 2")
        .says("keen has an F2 of 90.9% on gold, and there is no other condition");
    let page = env.read("report.html");
    assert!(
        page.contains("reference comments are synthetic and model-written")
            && page.contains("+package cart")
    );
}

#[test]
fn a_benchmark_beside_a_history_changes_none_of_its_figures() {
    let env = Env::recorded();
    env.ok("relo report --paper alone");
    import_golden(&env);
    env.run("relo report --paper mixed")
        .exits(4)
        .says("than generic");
    for table in ["differences", "recall", "ensembles", "categories", "cost"] {
        assert_eq!(
            env.read(&format!("alone/{table}.csv")),
            env.read(&format!("mixed/{table}.csv"))
        );
    }
    env.ok("relo report --conditions keen,shy")
        .says("keen ranks first in gold");
    assert!(
        env.read("report.html")
            .contains("with none of the chosen conditions: demo")
    );
    env.ok("relo report --conditions generic,keen")
        .says("generic caught 50.0% of 2");
    env.run("relo report gold --conditions generic")
        .exits(2)
        .says("none of the chosen conditions is in gold");
}

#[test]
fn histories_are_pooled_under_the_conditions_that_they_share() {
    let env = first_sample_after_a_run();
    let own = |language: &str, conditions: &str| {
        let line = format!("    language: {language}\n");
        env.edit(
            "reviewlore.yaml",
            &line,
            &format!("{line}    conditions: [{conditions}]\n"),
        );
    };
    own("typescript", "generic, tuned_all");
    own("python", "tuned_8, tuned_all");
    env.ok("relo report shelfmark tidegauge --paper paper")
        .says("no other shared condition");
    let table = env.read("paper/differences.md");
    assert!(
        table.contains("tuned_all against generic") && table.contains("tuned_all against tuned_8")
    );
    assert!(
        env.read("report.html")
            .contains("tidegauge: the figures over all projects leave out tuned_8")
    );
    env.ok("relo report shelfmark tidegauge --conditions generic,tuned_8 --paper paper")
        .says("share no condition");
}

#[test]
fn a_tool_that_was_not_run_on_a_case_of_a_history_did_not_fail() {
    let env = Env::recorded();
    let review = env.case_file("6_reviews", "generic", 5, "review.json");
    let case = &review[review.find("pr_5").unwrap()..review.rfind('/').unwrap()];
    env.write("tool.json", r#"[{"comment": "This is off by one."}]"#);
    env.ok(&format!(
        "relo import reviews tool.json --project demo --case {case}"
    ));
    env.record("relo judge --backend live").exits(0);
    env.ok("relo report --paper paper");
    let table = env.read("paper/recall.csv");
    let line = |start: &str| table.lines().find(|line| line.starts_with(start)).unwrap();
    assert!(
        line("project").ends_with("cases,failed_cases,not_run")
            && line("demo,tool").ends_with(",1,0,1")
    );
}

#[test]
fn it_says_which_part_of_the_history_counts_and_whose_comments_they_are() {
    let env = Env::tiny();
    env.edit_json(&crate::tiny::collected(6), |pr| {
        let thread = pr["review_threads"][0].clone();
        let mut on_merged = thread.clone();
        on_merged["comments"][0]["commit_sha"] = pr["final_head_sha"].clone();
        let mut by_another = thread.clone();
        by_another["comments"][0]["author"] = "reviewer-2".into();
        pr["review_threads"] = [vec![thread; 5], vec![by_another; 4], vec![on_merged]]
            .concat()
            .into();
    });
    env.record("relo run --backend live").exits(0);
    env.ok("relo report");
    let main_writer = "one person wrote 6 of the 10 reference comments";
    for note in [
        "4 PRs merged up to 2026-04-20 were set aside to learn from. The cases were chosen from 2 PRs merged later",
        "Left out: 1 version merged with no further change",
        main_writer,
    ] {
        assert!(env.read("report.html").contains(note), "{note}");
    }
    env.write(
        "data/demo/1_collected/metadata.json",
        r#"{"params": {"pseudonymize": true}}"#,
    );
    env.ok("relo report");
    assert!(!env.read("report.html").contains(main_writer));
}

#[test]
fn the_opening_says_what_each_reviewer_was_given() {
    let env = Env::tiny();
    env.edit(
        "reviewlore.yaml",
        "tuned_all]",
        "{name: ours, rules: rules.md, context: oracle}]",
    );
    env.write("rules.md", "Name things well.");
    env.record("relo run --backend live").exits(0);
    env.ok("relo report");
    let page = env.read("report.html").replace("&#x27;", "'");
    let start = page.find("<ul class=\"named\">").unwrap();
    let (reviewers, _) = page[start..].split_once("</ul>").unwrap();
    assert_snapshot!(reviewers, @r#"
    <ul class="named">
    <li><b>generic</b> <span>Asked for a plain review, with nothing from the project's past reviews.</span></li>
    <li><b>tuned_2</b> <span>Asked for a plain review, with 1 rule learned from 2 earlier PRs.</span></li>
    <li><b>ours</b> <span>Asked for a plain review, with the text of rules.md. Also shown the changed files (oracle).</span></li>
    "#);
}

#[test]
fn a_change_on_gerrit_is_linked_once_the_config_has_its_url() {
    let env = Env::recorded();
    let links_under = |platform: &str| {
        let config = env.read("reviewlore.yaml");
        env.edit("reviewlore.yaml", "platform: gitlab", platform);
        env.ok("relo report");
        env.write("reviewlore.yaml", config);
        let page = env.read("report.html");
        let addresses = page.split("\"url\":\"").skip(1);
        Vec::from_iter(addresses.map(|rest| rest[..rest.find('"').unwrap()].to_owned()))
    };
    let gerrit = "platform: gerrit, clone_url: repo";
    assert!(links_under(gerrit).is_empty());
    assert_eq!(
        links_under(&format!("{gerrit}, url: 'https://review.example.com/'")),
        [
            "https://review.example.com/c/5",
            "https://review.example.com/c/6"
        ]
    );
}
