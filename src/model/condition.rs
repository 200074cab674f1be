//! A condition: one reviewer set-up.

mod entry;

use std::path::PathBuf;

use self::entry::Repeats;
pub use self::entry::Written;
use super::context::{self, Context};
use super::judge::{self, Judge};
use super::words::spelt;

/// The name of the condition without rules, which the others are compared with.
pub const GENERIC: &str = "generic";

/// How many tuning PRs a rule set is learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Volume {
    MostRecent(usize),
    All,
}

/// Where a reviewer's rules come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    #[default]
    None,
    /// By its name: learned here, or supplied.
    Snapshot(String),
    /// Any text, such as an AGENTS.md.
    File(PathBuf),
}

/// One trial of one reviewer set-up. Trial 2 of `generic` is called `generic@2`, which no config can name.
///
/// A snapshot is known by the condition that has its rules and nothing else of its own.
#[derive(Clone, Debug, Default)]
pub struct Condition {
    name: String,
    pub agent: Option<String>,
    pub model: Option<String>,
    /// In place of the reviewer's system prompt.
    pub prompt: Option<PathBuf>,
    pub rules: Rules,
    pub output: Output,
    /// Whether its reviews were imported, so that nobody is ever asked for one.
    pub is_imported: bool,
    /// Whose verdicts on it are meant.
    pub judge: Judge,
    pub context: Context,
    context_limit: Option<usize>,
    /// The further conditions that its entry in the config stands for, until [`Self::expanded`] has made them.
    repeats: Repeats,
    /// Whether it is one of those.
    pub is_repeat: bool,
}

/// How a reviewer answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Output {
    #[default]
    Json,
    /// Prose, which another call divides into single issues.
    Markdown,
    /// SWE-CARE's form: prose under five headings, with a block for each comment.
    Defects,
}
spelt!(Output, "json" => Json, "markdown" => Markdown, "defects" => Defects);

/// Within one config, a name is one condition.
impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The snapshots that these conditions review with, each once.
pub fn snapshots(conditions: &[Condition]) -> Vec<Condition> {
    let mut snapshots = Vec::new();
    for snapshot in conditions.iter().filter_map(Condition::snapshot) {
        if !snapshots.contains(&snapshot) {
            snapshots.push(snapshot);
        }
    }
    snapshots
}

/// The set-up and the trial that a condition's name stands for.
pub fn set_up_and_trial(name: &str) -> (&str, u32) {
    let numbered = name
        .split_once('@')
        .and_then(|(set_up, trial)| Some((set_up, trial.parse().ok()?)));
    numbered.unwrap_or((name, 1))
}

impl Condition {
    fn named(name: &str) -> Self {
        let (set_up, _) = set_up_and_trial(name);
        let rules = if set_up == GENERIC {
            Rules::None
        } else {
            Rules::Snapshot(set_up.to_owned())
        };
        Self {
            name: name.to_owned(),
            rules,
            ..Self::default()
        }
    }

    pub fn generic() -> Self {
        Self::named(GENERIC)
    }

    pub fn tuned(volume: Volume) -> Self {
        match volume {
            Volume::MostRecent(count) => Self::named(&format!("tuned_{count}")),
            Volume::All => Self::named("tuned_all"),
        }
    }

    /// The condition that a folder of reviews or verdicts belongs to.
    pub fn of_folder(name: &str) -> Option<Self> {
        let (name, judge) = name.split_once('+').unwrap_or((name, judge::USUAL));
        let judge = Judge {
            name: judge.to_owned(),
            ..Judge::default()
        };
        check_folder_name("condition", set_up_and_trial(name).0)
            .is_ok()
            .then(|| Self::named(name).judged_by(&judge))
    }

    pub fn imported(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            is_imported: true,
            ..Self::default()
        }
    }

    pub fn judged_by(&self, judge: &Judge) -> Self {
        Self {
            judge: judge.clone(),
            ..self.clone()
        }
    }

    /// What its verdicts are stored under: `generic`, or `generic+second` for a judge with a name of its own.
    pub fn verdicts_name(&self) -> String {
        match self.judge.name.as_str() {
            judge::USUAL => self.name.clone(),
            judge => format!("{}+{judge}", self.name),
        }
    }

    /// The snapshot that commands mean when none is named.
    pub fn usual_snapshot() -> Self {
        Self::tuned(Volume::MostRecent(100))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name that all its trials share.
    pub fn set_up(&self) -> &str {
        set_up_and_trial(&self.name).0
    }

    pub fn trial(&self) -> u32 {
        set_up_and_trial(&self.name).1
    }

    pub fn context_limit(&self) -> usize {
        self.context_limit.unwrap_or(context::USUAL_LIMIT)
    }

    pub fn snapshot(&self) -> Option<Self> {
        match &self.rules {
            Rules::Snapshot(name) => Some(Self::named(name)),
            Rules::None | Rules::File(_) => None,
        }
    }

    /// What the snapshot of this name is learned from, if it is learned here.
    pub fn volume(&self) -> Option<Volume> {
        let volume = match self.name.strip_prefix("tuned_")? {
            "all" => Volume::All,
            count => Volume::MostRecent(count.parse().ok().filter(|count| *count > 0)?),
        };
        (Self::tuned(volume) == *self).then_some(volume)
    }
}

impl TryFrom<String> for Condition {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        check_folder_name("condition", &name)?;
        Ok(Self::named(&name))
    }
}

impl std::str::FromStr for Condition {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        name.to_owned().try_into()
    }
}

/// A project's folder lies in the data root, beside two that are not projects.
pub fn check_project_name(name: &str) -> Result<(), String> {
    if ["envelopes", "judge_validation"]
        .iter()
        .any(|taken| name.eq_ignore_ascii_case(taken))
    {
        return Err(format!(
            "`{name}` names another folder of the data root; choose another"
        ));
    }
    check_folder_name("project", name)
}

/// Projects and conditions name folders, so a name must stay one plain path component.
pub fn check_folder_name(kind: &str, name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    if is_plain {
        Ok(())
    } else {
        Err(format!(
            "`{name}` cannot name a {kind}: start with a letter or digit, and add only `_`, `-` and `.`"
        ))
    }
}

/// `text` with `_` for all that cannot name a folder.
pub fn plain_name(text: &str) -> String {
    let plain = text.replace(
        |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '.'),
        "_",
    );
    plain
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .to_owned()
}
