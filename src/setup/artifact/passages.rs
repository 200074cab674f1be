//! Finds the passages of the inputs that an artifact without inputs would still pass on, because
//! an answer or a file quotes them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::Path;

use serde::Serialize;
use serde_json::Value;

use super::DATA;
use super::quotes::Finder;
use crate::envelope::Key;
use crate::envelope::answers::Answer;
use crate::error::{Error, Result};
use crate::git::objects::{File, ObjectId};
use crate::git::{Repository, clones};
use crate::model::pull_request::Sha;
use crate::review::context;
use crate::stage::Project;
use crate::workspace::files::Files;
use crate::workspace::{layout, limits};

/// The length in characters from which a quotation is listed.
pub const SHORTEST_PASSAGE: usize = 200;

#[derive(Debug, Serialize)]
pub struct Passage {
    /// The slot and the key of an answer, or the path of a file in the artifact.
    pub found_in: String,
    /// The input that it is from.
    pub source: String,
    pub characters: usize,
    pub text: String,
}

/// `trees` are those that the agents could read, and `folder` is the artifact.
pub fn find(
    projects: &[Project],
    answers: &BTreeMap<Key, Answer>,
    trees: &BTreeSet<Sha>,
    folder: &Path,
    warnings: &mut Vec<String>,
) -> Result<Vec<Passage>> {
    let mut outgoing = other_files(folder)?;
    for (key, answer) in answers {
        outgoing.push((
            format!("{} ({})", answer.notes.slot, key.short()),
            answer.response.output.clone(),
        ));
    }
    outgoing.sort();
    let mut finder = Finder::new(
        outgoing.iter().map(|(_, text)| text.as_str()),
        SHORTEST_PASSAGE,
    );
    let mut unread_trees = trees.clone();
    for project in projects {
        search_input_files(project, &mut finder)?;
        search_repositories(project, &mut unread_trees, &mut finder)?;
    }
    if !unread_trees.is_empty() {
        let count = unread_trees.len();
        warnings.push(format!(
            "quotations may go unlisted: no subject repository here has {count} of the trees that were read"
        ));
    }
    let passages = finder.quotes().into_iter().map(|quote| {
        let (found_in, text) = &outgoing[quote.text];
        Passage {
            found_in: found_in.clone(),
            source: quote.source,
            characters: quote.characters,
            text: text[quote.span].to_owned(),
        }
    });
    Ok(passages.collect())
}

/// All of the artifact but its answers, each file with its path.
fn other_files(folder: &Path) -> Result<Vec<(String, String)>> {
    let mut texts = Vec::new();
    for path in Files::new(folder.to_owned()).list(".")? {
        let path = path.trim_start_matches("./");
        if path != format!("{DATA}/{}", layout::ANSWERS) {
            let bytes = limits::FILE
                .read(&folder.join(path))
                .map_err(|error| Error::in_file(Path::new(path), error))?;
            texts.push((
                path.to_owned(),
                String::from_utf8_lossy(&bytes).into_owned(),
            ));
        }
    }
    Ok(texts)
}

/// Every text of the collected PRs and the imported cases, the excluded ones too.
fn search_input_files(project: &Project, finder: &mut Finder) -> Result<()> {
    for folder in [
        layout::COLLECTED,
        layout::IMPORTED_CASES,
        layout::IMPORTED_INSTANCES,
    ] {
        for path in project
            .inputs
            .list(folder)?
            .iter()
            .filter(|path| path.ends_with(".json"))
        {
            let name = path
                .rsplit('/')
                .next()
                .unwrap_or(path)
                .trim_end_matches(".json");
            let content: Value = project.inputs.json(path)?.unwrap_or_default();
            search_strings(&content, &format!("{}/{name}", project.name), finder);
        }
    }
    Ok(())
}

fn search_strings(value: &Value, source: &str, finder: &mut Finder) {
    match value {
        Value::String(text) => finder.search(source, text),
        Value::Array(items) => {
            for item in items {
                search_strings(item, source, finder);
            }
        }
        Value::Object(fields) => {
            for field in fields.values() {
                search_strings(field, source, finder);
            }
        }
        _ => {}
    }
}

/// The files of the trees that an agent could read, and of the bases that a context was read from.
fn search_repositories(
    project: &Project,
    unread_trees: &mut BTreeSet<Sha>,
    finder: &mut Finder,
) -> Result<()> {
    let mut seen: HashSet<ObjectId> = HashSet::new();
    let mut search = |repository: &Repository, files: Vec<File>| -> Result<()> {
        for file in files.into_iter().filter(|file| seen.insert(file.blob)) {
            finder.search(
                &format!("{}: {}", project.name, file.path),
                &repository.blob_text(file.blob)?,
            );
        }
        Ok(())
    };
    let subject = project.config().subject_repo(project.name);
    for repository in subject.iter().flat_map(|subject| clones::all(subject)) {
        for tree in unread_trees
            .clone()
            .iter()
            .filter(|tree| repository.has_tree(tree))
        {
            search(&repository, repository.files_in_tree(tree)?)?;
            unread_trees.remove(tree);
        }
    }
    if project
        .config()
        .conditions
        .iter()
        .any(|condition| condition.context.has_files())
    {
        for (_, change) in crate::review::cases::cases(project)?.with_changes()? {
            let Some(base) = &change.base else { continue };
            let repository = Repository::open(&context::clone_of(project, change.repo.as_ref())?)?;
            search(
                &repository,
                repository.files(&repository.commit_or_stand_in(base)?)?,
            )?;
        }
    }
    Ok(())
}
