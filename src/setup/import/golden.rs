//! Brings a golden set into a project, with the tools' reviews and the judgments that come with it.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Destination, Import, Summary, check_cases};
use crate::config::{Config, edit};
use crate::error::{Error, Result, shown};
use crate::git::{Repository, clones};
use crate::model::condition::GENERIC;
use crate::model::imported::ImportedCase;
use crate::model::judge::{self, Method};
use crate::source::golden::{self, Benchmark};
use crate::stage;
use crate::workspace::files::Files;
use crate::workspace::layout;

pub struct Choices {
    /// A clone or a folder of clones, which becomes the project's `subject_repo`.
    pub subject_repo: Option<PathBuf>,
    pub is_partial: bool,
    /// Conditions of our own, for the project to list.
    pub conditions: Vec<String>,
    pub skips_unreadable: bool,
}

pub fn golden(path: &Path, to: &Destination, choices: &Choices) -> Result<(Import, Summary)> {
    let (_, config) = Import::listing(to, &[], &[])?;
    let subject_repo = subject_repo(to, &config, choices)?;
    let lists_judges = config.projects[to.project].judges.is_some();
    let files = files_of_golden_set(to, config)?;
    let stored = stage::imported_cases(&files)?;
    let options = golden::Options {
        subject_repo: subject_repo.as_deref(),
        skips_unreadable: choices.skips_unreadable,
    };
    let benchmark = golden::read(path, &options)?;
    check_cases(
        stored
            .iter()
            .map(|case| &case.id)
            .chain(benchmark.cases.keys()),
    )?;

    let mut judges: Vec<Value> = benchmark
        .judgments
        .keys()
        .map(|name| json!({"name": name, "method": "imported"}))
        .collect();
    if benchmark.is_aacr && !lists_judges && stored.is_empty() {
        judges.push(json!({"name": judge::USUAL, "method": Method::SamePlace}));
    }
    let tools: Vec<String> = benchmark.reviews.keys().cloned().collect();
    let (mut import, config) = Import::listing(to, &tools, &judges)?;
    let config = configure(&mut import, to, config, choices)?;
    let conditions = &config.for_project(to.project).conditions;
    let mut summary = Summary {
        conditions: tools,
        judges: benchmark.judgments.keys().cloned().collect(),
        has_own_condition: conditions.iter().any(|condition| !condition.is_imported),
        other_cases: stored
            .iter()
            .map(|case| case.id.clone())
            .filter(|id| !benchmark.cases.contains_key(id))
            .collect(),
        ..Summary::default()
    };
    add_results(&mut import, &files, &benchmark, &mut summary)?;
    for case in benchmark.cases.into_values() {
        add_case(&mut import, &files, case, &stored, &mut summary)?;
    }
    summary.skipped = benchmark.skipped;
    summary.warnings = benchmark.warnings;
    Ok((import, summary))
}

/// Where commits are read. A clone that the project has already is given up only with `--force`.
fn subject_repo(to: &Destination, config: &Config, choices: &Choices) -> Result<Option<PathBuf>> {
    let present = config.subject_repo(to.project);
    let Some(chosen) = &choices.subject_repo else {
        return Ok(present);
    };
    if !clones::is_folder_of_clones(chosen) {
        Repository::open(chosen).map_err(|error| {
            error.hint("give --subject-repo the top of a clone, or a folder with a clone at owner__name for each repository")
        })?;
    }
    if let Some(present) = present
        && present.exists()
        && present.canonicalize().ok() != chosen.canonicalize().ok()
        && !to.is_forced
    {
        let problem = format!(
            "the `subject_repo` of {} is {}",
            to.project,
            shown(&present)
        );
        return Err(Error::input(problem).hint("pass --force to replace it"));
    }
    Ok(Some(chosen.clone()))
}

fn files_of_golden_set(to: &Destination, config: Config) -> Result<Files> {
    let project = to.project;
    let refusal = |what: &str| {
        Error::input(format!("project {project} {what}"))
            .hint("give the golden set a name of its own")
    };
    if !config.projects[project].is_benchmark() {
        return Err(refusal("is a repository's history"));
    }
    let files = to.files(config)?;
    if !files.list(layout::IMPORTED_INSTANCES)?.is_empty() {
        return Err(refusal("holds task instances"));
    }
    Ok(files)
}

/// Writes the user's choices into the config that the import will save, and returns that config.
fn configure(
    import: &mut Import,
    to: &Destination,
    config: Config,
    choices: &Choices,
) -> Result<Config> {
    let project = to.project;
    let mut settings = Vec::new();
    if let Some(clone) = &choices.subject_repo {
        settings.push(("subject_repo", json!(seen_from(&config.folder, clone)?)));
    }
    if choices.is_partial {
        settings.push(("complete", json!(false)));
    }
    let listed = config.projects[project].conditions.as_deref();
    let is_listed = |name: &str| {
        let mut conditions = listed.unwrap_or_default().iter();
        conditions.any(|condition| condition.set_up() == name)
    };
    let mut conditions = Vec::new();
    for name in choices.conditions.iter().filter(|name| !is_listed(name)) {
        conditions.push(condition_entry(&config, name)?);
    }

    let in_config = |error: Error| error.at(shown(&to.config));
    let yaml = &mut import.new_config;
    for (key, value) in settings {
        *yaml = edit::set(yaml, project, key, &value).map_err(in_config)?;
    }
    if !conditions.is_empty() {
        *yaml = edit::extend(yaml, project, &[("conditions", conditions)]).map_err(in_config)?;
    }
    Config::parse(&to.config, yaml, None)
}

/// A benchmark learns no rules, so a name can only be that of the built-in reviewer or of one of the config's agents.
fn condition_entry(config: &Config, name: &str) -> Result<Value> {
    if name == GENERIC {
        Ok(json!(name))
    } else if config.agents.contains_key(name) {
        Ok(json!({"name": name, "agent": name}))
    } else {
        let agents = config.agents.keys().map(String::as_str);
        Err(Error::unknown(
            "condition",
            name,
            [GENERIC].into_iter().chain(agents),
        ))
    }
}

/// `path` as a config in `folder` must write it: relative if it was given from there, and otherwise absolute.
fn seen_from(folder: &Path, path: &Path) -> Result<String> {
    let written = match path.strip_prefix(folder) {
        Ok(relative) if relative.as_os_str().is_empty() => PathBuf::from("."),
        Ok(relative) => relative.to_owned(),
        Err(_) => std::path::absolute(path).map_err(|error| Error::in_file(path, error))?,
    };
    Ok(written
        .to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/"))
}

fn add_case(
    import: &mut Import,
    files: &Files,
    mut case: ImportedCase,
    stored: &[ImportedCase],
    summary: &mut Summary,
) -> Result<()> {
    let mut replaces = Some("another version of this case");
    if let Some(earlier) = stored.iter().find(|earlier| earlier.id == case.id) {
        keep_change(earlier, &mut case);
        if only_gains_its_change(earlier, &case) {
            replaces = None;
        }
    }
    summary.cases += 1;
    summary.golden_comments += case.references.len();
    if case.commits.is_some() {
        let from_commits = summary.from_commits.get_or_insert(0);
        match &case.change {
            Some(change) if change.tree.is_some() => *from_commits += 1,
            _ => summary.without_commits.push(case.id.clone()),
        }
    }
    import.file(
        files.path(&layout::imported_case(&case.id)),
        &case,
        replaces,
    )
}

/// What `collect` has fetched stays, and so does what was read from a clone that is no longer here.
fn keep_change(earlier: &ImportedCase, case: &mut ImportedCase) {
    if case.change.is_some() || case.commits != earlier.commits {
        return;
    }
    case.change.clone_from(&earlier.change);
    if case.commits.is_some() && !case.has_own_title() {
        case.title.clone_from(&earlier.title);
    }
}

/// Whether the case was waiting for its commits, and is otherwise the same.
fn only_gains_its_change(earlier: &ImportedCase, case: &ImportedCase) -> bool {
    earlier.commits.is_some()
        && earlier.change.is_none()
        && earlier.references == case.references
        && earlier.labels == case.labels
}

fn add_results(
    import: &mut Import,
    files: &Files,
    benchmark: &Benchmark,
    summary: &mut Summary,
) -> Result<()> {
    for (tool, reviews) in &benchmark.reviews {
        summary.comments += reviews
            .reviews
            .values()
            .map(|review| review.comments.len())
            .sum::<usize>();
        import.file(
            files.path(&layout::imported_reviews(tool)),
            reviews,
            Some("other reviews by this tool"),
        )?;
    }
    for (judge, saved) in &benchmark.judgments {
        import.file(
            files.path(&layout::imported_judgments(judge)),
            saved,
            Some("other judgments by this judge"),
        )?;
    }
    Ok(())
}
