//! `relo export rules`

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::cli::global::Global;
use crate::config::Config;
use crate::error::{Error, Exit, Result, counted};
use crate::model::evaluation::Comparison;
use crate::model::rule_set_name::RuleSetName;
use crate::pipeline::open;
use crate::setup::rules::{learned, measured_effect, most_learned};
use crate::source::rule_files::{self, Draft, Export, Reason, Target};
use crate::stage::Project;
use crate::view::conclusions;
use crate::view::document::Document;

#[derive(clap::Args)]
pub struct Args {
    /// A rules file, such as REVIEW.md or .coderabbit.yaml. With --for, a repository's folder. - is stdout
    path: PathBuf,
    /// A key under `projects:` in the config [default: the only one]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The rule set [default: the condition that learned from most PRs]
    #[arg(long, value_name = "NAME")]
    snapshot: Option<RuleSetName>,
    /// Write each of these tools' files at its usual path in the folder
    #[arg(
        long = "for",
        value_name = "TARGET,...",
        value_delimiter = ',',
        ignore_case = true
    )]
    targets: Vec<Target>,
    /// Leave out the rules that a linter could enforce
    #[arg(long)]
    skip_lintable: bool,
    /// After each rule, name the PRs that it was learned from
    #[arg(long)]
    cite: bool,
    /// Keep each whole file within this size, as well as within its tool's limit
    #[arg(long, value_name = "N")]
    max_bytes: Option<usize>,
}

#[derive(Serialize)]
struct Exported<'a> {
    project: &'a str,
    snapshot: &'a str,
    effect: Option<Comparison>,
    files: &'a [Draft<'a>],
    /// With `-` as the path.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = global.workspace_for_reading()?;
    let name = project_name(&workspace.config, args.project.as_ref())?;
    let project = Project::open(&workspace, name, open::replaying(&workspace))?;
    let rule_set = match &args.snapshot {
        Some(named) => named.clone().in_recipe(workspace.config.recipe),
        None => most_learned(&workspace.config)?,
    };
    let snapshot = rule_set.name();
    let rules = learned(&project, &rule_set)?;
    let lintable = if args.skip_lintable {
        rule_files::lintable(&project.files, name, snapshot, rules.rules())?
    } else {
        Default::default()
    };
    let export = Export {
        origin: format!("{name}/{snapshot}"),
        rules: rules.rules(),
        lintable,
        is_cited: args.cite,
        max_bytes: args.max_bytes,
    };
    if args.cite && rules.rules().iter().all(|rule| rule.source_prs.is_empty()) {
        global.warn(format_args!(
            "{} does not say which PRs its rules came from, so none is cited",
            export.origin
        ));
    }

    let is_stdout = args.path == Path::new("-");
    let drafts = if is_stdout {
        vec![export.alone(only_target(&args.targets)?)?]
    } else {
        export.drafts(&places(&global.path(&args.path), &args.targets)?)?
    };
    if !is_stdout && !global.dry_run {
        rule_files::write(&drafts)?;
    }
    for warning in drafts.iter().flat_map(|draft| &draft.warnings) {
        global.warn(warning);
    }

    let mut summary = Document::default();
    let effect = measured_effect(&project, &rule_set);
    let measured = match &effect {
        Some(effect) => conclusions::sentence(effect),
        None => "Their effect has not been measured.".to_owned(),
    };
    summary.paragraph(format!(
        "{} has {}. {measured}",
        export.origin,
        counted(export.rules.len(), "rule")
    ));
    for draft in &drafts {
        describe(&mut summary, draft, global.dry_run && !is_stdout);
    }
    let content = if is_stdout {
        Some(&*drafts[0].text)
    } else {
        None
    };
    if is_stdout && !global.json {
        global.note(summary.markdown().trim_end());
    }
    let exported = Exported {
        project: name,
        snapshot,
        effect,
        files: &drafts,
        content,
    };
    global.result(&exported, || match content {
        Some(content) => content.to_owned(),
        None => summary.markdown(),
    })?;
    Ok(Exit::Done)
}

fn project_name<'a>(config: &'a Config, named: Option<&String>) -> Result<&'a str> {
    match config.chosen_projects(named.cloned().as_slice())?[..] {
        [only] => Ok(only),
        [] => {
            Err(Error::input("there is no project").hint("add one under `projects:` in the config"))
        }
        ref all => {
            let names: Vec<&str> = all.iter().map(|name| name.as_str()).collect();
            Err(Error::input(format!("there are {} projects", names.len()))
                .hint(format!("name one with `--project`: {}", names.join(", "))))
        }
    }
}

fn only_target(targets: &[Target]) -> Result<Target> {
    match targets {
        [] => Ok(Target::Review),
        [only] => Ok(*only),
        _ => Err(Error::input("stdout takes one target")
            .hint("give `--for` one, or name a folder in place of `-`")),
    }
}

/// The file to write for each target. `path` is a repository's folder if targets are named, and else one file.
fn places(path: &Path, targets: &[Target]) -> Result<Vec<(Target, PathBuf)>> {
    if path.is_dir() {
        if targets.is_empty() {
            return Err(Error::input(format!("{} is a folder", path.display()))
                .hint("say which tools to write for, as in `--for review,agents`"));
        }
        return targets
            .iter()
            .map(|target| Ok((*target, target.path_in(path)?)))
            .collect();
    }
    if !targets.is_empty() {
        return Err(Error::in_file(path, "there is no such folder")
            .hint("with `--for`, name the repository's folder; without it, the file"));
    }
    let Some(target) = Target::from_path(path) else {
        let hint = "name REVIEW.md, CLAUDE.md, AGENTS.md, copilot-instructions.md, NAME.instructions.md, BUGBOT.md, \
            .coderabbit.yaml, .greptile/rules.md or styleguide.md, or `-` for stdout";
        return Err(Error::in_file(path, "no review tool reads a file of this name").hint(hint));
    };
    Ok(vec![(target, path.to_owned())])
}

fn describe(summary: &mut Document, draft: &Draft, is_dry_run: bool) {
    let verb = if !draft.changed {
        "already holds"
    } else if is_dry_run {
        "would write"
    } else {
        "wrote"
    };
    let place = if draft.path == "-" {
        "stdout"
    } else {
        &draft.path
    };
    let left_out = if draft.left_out.is_empty() {
        ".".to_owned()
    } else {
        format!("; {} left out:", draft.left_out.len())
    };
    summary.paragraph(format!(
        "{place}: {verb} {}{left_out}",
        counted(draft.written.len(), "rule")
    ));
    summary.list(draft.left_out.iter().map(|omitted| match omitted.reason {
        Reason::Lintable => format!("lintable: {}", omitted.rule.text),
        Reason::TooLarge { limit } => format!("no room within {limit}: {}", omitted.rule.text),
    }));
}
