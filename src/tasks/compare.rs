//! From the runs before and after the patch to the two lists of a task.
//!
//! `FAIL_TO_PASS` lists the tests that pass with the patch, and without it fail or cannot be loaded. That includes a
//! test which only lacks a name that the patch brings in. `PASS_TO_PASS` lists those that pass on both sides.
//! SWE-bench's published lists cut ids at the first space, so a grader that does so will not find our ids that have
//! one.

use std::collections::BTreeSet;

use super::statuses::{Status, Statuses};
use crate::error::counted;
use crate::model::task::{Finding, Outcome};

/// Each side has one run or more.
pub fn compare(before: &[Statuses], after: &[Statuses]) -> Finding {
    let flaky: BTreeSet<&String> = flaky_tests(before).chain(flaky_tests(after)).collect();
    if let Some(first) = flaky.first() {
        let reason = format!(
            "{} changed between runs, first {first}",
            counted(flaky.len(), "test")
        );
        return Finding {
            flaky: flaky.into_iter().cloned().collect(),
            ..Finding::not_valid(Outcome::Flaky, reason)
        };
    }
    // No test is flaky, so the first run of each side stands for all of them.
    let mut fail_to_pass = Vec::new();
    let mut pass_to_pass = Vec::new();
    for (id, status) in &after[0].0 {
        if *status != Status::Passed {
            continue;
        }
        match before[0].0.get(id) {
            // A test is absent where its file could not be loaded.
            Some(Status::Failed) | None => fail_to_pass.push(id.clone()),
            Some(Status::Passed) => pass_to_pass.push(id.clone()),
            Some(Status::Skipped | Status::PassedOnRerun) => {}
        }
    }
    if fail_to_pass.is_empty() {
        return Finding::not_valid(
            Outcome::NoFailingTest,
            "no test fails before the patch and passes after it",
        );
    }
    Finding {
        outcome: Outcome::Valid,
        reason: None,
        fail_to_pass,
        pass_to_pass,
        flaky: Vec::new(),
    }
}

/// Those that needed a rerun, or whose status is not the same in all runs.
fn flaky_tests(runs: &[Statuses]) -> impl Iterator<Item = &String> {
    let differs = |id: &String| runs.iter().any(|run| run.0.get(id) != runs[0].0.get(id));
    runs.iter()
        .flat_map(|run| &run.0)
        .filter(move |(id, status)| **status == Status::PassedOnRerun || differs(id))
        .map(|(id, _)| id)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_tests_that_pass_afterwards_are_listed() {
        let before = Statuses::from_pytest(
            "FAILED a\nERROR b\nPASSED d\nSKIPPED e\nXFAIL f\nPASSED g\nFAILED h",
        );
        let after = Statuses::from_pytest(
            "PASSED a\nPASSED b\nPASSED c\nPASSED d\nPASSED e\nPASSED f\nFAILED g\nFAILED h",
        );
        let finding = compare(&[before], &[after]);
        assert_eq!(finding.fail_to_pass, ["a", "b", "c"]);
        assert_eq!(finding.pass_to_pass, ["d"]);
    }

    #[test]
    fn a_test_that_one_run_lacks_is_flaky() {
        let runs = |outputs: [&str; 2]| outputs.map(Statuses::from_pytest);
        let finding = compare(
            &runs(["FAILED a", "FAILED a"]),
            &runs(["PASSED a", "PASSED a\nPASSED b"]),
        );
        assert_eq!(
            (finding.outcome, finding.flaky),
            (Outcome::Flaky, vec!["b".to_owned()])
        );
    }
}
