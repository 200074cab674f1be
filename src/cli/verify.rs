//! `relo verify`

use indexmap::IndexSet;

use super::global::{Global, Projects};
use crate::config::BackendChoice;
use crate::error::{Error, Exit, Result, counted};
use crate::model::disclosure::{Disclosure, PAGES};
use crate::pipeline::verify::{self, Verification};
use crate::view;
use crate::view::document::Document;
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
    global.result(&verification, || text(&verification))?;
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

fn text(verification: &Verification) -> String {
    if !verification.differences.is_empty() {
        return verification.differences.concat();
    }
    let Some(results) = &verification.results else {
        return String::new();
    };
    let mut document = Document::default();
    if !verification.claims.is_empty() {
        document.heading("Claims that hold");
        document.list(verification.claims.iter().map(|claim| {
            let subject = format!("{}/{}", claim.project, claim.condition);
            format!("\"{}\": {subject} {}", claim.name, claim.statement)
        }));
    }
    if !verification.checked.is_empty() {
        document.heading("Also checked");
        document.list(&verification.checked);
    }
    if let Some(digest) = &verification.digest {
        document.paragraph(format!("Run digest: {digest}"));
    }
    view::disclosures::section(&mut document, &verification.disclosures);
    if verification.passed {
        let has_adopted_files = results
            .projects
            .values()
            .any(|project| !project.adopted.is_empty());
        let mut last_line = conclusion(verification.envelopes_used, has_adopted_files);
        if !verification.disclosures.is_empty() {
            let disclosures = counted(verification.disclosures.len(), "disclosure");
            last_line += &format!(" Read it with the {disclosures} above.");
        }
        document.paragraph(last_line);
    }
    format!(
        "{}\n{}",
        view::results::brief_before_disclosures(results).markdown(),
        document.markdown()
    )
}

/// Says what a passed verification has shown.
fn conclusion(envelopes_used: usize, has_adopted_files: bool) -> String {
    let answers = counted(envelopes_used, "recorded answer");
    if !has_adopted_files {
        format!("Verified: every result follows from {answers}.")
    } else if envelopes_used > 0 {
        format!("Verified: every result follows from the adopted files and {answers}.")
    } else {
        "Verified: the adopted files agree with each other, as far as they can be checked."
            .to_owned()
    }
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
