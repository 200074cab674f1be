//! `relo verify`

use indexmap::IndexSet;

use super::global::{Global, Projects};
use crate::config::BackendChoice;
use crate::error::{Error, Exit, Result, counted};
use crate::model::disclosure::{Disclosure, PAGES};
use crate::model::results::Results;
use crate::pipeline::verify::{self, Verification};
use crate::view;
use crate::view::document::{Document, Tone};
use crate::view::results::Detail;
use crate::workspace::layout::EXPECTED_OUTPUT;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    projects: Projects,
    /// Accept the new results: rewrite the derived files, EXPECTED-OUTPUT.md and an artifact's pages, but never `expect:`
    #[arg(long)]
    update: bool,
    /// Also fail without the checked block, and on each disclosure that the config's `reasons` does not explain
    #[arg(long)]
    strict: bool,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    if let Some(backend) = global.named_backend(&workspace.config)?
        && backend != BackendChoice::Replay
    {
        global.note("verify only replays, whatever the backend");
    }
    let updates = args.update && !global.dry_run;
    let mut verification = verify::verify(&workspace, &args.projects.names, updates).await?;
    let holds = verification.passed;
    if args.strict {
        verification.tighten(&workspace)?;
    }
    for warning in &verification.warnings {
        global.warn(warning);
    }
    print(global, &verification)?;
    if verification.files_updated > 0 {
        global.note(format_args!(
            "updated {}",
            counted(verification.files_updated, "file")
        ));
    }
    if verification.passed {
        Ok(Exit::Done)
    } else if holds {
        Err(strict_failure(&verification))
    } else {
        Err(failure(&verification))
    }
}

fn print(global: &Global, verification: &Verification) -> Result<()> {
    let results = verification.results.as_ref();
    match results.filter(|_| verification.differences.is_empty()) {
        Some(results) => global.show(verification, || {
            document(verification, results, global.detail(Detail::Brief))
        }),
        None => global.result(verification, || differences(global, verification)),
    }
}

/// One edit can change hundreds of files, and a person wants to see only what kind of change that is.
fn differences(global: &Global, verification: &Verification) -> String {
    const MOST_LINES: usize = 30;
    let all = verification.differences.concat();
    let lines = all.lines().count();
    if lines <= MOST_LINES || global.detail(Detail::Brief) != Detail::Summary {
        return all;
    }
    let first: String = all.split_inclusive('\n').take(MOST_LINES).collect();
    format!(
        "{first}... and {} more lines, which `--all` shows\n",
        lines - MOST_LINES
    )
}

/// On a terminal, the answer comes first. A log has it last, where `tail` finds it.
fn document(verification: &Verification, results: &Results, detail: Detail) -> Document {
    let disclosures = &verification.disclosures;
    let conclusion = |place| {
        view::verification::conclusion(
            results,
            verification.envelopes_used,
            disclosures.len(),
            place,
        )
    };
    let is_summary = detail == Detail::Summary;
    let mut document = Document::default();
    if is_summary {
        if verification.passed {
            document.answer(Tone::Good, conclusion("below"), String::new());
        }
        view::disclosures::section(&mut document, disclosures);
        document.heading("Results");
    }
    document.append(view::results::before_disclosures(results, detail));
    if !verification.claims.is_empty() {
        document.heading("Claims that hold");
        document.list(verification.claims.iter().map(|claim| {
            let subject = format!("{}/{}", claim.project, claim.condition);
            format!("\"{}\": {subject} {}", claim.name, claim.statement)
        }));
    }
    if !verification.checked.is_empty() && !is_summary {
        document.heading("Also checked");
        document.list(&verification.checked);
    }
    if let Some(digest) = &verification.digest {
        document.paragraph(format!("Run digest: {digest}"));
    }
    if is_summary {
        document.paragraph(view::results::MORE);
    } else {
        view::disclosures::section(&mut document, disclosures);
        if verification.passed {
            document.answer(Tone::Good, conclusion("above"), String::new());
        }
    }
    document
}

/// Why results that hold do not pass `--strict`.
fn strict_failure(verification: &Verification) -> Error {
    if !verification.has_checked_block {
        let problem = format!("--strict wants the checked block of {EXPECTED_OUTPUT}");
        return Error::new(Exit::CheckFailed, problem)
            .hint("the author writes it with `relo verify --update`");
    }
    let mut unexplained = verification.disclosures.clone();
    unexplained.retain(Disclosure::wants_a_reason);
    if unexplained
        .iter()
        .any(|disclosure| disclosure.name == PAGES)
    {
        return Error::new(Exit::CheckFailed, "--strict wants the pages checked, and they are not").hint(
            "verify all projects with the release that wrote the pages, or write them again with `relo export artifact` or `relo report`",
        );
    }
    let names: IndexSet<&str> = unexplained
        .iter()
        .map(|disclosure| disclosure.name.as_str())
        .collect();
    let problem = format!(
        "the results follow, but the config gives no reason for {}",
        counted(unexplained.len(), "disclosure")
    );
    let mut hint = "the author can give them in the config:\n  reasons:".to_owned();
    for name in names {
        hint += &format!("\n    {name}: ...");
    }
    Error::new(Exit::CheckFailed, problem).hint(hint)
}

fn failure(verification: &Verification) -> Error {
    let differences = verification.differences.len();
    if verification.has_changed_inputs {
        let problem = format!(
            "the inputs are not those of the study: {}",
            counted(differences, "difference")
        );
        let hint = if verification.holds_despite_inputs {
            "no request and no figure has changed with them: the study's digest and results still follow"
        } else {
            "`relo collect` fetches what is missing; only the study's author has an input as it was then"
        };
        return Error::new(Exit::CheckFailed, problem).hint(hint);
    }
    let mut problems = Vec::new();
    if differences > 0 {
        problems.push(format!(
            "the stored results do not hold: {}",
            counted(differences, "difference")
        ));
    }
    for unmet in &verification.unmet_expectations {
        problems.push(format!("expectation not met: {unmet}"));
    }
    let error = Error::new(Exit::CheckFailed, problems.join("\nerror: "));
    if verification.can_update {
        error.hint("if the new results are right, accept them with `relo verify --update`")
    } else {
        error
    }
}
