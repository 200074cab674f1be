//! Which files a commit's `.gitattributes` mark as generated. libgit2's own lookup reads only a working tree or an index.

use std::collections::HashMap;

use regex::Regex;

use super::Repository;
use crate::model::diff::Diff;
use crate::model::pull_request::Sha;

/// A line of a `.gitattributes` that sets or clears the mark.
struct Rule {
    /// It matches a path from the folder of that file.
    pattern: Regex,
    is_generated: bool,
}

impl Repository {
    /// The files of `diff` that have the attribute `linguist-generated` or `gitlab-generated` at `head`.
    pub fn generated_files(&self, head: &Sha, diff: &str) -> Vec<String> {
        let diff = Diff::parse(diff);
        let mut rules_by_folder: HashMap<&str, Vec<Rule>> = HashMap::new();
        let mut generated = Vec::new();
        for path in diff.files() {
            let mut is_generated = false;
            let name_starts = path.match_indices('/').map(|(slash, _)| slash + 1);
            // A deeper file outranks a higher one, and a later line an earlier one.
            for start in std::iter::once(0).chain(name_starts) {
                let (folder, rest) = path.split_at(start);
                let rules = rules_by_folder
                    .entry(folder)
                    .or_insert_with(|| self.rules_in(head, folder));
                if let Some(rule) = rules.iter().rfind(|rule| rule.pattern.is_match(rest)) {
                    is_generated = rule.is_generated;
                }
            }
            if is_generated {
                generated.push(path.to_owned());
            }
        }
        generated
    }

    /// As in git, a file that cannot be read marks nothing.
    fn rules_in(&self, head: &Sha, folder: &str) -> Vec<Rule> {
        let Ok(Some(blob)) = self.blob(head, &format!("{folder}.gitattributes")) else {
            return Vec::new();
        };
        let text = String::from_utf8_lossy(blob.content());
        let lines = text.trim_start_matches('\u{feff}').lines();
        lines.filter_map(Rule::parse).collect()
    }
}

impl Rule {
    fn parse(line: &str) -> Option<Self> {
        let mut words = line.split_whitespace();
        let glob = words.next().filter(|glob| !glob.starts_with('#'))?;
        let is_generated = words.rev().find_map(|word| {
            let (name, value) = word.split_once('=').unwrap_or((word, "true"));
            let bare_name = name.trim_start_matches(['-', '!']);
            let is_mark = ["linguist-generated", "gitlab-generated"].contains(&bare_name);
            is_mark.then_some(bare_name == name && value != "false")
        })?;
        Some(Self {
            pattern: pattern(glob)?,
            is_generated,
        })
    }
}

/// A glob without a slash matches a name in any folder.
fn pattern(glob: &str) -> Option<Regex> {
    let any_folder = if glob.contains('/') { "" } else { "(.*/)?" };
    let translated = regex::escape(glob.trim_start_matches('/'))
        .replace(r"\[!", "[^")
        .replace(r"\[", "[")
        .replace(r"\]", "]")
        .replace(r"\-", "-")
        .replace(r"\?", "[^/]")
        .replace(r"\*\*/", "(.*/)?")
        .replace(r"/\*\*", "/.+")
        .replace(r"\*", "[^/]*");
    Regex::new(&format!("^{any_folder}{translated}$")).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_marks_the_paths_that_its_glob_matches() {
        for (line, path, expected) in [
            ("*.min.js linguist-generated", "web/a.min.js", Some(true)),
            ("*.min.js linguist-generated", "web/a.js", None),
            (
                "dist/** -diff linguist-generated=true",
                "dist/x/a",
                Some(true),
            ),
            ("dist/* linguist-generated", "dist/x/a", None),
            ("/dist/* linguist-generated", "web/dist/a", None),
            ("**/gen/v[0-9].go gitlab-generated", "gen/v2.go", Some(true)),
            ("a.js -linguist-generated", "a.js", Some(false)),
            ("a.js linguist-generated=false", "a.js", Some(false)),
            ("a.js text", "a.js", None),
        ] {
            let rule = Rule::parse(line).filter(|rule| rule.pattern.is_match(path));
            assert_eq!(rule.map(|rule| rule.is_generated), expected, "{line}");
        }
    }
}
