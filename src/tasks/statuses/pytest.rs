//! Reads the summary that `pytest -rA` prints.

use std::sync::LazyLock;

use regex::Regex;

use super::{Status, Statuses};

impl Statuses {
    pub fn from_pytest(output: &str) -> Self {
        let output = console::strip_ansi_codes(output);
        let mut statuses = Self::default();
        // What the tests themselves print comes before it, and can look the same.
        let (earlier, summary) = output
            .rsplit_once("= short test summary info =")
            .unwrap_or(("", &output));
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
        statuses.add_failed_subtests(summary);
        // With `-rR`, pytest-rerunfailures lists the tests that it tried again.
        if let Some((_, reruns)) = earlier.rsplit_once("= rerun test summary info =") {
            for id in reruns
                .lines()
                .filter_map(|line| line.strip_prefix("RERUN "))
            {
                statuses.add(id.trim_end(), Status::PassedOnRerun);
            }
        }
        statuses
    }

    /// A test with a failed subtest has failed, although pytest also lists it as `PASSED`.
    ///
    /// pytest 9 prints `SUBFAILED[message] (i=1) id`, and the plugin before it `[message] (i=1) SUBFAIL id`. The message
    /// is free text, so we look for the id after each space.
    fn add_failed_subtests(&mut self, summary: &str) {
        static MARKER: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^(?:[\[(].*[\])] )?SUBFAIL(?:ED)?\b").expect("the pattern is valid")
        });
        for marker in MARKER.find_iter(summary) {
            let mut lines = summary[marker.end()..].lines();
            let own_line = lines.clone().next().unwrap_or_default();
            let known = possible_ids(own_line).find(|id| self.0.contains_key(*id));
            // The message may span lines, and the test may be listed nowhere else.
            let id = known
                .or_else(|| lines.find_map(|line| possible_ids(line).find(|id| looks_like_id(id))));
            if let Some(id) = id {
                self.add(id, Status::Failed);
            }
        }
    }
}

fn possible_ids(line: &str) -> impl Iterator<Item = &str> {
    line.match_indices(' ')
        .map(|(space, _)| without_message(line[space + 1..].trim_end()))
}

fn looks_like_id(text: &str) -> bool {
    let first_word = text.split([' ', '[', '(', '=']).next().unwrap_or_default();
    first_word.contains("::")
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

    #[test]
    fn ids_keep_their_spaces_and_lose_their_messages() {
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
        assert_eq!(Statuses::from_pytest(output).listed(), expected);
    }

    #[test]
    fn a_failed_subtest_fails_its_test_and_no_other() {
        for line in [
            "SUBFAILED(i=1, s='a::b c') t.py::T::u[a - b] - AssertionError: see t.py::ok",
            "SUBFAILED[a [x] - b) c] (i=1) t.py::T::u[a - b] - assert 1 != 1",
            "SUBFAILED(<subtest>) t.py::T::u[a - b]",
            "SUBFAILED[two\nlines] (s='a::b c') t.py::T::u[a - b] - assert 0",
            "SUBFAIL t.py::T::u[a - b] - assert 0",
            "[message] (i=1) SUBFAIL t.py::T::u[a - b] - assert 0",
        ] {
            let output = format!(
                "PASSED t.py::T::u[a - b]\nPASSED t.py::ok\nSUBSKIPPED(i=2) [1] t.py:13: no\n{line}\n"
            );
            assert_eq!(
                Statuses::from_pytest(&output).listed(),
                [("t.py::T::u[a - b]", Failed), ("t.py::ok", Passed)],
                "{line}"
            );
        }
    }

    #[test]
    fn a_test_that_needed_a_rerun_did_not_simply_pass() {
        let output = "== rerun test summary info ==\nRERUN t.py::a\nPASSED t.py::a\nRERUN t.py::b\n\
            == short test summary info ==\nPASSED t.py::a\nFAILED t.py::b - no\n";
        assert_eq!(
            Statuses::from_pytest(output).listed(),
            [("t.py::a", PassedOnRerun), ("t.py::b", Failed)]
        );
    }
}
