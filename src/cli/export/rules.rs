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
    /// The rule set [default: the tuned condition that learned from most PRs]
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
    let rule_set = &args
        .snapshot
        .clone()
        .map_or_else(|| most_learned(&workspace.config), Ok)?;
    let (snapshot, rules) = (rule_set.name(), learned(&project, rule_set)?);
    let lintable = args
        .skip_lintable
        .then(|| rule_files::lintable(&project.files, name, snapshot, rules.rules()));
    let export = Export {
        origin: format!("{name}/{snapshot}"),
        rules: rules.rules(),
        lintable: lintable.transpose()?.unwrap_or_default(),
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
    drafts
        .iter()
        .flat_map(|draft| &draft.warnings)
        .for_each(|warning| global.warn(warning));

    let mut summary = Document::default();
    let effect = measured_effect(&project, rule_set);
    let measured = effect.as_ref().map_or(
        "Their effect has not been measured.".to_owned(),
        conclusions::sentence,
    );
    summary.paragraph(format!(
        "{} has {}. {measured}",
        export.origin,
        counted(export.rules.len(), "rule")
    ));
    drafts
        .iter()
        .for_each(|draft| describe(&mut summary, draft, global.dry_run && !is_stdout));
    let content = is_stdout.then(|| &*drafts[0].text);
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
    global.result(&exported, || {
        content.map_or_else(|| summary.markdown(), str::to_owned)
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

fn places(path: &Path, targets: &[Target]) -> Result<Vec<(Target, PathBuf)>> {
    match (path.is_dir(), targets) {
        (true, []) => Err(Error::input(format!("{} is a folder", path.display()))
            .hint("say which tools to write for, as in `--for review,agents`")),
        (true, _) => targets.iter().map(|target| Ok((*target, target.path_in(path)?))).collect(),
        (false, []) => Target::from_path(path).map(|target| vec![(target, path.to_owned())]).ok_or_else(|| {
            Error::in_file(path, "no review tool reads a file of this name").hint(
                "name REVIEW.md, CLAUDE.md, AGENTS.md, copilot-instructions.md, NAME.instructions.md, BUGBOT.md, \
                 .coderabbit.yaml, .greptile/rules.md or styleguide.md, or `-` for stdout",
            )
        }),
        (false, _) => Err(Error::in_file(path, "there is no such folder")
            .hint("with `--for`, name the repository's folder; without it, the file")),
    }
}

fn describe(summary: &mut Document, draft: &Draft, is_dry_run: bool) {
    let verb = match (draft.changed, is_dry_run) {
        (false, _) => "already holds",
        (true, true) => "would write",
        (true, false) => "wrote",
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
    summary.list(draft.left_out.iter().map(|it| match it.reason {
        Reason::Lintable => format!("lintable: {}", it.rule.text),
        Reason::TooLarge { limit } => format!("no room within {limit}: {}", it.rule.text),
    }));
}
