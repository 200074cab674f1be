//! The artifact's config, and the files that it names, whose paths all lead inside it.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::{DATA, copy};
use crate::config::{Config, FILE_NAME, InputWord};
use crate::error::{Error, Result};
use crate::git;
use crate::model::condition::Rules;
use crate::model::recipe::Recipe;
use crate::model::results::POOLED;
use crate::prompt;
use crate::stage::Workspace;
use crate::workspace::{layout, manifest, text};

/// Where the files go that lie outside the workspace, or under a name that the artifact needs itself.
const INPUTS: &str = "inputs";
const TAKEN: [&str; 10] = [
    DATA,
    INPUTS,
    FILE_NAME,
    manifest::FILE_NAME,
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

/// Writes the config, the prompts and the files that the config names. Returns warnings.
pub fn write(
    workspace: &Workspace,
    names: &[String],
    repositories: &Repositories,
    folder: &Path,
) -> Result<Vec<String>> {
    let config = &workspace.config;
    let original = text::read(&config.path)?.unwrap_or_default();
    let mut before: Value =
        serde_saphyr::from_str(&original).map_err(|error| Error::in_file(&config.path, error))?;
    keep_spelling_of_words(config, &mut before);
    let mut yaml = before.clone();
    let mut warnings = Vec::new();

    set(&mut yaml, "/output_dir", DATA);
    set(&mut yaml, "/backend/name", "replay");
    remove(&mut yaml, "/backend", "relay");
    remove(&mut yaml, "/backend/claude_code", "oauth_token_file");
    if !names.iter().any(|name| config.has_primary(name)) {
        remove(&mut yaml, "", "primary");
    }
    // These two could rest on a project that is left out.
    if names.len() < config.projects.len() {
        remove(&mut yaml, "/expect", POOLED);
        remove(&mut yaml, "", "default_condition");
    }
    for name in config.projects.keys() {
        if !names.contains(name) {
            remove(&mut yaml, "/projects", name);
            remove(&mut yaml, "/expect", name);
            if let Some(Value::Object(reasons)) = yaml.get_mut("reasons") {
                reasons.retain(|disclosure, _| !layout::is_within(disclosure, name));
            }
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
    copy_named_files(workspace, &mut yaml, folder)?;
    warnings.extend(clean_agents(&mut yaml));

    // Only the user's own text has their comments, so it is kept if nothing had to change.
    let written = if yaml == before {
        original
    } else {
        serde_saphyr::to_string(&yaml).map_err(|error| Error::in_file(&config.path, error))?
    };
    text::write(&folder.join(FILE_NAME), &written)?;
    Ok(warnings)
}

/// An agent's `argv` and `version` enter keys as text, but YAML takes `0.10` for a number and would write `0.1`.
fn keep_spelling_of_words(config: &Config, yaml: &mut Value) {
    for (name, agent) in &config.agents {
        for (index, word) in agent.argv().iter().enumerate() {
            set(yaml, &format!("/agents/{name}/argv/{index}"), word);
        }
        if let Some(version) = config.tool_named(name).and_then(|tool| tool.version) {
            set(yaml, &format!("/agents/{name}/version"), &version);
        }
    }
}

/// Removes logins from the agents' addresses. Returns a warning for each absolute path that an
/// agent's command still names.
fn clean_agents(yaml: &mut Value) -> Vec<String> {
    let mut warnings = Vec::new();
    let Some(Value::Object(agents)) = yaml.get_mut("agents") else {
        return warnings;
    };
    for (name, agent) in agents {
        // An address enters no request, so changing it changes no key.
        if let Some(url) = agent["base_url"].as_str()
            && url.contains(['@', '?'])
            && let Ok(url) = url::Url::parse(url)
        {
            agent["base_url"] = json!(url.origin().ascii_serialization() + url.path());
        }
        let Some(argv) = agent["argv"].as_array() else {
            continue;
        };
        for word in argv.iter().filter_map(Value::as_str) {
            if Path::new(word).is_absolute() {
                warnings.push(format!(
                    "agent {name} still names {word}, which a reader will not have"
                ));
            }
        }
    }
    warnings
}

/// An address loses its login. A path is made absolute, so that it holds wherever on this machine the artifact goes.
fn remote_for_reader(remote: &str, config_folder: &Path) -> Result<String> {
    if !git::is_address(remote) {
        let path = config_folder.join(remote);
        let absolute = path.canonicalize().or_else(|_| std::path::absolute(&path));
        let absolute = absolute.map_err(|error| Error::in_file(&path, error))?;
        return Ok(absolute.display().to_string());
    }
    // On GitHub and GitLab, everyone logs in over ssh as `git`.
    if remote.starts_with("ssh://git@") {
        return Ok(remote.to_owned());
    }
    Ok(git::without_logins(remote))
}

/// Copies the conditions' prompts and rules files, and the agents' inputs.
fn copy_named_files(workspace: &Workspace, yaml: &mut Value, folder: &Path) -> Result<()> {
    let config = &workspace.config;
    let mut copier = Copier {
        config_folder: &config.folder,
        artifact: folder,
        moved: IndexSet::new(),
    };
    let mut lists = vec!["/conditions".to_owned()];
    for name in config.projects.keys() {
        lists.push(format!("/projects/{name}/conditions"));
    }
    for pointer in lists {
        let Some(Value::Array(entries)) = yaml.pointer_mut(&pointer) else {
            continue;
        };
        for written in entries {
            if let Some(prompt) = written.get_mut("prompt") {
                copier.copy(prompt)?;
            }
            if let Some(rules) = written.get_mut("rules")
                && let Some(text) = rules.as_str()
                && let Rules::File(_) = Rules::from_config(text).in_recipe(config.recipe)
            {
                copier.copy(rules)?;
            }
        }
    }
    if let Some(Value::Object(agents)) = yaml.get_mut("agents") {
        for agent in agents.values_mut() {
            copier.copy_inputs(agent)?;
        }
    }
    Ok(())
}

/// Copies the files that a config names into the artifact.
struct Copier<'a> {
    config_folder: &'a Path,
    artifact: &'a Path,
    /// The files that went to [`INPUTS`], where each has a folder that is numbered in this order.
    moved: IndexSet<PathBuf>,
}

impl Copier<'_> {
    /// Copies the file that `value` names. If the file cannot keep its path, `value` gets the new one.
    fn copy(&mut self, value: &mut Value) -> Result<()> {
        let Some(path) = value.as_str().map(Path::new) else {
            return Ok(());
        };
        let from = self.config_folder.join(path);
        if !can_keep_path(path) {
            let (index, _) = self.moved.insert_full(from.clone());
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            *value = json!(format!("{INPUTS}/{}/{name}", index + 1));
        }
        let to = self.artifact.join(value.as_str().unwrap_or_default());
        // Adopted reviews need no file, and whatever replay does need is found by verifying.
        if from.exists() {
            copy::input(&from, &to)?;
        }
        Ok(())
    }

    /// Copies an agent's inputs, and makes its `argv` follow those that moved.
    fn copy_inputs(&mut self, agent: &mut Value) -> Result<()> {
        let paths_in = |agent: &Value| -> Vec<PathBuf> {
            let inputs = agent["inputs"].as_array().into_iter().flatten();
            inputs
                .map(|input| input.as_str().unwrap_or_default().into())
                .collect()
        };
        let old = paths_in(agent);
        for index in 0..old.len() {
            self.copy(&mut agent["inputs"][index])?;
        }
        let new = paths_in(agent);
        let Some(Value::Array(argv)) = agent.get_mut("argv") else {
            return Ok(());
        };
        for word in argv {
            if let Some(text) = word.as_str()
                && let Some(InputWord { index, below }) = InputWord::find(text, &old)
                && new[index] != old[index]
            {
                *word = json!(format!("{}{below}", new[index].display()));
            }
        }
        Ok(())
    }
}

/// Whether a path lies inside the workspace, and clashes with nothing that the artifact writes itself.
fn can_keep_path(path: &Path) -> bool {
    let parts: Vec<_> = path
        .components()
        .filter(|part| *part != Component::CurDir)
        .collect();
    let Some(first) = parts.first() else {
        return false;
    };
    let is_inside = parts
        .iter()
        .all(|part| matches!(part, Component::Normal(_)));
    let is_taken = TAKEN
        .iter()
        .any(|taken| first.as_os_str().eq_ignore_ascii_case(taken));
    let is_a_prompt = prompt::built_in_files(Recipe::NEWEST).any(|(file, _)| {
        Path::new("prompts")
            .join(file)
            .components()
            .eq(parts.iter().copied())
    });
    is_inside && !is_taken && !is_a_prompt
}

/// Replaces a value. If the config lacks the key, it is not added, since its default is right.
fn set(yaml: &mut Value, pointer: &str, text: &str) {
    if let Some(value) = yaml.pointer_mut(pointer) {
        *value = json!(text);
    }
}

fn remove(yaml: &mut Value, pointer: &str, key: &str) {
    if let Some(Value::Object(mapping)) = yaml.pointer_mut(pointer) {
        mapping.shift_remove(key);
    }
}
