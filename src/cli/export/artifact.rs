//! `relo export artifact`

use std::path::PathBuf;

use crate::cli::collect::warn_of_internal_notes;
use crate::cli::global::Global;
use crate::cli::output;
use crate::error::{Error, Exit, Result, counted, shown};
use crate::model::disclosure::Disclosure;
use crate::model::rules::one_line;
use crate::pipeline::open;
use crate::prompt;
use crate::setup::artifact::{self, Contents, Draft, Passage, SHORTEST_PASSAGE};
use crate::stage::Workspace;

/// How many characters of each passage the listing shows.
const PREVIEW_LENGTH: usize = 60;

#[derive(clap::Args)]
pub struct Args {
    /// A new or empty folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only this project; can be repeated [default: all that have data]
    #[arg(long = "project", value_name = "NAME")]
    projects: Vec<String>,
    /// Leave out every request, PR text, diff and tree, for a reader to fetch with `relo collect`
    #[arg(long)]
    answers_only: bool,
}

pub async fn run(global: &Global, args: &Args) -> Result<Exit> {
    if global.trial {
        return Err(
            Error::input("a trial is not an experiment to publish").hint("leave out --trial")
        );
    }
    let workspace = global.workspace()?;
    let target = global.path(&args.folder);
    let names = open::projects(&workspace, &args.projects)?.names;
    artifact::check_target(&workspace, &target)?;
    let contents = if args.answers_only {
        Contents::AnswersOnly
    } else {
        Contents::Whole
    };
    for name in &names {
        warn_of_internal_notes(global, &workspace, name)?;
    }
    let needs_consent = !global.yes && !global.dry_run;
    if contents == Contents::Whole && needs_consent {
        ask_about_private_projects(&workspace, &names)?;
    }
    let destination = if global.dry_run {
        None
    } else {
        Some(target.as_path())
    };
    let draft = Draft::build(&workspace, &names, destination, contents).await?;
    let artifact = &draft.artifact;
    for warning in &artifact.warnings {
        global.warn(warning);
    }
    if !artifact.passes_strictly {
        global.warn(unexplained(&artifact.disclosures));
    }
    if let Some(passages) = &artifact.passages
        && !passages.is_empty()
    {
        if needs_consent {
            output::say(listing(passages));
            require_consent(
                "passing them on",
                "pass -y if they may be shared; --dry-run --json gives each in full",
            )?;
        } else {
            global.note(listing(passages));
        }
    }
    if let Some(target) = destination {
        draft.keep(target)?;
    }
    global.result(artifact, || {
        let mut check = global.command_in(&args.folder, "verify --strict");
        let outcome = match &artifact.passages {
            None => "It verifies.".to_owned(),
            Some(passages) => {
                // The inputs are left out, so a reader has to fetch them first.
                let collect = global.command_in(&args.folder, "collect");
                check = format!("{collect}, then {check}");
                let quoted = counted(passages.len(), "passage");
                format!(
                    "With its inputs it verifies. It quotes {quoted} of {SHORTEST_PASSAGE} characters or more from them."
                )
            }
        };
        format!(
            "{} {}: {}, {}, {:.1} MB. {outcome}\nRun digest: {}\nA reader checks it with: {check}\n",
            super::wrote(global),
            shown(&target),
            counted(artifact.files, "file"),
            counted(artifact.envelopes, "recorded answer"),
            artifact.bytes as f64 / 1e6,
            artifact.digest.as_deref().unwrap_or("none"),
        )
    })?;
    Ok(Exit::Done)
}

/// Tells the author what a reader will meet.
fn unexplained(disclosures: &[Disclosure]) -> String {
    let mut text =
        "`relo verify --strict` will fail on the artifact until the config's `reasons` explains these:"
            .to_owned();
    for disclosure in disclosures {
        if disclosure.wants_a_reason() {
            text += &format!("\n- {} (as `{}`)", disclosure.text, disclosure.name);
        }
    }
    text
}

fn ask_about_private_projects(workspace: &Workspace, names: &[String]) -> Result<()> {
    let private = artifact::private_projects(workspace, names)?;
    if private.is_empty() {
        return Ok(());
    }
    output::say(format_args!(
        "Not known to be public: {}. The artifact will hold its source code, its review comments and their authors' names.",
        private.join(", ")
    ));
    require_consent(
        "packing a private repository",
        "pass -y if it may be shared",
    )
}

fn require_consent(what: &str, hint: &str) -> Result<()> {
    if output::agrees(what, hint)? {
        Ok(())
    } else {
        Err(Error::new(Exit::Incomplete, "nothing was written"))
    }
}

fn listing(passages: &[Passage]) -> String {
    let mut text = format!(
        "The artifact would pass on {} of its inputs:",
        counted(passages.len(), "passage")
    );
    for Passage {
        found_in,
        source,
        characters,
        text: passage,
    } in passages
    {
        let line = one_line(passage);
        let (start, _) = prompt::cut(&line, PREVIEW_LENGTH);
        text += &format!("\n- {found_in}: {characters} characters of {source}\n    {start}…");
    }
    text
}
