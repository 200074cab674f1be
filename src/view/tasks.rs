//! Which PRs became task candidates, what a check would run, and what it found.

use super::document::Document;
use crate::error::counted;
use crate::model::dataset;
use crate::model::task::{Checked, Finding, Funnel, Outcome, Planned};

/// `closing` is the sentence after the table.
pub fn funnel(funnel: &Funnel, closing: String) -> String {
    let left_out = [
        (
            "collected without their issues",
            funnel.issues_not_collected,
        ),
        ("close no issue", funnel.no_issue),
        ("with a commit missing", funnel.commits_missing),
        ("change nothing but tests", funnel.no_patch),
        ("change no test", funnel.no_test_patch),
    ];
    funnel_table(
        funnel.prs,
        &left_out,
        ("candidates", funnel.candidates),
        closing,
    )
}

/// The same for SWE-CARE's instances.
pub fn dataset_funnel(funnel: &dataset::Funnel, closing: String) -> String {
    let left_out = [
        (
            "collected without their commits",
            funnel.commits_not_collected,
        ),
        ("with a patch missing", funnel.patches_missing),
        ("close no issue", funnel.no_issue),
        ("best commit changes nothing", funnel.no_change),
        ("best commit has no comments", funnel.no_comments),
    ];
    funnel_table(
        funnel.prs,
        &left_out,
        ("instances", funnel.instances),
        closing,
    )
}

fn funnel_table(
    collected: usize,
    left_out: &[(&str, usize)],
    remaining: (&str, usize),
    closing: String,
) -> String {
    let mut rows = vec![("collected", collected)];
    rows.extend(left_out.iter().filter(|(_, count)| *count > 0));
    rows.push(remaining);
    let mut document = Document::default();
    document.table(
        &["PRs", "Count"],
        1,
        rows.iter()
            .map(|(what, count)| vec![(*what).to_owned(), count.to_string()]),
    );
    document.paragraph(closing);
    document.markdown()
}

pub fn plan(plan: &[Planned], wrapper: Option<&str>) -> String {
    let mut document = Document::default();
    for Planned {
        repo,
        version,
        candidates,
        commands,
        error,
    } in plan
    {
        let version = version.as_deref().unwrap_or("without a version");
        document.heading(format_args!(
            "{repo} {version}: {}",
            counted(*candidates, "candidate")
        ));
        document.list(commands.iter().map(|command| format!("`{command}`")));
        if let Some(error) = error {
            document.paragraph(format!("Cannot be checked: {error}"));
        }
    }
    document.paragraph(match wrapper {
        Some(wrapper) => {
            format!("These commands run the repository's own code, inside `{wrapper}`.")
        }
        None => "These commands run the repository's own code, with your rights and no sandbox."
            .to_owned(),
    });
    document.markdown()
}

fn name(outcome: Outcome) -> &'static str {
    match outcome {
        Outcome::Valid => "valid",
        Outcome::NoFailingTest => "no failing test",
        Outcome::PatchFails => "patch fails",
        Outcome::TestPatchFails => "test patch fails",
        Outcome::InstallFails => "install fails",
        Outcome::Timeout => "timeout",
        Outcome::Flaky => "flaky",
        Outcome::Error => "error",
    }
}

pub fn line(checked: &Checked) -> String {
    let Finding {
        outcome,
        reason,
        fail_to_pass,
        pass_to_pass,
        ..
    } = &checked.finding;
    let counts = format!(
        "{} FAIL_TO_PASS, {} PASS_TO_PASS",
        fail_to_pass.len(),
        pass_to_pass.len()
    );
    format!(
        "{}: {} ({})",
        checked.instance_id,
        name(*outcome),
        reason.as_ref().unwrap_or(&counts)
    )
}

/// `closing` is the sentence after the table.
pub fn checked(all: &[Checked], closing: String) -> String {
    let mut document = Document::default();
    document.list(all.iter().map(line));
    let mut rows = Vec::new();
    for outcome in Outcome::ALL {
        let count = all
            .iter()
            .filter(|checked| checked.finding.outcome == outcome)
            .count();
        if count > 0 || outcome == Outcome::Valid {
            rows.push(vec![name(outcome).to_owned(), count.to_string()]);
        }
    }
    document.table(&["Outcome", "Candidates"], 1, rows);
    document.paragraph(closing);
    document.markdown()
}
