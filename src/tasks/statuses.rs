//! What became of each test in one run, from pytest's output or from JUnit XML.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use crate::error::{Error, Result};
use crate::workspace::limits;

/// The order matters: a test that is reported twice, as after an error in its teardown, gets the
/// status that comes later here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Passed,
    /// The test was skipped, or was expected to fail.
    Skipped,
    Failed,
}

/// The status of each test, by its id.
#[derive(Debug, Default)]
pub struct Statuses(pub BTreeMap<String, Status>);

impl Statuses {
    fn add(&mut self, id: &str, status: Status) {
        let known = self.0.entry(id.to_owned()).or_insert(status);
        *known = status.max(*known);
    }

    /// Reads the summary that `-rA` prints.
    pub fn from_pytest(output: &str) -> Self {
        let output = console::strip_ansi_codes(output);
        let mut statuses = Self::default();
        // What the tests themselves print comes before it, and can look the same.
        let summary = output
            .rsplit_once("= short test summary info =")
            .map_or(&*output, |(_, summary)| summary);
        for (word, rest) in summary
            .lines()
            .filter_map(|line| line.trim_end().split_once(' '))
        {
            match word {
                _ if rest.starts_with([' ', '[']) => {}
                "PASSED" => statuses.add(rest, Status::Passed),
                "FAILED" | "ERROR" => statuses.add(without_message(rest), Status::Failed),
                "SKIPPED" | "XFAIL" | "XPASS" => {
                    statuses.add(without_message(rest), Status::Skipped)
                }
                _ => {}
            }
        }
        statuses
    }

    /// Reads the reports at `path` in the checkout and deletes them, so that no later run is credited with them.
    pub fn take_junit(checkout: &Path, path: &Path) -> Result<Self> {
        let mut statuses = Self::default();
        let mut waiting = Vec::new();
        // The tests may have made any part of the path a link.
        if let Ok(real) = checkout.join(path).canonicalize()
            && real.starts_with(checkout)
        {
            waiting.push(real);
        }
        let named = waiting.clone();
        while let Some(path) = waiting.pop() {
            let failed = |problem: String| {
                Error::in_file(path.strip_prefix(checkout).unwrap_or(&path), problem)
            };
            let unreadable = |error: std::io::Error| failed(error.to_string());
            let kind = fs::symlink_metadata(&path).map_err(unreadable)?;
            if kind.is_dir() {
                waiting.extend(
                    fs::read_dir(&path)
                        .map_err(unreadable)?
                        .flatten()
                        .map(|entry| entry.path()),
                );
            } else if kind.is_file()
                && (named.contains(&path)
                    || path.extension().is_some_and(|extension| extension == "xml"))
            {
                let bytes = limits::FILE.read(&path).map_err(unreadable)?;
                // A report quotes whatever the tests printed, so bytes that are no text must not void it.
                let (xml, ..) = encoding_rs::UTF_8.decode(&bytes);
                if xml.contains("<testsuite") {
                    fs::remove_file(&path).map_err(unreadable)?;
                    statuses
                        .add_junit(&xml)
                        .map_err(|error| failed(format!("it is not XML: {error}")))?;
                }
            }
        }
        Ok(statuses)
    }

    fn add_junit(&mut self, xml: &str) -> Result<(), roxmltree::Error> {
        for case in roxmltree::Document::parse(xml)?
            .descendants()
            .filter(|node| node.has_tag_name("testcase"))
        {
            let has = |name: &str| case.children().any(|child| child.has_tag_name(name));
            let status = if has("failure") || has("error") {
                Status::Failed
            } else if has("skipped") {
                Status::Skipped
            } else {
                Status::Passed
            };
            let names: Vec<&str> = ["classname", "name"]
                .into_iter()
                .filter_map(|name| case.attribute(name))
                .filter(|name| !name.is_empty())
                .collect();
            self.add(&names.join("::"), status);
        }
        Ok(())
    }
}

/// A message follows ` - `, which a parameter in brackets can hold too.
fn without_message(line: &str) -> &str {
    match line.split_once(" - ") {
        Some((id, _)) if !id.contains('[') => id,
        _ => line.find("] - ").map_or(line, |end| &line[..=end]),
    }
}

#[cfg(test)]
mod tests {
    use super::Status::*;
    use super::*;

    fn listed(statuses: &Statuses) -> Vec<(&str, Status)> {
        statuses
            .0
            .iter()
            .map(|(id, status)| (id.as_str(), *status))
            .collect()
    }

    #[test]
    fn pytest_ids_keep_their_spaces_and_lose_their_messages() {
        let output = "PASSED printed_by_a_test\n=== short test summary info ===\n\
            \x1b[32mPASSED\x1b[0m t.py::a[x - y]\r\nFAILED t.py::b[1 - 2] - assert [1] - [2]\nFAILED t.py::c - x[0]\n\
            PASSED t.py::d\nERROR t.py::d - teardown\nXFAIL t.py::e - known\nSKIPPED [1] t.py:3: no\nFAILED t.py::f[ - ]";
        let expected = [
            ("t.py::a[x - y]", Passed),
            ("t.py::b[1 - 2]", Failed),
            ("t.py::c", Failed),
            ("t.py::d", Failed),
            ("t.py::e", Skipped),
            ("t.py::f[ - ]", Failed),
        ];
        assert_eq!(listed(&Statuses::from_pytest(output)), expected);
    }

    #[test]
    fn junit_reports_are_read_once_and_other_files_stay() {
        let folder = tempfile::tempdir().unwrap();
        let checkout = &folder.path().canonicalize().unwrap();
        let all = Path::new(".");
        let cases = r#"<testcase classname="A" name="a &amp; b"/><testcase name="c"><error/></testcase>
            <testsuite><testcase classname="" name="d"><skipped/></testcase></testsuite>"#;
        fs::write(
            checkout.join("TEST-a.xml"),
            format!("\u{feff}<testsuites>{cases}</testsuites>"),
        )
        .unwrap();
        fs::write(checkout.join("pom.xml"), "<project/>").unwrap();
        let statuses = Statuses::take_junit(checkout, all).unwrap();
        assert_eq!(
            listed(&statuses),
            [("A::a & b", Passed), ("c", Failed), ("d", Skipped)]
        );
        assert!(
            Statuses::take_junit(checkout, all).unwrap().0.is_empty()
                && checkout.join("pom.xml").exists()
        );
        fs::write(checkout.join("cut.xml"), "<testsuite><testcase").unwrap();
        assert!(
            Statuses::take_junit(checkout, all)
                .unwrap_err()
                .message
                .starts_with("cut.xml: it is not XML")
        );
    }
}
