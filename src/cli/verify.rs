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
    if global
        .named_backend(&workspace.config)?
        .is_some_and(|it| it != BackendChoice::Replay)
    {
        global.note("verify only replays, whatever the backend");
    }
    let verification = verify::verify(
        &workspace,
        &args.projects.names,
        args.update && !global.dry_run,
    )
    .await?;
    verification
        .warnings
        .iter()
        .for_each(|warning| global.warn(warning));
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
    let Some(results) = verification
        .results
        .as_ref()
        .filter(|_| findings.differences.is_empty())
    else {
        return findings.differences.concat();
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
        document.paragraph(
            match (verification.envelopes_used, results.projects.values().all(|it| it.adopted.is_empty())) {
                (0, false) => {
                    "Verified: the adopted files agree with each other, as far as they can be checked.".to_owned()
                }
                (used, true) => format!("Verified: every result follows from {}.", counted(used, "recorded answer")),
                (used, false) => format!(
                    "Verified: every result follows from the adopted files and {}.",
                    counted(used, "recorded answer")
                ),
            },
        );
    }
    format!(
        "{}\n{}",
        view::results::brief(results).markdown(),
        document.markdown()
    )
}

fn failure(verification: &Verification) -> Error {
    let differences = verification.findings.differences.len();
    if verification.has_changed_inputs {
        let problem = format!(
            "the inputs are not those of the study: {}",
            counted(differences, "difference")
        );
        return Error::new(Exit::CheckFailed, problem).hint(if verification.holds_despite_inputs {
            "no request and no figure has changed with them: the study's digest and results still follow"
        } else {
            "`relo collect` fetches what is missing; only the study's author has an input as it was then"
        });
    }
    let differ = (differences > 0).then(|| {
        format!(
            "the stored results do not hold: {}",
            counted(differences, "difference")
        )
    });
    let unmet = verification
        .unmet_expectations
        .iter()
        .map(|unmet| format!("expectation not met: {unmet}"));
    let error = Error::new(
        Exit::CheckFailed,
        differ
            .into_iter()
            .chain(unmet)
            .collect::<Vec<_>>()
            .join("\nerror: "),
    );
    if verification.can_update {
        error.hint("if the new results are right, accept them with `relo verify --update`")
    } else {
        error
    }
}
