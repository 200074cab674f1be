//! `verify` checks an artifact's README, tables and report.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::artifact::moved;
use crate::env::Env;

const MANIFEST: &str = "reviewlore-artifact.json";

fn artifact() -> Env {
    Env::built_once(|| {
        let env = Env::recorded();
        env.ok("relo export artifact out -y");
        moved(&env, "out")
    })
}

/// Makes the manifest say that the page was written as it now is.
fn restate_hash(env: &Env, page: &str) {
    let hash = hex::encode(Sha256::digest(env.read(page).trim_end()));
    env.edit_json(MANIFEST, |manifest| manifest["pages"][page] = json!(hash));
}

#[test]
fn it_names_its_release_and_holds_however_it_was_saved() {
    let env = artifact();
    let release = env!("CARGO_PKG_VERSION");
    assert!(
        env.read("README.md")
            .contains(&format!("ReviewLore {release} wrote it. To install"))
    );
    assert_eq!(env.json(MANIFEST)["release"], release);
    env.ok("relo report");
    for page in [
        "README.md",
        "RESULTS.md",
        "report.html",
        "check.py",
        MANIFEST,
    ] {
        env.write(
            page,
            format!("\u{feff}{}", env.read(page).replace('\n', "\r\n")),
        );
    }
    env.ok("relo verify --strict")
        .says("against the results: README.md, RESULTS.md, report.html, check.py");
}

#[test]
fn a_changed_figure_is_a_difference_even_with_a_fitting_hash() {
    let env = artifact();
    let intact = env.files(".");
    for page in ["README.md", "RESULTS.md", "report.html"] {
        env.edit(page, "50.0", "90.0");
        env.run("relo verify").exits(1).says(page);
        restate_hash(&env, page);
        env.run("relo verify").exits(1).says(page);
        env.ok("relo verify --update");
        env.assert_files(".", &intact);
    }
    env.edit("check.py", "return 1 if problems else 0", "return 0");
    env.run("relo verify").exits(1).says("check.py");
}

#[test]
fn a_page_in_another_releases_words_is_disclosed() {
    let env = artifact();
    env.edit("RESULTS.md", "cannot tell", "better");
    env.run("relo verify").exits(1).says("RESULTS.md");
    restate_hash(&env, "RESULTS.md");
    env.ok("relo verify").says("RESULTS.md is not checked");
    env.configure("reasons: {pages: Only the wording differs.}");
    env.run("relo verify --strict")
        .exits(1)
        .says("--strict wants the pages checked");

    env.remove(MANIFEST);
    let before = env.files(".");
    env.ok("relo verify --update")
        .says("the artifact's pages are not checked");
    env.run("relo verify --strict").exits(1);
    env.assert_files(".", &before);
}

#[test]
fn an_update_follows_new_results_and_keeps_the_authors_text() {
    let env = artifact();
    env.write("README.md", env.read("README.md") + "\nCite our paper.\n");
    env.ok("relo verify")
        .says("the author's own text at its end (1 line) is not checked");
    env.run("relo verify --strict").exits(1);

    env.record("relo review --condition generic --backend live --force")
        .exits(0);
    env.ok("relo run");
    env.run("relo verify").exits(1);
    let digest = env.ok("relo verify --update --json").json()["digest"].clone();
    env.ok("relo verify");
    let readme = env.read("README.md");
    assert!(readme.contains(digest.as_str().unwrap()), "{readme}");
    assert!(readme.contains("review/generic is on take 2"), "{readme}");
    assert!(readme.ends_with("-->\n\nCite our paper.\n"), "{readme}");
}

#[test]
fn strict_compares_the_report_of_an_artifact_that_no_longer_looks_like_one() {
    let env = artifact();
    for file in [MANIFEST, "README.md", "RESULTS.md", "check.py"] {
        env.remove(file);
    }
    env.ok("relo verify --strict");
    env.edit("report.html", "cannot tell", "better");
    env.run("relo verify --strict")
        .exits(1)
        .says("report.html is not the page that `relo report` makes");
}
