//! `relo verify`

use super::global::{Global, Projects};
use crate::config::BackendChoice;
use crate::error::{Error, Exit, Result, counted};
use crate::pipeline::verify::{self, Verification};
use crate::view;
use crate::view::document::Document;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    projects: Projects,
    /// Accept the new results: rewrite the derived files and EXPECTED-OUTPUT.md, but never `expect:`
    #[arg(long)]
    update: bool,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let workspace = global.workspace()?;
    if let Some(backend) = global.named_backend(&workspace.config)?
        && backend != BackendChoice::Replay
    {
        global.note("verify only replays, whatever the backend");
    }
    let updates = args.update && !global.dry_run;
    let verification = verify::verify(&workspace, &args.projects.names, updates).await?;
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
    } else {
        Err(failure(&verification))
    }
}

fn text(verification: &Verification) -> String {
    let findings = &verification.findings;
    if !findings.differences.is_empty() {
        return findings.differences.concat();
    }
    let Some(results) = &verification.results else {
        return String::new();
    };
    let mut document = Document::default();
    for (heading, items) in [
        ("Takes", &verification.takes),
        ("Checked in adopted files", &findings.checked),
        ("Not checked", &findings.not_checked),
    ] {
        if !items.is_empty() {
            document.heading(heading);
            document.list(items);
        }
    }
    if let Some(digest) = &verification.digest {
        document.paragraph(format!("Run digest: {digest}"));
    }
    if verification.passed {
        let has_adopted_files = results
            .projects
            .values()
            .any(|project| !project.adopted.is_empty());
        document.paragraph(conclusion(verification.envelopes_used, has_adopted_files));
    }
    format!(
        "{}\n{}",
        view::results::brief(results).markdown(),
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

fn failure(verification: &Verification) -> Error {
    let differences = verification.findings.differences.len();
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
