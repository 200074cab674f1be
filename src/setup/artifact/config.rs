//! The artifact's config, and the files that it names, whose paths all lead inside it.

use std::path::{Component, Path};

use serde_json::{Value, json};

use super::{DATA, copy};
use crate::config::FILE_NAME;
use crate::error::{Error, Result};
use crate::git;
use crate::model::condition::Rules;
use crate::prompt;
use crate::stage::Workspace;
use crate::workspace::{layout, text};

/// Where the files go that lie outside the workspace, or under a name that the artifact needs itself.
const INPUTS: &str = "inputs";
const TAKEN: [&str; 9] = [
    DATA,
    INPUTS,
    FILE_NAME,
    layout::SUBJECT_REPOS,
    layout::EXPECTED_OUTPUT,
    "README.md",
    "RESULTS.md",
    "report.html",
    "check.py",
];

/// Where a reader of the artifact gets the projects' repositories.
pub enum Repositories<'a> {
    /// Those of these projects are in the artifact, and the others have none.
    Packed(&'a [String]),
    /// `collect` fetches them.
    AtSource,
}

/// Returns warnings.
pub fn write(
    workspace: &Workspace,
    names: &[String],
    repositories: &Repositories,
    folder: &Path,
) -> Result<Vec<String>> {
    let config = &workspace.config;
    let original = text::read(&config.path)?.unwrap_or_default();
    let before: Value =
        serde_saphyr::from_str(&original).map_err(|error| Error::in_file(&config.path, error))?;
    let mut yaml = before.clone();
    let mut warnings = Vec::new();

    set(&mut yaml, "/output_dir", DATA);
    set(&mut yaml, "/backend/name", "replay");
    remove(&mut yaml, "/backend", "relay");
    remove(&mut yaml, "/backend/claude_code", "oauth_token_file");
    for name in config.projects.keys() {
        if !names.contains(name) {
            remove(&mut yaml, "/projects", name);
            remove(&mut yaml, "/expect", name);
            continue;
        }
        let project = format!("/projects/{name}");
        let clone = format!("{}/{name}", layout::SUBJECT_REPOS);
        match repositories {
            Repositories::Packed(projects) if projects.contains(name) => {
                remove(&mut yaml, &project, "clone_url");
                set(&mut yaml, &format!("{project}/subject_repo"), &clone);
            }
            Repositories::Packed(_) => {
                remove(&mut yaml, &project, "clone_url");
                remove(&mut yaml, &project, "subject_repo");
            }
            Repositories::AtSource => {
                yaml["projects"][name]["subject_repo"] = json!(clone);
                if let Some(remote) = &config.projects[name].clone_url {
                    let remote = remote_for_reader(remote, &config.folder)?;
                    if !git::is_address(&remote) {
                        warnings.push(format!(
                            "{name}: its `clone_url` is {remote}, which a reader must replace"
                        ));
                    }
                    set(&mut yaml, &format!("{project}/clone_url"), &remote);
                }
            }
        }
    }
    for (name, file, prompt) in workspace.prompts.texts() {
        set(
            &mut yaml,
            &format!("/prompts/{name}/path"),
            &format!("prompts/{file}"),
        );
        text::write(&folder.join("prompts").join(file), &format!("{prompt}\n"))?;
    }
    named_files(workspace, &mut yaml, folder)?;
    for (name, agent) in yaml
        .get_mut("agents")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flatten()
    {
        // An address can hold a login, and enters no request.
        if let Some(url) = agent["base_url"]
            .as_str()
            .filter(|url| url.contains(['@', '?']))
            .and_then(|url| url::Url::parse(url).ok())
        {
            agent["base_url"] = json!(url.origin().ascii_serialization() + url.path());
        }
        let words = agent["argv"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let outside = words.filter(|word| Path::new(word).is_absolute());
        warnings.extend(
            outside.map(|word| {
                format!("agent {name} still names {word}, which a reader will not have")
            }),
        );
    }

    // Only the user's own text has their comments, so it is kept wherever it will do.
    let written = match yaml == before {
        true => original,
        false => {
            serde_saphyr::to_string(&yaml).map_err(|error| Error::in_file(&config.path, error))?
        }
    };
    text::write(&folder.join(FILE_NAME), &written).map(|()| warnings)
}

/// An address loses its login. A path is made absolute, so that it holds wherever on this machine the artifact goes.
fn remote_for_reader(remote: &str, config_folder: &Path) -> Result<String> {
    if !git::is_address(remote) {
        let path = config_folder.join(remote);
        let absolute = path.canonicalize().or_else(|_| std::path::absolute(&path));
        return Ok(absolute
            .map_err(|error| Error::in_file(&path, error))?
            .display()
            .to_string());
    }
    // On GitHub and GitLab, everyone logs in over ssh as `git`.
    Ok(if remote.starts_with("ssh://git@") {
        remote.to_owned()
    } else {
        git::without_logins(remote)
    })
}

/// Copies the conditions' prompts and rules files, and the `command` agents' inputs.
fn named_files(workspace: &Workspace, yaml: &mut Value, folder: &Path) -> Result<()> {
    let mut moved = indexmap::IndexSet::new();
    let mut bring = |value: &mut Value| {
        let Some(path) = value.as_str().map(Path::new) else {
            return Ok(());
        };
        let parts: Vec<_> = path
            .components()
            .filter(|part| *part != Component::CurDir)
            .collect();
        let is_taken = |first: &Component| {
            TAKEN
                .iter()
                .any(|taken| first.as_os_str().eq_ignore_ascii_case(taken))
        };
        let stays = parts
            .iter()
            .all(|part| matches!(part, Component::Normal(_)))
            && !parts.first().is_none_or(is_taken);
        let is_a_prompt = prompt::built_in_files().any(|(file, _)| {
            Path::new("prompts")
                .join(file)
                .components()
                .eq(parts.iter().copied())
        });
        let from = workspace.config.folder.join(path);
        if !stays || is_a_prompt {
            let (number, name) = (
                moved.insert_full(from.clone()).0 + 1,
                path.file_name().unwrap_or_default().to_string_lossy(),
            );
            *value = json!(format!("{INPUTS}/{number}/{name}"));
        }
        let to = folder.join(value.as_str().unwrap_or_default());
        // Adopted reviews need no file, and whatever replay does need is found by verifying.
        if from.exists() {
            copy::input(&from, &to)
        } else {
            Ok(())
        }
    };
    let own_lists = workspace.config.projects.iter().filter_map(|(name, it)| {
        Some((
            format!("/projects/{name}/conditions"),
            it.conditions.as_ref()?,
        ))
    });
    for (pointer, conditions) in [("/conditions".to_owned(), &workspace.config.conditions)]
        .into_iter()
        .chain(own_lists)
    {
        let written = yaml
            .pointer_mut(&pointer)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten();
        for (written, condition) in written.zip(conditions.iter().filter(|it| !it.is_repeat)) {
            written.get_mut("prompt").map_or(Ok(()), &mut bring)?;
            written
                .get_mut("rules")
                .filter(|_| matches!(condition.rules, Rules::File(_)))
                .map_or(Ok(()), &mut bring)?;
        }
    }
    for agent in yaml
        .get_mut("agents")
        .and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|agents| agents.values_mut())
    {
        for at in 0..agent["inputs"].as_array().map_or(0, Vec::len) {
            let old = agent["inputs"][at].clone();
            bring(&mut agent["inputs"][at])?;
            let new = agent["inputs"][at].clone();
            let (old, new) = (
                old.as_str().unwrap_or_default().trim_end_matches('/'),
                new.as_str().unwrap_or_default().trim_end_matches('/'),
            );
            for word in agent["argv"].as_array_mut().into_iter().flatten() {
                if let Some(rest) = word
                    .as_str()
                    .and_then(|word| word.strip_prefix(old))
                    .filter(|rest| rest.is_empty() || rest.starts_with('/'))
                {
                    *word = json!(format!("{new}{rest}"));
                }
            }
        }
    }
    Ok(())
}

/// Only where the config has that key, since its default is right.
fn set(yaml: &mut Value, pointer: &str, text: &str) {
    yaml.pointer_mut(pointer)
        .into_iter()
        .for_each(|value| *value = json!(text));
}

fn remove(yaml: &mut Value, pointer: &str, key: &str) {
    yaml.pointer_mut(pointer)
        .and_then(Value::as_object_mut)
        .map(|mapping| mapping.shift_remove(key));
}
