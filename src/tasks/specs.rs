//! How to install and test each version of each repository. The user writes this file, so it is shell text.

use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::error::{Error, Result, shown};
use crate::model::task::Task;
use crate::model::words::parse_from_words;
use crate::workspace::text;

const FORM_HINT: &str = "specs go by repository, and then by version";
/// Files that a test reads, and no runner takes as an argument.
const DATA_EXTENSIONS: [&str; 11] = [
    "json", "png", "csv", "txt", "md", "jpg", "jpeg", "pkl", "yml", "yaml", "toml",
];

/// The specs by repository, and then by version.
pub struct Specs(IndexMap<String, IndexMap<String, Spec>>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Spec {
    python: Option<String>,
    packages: Option<String>,
    pip_packages: Vec<String>,
    pre_install: Vec<String>,
    install: Option<String>,
    eval_commands: Vec<String>,
    test_cmd: Option<String>,
    test_args: TestArgs,
    /// A file or a folder in the checkout.
    pub junit_xml: Option<PathBuf>,
    #[serde(rename = "no_use_env")]
    _no_use_env: IgnoredAny,
    #[serde(rename = "execute_test_as_nonroot")]
    _execute_test_as_nonroot: IgnoredAny,
}

#[derive(Default, PartialEq)]
enum TestArgs {
    #[default]
    Files,
    Modules,
    None,
}

parse_from_words!(TestArgs, "files" => Files, "modules" => Modules, "none" => None);

impl Specs {
    /// Reads a YAML or JSON file.
    pub fn read(path: &Path) -> Result<Self> {
        let yaml = text::read(path)?.ok_or_else(|| Error::in_file(path, "no such file"))?;
        let specs = serde_saphyr::from_str(&yaml).map(Self).map_err(|error| {
            match error.without_snippet() {
                serde_saphyr::Error::SerdeUnknownField {
                    field, expected, ..
                } => Error::unknown("key", field, expected.iter().copied()).at(shown(path)),
                error => Error::in_file(path, error).hint(FORM_HINT),
            }
        })?;
        if specs.0.values().all(IndexMap::is_empty) {
            return Err(Error::in_file(path, "it holds no spec").hint(FORM_HINT));
        }
        let is_inside = |path: &Path| {
            path.components()
                .all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        let mut reports = specs
            .0
            .values()
            .flat_map(IndexMap::values)
            .filter_map(|spec| spec.junit_xml.as_ref());
        if let Some(outside) = reports.find(|report| !is_inside(report)) {
            return Err(Error::in_file(
                path,
                format!("`junit_xml: {}` is outside the checkout", outside.display()),
            )
            .hint("give a path from the repository's top"));
        }
        Ok(specs)
    }

    pub fn for_task(&self, task: &Task) -> Result<&Spec> {
        let version = task
            .version
            .as_ref()
            .ok_or(Error::input("it has no `version`"))?;
        let mut named = self
            .0
            .iter()
            .filter(|(repo, _)| repo.eq_ignore_ascii_case(&task.repo));
        let spec = named.find_map(|(_, versions)| versions.get(version));
        let spec = spec
            .ok_or_else(|| Error::input(format!("there is no spec for {} {version}", task.repo)))?;
        if spec
            .packages
            .as_ref()
            .is_some_and(|packages| packages.ends_with(".yml") || packages.ends_with(".yaml"))
        {
            return Err(Error::input(
                "its spec's `packages` is a conda file; list `pip_packages` in its place",
            ));
        }
        Ok(spec)
    }
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).map(Into::into).unwrap_or_default()
}

/// The commands find their folder in `$RELO_TASK`.
impl Spec {
    pub fn python_command(&self) -> Option<String> {
        let python = quoted(&format!("python{}", self.python.as_ref()?));
        Some(format!(r#"{python} -m venv "$RELO_TASK/venv""#))
    }

    /// The file that is read from the environment's commit.
    pub fn requirements(&self) -> Option<&str> {
        self.packages
            .as_deref()
            .filter(|packages| packages.ends_with(".txt"))
    }

    pub fn install_commands(&self) -> Vec<String> {
        let pip = |names: Vec<&str>| {
            let names: Vec<String> = names.into_iter().map(quoted).collect();
            (!names.is_empty()).then(|| format!("python -m pip install {}", names.join(" ")))
        };
        let packages = match self.requirements() {
            Some(file) => Some(format!(
                r#"python -m pip install -r "$RELO_TASK/environment/"{}"#,
                quoted(file)
            )),
            None => pip(self
                .packages
                .iter()
                .flat_map(|packages| packages.split_whitespace())
                .collect()),
        };
        let pinned = pip(self.pip_packages.iter().map(String::as_str).collect());
        packages
            .into_iter()
            .chain(pinned)
            .chain(self.pre_install.clone())
            .chain(self.install.clone())
            .collect()
    }

    /// The last takes [`Self::test_arguments`] from the shell's own arguments, so they are never read as shell text.
    pub fn test_commands(&self) -> Vec<String> {
        let command = self
            .test_cmd
            .as_deref()
            .map(str::trim_end)
            .filter(|command| !command.is_empty())
            .unwrap_or("pytest -rA");
        let arguments = if self.test_args == TestArgs::None {
            ""
        } else {
            r#" "$@""#
        };
        self.eval_commands
            .iter()
            .cloned()
            .chain([format!("{command}{arguments}")])
            .collect()
    }

    /// `files` are those of the test patch. None of the arguments looks like an option.
    pub fn test_arguments(&self, files: &[String]) -> Vec<String> {
        let is_test = |file: &&String| {
            let extension = file.rsplit_once('.').map_or("", |(_, extension)| extension);
            if self.python.is_some() {
                extension == "py"
            } else {
                !DATA_EXTENSIONS.contains(&extension)
            }
        };
        let argument = |file: &String| {
            let argument = match self.test_args {
                TestArgs::Modules => file
                    .trim_start_matches("tests/")
                    .trim_end_matches(".py")
                    .replace('/', "."),
                _ => file.clone(),
            };
            if argument.starts_with(['-', '+', '@']) {
                format!("./{argument}")
            } else {
                argument
            }
        };
        files.iter().filter(is_test).map(argument).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spec(yaml: &str) -> Spec {
        serde_saphyr::from_str(yaml).unwrap()
    }

    #[test]
    fn a_published_spec_becomes_commands() {
        let spec = spec(
            "{python: 3.10, packages: a b, pip_packages: ['c>=1'], install: make, no_use_env: true}",
        );
        assert_eq!(
            spec.python_command().unwrap(),
            r#"python3.10 -m venv "$RELO_TASK/venv""#
        );
        assert_eq!(
            spec.install_commands(),
            [
                "python -m pip install a b",
                "python -m pip install 'c>=1'",
                "make"
            ]
        );
        assert_eq!(spec.test_commands(), [r#"pytest -rA "$@""#]);
    }

    #[test]
    fn a_blank_command_is_the_default_and_a_word_has_any_case() {
        assert_eq!(
            spec("{test_cmd: ' ', test_args: None}").test_commands(),
            ["pytest -rA"]
        );
        assert_eq!(
            spec("test_args: Modules").test_arguments(&["tests/a/b.py".to_owned()]),
            ["a.b"]
        );
    }

    #[test]
    fn only_tests_are_arguments_and_none_is_an_option() {
        let files = [
            "tests/a/b.py",
            "tests/page.html",
            "tests/c.json",
            "-p_test.py",
        ]
        .map(str::to_owned);
        assert_eq!(
            spec("python: 3").test_arguments(&files),
            ["tests/a/b.py", "./-p_test.py"]
        );
        assert_eq!(
            spec("{python: 3, test_args: modules}").test_arguments(&files),
            ["a.b", "./-p_test"]
        );
        assert_eq!(
            spec("install: make").test_arguments(&files),
            ["tests/a/b.py", "tests/page.html", "./-p_test.py"]
        );
    }
}
