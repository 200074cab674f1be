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
fn its_page_and_the_readme_show_its_results() {
    let results = study().read("RESULTS.md");
    let page = include_str!("../../docs/study.md");
    let rows = Vec::from_iter(page.lines().filter(|line| line.starts_with("| git-repo |")));
    assert!(rows.len() >= 3, "{rows:?}");
    for row in rows {
        assert!(results.contains(row), "{row}");
    }

    let readme = include_str!("../../README.md");
    let sentence = readme
        .lines()
        .find(|line| line.contains("of the 434 points"));
    let rate = regex::Regex::new(r"[0-9.]+%").unwrap();
    let rates = Vec::from_iter(rate.find_iter(sentence.unwrap()));
    assert_eq!(rates.len(), 3);
    for (condition, rate) in ["generic", "thorough", "lore"].iter().zip(rates) {
        let start = format!("| git-repo | {condition} ");
        let recall = results.lines().find(|row| row.starts_with(&start)).unwrap();
        assert!(
            recall.contains(&format!("/434  {}", rate.as_str())),
            "{recall}"
        );
    }
}
