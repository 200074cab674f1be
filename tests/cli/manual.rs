//! The manual shows real output, and its links lead somewhere.

use std::path::Path;
use std::process::Command;

use pulldown_cmark::{Event, Parser, Tag};

use crate::env::Env;
use crate::terminal::on_terminal;

/// The content of each fenced block in this language.
pub fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let opening = format!("```{language}\n");
    let starts = page
        .match_indices(&opening)
        .map(|(start, _)| &page[start + opening.len()..]);
    starts.filter_map(|rest| rest.split("```").next()).collect()
}

/// In `shown`, a line of three dots stands for any lines.
#[track_caller]
pub fn assert_shows(shown: &str, output: &str) {
    let pattern = |line: &str| match line {
        "..." => r"(?:.*\n)*".to_owned(),
        _ => regex::escape(line) + r"\n",
    };
    let pattern: String = shown.lines().map(pattern).collect();
    let pattern = regex::Regex::new(&format!("^{pattern}$")).unwrap();
    assert!(
        pattern.is_match(output),
        "the manual has:\n{shown}\nand the output is:\n{output}"
    );
}

/// Types each command of a block into a shell in `folder`, which a `cd` changes. Returns how many there were.
fn follow(block: &str, folder: &mut std::path::PathBuf) -> usize {
    let programs = Path::new(env!("CARGO_BIN_EXE_relo")).parent().unwrap();
    let block = format!("\n{block}");
    let steps = Vec::from_iter(block.split("\n$ ").skip(1));
    for step in &steps {
        let (line, shown) = step.split_once('\n').unwrap_or((step, ""));
        if let Some(name) = line.strip_prefix("cd ") {
            folder.push(name);
            continue;
        }
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", line]).current_dir(&folder).env_clear();
        shell.env("PATH", format!("{}:/usr/bin:/bin", programs.display()));
        assert_shows(shown, &on_terminal(shell, true).1);
    }
    steps.len()
}

#[test]
fn the_tutorial_goes_as_it_says() {
    let env = Env::empty();
    let mut folder = env.path("");
    let blocks = blocks(include_str!("../../docs/tutorial.md"), "console");
    let steps: usize = blocks.iter().map(|block| follow(block, &mut folder)).sum();
    assert_eq!(steps, 11);
}

#[test]
fn the_sample_s_rules_are_listed_as_the_page_on_daily_use_says() {
    let env = Env::empty();
    env.ok("relo init --sample .");
    let blocks = blocks(include_str!("../../docs/daily-use.md"), "console");
    assert_eq!(follow(blocks[1], &mut env.path("")), 1);
}

/// The anchors that a forge makes of a page's headings.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let mut words = heading.trim_start_matches('#').trim().to_lowercase();
        words.retain(|c| c.is_alphanumeric() || " -_".contains(c));
        words.replace(' ', "-")
    };
    page.lines()
        .filter(|line| line.starts_with('#'))
        .map(anchor)
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_its_heading_and_the_readme_has_every_page() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &Path| std::fs::read_to_string(path).unwrap();
    let readme = root.join("README.md");
    let mut pages = vec![readme.clone()];
    let mut faults = Vec::new();
    for entry in std::fs::read_dir(root.join("docs")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".md") {
            pages.push(root.join("docs").join(&name));
            if !read(&readme).contains(&format!("(docs/{name})")) {
                faults.push(format!("the README lacks {name}"));
            }
        }
    }
    for page in &pages {
        for event in Parser::new(&read(page)) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            else {
                continue;
            };
            let (file, anchor) = dest_url.split_once('#').unwrap_or((&dest_url, ""));
            let target = match file {
                "" => page.clone(),
                _ => page.parent().unwrap().join(file),
            };
            let has_anchor =
                || anchor.is_empty() || anchors(&read(&target)).iter().any(|it| it == anchor);
            if !(file.starts_with("https://") || (target.exists() && has_anchor())) {
                faults.push(format!("{}: {dest_url}", page.display()));
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}
