//! Reads JUnit XML, and gives each test an id that is the same in every run of a candidate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use roxmltree::Node;

use super::{Status, Statuses};
use crate::error::{Error, Result};
use crate::workspace::limits;

/// The reports of one run: for each test, the status of each `<testcase>` that names it.
#[derive(Debug, Default)]
pub struct Reports(BTreeMap<Test, Vec<Status>>);

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Test {
    /// `classname::name`
    name: String,
    /// Its file and the suites around it, each followed by `::`.
    scope: String,
}

impl Reports {
    /// Reads the reports at `path` in the checkout and deletes them, so that no later run is credited with them.
    pub fn take(checkout: &Path, path: &Path) -> Result<Self> {
        let mut reports = Self::default();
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
                    reports
                        .add(&xml)
                        .map_err(|error| failed(format!("it is not XML: {error}")))?;
                }
            }
        }
        Ok(reports)
    }

    fn add(&mut self, xml: &str) -> Result<(), roxmltree::Error> {
        let xml = without_control_characters(xml.trim_start());
        for case in roxmltree::Document::parse(&xml)?
            .descendants()
            .filter(|node| node.has_tag_name("testcase"))
        {
            self.0.entry(test(case)).or_default().push(status(case));
        }
        Ok(())
    }
}

/// Runners copy a test's output into the report, though XML forbids control characters, even as `&#27;`. Colour codes
/// are dropped. Any other is spelled out as pytest does it, so that names which differ only in one stay apart.
fn without_control_characters(xml: &str) -> String {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\x1b|&#0*27;|&#x0*1[bB];)\[[0-9;]*m").expect("the pattern is valid")
    });
    static SUSPECT: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]|&#(?<decimal>[0-9]{1,7});|&#x(?<hex>[0-9a-fA-F]{1,6});";
        Regex::new(pattern).expect("the pattern is valid")
    });
    let spelled_out = |found: &Captures| {
        let code = match (found.name("decimal"), found.name("hex")) {
            (Some(digits), _) => digits.as_str().parse().ok(),
            (_, Some(digits)) => u32::from_str_radix(digits.as_str(), 16).ok(),
            _ => found[0].chars().next().map(u32::from),
        };
        match code {
            None | Some(0x9 | 0xa | 0xd | 0x20..=0xd7ff | 0xe000..=0xfffd | 0x10000..=0x10ffff) => {
                found[0].to_owned()
            }
            Some(code) => format!("#x{code:02X}"),
        }
    };
    SUSPECT
        .replace_all(&COLOUR.replace_all(xml, ""), spelled_out)
        .into_owned()
}

fn test(case: Node) -> Test {
    let names: Vec<&str> = ["classname", "name"]
        .into_iter()
        .filter_map(|name| case.attribute(name))
        .filter(|name| !name.is_empty())
        .collect();
    let suites = case
        .ancestors()
        .filter(|node| node.has_tag_name("testsuite"))
        .filter_map(|suite| suite.attribute("name"));
    let mut scope = String::new();
    for outer in suites
        .chain(case.attribute("file"))
        .filter(|name| !name.is_empty())
    {
        scope = format!("{outer}::{scope}");
    }
    Test {
        name: names.join("::"),
        scope,
    }
}

fn status(case: Node) -> Status {
    let has = |name: &str| case.children().any(|child| child.has_tag_name(name));
    // GoogleTest and CTest say this in an attribute.
    let is_not_run = matches!(
        case.attribute("status"),
        Some("notrun" | "disabled" | "skipped")
    );
    if has("failure") || has("error") || has("rerunFailure") || has("rerunError") {
        Status::Failed
    } else if has("flakyFailure") || has("flakyError") {
        Status::PassedOnRerun
    } else if has("skipped") || is_not_run {
        Status::Skipped
    } else {
        Status::Passed
    }
}

/// The statuses of each run. A test's id is its name, after its scope if any run has that name in two scopes.
pub fn statuses(runs: &[Reports]) -> Vec<Statuses> {
    let mut shared_names = BTreeSet::new();
    let mut fewest_entries = BTreeMap::<&Test, usize>::new();
    for run in runs {
        let mut names = BTreeSet::new();
        for (test, entries) in &run.0 {
            if !names.insert(&test.name) {
                shared_names.insert(&test.name);
            }
            let fewest = fewest_entries.entry(test).or_insert(entries.len());
            *fewest = entries.len().min(*fewest);
        }
    }
    let mut all = Vec::new();
    for run in runs {
        let mut statuses = Statuses::default();
        for (test, entries) in &run.0 {
            let scope = if shared_names.contains(&test.name) {
                &test.scope
            } else {
                ""
            };
            let status = joined(entries, fewest_entries[test]);
            statuses.add(&format!("{scope}{}", test.name), status);
        }
        all.push(statuses);
    }
    all
}

/// Several entries for one test are namesakes in one suite, or else reruns, as Gradle and gotestsum write them. They
/// are reruns if another run has fewer.
fn joined(entries: &[Status], fewest_entries: usize) -> Status {
    let that_ran = entries.iter().filter(|status| **status != Status::Skipped);
    let worst = that_ran.max().copied().unwrap_or(Status::Skipped);
    let ends_in_a_pass = entries.last() == Some(&Status::Passed);
    if worst == Status::Failed && ends_in_a_pass && entries.len() > fewest_entries {
        Status::PassedOnRerun
    } else {
        worst
    }
}

#[cfg(test)]
mod tests {
    use super::Status::*;
    use super::*;

    fn read(runs: &[&str]) -> Vec<Statuses> {
        let report = |cases: &&str| {
            let mut reports = Reports::default();
            reports
                .add(&format!("<testsuites>{cases}</testsuites>"))
                .unwrap();
            reports
        };
        statuses(&runs.iter().map(report).collect::<Vec<_>>())
    }

    #[test]
    fn reports_are_read_once_and_other_files_stay() {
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
        let reports = Reports::take(checkout, all).unwrap();
        assert_eq!(
            statuses(&[reports])[0].listed(),
            [("A::a & b", Passed), ("c", Failed), ("d", Skipped)]
        );
        assert!(
            Reports::take(checkout, all).unwrap().0.is_empty() && checkout.join("pom.xml").exists()
        );
        fs::write(checkout.join("cut.xml"), "<testsuite><testcase").unwrap();
        let error = Reports::take(checkout, all).unwrap_err();
        assert!(error.message.starts_with("cut.xml: it is not XML"));
    }

    #[test]
    fn a_name_that_collides_in_one_run_has_its_scope_in_all() {
        let first = r#"<testsuite name="io"><testsuite name="read"><testcase classname="test" name="works"/></testsuite></testsuite>"#;
        let second = format!(
            r#"{first}<testcase classname="test" name="works" file="b.js"><failure/></testcase><testcase name="alone"/>"#
        );
        let runs = read(&[first, &second]);
        assert_eq!(runs[0].listed(), [("io::read::test::works", Passed)]);
        assert_eq!(
            runs[1].listed(),
            [
                ("alone", Passed),
                ("b.js::test::works", Failed),
                ("io::read::test::works", Passed)
            ]
        );
    }

    #[test]
    fn reruns_are_told_from_namesakes() {
        let passed = r#"<testcase name="t"/>"#;
        let with = |child: &str| format!(r#"<testcase name="t"><{child}/></testcase>"#);
        let twice_passed = passed.repeat(2);
        for (run, other_run, expected) in [
            (with("flakyError"), passed, PassedOnRerun),
            (with("rerunFailure"), passed, Failed),
            (with("failure") + passed, passed, PassedOnRerun),
            (with("failure") + &with("failure"), passed, Failed),
            (with("failure") + passed, &twice_passed, Failed),
            (with("skipped") + passed, &twice_passed, Passed),
            (
                r#"<testcase name="t" status="notrun"/>"#.to_owned(),
                passed,
                Skipped,
            ),
        ] {
            assert_eq!(
                read(&[&run, other_run])[0].listed(),
                [("t", expected)],
                "{run}"
            );
        }
    }

    #[test]
    fn control_characters_void_no_report() {
        let cases = "<testcase name=\"\x1b[1mbold\x1b[22m &#233;\"><failure message=\"&#27;[31mno\x1b[\">\0<![CDATA[\x08]]></failure></testcase>\
            <testcase name=\"byte \0\"/><testcase name=\"byte &#x1;\"/><testcase name=\"half &#55357;\"/>";
        assert_eq!(
            read(&[cases])[0].listed(),
            [
                ("bold é", Failed),
                ("byte #x00", Passed),
                ("byte #x01", Passed),
                ("half #xD83D", Passed)
            ]
        );
    }
}
