//! A project's version at a commit, as major.minor.

use std::sync::LazyLock;

use regex::Regex;

use crate::git::Repository;
use crate::model::pull_request::Sha;

const MODULES: [&str; 6] = [
    "__init__",
    "_version",
    "__version__",
    "version",
    "release",
    "__about__",
];
const MANIFESTS: [&str; 6] = [
    "pyproject.toml",
    "setup.cfg",
    "setup.py",
    "Cargo.toml",
    "package.json",
    "gradle.properties",
];

/// What the package or its manifest declares, or else the last release. `package` is the name of its folder.
pub fn detect(repository: &Repository, commit: &Sha, package: &str) -> Option<String> {
    let mut paths = Vec::new();
    for root in ["", "src/", "lib/"] {
        paths.extend(MODULES.map(|module| format!("{root}{package}/{module}.py")));
    }
    paths.extend(MANIFESTS.map(str::to_owned));
    paths.push(format!("lib/{package}/version.rb"));
    for path in paths {
        if let Some(text) = repository.text_at(commit, &path)
            && let Some(version) = declared(&text)
        {
            return Some(version);
        }
    }
    if let Some(text) = repository.text_at(commit, "VERSION")
        && let Some(version) = first_number(&text)
    {
        return Some(version);
    }
    first_number(&repository.release_before(commit)?)
}

fn declared(text: &str) -> Option<String> {
    // Documentation gives examples, and the tables of dependencies have versions of their own.
    static SKIPPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(
            r#"(?s:""".*?"""|'''.*?''')|(?m:^\[[^\]\n]*dependencies.*(?:\n(?:[^\[\n].*)?)*)"#,
        )
        .expect("the pattern is valid")
    });
    static ASSIGNED: LazyLock<Regex> = LazyLock::new(|| {
        let name = r#"(?m)^\s*"?(?:__version__|VERSION|version)"?(?:\s*:\s*str|\s*=\s*version)?"#;
        Regex::new(&format!(
            r#"{name}\s*[=:]\s*[("']?v?([0-9]+)(?:\.|,\s*)([0-9]+)"#
        ))
        .expect("the pattern is valid")
    });
    ASSIGNED
        .captures(&SKIPPED.replace_all(text, ""))
        .map(|found| format!("{}.{}", &found[1], &found[2]))
}

fn first_number(text: &str) -> Option<String> {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]+\.[0-9]+").expect("the pattern is valid"));
    NUMBER.find(text).map(|found| found.as_str().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_declared_version_is_cut_to_two_numbers() {
        for (text, expected) in [
            (
                "\"\"\"\n__version__ = '9.9'\n\"\"\"\n__version__ = \"2.10.0.dev\"",
                Some("2.10"),
            ),
            ("VERSION = (4, 2, 0, 'alpha', 0)", Some("4.2")),
            ("{\n  \"version\": \"1.3.0\"\n}", Some("1.3")),
            (
                "[dependencies.a]\nversion = \"7.1\"\n\n[package]\nversion = \"0.4.1\"",
                Some("0.4"),
            ),
            (
                "minversion = \"2.0\"\nrust-version = \"1.89\"\nversion = attr: a.__version__",
                None,
            ),
        ] {
            assert_eq!(declared(text).as_deref(), expected, "{text}");
        }
    }
}
