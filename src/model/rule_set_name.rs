//! The name of a rule set, which also says whether the rules are learned here or supplied.

use super::folder_name::check_folder_name;

const LEARNED_PREFIX: &str = "tuned_";

/// How many tuning PRs a rule set is learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Volume {
    MostRecent(usize),
    All,
}

/// `tuned_100` and `tuned_all` are learned from the tuning PRs. Any other name stands for rules that someone supplied.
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
