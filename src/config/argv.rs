//! A `command` agent's `argv`, apart from the machine that it runs on.
//!
//! Only the config's text is read here, and never the disk. So the result is the same wherever the workspace lies.

use std::path::{Component, Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

/// A word that names one of the agent's inputs, or something below one.
pub struct InputWord {
    /// The place of the input in `inputs`.
    pub index: usize,
    /// The rest of the path, with a slash before each name. It is empty for the input itself.
    pub below: String,
}

impl InputWord {
    pub fn find(word: &str, inputs: &[PathBuf]) -> Option<Self> {
        let word = without_dots(Path::new(word));
        inputs.iter().enumerate().find_map(|(index, input)| {
            let rest = word.strip_prefix(without_dots(input)).ok()?;
            let mut below = String::new();
            for name in rest {
                below += &format!("/{}", name.to_string_lossy());
            }
            Some(Self { index, below })
        })
    }
}

fn without_dots(path: &Path) -> PathBuf {
    path.components()
        .filter(|part| *part != Component::CurDir)
        .collect()
}

/// A word as it enters a key. An input goes by its number, because an artifact moves it. Any other absolute path goes
/// by its file name.
pub(super) fn portable(word: &str, inputs: &[PathBuf]) -> String {
    static FOLDER_OF_WORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([\w.-]+=)?(?:~|[A-Za-z]:)?[/\\](?:.*[/\\])?([^/\\]+)[/\\]?$")
            .expect("the pattern is valid")
    });
    static FOLDER_IN_SCRIPT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(^|[\s="'])~?/(?:[^\s="']*/)?([^\s="'/]+)"#).expect("the pattern is valid")
    });
    const FILE_NAME: &str = "${1}<folder>/${2}";

    if let Some(InputWord { index, below }) = InputWord::find(word, inputs) {
        return format!("<input {index}>{below}");
    }
    // A path may hold spaces. But a word with a flag or a second path in it is a script, as that of `sh -c` is.
    let is_script = word.contains(" -") || word.contains(" /");
    if !is_script && FOLDER_OF_WORD.is_match(word) {
        return FOLDER_OF_WORD.replace(word, FILE_NAME).into_owned();
    }
    FOLDER_IN_SCRIPT.replace_all(word, FILE_NAME).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_machine_s_part_of_a_word_is_dropped() {
        let inputs = ["./reviewer.py", "../tool/", "/opt/ours"].map(PathBuf::from);
        for (word, expected) in [
            ("reviewer.py", "<input 0>"),
            ("./../tool/a/p.md", "<input 1>/a/p.md"),
            ("/opt/ours/run", "<input 2>/run"),
            ("reviewer.pyc", "reviewer.pyc"),
            ("/home/a b/venv/bin/python3", "<folder>/python3"),
            (r"C:\Program Files\tool.exe", "<folder>/tool.exe"),
            ("--weights=~/models/large/", "--weights=<folder>/large"),
            ("--model=org/large", "--model=org/large"),
            ("http://host/v1", "http://host/v1"),
            (
                "/usr/bin/tool --model org/large /home/a/x.toml",
                "<folder>/tool --model org/large <folder>/x.toml",
            ),
        ] {
            assert_eq!(portable(word, &inputs), expected);
        }
    }
}
