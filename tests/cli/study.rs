//! The study that ships with the project. Verifying it takes its subject's history, which is not here.

use std::path::Path;

use crate::env::Env;

fn study() -> Env {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("studies/git-repo");
    Env::copy_of(
        &folder,
        &["reviewlore.yaml", "RESULTS.md", "prompts", "data"],
    )
}

#[test]
fn it_opens_and_asks_for_its_inputs() {
    study()
        .run("relo verify --strict")
        .exits(2)
        .says("fetch them with `relo collect git-repo`");
}

#[test]
fn it_was_run_with_the_built_in_prompts() {
    let new = Env::empty();
    new.ok("relo init example/widgets");
    let study = study();
    for path in new.files("prompts").keys() {
        assert_eq!(study.read(path).trim(), new.read(path).trim(), "{path}");
    }
}

#[test]
fn the_readme_and_its_page_show_its_results() {
    let results = study().read("RESULTS.md");
    for page in [
        include_str!("../../README.md"),
        include_str!("../../docs/study.md"),
    ] {
        let rows = Vec::from_iter(page.lines().filter(|line| line.starts_with("| git-repo |")));
        assert!(rows.len() >= 3, "{rows:?}");
        for row in rows {
            assert!(results.contains(row), "{row}");
        }
    }
}
