//! The name of a rule set, which also says whether the rules are learned here or supplied.

use super::folder_name::check_folder_name;
use super::recipe::Recipe;

/// The name of the few rules that are distilled from all past comments, and of the condition that has them.
pub const LORE: &str = "lore";
const LEARNED_PREFIX: &str = "tuned_";

/// How many tuning PRs a rule set is learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Volume {
    MostRecent(usize),
    All,
}

/// `tuned_100`, `tuned_all` and, from recipe 2 on, `lore` are learned from the tuning PRs. Any other name stands for rules that someone supplied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleSetName {
    name: String,
    volume: Option<Volume>,
}

impl RuleSetName {
    pub fn learned(volume: Volume) -> Self {
        let name = match volume {
            Volume::MostRecent(count) => format!("{LEARNED_PREFIX}{count}"),
            Volume::All => format!("{LEARNED_PREFIX}all"),
        };
        Self {
            name,
            volume: Some(volume),
        }
    }

    pub fn lore() -> Self {
        Self {
            name: LORE.to_owned(),
            volume: Some(Volume::All),
        }
    }

    /// What its name means in a recipe. In recipe 1, `lore` is a supplied rule set like any other.
    pub fn in_recipe(self, recipe: Recipe) -> Self {
        if self.name == LORE && recipe != Recipe::One {
            Self::lore()
        } else {
            self
        }
    }

    pub fn is_lore(&self) -> bool {
        self.name == LORE && self.is_learned()
    }

    /// Whether it is consolidated from candidate rules, which take a call for each tuning PR.
    pub fn needs_extraction(&self) -> bool {
        self.is_learned() && !self.is_lore()
    }

    /// The rule set that commands mean when none is named.
    pub fn usual() -> Self {
        Self::learned(Volume::MostRecent(100))
    }

    /// Reads a name from the config, the command line or a folder. A learned rule set has only one spelling, so
    /// `tuned_010` is a supplied one.
    pub fn from_name(name: &str) -> Self {
        match stated_volume(name).map(Self::learned) {
            Some(learned) if learned.name == name => learned,
            _ => Self {
                name: name.to_owned(),
                volume: None,
            },
        }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it is learned from. A supplied rule set has no volume.
    pub fn volume(&self) -> Option<Volume> {
        self.volume
    }

    pub fn is_learned(&self) -> bool {
        self.volume.is_some()
    }
}

fn stated_volume(name: &str) -> Option<Volume> {
    match name.strip_prefix(LEARNED_PREFIX)? {
        "all" => Some(Volume::All),
        count => match count.parse().ok()? {
            0 => None,
            count => Some(Volume::MostRecent(count)),
        },
    }
}

impl std::str::FromStr for RuleSetName {
    type Err = String;

    /// The error speaks of a condition, because users know a rule set by the condition of the same name.
    fn from_str(name: &str) -> Result<Self, String> {
        check_folder_name("condition", name)?;
        Ok(Self::from_name(name))
    }
}
