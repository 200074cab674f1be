//! A condition: one reviewer set-up.

use serde::Deserialize;

/// The name of the condition without rules, which the others are compared with.
pub const GENERIC: &str = "generic";

/// How many tuning PRs a rule set is learned from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Volume {
    MostRecent(usize),
    All,
}

/// `generic`, `tuned_N`, `tuned_all`, or the name of a snapshot or of reviews that came from elsewhere.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Condition {
    name: String,
}

impl Condition {
    pub fn generic() -> Self {
        Self { name: GENERIC.to_owned() }
    }

    pub fn tuned(volume: Volume) -> Self {
        let name = match volume {
            Volume::MostRecent(count) => format!("tuned_{count}"),
            Volume::All => "tuned_all".to_owned(),
        };
        Self { name }
    }

    /// The snapshot that commands mean when none is named.
    pub fn usual_snapshot() -> Self {
        Self::tuned(Volume::MostRecent(100))
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn has_rules(&self) -> bool {
        self.name != GENERIC
    }

    /// What its rules are learned from, if they are learned here.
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
        Ok(Self { name })
    }
}

impl std::str::FromStr for Condition {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        name.to_owned().try_into()
    }
}

/// Projects and conditions name folders, so a name must stay one plain path component.
pub fn check_folder_name(kind: &str, name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    if is_plain {
        Ok(())
    } else {
        Err(format!("`{name}` cannot name a {kind}: start with a letter or digit, and add only `_`, `-` and `.`"))
    }
}
