//! Which of a tool's findings count. A linter reports on whole files, and most of that is older than the change.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::diff::Diff;
use super::review::AiComment;
use super::words::parse_from_words;
use crate::error::counted;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingScope {
    /// Those on a line that the diff shows, changed or not, which is where a forge lets a person comment.
    Diff,
    /// Those in a file that the change touches.
    Files,
    All,
}
parse_from_words!(FindingScope, "diff" => Diff, "files" => Files, "all" => All);

impl FindingScope {
    /// Removes the findings that do not count, and returns how many that were.
    ///
    /// A finding is only held to what it states. One without a line counts if its file does, and one without a file
    /// always counts.
    pub fn narrow(self, findings: &mut Vec<AiComment>, diff: &str) -> usize {
        let diff = Diff::parse(diff);
        let files = diff.files();
        let hunks = diff.hunks();
        let before = findings.len();
        findings.retain(|finding| {
            let last_line = finding.span.and_then(|span| span.last_line);
            let Some(file) = finding.file_path.as_deref() else {
                return true;
            };
            match (self, finding.line_number) {
                (Self::All, _) => true,
                (Self::Files, _) | (Self::Diff, None) => files.contains(file),
                (Self::Diff, Some(first)) => {
                    let lines = first..=last_line.unwrap_or(first).max(first);
                    hunks
                        .iter()
                        .filter(|hunk| hunk.path == file)
                        .flat_map(|hunk| &hunk.lines)
                        .any(|(number, _)| number.is_some_and(|number| lines.contains(&number)))
                }
            }
        });
        before - findings.len()
    }
}

impl fmt::Display for FindingScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Diff => "diff",
            Self::Files => "files",
            Self::All => "all",
        })
    }
}

/// How many of a condition's findings its scope left out.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct OutOfScope {
    pub scope: FindingScope,
    pub left_out: usize,
    pub kept: usize,
}

impl OutOfScope {
    pub fn new(scope: FindingScope) -> Self {
        Self {
            scope,
            left_out: 0,
            kept: 0,
        }
    }
}

impl fmt::Display for OutOfScope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let all = counted(self.left_out + self.kept, "finding");
        write!(
            f,
            "scope `{}` leaves out {} of {all}",
            self.scope, self.left_out
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::span::Span;

    const DIFF: &str = "--- a/a.py\n+++ b/a.py\n@@ -10,3 +10,3 @@\n ten\n-old\n+new\n twelve\n";

    #[test]
    fn a_finding_is_held_to_the_place_that_it_states() {
        use FindingScope::{All, Diff, Files};
        for (file, line, last_line, narrowest) in [
            (Some("a.py"), Some(11), None, Diff),
            (Some("a.py"), Some(10), None, Diff),
            (Some("a.py"), Some(12), Some(3), Diff),
            (Some("a.py"), Some(1), Some(10), Diff),
            (Some("a.py"), None, None, Diff),
            (None, None, None, Diff),
            (Some("a.py"), Some(1), Some(9), Files),
            (Some("a.py"), Some(13), None, Files),
            (Some("b.py"), Some(11), None, All),
            (Some("b.py"), None, None, All),
        ] {
            let finding = AiComment {
                file_path: file.map(str::to_owned),
                line_number: line,
                span: Some(Span {
                    last_line,
                    side: None,
                }),
                ..AiComment::default()
            };
            let keeps = |scope: &FindingScope| scope.narrow(&mut vec![finding.clone()], DIFF) == 0;
            let found = [Diff, Files, All].into_iter().find(keeps);
            assert_eq!(found, Some(narrowest), "{finding:?}");
        }
    }
}
