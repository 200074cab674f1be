//! `relo export rules`

use std::path::{Path, PathBuf};

use serde::Serialize;

use crate::cli::global::Global;
use crate::config::Config;
use crate::error::{Error, Exit, Result, counted};
use crate::git::Repository;
use crate::model::condition::Condition;
use crate::model::evaluation::Comparison;
use crate::model::rule_set_name::RuleSetName;
use crate::pipeline::open;
use crate::setup::rules::{
    NoEffect, learned, lintable, measured_effect, own_text, reviewer_with, usual_snapshot,
};
use crate::source::rule_files::{self, Content, Draft, Export, Reason, Target};
use crate::stage::Project;
use crate::view::conclusions;
use crate::view::document::Document;

#[derive(clap::Args)]
pub struct Args {
    /// A file, such as REVIEW.md or .coderabbit.yaml, or with --for a repository's folder. - is stdout
    path: PathBuf,
    /// A key under `projects:` in the config [default: the only one]
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// The condition whose rules, or else whose prompt, to write [default: the config's default_condition if it has learned rules, or else the one that learned from most PRs]
    #[arg(long, value_name = "NAME", conflicts_with = "snapshot")]
    condition: Option<String>,
    /// A rule set, whether or not a condition has it
    #[arg(long, value_name = "NAME")]
    snapshot: Option<RuleSetName>,
    /// Write each of these tools' files at its usual path in the folder. With a file or -, the one form to write
    #[arg(
        long = "for",
        value_name = "TARGET,...",
        value_delimiter = ',',
        ignore_case = true
    )]
    targets: Vec<Target>,
    /// Write the rules as they were learned and measured, without updates and edits
    #[arg(long)]
    as_learned: bool,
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
    snapshot: Option<&'a str>,
    condition: Option<&'a str>,
    #[serde(flatten)]
    effect: Effect<'a>,
    files: Vec<ExportedFile<'a>>,
    /// With `-` as the path.
    #[serde(skip_serializing_if = "Option::is_none")]
    content: Option<&'a str>,
}

#[derive(Serialize)]
struct ExportedFile<'a> {
    #[serde(flatten)]
    draft: &'a Draft<'a>,
    #[serde(flatten)]
    effect: Effect<'a>,
}

/// The effect of what was written, or why there is none.
#[derive(Serialize)]
struct Effect<'a> {
    effect: Option<&'a Comparison>,
    no_effect: Option<NoEffect>,
}

type Measured = Result<Comparison, NoEffect>;

impl<'a> Effect<'a> {
    fn new(measured: &'a Measured, is_whole: bool) -> Self {
        let effect = match measured {
            Ok(effect) if is_whole => Ok(effect),
            Ok(_) => Err(NoEffect::RulesLeftOut),
            Err(reason) => Err(*reason),
        };
        Self {
            effect: effect.ok(),
            no_effect: effect.err(),
        }
    }
}

/// What the command line asks for.
struct Chosen<'a> {
    /// The name of the snapshot, or else of the condition.
    name: String,
    snapshot: Option<RuleSetName>,
    condition: Option<&'a Condition>,
    content: Content,
}

pub fn run(global: &Global, args: &Args) -> Result<Exit> {
    let workspace = match global.root() {
        Some(_) => global.workspace_for_reading()?,
        None => global.found_workspace()?,
    };
    let name = project_name(&workspace.config, args.project.as_ref())?;
    let project = Project::open(&workspace, name, open::replaying(&workspace))?;
    let chosen = choose(&project, args)?;
    global.print_warnings(std::slice::from_ref(&project));
    let export = export(global, &project, args, &chosen)?;

    let is_stdout = args.path == Path::new("-");
    let drafts = if is_stdout {
        export.alone(only_target(&args.targets)?)?
    } else {
        export.drafts(&rule_files::places(
            &global.path(&args.path),
            &args.targets,
        )?)?
    };
    if !is_stdout && !global.dry_run {
        rule_files::write(&drafts)?;
    }
    for draft in &drafts {
        for warning in &draft.warnings {
            global.warn(format_args!("{}: {warning}", draft.path));
        }
        let file = Path::new(&draft.path);
        let clone = file.parent().and_then(Repository::around);
        if !is_stdout && clone.is_some_and(|clone| clone.ignores(file)) {
            global.warn(format_args!(
                "{}: git ignores it, so only `git add --force` commits it",
                draft.path
            ));
        }
    }

    let measured = match chosen.condition {
        Some(condition) => measured_effect(&project, condition, &chosen.content),
        None => Err(NoEffect::NotMeasured),
    };
    let summary = summary(&export, &measured, &drafts, global.dry_run && !is_stdout);
    let content = if is_stdout {
        Some(&*drafts[0].text)
    } else {
        None
    };
    if is_stdout && !global.json {
        global.note(summary.markdown().trim_end());
    }
    let files = drafts.iter().map(|draft| ExportedFile {
        draft,
        effect: Effect::new(&measured, draft.is_whole),
    });
    let exported = Exported {
        project: name,
        snapshot: chosen.snapshot.as_ref().map(RuleSetName::name),
        condition: chosen.condition.map(Condition::set_up),
        effect: Effect::new(&measured, drafts.iter().all(|draft| draft.is_whole)),
        files: files.collect(),
        content,
    };
    global.result(&exported, || match content {
        Some(content) => content.to_owned(),
        None => summary.markdown(),
    })?;
    Ok(Exit::Done)
}

fn choose<'a>(project: &'a Project, args: &Args) -> Result<Chosen<'a>> {
    let config = project.config();
    let condition = match &args.condition {
        Some(name) => Some(named_condition(config, name)?),
        None => None,
    };
    let snapshot = match (condition, &args.snapshot) {
        (Some(condition), _) => match condition.snapshot() {
            Some(snapshot) => snapshot.clone(),
            None => {
                return Ok(Chosen {
                    name: condition.set_up().to_owned(),
                    snapshot: None,
                    condition: Some(condition),
                    content: Content::Text(own_text(project, condition)?),
                });
            }
        },
        (None, Some(named)) => named.clone().in_recipe(config.recipe),
        (None, None) => usual_snapshot(config)?,
    };
    Ok(Chosen {
        name: snapshot.name().to_owned(),
        condition: condition.or_else(|| reviewer_with(project, &snapshot)),
        content: Content::Rules(learned(project, &snapshot, args.as_learned)?),
        snapshot: Some(snapshot),
    })
}

fn named_condition<'a>(config: &'a Config, name: &str) -> Result<&'a Condition> {
    let conditions = &config.conditions;
    let named = conditions.iter().find(|known| known.name() == name);
    named.ok_or_else(|| Error::unknown("condition", name, conditions.iter().map(Condition::name)))
}

fn export<'a>(
    global: &Global,
    project: &Project,
    args: &Args,
    chosen: &'a Chosen,
) -> Result<Export<'a>> {
    let origin = format!("{}/{}", project.name, chosen.name);
    let lintable = match &chosen.snapshot {
        _ if !args.skip_lintable => Default::default(),
        Some(snapshot) => lintable(project, snapshot)?,
        None => {
            let problem = format!("{origin} has one text, and no single rules to leave out");
            return Err(Error::input(problem).hint("leave out `--skip-lintable`"));
        }
    };
    let has_sources = match &chosen.content {
        Content::Rules(rules) => rules.rules().iter().any(|rule| !rule.source_prs.is_empty()),
        Content::Text(_) => false,
    };
    if args.cite && !has_sources {
        global.warn(format_args!(
            "{origin} does not say which PRs its rules came from, so none is cited"
        ));
    }
    Ok(Export {
        origin,
        content: &chosen.content,
        lintable,
        is_cited: args.cite,
        max_bytes: args.max_bytes,
        is_forced: global.force,
    })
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

fn summary(export: &Export, measured: &Measured, drafts: &[Draft], is_dry_run: bool) -> Document {
    let amount = |n_rules: usize| match export.content {
        Content::Rules(_) => counted(n_rules, "rule"),
        Content::Text(text) => text.name.clone(),
    };
    let n_rules = match export.content {
        Content::Rules(rules) => rules.rules().len(),
        Content::Text(_) => 1,
    };
    let mut summary = Document::default();
    summary.paragraph(format!(
        "{} has {}. {}",
        export.origin,
        amount(n_rules),
        effect_in_words(measured, drafts)
    ));
    for draft in drafts {
        let place = if draft.path == "-" {
            "stdout"
        } else {
            &draft.path
        };
        let amount = amount(draft.written.len());
        let action = match (draft.changed, draft.removed, is_dry_run) {
            (false, _, _) => format!("already holds {amount}"),
            (true, false, true) => format!("would write {amount}"),
            (true, false, false) => format!("wrote {amount}"),
            (true, true, true) => "would be removed, as it gets no rules".to_owned(),
            (true, true, false) => "removed, as it gets no rules".to_owned(),
        };
        summary.paragraph(match draft.left_out.len() {
            0 => format!("{place}: {action}."),
            count => format!("{place}: {action}; {count} left out:"),
        });
        summary.list(draft.left_out.iter().map(|omitted| match omitted.reason {
            Reason::Lintable => format!("lintable: {}", omitted.rule.text),
            Reason::TooLarge { limit } => format!("no room within {limit}: {}", omitted.rule.text),
        }));
    }
    summary
}

fn effect_in_words(measured: &Measured, drafts: &[Draft]) -> String {
    let (whole, partial): (Vec<&Draft>, Vec<&Draft>) = drafts.iter().partition(|it| it.is_whole);
    let paths = |drafts: &[&Draft]| Vec::from_iter(drafts.iter().map(|it| &*it.path)).join(", ");
    match measured {
        Ok(effect) if partial.is_empty() => conclusions::sentence(effect),
        Ok(effect) if !whole.is_empty() => format!(
            "They were measured together, so no effect is quoted for {}, where some are left out. For {}: {}",
            paths(&partial),
            paths(&whole),
            conclusions::sentence(effect)
        ),
        Ok(_) => reason_in_words(NoEffect::RulesLeftOut),
        Err(reason) => reason_in_words(*reason),
    }
}

fn reason_in_words(reason: NoEffect) -> String {
    let unmeasured = "Their effect has not been measured.";
    match reason {
        NoEffect::NotMeasured => unmeasured.to_owned(),
        NoEffect::OtherRules => {
            format!("{unmeasured} They differ from those that the reviews were made with.")
        }
        NoEffect::WithPrecedents => {
            format!("{unmeasured} The reviewer that has them is shown precedents too.")
        }
        NoEffect::NoBaseline => {
            format!("{unmeasured} No condition is the same reviewer without them.")
        }
        NoEffect::RulesLeftOut => {
            "No effect is quoted, because they were measured together and some are left out."
                .to_owned()
        }
    }
}
