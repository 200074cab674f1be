//! The files of a new workspace. Nothing that is there is overwritten.

use std::fs;
use std::io::Write;
use std::ops::Range;
use std::path::{Path, PathBuf};

use minijinja::syntax::SyntaxConfig;
use serde::Serialize;

use super::address::Address;
use crate::error::{Error, Result, shown};
use crate::model::folder_name;
use crate::model::recipe::Recipe;
use crate::prompt;
use crate::workspace::{layout, text};

/// The contents of the sample's files, joined and compressed.
static SAMPLE: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/sample.zst"));
/// Each file's path, and its place in those contents.
static SAMPLE_FILES: &[(&str, Range<usize>)] = &include!(concat!(env!("OUT_DIR"), "/sample.rs"));

pub struct Choices<'a> {
    pub address: Address,
    pub name: Option<&'a str>,
    pub agent: &'a str,
    pub tunes: bool,
}

/// What is to be done in a folder. It is all decided before anything is written.
#[derive(Default, Serialize)]
pub struct Setup {
    pub created: Vec<String>,
    /// Lists of patterns that gain the lines which they lack.
    pub extended: Vec<String>,
    pub kept: Vec<String>,
    #[serde(skip)]
    additions: Vec<(PathBuf, Vec<u8>)>,
}

pub fn for_repository(config: &Path, choices: &Choices) -> Result<Setup> {
    if config.exists() {
        return Err(
            Error::in_file(config, "it exists, and init overwrites nothing")
                .hint("add the project under its `projects:`, or use another folder"),
        );
    }
    let folder = config.parent().unwrap_or(Path::new(""));
    let address = &choices.address;
    let own_name = address
        .repo
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .trim_start_matches(['.', '_', '-']);
    let name = choices.name.unwrap_or(own_name);
    folder_name::check_project_name(name)
        .map_err(|problem| Error::input(problem).hint("choose a name with --project"))?;
    // In a clone, `data` may be the repository's own.
    let data = if folder.join("data").exists() {
        "reviewlore-data"
    } else {
        "data"
    };
    let clone = format!("{}/{name}", layout::SUBJECT_REPOS);
    // A folder's name says little, so the repository then goes by the project's.
    let is_named_by_host = address
        .clone_url
        .as_deref()
        .is_none_or(crate::git::is_address);
    let values = serde_json::json!({
        "recipe": Recipe::NEWEST_NUMBER,
        "name": scalar(name),
        "platform": address.platform,
        "repo": is_named_by_host.then(|| scalar(&address.repo)),
        "url": address.url,
        "token_env": address.url.as_deref().map(token_variable),
        "clone_url": address.clone_url.as_deref().map(scalar),
        "subject_repo": clone,
        "agent": choices.agent,
        "tunes": choices.tunes,
        "data": data,
    });
    let mut setup = Setup::default();
    for (file, text) in prompt::built_in_files(Recipe::NEWEST) {
        setup.file(folder.join("prompts").join(file), text.into());
    }
    setup.lines(folder.join(".gitattributes"), super::attributes(data))?;
    setup.lines(
        folder.join(".gitignore"),
        [
            super::ignored(data),
            vec![format!("/{clone}/"), "/report*.html".to_owned()],
        ]
        .concat(),
    )?;
    // Last, so that an init which was cut short can be run again.
    setup.file(
        config.to_owned(),
        render(&values).expect("the template is valid").into(),
    );
    setup.refuse_links(folder)
}

pub fn for_sample(folder: &Path) -> Result<Setup> {
    let mut setup = Setup::default();
    let contents = zstd::decode_all(SAMPLE).expect("the build script compressed the sample");
    for (path, place) in SAMPLE_FILES {
        let bytes = &contents[place.clone()];
        let path = folder.join(path);
        if path.exists() && fs::read(&path).map_err(|error| Error::in_file(&path, error))? != bytes
        {
            return Err(Error::in_file(
                &path,
                "it is not the sample's, and init overwrites nothing",
            )
            .hint("name a new folder"));
        }
        setup.file(path, bytes.to_vec());
    }
    setup.lines(folder.join(".gitattributes"), super::attributes("data"))?;
    setup.lines(folder.join(".gitignore"), super::ignored("data"))?;
    setup.refuse_links(folder)
}

/// `TOKEN_GIT_EXAMPLE_COM`. The usual variables hold a public forge's token, which is not for this host.
fn token_variable(url: &str) -> String {
    let host = url.split(['/', ':']).nth(3).unwrap_or_default();
    format!(
        "TOKEN_{}",
        host.to_uppercase()
            .replace(|c: char| !c.is_ascii_alphanumeric(), "_")
    )
}

fn scalar(text: &str) -> String {
    crate::config::edit::one_line_yaml(&text.into())
}

fn render(values: &serde_json::Value) -> Result<String, minijinja::Error> {
    let mut environment = minijinja::Environment::new();
    environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    Ok(environment.render_str(
        include_str!("reviewlore.yaml.jinja"),
        minijinja::value::Serde(values),
    )? + "\n")
}

impl Setup {
    fn file(&mut self, path: PathBuf, bytes: Vec<u8>) {
        if path.symlink_metadata().is_ok() {
            self.kept.push(shown(&path));
        } else {
            self.created.push(shown(&path));
            self.additions.push((path, bytes));
        }
    }

    fn lines(&mut self, path: PathBuf, mut lines: Vec<String>) -> Result<()> {
        let Some(old) = text::read(&path)? else {
            self.file(path, (lines.join("\n") + "\n").into());
            return Ok(());
        };
        lines.retain(|line| !old.lines().any(|old| old.trim() == line));
        if lines.is_empty() {
            self.kept.push(shown(&path));
            return Ok(());
        }
        if fs::read(&path).is_ok_and(|bytes| bytes.contains(&0)) {
            return Err(
                Error::in_file(&path, "it is UTF-16, which git does not read")
                    .hint("save it as UTF-8"),
            );
        }
        let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let start = if old.is_empty() || old.ends_with('\n') {
            ""
        } else {
            end
        };
        self.extended.push(shown(&path));
        self.additions
            .push((path, format!("{start}{}{end}", lines.join(end)).into()));
        Ok(())
    }

    /// Refuses to write through a link. In a clone, a link comes from the repository and could lead
    /// anywhere.
    fn refuse_links(self, folder: &Path) -> Result<Self> {
        let mut steps = self
            .additions
            .iter()
            .flat_map(|(path, _)| path.ancestors().take_while(|step| *step != folder));
        match steps.find(|step| step.is_symlink()) {
            Some(link) => Err(
                Error::in_file(link, "it is a link, and init writes through none")
                    .hint("remove it, or make the workspace in another folder with -C"),
            ),
            None => Ok(self),
        }
    }

    pub fn apply(&self) -> Result<()> {
        for (path, bytes) in &self.additions {
            let append = || {
                path.parent().map_or(Ok(()), fs::create_dir_all)?;
                fs::File::options()
                    .create(true)
                    .append(true)
                    .open(path)?
                    .write_all(bytes)
            };
            append().map_err(|error| Error::in_file(path, format!("cannot write: {error}")))?;
        }
        Ok(())
    }
}
