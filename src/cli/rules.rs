//! `relo rules`

use serde_json::json;

use super::global::Global;
use super::{derive, output};
use crate::error::{Error, Exit, Result, shown};
use crate::model::condition::Condition;
use crate::model::daily_rules::{RuleChanges, RuleInUse};
use crate::model::listed_rule::DimensionName;
use crate::pipeline::branch::reviewer;
use crate::pipeline::open;
use crate::pipeline::update::Update;
use crate::score::measured;
use crate::setup::rules::usual_snapshot;
use crate::stage::{Project, Workspace};
use crate::tune::edits::{Edited, Wording};
use crate::tune::in_use::RulesInUse;
use crate::view::daily_rules as view;
use crate::workspace::rule_edits::EditsFile;

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
    /// A key under `projects:` in the config [default: the only one, or the clone's]
    #[arg(long, global = true, value_name = "NAME")]
    project: Option<String>,
    /// Whose rules [default: the config's default_condition if it has any, or else the one that learned from most PRs]
    #[arg(long, global = true, value_name = "NAME")]
    condition: Option<String>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// List the rules, each with its id and its evidence
    #[command(after_help = "Example:\n  relo rules list")]
    List,
    /// Show a rule with the review comments that it came from
    #[command(after_help = "Example:\n  relo rules show R3")]
    Show { id: String },
    /// Take rules out of use for good, with the past comments behind them
    #[command(after_help = "Example:\n  relo rules drop R3 R12")]
    Drop {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Change a rule's text, paths or dimension
    #[command(
        after_help = "Example:\n  relo rules edit R3 \"Close files with a context manager.\""
    )]
    Edit {
        id: String,
        #[arg(required_unless_present_any = ["paths", "anywhere", "dimension"])]
        text: Option<String>,
        #[command(flatten)]
        reach: Reach,
        /// Let it apply to every file
        #[arg(long, conflicts_with = "paths")]
        anywhere: bool,
    },
    /// Add a rule of your own
    #[command(
        after_help = "Example:\n  relo rules add \"Name a test after its behaviour.\" --path \"tests/**\""
    )]
    Add {
        text: String,
        #[command(flatten)]
        reach: Reach,
    },
    /// Undo the dropping or the editing of learned rules
    #[command(after_help = "Example:\n  relo rules restore R3")]
    Restore {
        #[arg(value_name = "ID", required = true)]
        ids: Vec<String>,
    },
    /// Learn from the collected PRs that were merged since. The experiment ends before them, and keeps its results
    #[command(after_help = "Example:\n  relo rules update --max-cost 5")]
    Update,
}

#[derive(clap::Args)]
struct Reach {
    /// Let it apply only to the files that match; can be repeated
    #[arg(long = "path", value_name = "PATTERN", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    paths: Vec<String>,
    /// defect, maintainability, performance or style [default for a new rule: maintainability]
    #[arg(long, value_name = "NAME")]
    dimension: Option<DimensionName>,
}

impl Reach {
    fn wording(self, text: Option<String>, anywhere: bool) -> Wording {
        let has_paths = anywhere || !self.paths.is_empty();
        Wording {
            text,
            dimension: self.dimension,
            paths: has_paths.then_some(self.paths),
        }
    }
}

/// The rules that the command is about.
struct Subject<'a> {
    project: Project<'a>,
    condition: Condition,
    rules: RulesInUse,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let workspace = global.found_workspace()?;
    let subject = Subject::open(global, &workspace, &args)?;
    if !matches!(args.command, Command::Update) {
        global.print_warnings(std::slice::from_ref(&subject.project));
    }
    match args.command {
        Command::List => list(global, &subject),
        Command::Show { id } => show(global, &subject, &id),
        Command::Drop { ids } => edit(global, subject, "Dropped", |rules| {
            ids.iter().map(|id| rules.drop(id)).collect()
        }),
        Command::Restore { ids } => edit(global, subject, "Restored", |rules| {
            ids.iter().map(|id| rules.restore(id)).collect()
        }),
        Command::Edit {
            id,
            text,
            reach,
            anywhere,
        } => edit(global, subject, "Edited", |rules| {
            Ok(vec![rules.edit(&id, reach.wording(text, anywhere))?])
        }),
        Command::Add { text, reach } => edit(global, subject, "Added", |rules| {
            Ok(vec![rules.add(reach.wording(Some(text), false))?])
        }),
        Command::Update => update(global, &subject).await,
    }
}

impl<'a> Subject<'a> {
    fn open(global: &Global, workspace: &'a Workspace, args: &Args) -> Result<Self> {
        let projects = global.meant_projects(&workspace.config, args.project.as_deref())?;
        let name = reviewer::only_project(&projects, "name one with `--project`")?;
        let project = Project::for_importing(workspace, name, open::replaying(workspace))?;
        let config = project.config();
        let mut condition = reviewer::condition(config, args.condition.as_deref())?;
        if args.condition.is_none() && condition.snapshot().is_none() {
            let usual = usual_snapshot(config)?;
            let mut conditions = config.conditions.iter();
            let with_usual = conditions.find(|other| other.snapshot() == Some(&usual));
            condition = with_usual.expect("a snapshot is some condition's").clone();
        }
        let Some(snapshot) = condition.snapshot() else {
            return Err(
                Error::input(format!("{} has no learned rules", condition.name())).hint(
                    "name another with `--condition`; a rules file of your own is edited as it is",
                ),
            );
        };
        Ok(Self {
            rules: RulesInUse::load(&project, snapshot)?,
            project,
            condition,
        })
    }

    /// `widgets/lore`
    fn name(&self) -> String {
        format!("{}/{}", self.project.name, self.rules.name.name())
    }

    fn with_uses(&self, mut rules: Vec<RuleInUse>) -> Vec<RuleInUse> {
        measured::add_uses(&self.project, &self.condition, &mut rules);
        rules
    }

    /// Nobody should edit rules for a week before they find that their reviews do not use them.
    fn note_if_unused(&self, global: &Global) {
        let Ok(usual) = reviewer::condition(self.project.config(), None) else {
            return;
        };
        if usual.snapshot().is_none() {
            let own = self.condition.name();
            global.note(format_args!(
                "`relo review --base` goes by {}, which does not have these rules; pass `--condition {own}`, or set `default_condition: {own}`",
                usual.name()
            ));
        }
    }
}

fn list(global: &Global, subject: &Subject) -> Result<Exit> {
    let Subject {
        project,
        condition,
        rules,
    } = subject;
    let measurement = reviewer::measurement(project, project, condition, Some(rules))?;
    let all = subject.with_uses(rules.edited.all());
    let listing = json!({
        "project": project.name,
        "condition": condition.name(),
        "snapshot": rules.name.name(),
        "updated_from_prs": rules.updated_from,
        "measurement": measurement,
        "rules": all,
    });
    global.result(&listing, || {
        view::list(&subject.name(), &all, &measurement, output::width())
    })?;
    Ok(Exit::Done)
}

fn show(global: &Global, subject: &Subject, id: &str) -> Result<Exit> {
    let rule = &subject.with_uses(vec![subject.rules.edited.rule(id)?])[0];
    let sources = subject.rules.sources(&subject.project, rule)?;
    let shown = json!({"rule": rule, "comments": sources});
    global.result(&shown, || view::one(rule, &sources, output::width()))?;
    Ok(Exit::Done)
}

/// Nothing is written unless all of `change` succeeds. `done` heads the rules that it returns.
fn edit(
    global: &Global,
    mut subject: Subject,
    done: &str,
    change: impl FnOnce(&mut Edited) -> Result<Vec<RuleInUse>>,
) -> Result<Exit> {
    let changed = change(&mut subject.rules.edited)?;
    let file = EditsFile::load(&subject.project.config().folder)?;
    let path = shown(&file.path);
    if !global.dry_run {
        file.store(subject.project.name, subject.rules.edited.edits.clone())?;
    }
    let result = json!({"file": path, "rules": changed});
    global.result(&result, || {
        view::after_edit(done, &changed, output::width())
    })?;
    if global.dry_run {
        global.note(format_args!("this is a dry run, so {path} is as it was"));
    } else {
        global.note(format_args!("saved in {path}; commit it to share it"));
    }
    subject.note_if_unused(global);
    Ok(Exit::Done)
}

async fn update(global: &Global, subject: &Subject<'_>) -> Result<Exit> {
    let Subject { project, rules, .. } = subject;
    let had_end = project.pinned_end().is_some();
    let job = Update::new(project.name, &rules.name);
    let workspace = job.workspace(project.workspace)?;
    let choice = global.live_unless_named(&workspace.config)?;
    let finished = derive::run_job_by(global, &workspace, &job, choice).await?;
    let (Some(new_prs), Exit::Done) = (finished.output.flatten(), finished.exit) else {
        return Ok(finished.exit);
    };
    let updated = RulesInUse::load(project, &rules.name)?;
    let changes = RuleChanges::between(&rules.edited.all(), &updated.edited.all());
    let result = json!({"new_prs": new_prs, "changes": changes});
    global.result(&result, || {
        view::update(&subject.name(), new_prs, &changes, output::width())
    })?;
    if let (false, Some(end)) = (had_end, project.pinned_end()) {
        global.note(format_args!(
            "the experiment now ends at {end}, so that `run` pays for no newer PR; a later `split.test_until` takes them in"
        ));
    }
    if new_prs > 0 {
        subject.note_if_unused(global);
    }
    Ok(Exit::Done)
}
