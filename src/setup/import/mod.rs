//! Brings a golden set or a tool's reviews into a workspace. All is read and checked before anything is written.

pub mod raw_prs;
pub mod swe_care;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use crate::config::{Config, edit};
use crate::error::{Error, Result, shown};
use crate::model::case::{Case, CaseId};
use crate::model::condition;
use crate::model::imported::{FORMAT, ImportedReview, ImportedReviews};
use crate::source::golden::Benchmark;
use crate::source::records;
use crate::source::reviews::Found;
use crate::stage::{self, Project};
use crate::workspace::files::Files;
use crate::workspace::saved::{self, Saved};
use crate::workspace::{json, layout, text};

const NEW_CONFIG: &str =
    "# A ReviewLore workspace. Paths are relative to this file, and an unknown key is an error.\nrecipe: 1\n\n";

/// What an import will write.
pub struct Import {
    config: (Saved, String),
    files: Vec<(PathBuf, String)>,
    is_forced: bool,
}

#[derive(Default, Serialize)]
pub struct Summary {
    pub cases: usize,
    pub golden_comments: usize,
    pub conditions: Vec<String>,
    pub judges: Vec<String>,
    pub comments: usize,
    /// Reviews that are one long text, still to be divided by a model.
    pub in_prose: usize,
    pub silent_cases: usize,
    pub not_run_cases: usize,
    /// With `--skip-unknown`: where each entry stands that is about no case of the project.
    pub skipped: Vec<String>,
    /// Imported earlier, and not in this golden set.
    pub other_cases: Vec<CaseId>,
}

impl Import {
    /// Returns the config as it will be, with the project and the names that it lacks.
    fn new(path: &Path, project: &str, tools: &[String], judges: &[Value], is_forced: bool) -> Result<(Self, Config)> {
        condition::check_project_name(project).map_err(Error::input)?;
        let saved = Saved::read(saved::real_path(path)?)?;
        let old = if saved.text.trim().is_empty() { NEW_CONFIG } else { &saved.text };
        let before =
            serde_saphyr::from_str::<Value>(old).or_else(|_| Config::parse(path, old, None).map(|_| Value::Null))?;
        let listed = |key: &str| before["projects"][project][key].as_array().cloned().unwrap_or_default();
        let tools = tools.iter().map(|name| json!(name)).filter(|name| !listed("imported").contains(name));
        let judges = judges.iter().filter(|new| !listed("judges").iter().any(|it| it["name"] == new["name"]));
        let lists = [("imported", tools.collect()), ("judges", judges.cloned().collect::<Vec<_>>())];
        let is_whole = before["projects"].get(project).is_some() && lists.iter().all(|(_, items)| items.is_empty());
        let new = if is_whole {
            old.to_owned()
        } else {
            edit::extend(old, project, &lists).map_err(|error| error.at(shown(path)))?
        };
        let config = Config::parse(path, &new, None)?;
        Ok((Self { config: (saved, new), files: Vec::new(), is_forced }, config))
    }

    fn file(&mut self, path: PathBuf, content: &impl Serialize, replaces: Option<&str>) -> Result<()> {
        let new = json::value(content);
        match text::read(&path)?.map(|old| json::parse::<Value>(&path, &old)).transpose()? {
            Some(old) if old == new => return Ok(()),
            Some(_)
                if !self.is_forced
                    && let Some(what) = replaces =>
            {
                return Err(Error::in_file(&path, format!("it holds {what}, so nothing was imported"))
                    .hint("pass --force to replace what differs"));
            }
            _ => self.files.push((path, json::pretty(&new))),
        }
        Ok(())
    }

    /// The config comes last, so that it never names what is not there.
    pub fn apply(&self) -> Result<()> {
        let (saved, new) = &self.config;
        let staged = (*new != saved.text).then(|| saved.stage(new)).transpose()?;
        self.files.iter().try_for_each(|(path, content)| text::write(path, content))?;
        staged.map_or(Ok(()), saved::Staged::publish)
    }
}

/// `root` gives the data root of a config.
pub fn golden(
    benchmark: Benchmark,
    config: &Path,
    project: &str,
    is_forced: bool,
    root: impl Fn(Config) -> Result<PathBuf>,
) -> Result<(Import, Summary)> {
    let mut summary = Summary {
        conditions: benchmark.reviews.keys().cloned().collect(),
        judges: benchmark.judgments.keys().cloned().collect(),
        ..Summary::default()
    };
    let judges: Vec<Value> = summary.judges.iter().map(|name| json!({"name": name, "method": "imported"})).collect();
    let (mut import, config) = Import::new(config, project, &summary.conditions, &judges, is_forced)?;
    if !config.projects[project].is_benchmark() {
        return Err(Error::input(format!("project {project} is a repository's history"))
            .hint("give the golden set a name of its own"));
    }
    let files = Files::new(root(config)?.join(project));
    if !files.list(layout::IMPORTED_INSTANCES)?.is_empty() {
        return Err(Error::input(format!("project {project} holds task instances"))
            .hint("give the golden set a name of its own"));
    }
    let stored = stage::imported_cases(&files)?;
    summary.other_cases =
        stored.iter().map(|it| it.id.clone()).filter(|id| !benchmark.cases.contains_key(id)).collect();
    for mut case in benchmark.cases.into_values() {
        (summary.cases, summary.golden_comments) = (summary.cases + 1, summary.golden_comments + case.references.len());
        // What `collect` has fetched stays.
        case.change = case.change.or_else(|| stored.iter().find(|it| it.id == case.id)?.change.clone());
        import.file(files.path(&layout::imported_case(&case.id)), &case, Some("another version of this case"))?;
    }
    for (tool, reviews) in &benchmark.reviews {
        summary.comments += reviews.reviews.values().map(|review| review.comments.len()).sum::<usize>();
        import.file(files.path(&layout::imported_reviews(tool)), reviews, Some("other reviews by this tool"))?;
    }
    for (judge, saved) in &benchmark.judgments {
        import.file(files.path(&layout::imported_judgments(judge)), saved, Some("other judgments by this judge"))?;
    }
    Ok((import, summary))
}

pub struct ReviewChoices<'a> {
    pub condition: &'a str,
    pub ran_on_all: bool,
    pub itemizes: bool,
    pub skips_unknown: bool,
    pub is_forced: bool,
}

pub fn reviews(
    found: Vec<Found>,
    project: &Project,
    cases: &[Case],
    choices: &ReviewChoices,
) -> Result<(Import, Summary)> {
    let name = choices.condition.to_owned();
    condition::check_folder_name("condition", &name)
        .map_err(|problem| Error::input(problem).hint("name it with --condition"))?;
    let mut summary = Summary { conditions: vec![name.clone()], ..Summary::default() };
    let (mut import, _) =
        Import::new(&project.config().path, project.name, &summary.conditions, &[], choices.is_forced)?;
    let mut reviews = BTreeMap::<CaseId, ImportedReview>::new();
    for Found { place, case, commit, review } in found {
        let Some(id) = find(cases, &project.config().projects[project.name].repo, &case, commit.as_deref())
            .map_err(|error| error.at(&place))?
        else {
            if !choices.skips_unknown {
                let at = commit.map_or(String::new(), |commit| format!(" at commit {commit}"));
                let example = cases.first().map_or(String::new(), |it| format!(", which have names such as {}", it.id));
                let hint = format!(
                    "name one of the project's cases{example}, in the file or with --case; --skip-unknown leaves such entries out"
                );
                return Err(Error::input(format!("`{case}`{at} is no case of {}", project.name)).at(place).hint(hint));
            }
            summary.skipped.push(place);
            continue;
        };
        let whole = reviews.entry(id.clone()).or_default();
        let (kept, in_prose) =
            if choices.itemizes { (Vec::new(), review.comments) } else { (review.comments, Vec::new()) };
        whole.comments.extend(kept);
        let texts = whole.text.take().into_iter().chain(review.text).chain(in_prose.into_iter().map(|it| it.comment));
        whole.text = texts.reduce(|all, next| format!("{all}\n\n{next}"));
    }
    if reviews.is_empty() {
        return Err(Error::input(format!("none of the reviews is about a case of {}", project.name)));
    }
    let path = project.inputs.path(&layout::imported_reviews(&name));
    let (mut merged, replaces) = merged(&path, reviews)?;
    let all = &mut merged.reviews;
    for case in cases {
        let review =
            if choices.ran_on_all { Some(&*all.entry(case.id.clone()).or_default()) } else { all.get(&case.id) };
        let Some(review) = review else {
            summary.not_run_cases += 1;
            continue;
        };
        (summary.cases, summary.comments) = (summary.cases + 1, summary.comments + review.comments.len());
        summary.in_prose += usize::from(review.text.is_some());
        summary.silent_cases += usize::from(*review == ImportedReview::default());
    }
    import.file(path, &merged, replaces)?;
    Ok((import, summary))
}

/// The reviews stored at `path` with `new` among them, and what that would replace.
fn merged(path: &Path, new: BTreeMap<CaseId, ImportedReview>) -> Result<(ImportedReviews, Option<&'static str>)> {
    let stored = text::read(path)?.map(|it| json::parse_versioned::<ImportedReviews>(path, &it, FORMAT));
    let mut all = stored.transpose()?.unwrap_or_default();
    let is_replaced = new.iter().any(|(id, review)| all.reviews.get(id).is_some_and(|old| old != review));
    all.reviews.extend(new);
    Ok((all, is_replaced.then_some("another review of the same case")))
}

/// The one case that a name and perhaps a commit mean. `repo` is a history's repository.
fn find<'a>(cases: &'a [Case], repo: &str, name: &str, commit: Option<&str>) -> Result<Option<&'a CaseId>> {
    let Ok(id) = records::case_id(name) else { return Ok(None) };
    let own_prefix = format!("{}-", repo.replace('/', "__").to_lowercase());
    let of_history =
        id.as_str().to_lowercase().strip_prefix(&own_prefix).map_or(id.to_string(), |number| format!("pr_{number}"));
    let is_meant = |case: &&Case| match &case.revision {
        Some(revision) if case.id.as_str() != name => {
            case.id.pr() == of_history
                && commit.is_none_or(|it| revision.head_sha.as_str().starts_with(&it.to_lowercase()))
        }
        _ if case.id.as_str() == name => true,
        // A task instance's id ends in the start of its commit.
        _ => {
            let (pr, head) = case.id.as_str().split_once('@').unwrap_or((case.id.as_str(), ""));
            pr.to_lowercase() == id.as_str().to_lowercase()
                && commit.is_none_or(|it| it.to_lowercase().starts_with(head))
        }
    };
    match &cases.iter().filter(is_meant).collect::<Vec<_>>()[..] {
        [first, second, ..] => Err(Error::input(format!("`{name}` could be {} or {}", first.id, second.id))
            .hint("give the whole name, or the `commit`")),
        found => Ok(found.first().map(|case| &case.id)),
    }
}
