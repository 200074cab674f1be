//! A condition: one reviewer set-up.

mod entry;

use std::path::PathBuf;

pub use self::entry::{Written, deserialize_list, deserialize_optional_list};
use super::context::{self, Context};
use super::folder_name::check_folder_name;
use super::judge::{self, Judge};
use super::recipe::Recipe;
use super::rule_set_name::{LORE, RuleSetName};
use super::words::parse_from_words;

/// The name of the condition without rules, which the others are compared with.
pub const GENERIC: &str = "generic";
/// The name of the control, which is told to be thorough and knows nothing of the project.
pub const THOROUGH: &str = "thorough";

/// The reviewers that recipe 2 builds in. In recipe 1, their names are those of supplied rule sets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BuiltIn {
    Thorough,
    /// It is told the same as the control, and is shown the project's rules and precedents.
    Lore,
}

/// Where a reviewer's rules come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Rules {
    #[default]
    None,
    Snapshot(RuleSetName),
    /// Any text, such as an AGENTS.md.
    File(PathBuf),
}

impl Rules {
    /// What they are in a recipe. In recipe 1, `rules: lore` names a file.
    pub fn in_recipe(self, recipe: Recipe) -> Self {
        if recipe != Recipe::One && self == Self::File(LORE.into()) {
            Self::Snapshot(RuleSetName::lore())
        } else {
            self
        }
    }
}

/// One trial of one reviewer set-up. Trial 2 of `generic` is called `generic@2`, which no config can name.
#[derive(Clone, Debug)]
pub struct Condition {
    /// The name of its folders, which is formatted from `set_up` and `trial`.
    name: String,
    set_up: String,
    trial: u32,
    pub agent: Option<String>,
    pub model: Option<String>,
    /// In place of the reviewer's system prompt.
    pub prompt: Option<PathBuf>,
    pub rules: Rules,
    pub output: Output,
    /// Whether its reviews were imported or are a bot's, so that nobody is ever asked for one.
    pub is_imported: bool,
    /// The bot whose comments on the collected PRs are its reviews.
    pub author: Option<String>,
    /// The judge whose verdicts count wherever no other is named.
    pub first_judge: Judge,
    pub context: Context,
    context_limit: Option<usize>,
    /// The name in its entry, which the cells of a matrix share.
    entry_name: String,
    pub built_in: Option<BuiltIn>,
    /// The name of the condition that it is compared with, in place of the usual one.
    pub baseline: Option<String>,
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
parse_from_words!(Output, "json" => Json, "markdown" => Markdown, "defects" => Defects);

/// Within one config, a name is one condition.
impl PartialEq for Condition {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

/// The snapshots that these conditions review with, each once.
pub fn snapshots<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> Vec<RuleSetName> {
    let mut snapshots = Vec::new();
    for snapshot in conditions.into_iter().filter_map(Condition::snapshot) {
        if !snapshots.contains(snapshot) {
            snapshots.push(snapshot.clone());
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
    /// The first trial of a set-up that has nothing of its own but its name.
    fn without_rules(set_up: &str) -> Self {
        Self {
            name: set_up.to_owned(),
            set_up: set_up.to_owned(),
            trial: 1,
            agent: None,
            model: None,
            prompt: None,
            rules: Rules::None,
            output: Output::default(),
            is_imported: false,
            author: None,
            first_judge: Judge::default(),
            context: Context::default(),
            context_limit: None,
            entry_name: set_up.to_owned(),
            built_in: None,
            baseline: None,
        }
    }

    /// Makes it the built-in reviewer of its name, unless its entry gave it rules of its own.
    pub fn take_built_in_meaning(&mut self, recipe: Recipe) {
        self.rules = std::mem::take(&mut self.rules).in_recipe(recipe);
        if recipe == Recipe::One {
            return;
        }
        let built_in = match self.entry_name.as_str() {
            THOROUGH => BuiltIn::Thorough,
            LORE => BuiltIn::Lore,
            _ => return,
        };
        let has_own_rules = match &self.rules {
            Rules::None => false,
            Rules::Snapshot(name) => name.name() != self.entry_name,
            Rules::File(_) => true,
        };
        if has_own_rules || self.is_imported {
            return;
        }
        self.built_in = Some(built_in);
        self.rules = match built_in {
            BuiltIn::Thorough => Rules::None,
            BuiltIn::Lore => Rules::Snapshot(RuleSetName::lore()),
        };
    }

    /// Whether its reviewer is shown precedents, and says what each comment is based on.
    pub fn is_lore(&self) -> bool {
        self.built_in == Some(BuiltIn::Lore)
    }

    pub fn is_control(&self) -> bool {
        self.built_in == Some(BuiltIn::Thorough)
    }

    /// Whether its reviewer is given something that was learned from the project's tuning PRs.
    pub fn is_learned(&self) -> bool {
        self.snapshot().is_some_and(RuleSetName::is_learned)
    }

    /// What a bare name stands for: `generic` has no rules, and any other name has the rule set of that name.
    fn named(set_up: &str) -> Self {
        let mut condition = Self::without_rules(set_up);
        if set_up != GENERIC {
            condition.rules = Rules::Snapshot(RuleSetName::from_name(set_up));
        }
        condition
    }

    pub fn generic() -> Self {
        Self::named(GENERIC)
    }

    /// The built-in control. Recipe 1 has none, and there it is the plain reviewer.
    pub fn control(recipe: Recipe) -> Self {
        if recipe == Recipe::One {
            return Self::generic();
        }
        let mut control = Self::named(THOROUGH);
        control.take_built_in_meaning(recipe);
        control
    }

    /// The condition that has the name of a rule set.
    pub fn named_after(rule_set: &RuleSetName) -> Self {
        Self::named(rule_set.name())
    }

    fn in_trial(&self, trial: u32) -> Self {
        let name = if trial == 1 {
            self.set_up.clone()
        } else {
            format!("{}@{trial}", self.set_up)
        };
        Self {
            name,
            trial,
            ..self.clone()
        }
    }

    /// The condition that a folder of reviews or verdicts belongs to. Its first judge is the one that the folder names.
    pub fn from_folder(name: &str) -> Option<Self> {
        let (name, judge) = name.split_once('+').unwrap_or((name, judge::USUAL));
        let judge = Judge {
            name: judge.to_owned(),
            ..Judge::default()
        };
        let (set_up, trial) = set_up_and_trial(name);
        check_folder_name("condition", set_up).ok()?;
        Some(Self {
            // The folder keeps its own spelling, even an unusual one such as `generic@1`.
            name: name.to_owned(),
            trial,
            first_judge: judge,
            ..Self::named(set_up)
        })
    }

    pub fn imported(name: &str) -> Self {
        Self {
            is_imported: true,
            ..Self::without_rules(name)
        }
    }

    /// Whether its reviews are in a file that `import` stored.
    pub fn has_imported_file(&self) -> bool {
        self.is_imported && self.author.is_none()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name that all its trials share.
    pub fn set_up(&self) -> &str {
        &self.set_up
    }

    pub fn trial(&self) -> u32 {
        self.trial
    }

    pub fn context_limit(&self) -> usize {
        self.context_limit.unwrap_or(context::DEFAULT_LIMIT)
    }

    pub fn snapshot(&self) -> Option<&RuleSetName> {
        match &self.rules {
            Rules::Snapshot(name) => Some(name),
            Rules::None | Rules::File(_) => None,
        }
    }
}

impl std::str::FromStr for Condition {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        check_folder_name("condition", name)?;
        Ok(Self::named(name))
    }
}
