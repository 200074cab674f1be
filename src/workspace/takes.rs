//! `takes.json`: the choices made on the command line that later runs must repeat to replay.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard};

use serde::{Deserialize, Serialize};

use super::layout::Unit;
use super::{json, text};
use crate::error::{Error, Result};
use crate::model::slot::Scope;

const FORMAT: u32 = 1;

/// What differs from the first take by the config's agent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Take {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub take: Option<NonZeroU32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Take {
    pub fn number(&self) -> NonZeroU32 {
        self.take.unwrap_or(NonZeroU32::MIN)
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    takes: BTreeMap<String, Take>,
}

#[derive(Clone, Debug)]
pub struct Takes {
    path: PathBuf,
    by_unit: BTreeMap<String, Take>,
}

impl Takes {
    pub fn load(path: PathBuf) -> Result<Self> {
        let mut by_unit = BTreeMap::new();
        if let Some(content) = text::read(&path)? {
            let stored: Stored = json::parse_versioned(&path, &content, FORMAT)?;
            for name in stored.takes.keys() {
                if Scope::named(name).is_none() && *name != Unit::split().name {
                    return Err(Error::in_file(
                        &path,
                        format!("`{name}` is not a stage such as `filter` or `review/generic`"),
                    ));
                }
            }
            by_unit = stored.takes;
        }
        Ok(Self { path, by_unit })
    }

    pub fn get(&self, unit: &str) -> Take {
        self.by_unit.get(unit).cloned().unwrap_or_default()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Take)> {
        self.by_unit.iter()
    }

    /// Stores the chosen takes if any differs from the file. The file is read again, so other units keep what it holds.
    pub fn record(&self, chosen: &[(String, Take)]) -> Result<()> {
        let mut now = Self::load(self.path.clone())?;
        if chosen.iter().all(|(unit, take)| now.get(unit) == *take) {
            return Ok(());
        }
        now.by_unit.extend(chosen.iter().cloned());
        now.by_unit.retain(|_, take| *take != Take::default());
        if now.by_unit.is_empty() {
            return std::fs::remove_file(&self.path)
                .map_err(|error| Error::in_file(&self.path, error));
        }

        text::write(
            &self.path,
            &json::pretty(&Stored {
                format: FORMAT,
                takes: now.by_unit,
            }),
        )
    }
}

/// The takes that a command has chosen, in all its projects. They are stored together once the first
/// is in use: a run that cannot start changes nothing, and one that is cut short can be resumed.
#[derive(Debug, Default)]
pub struct Chosen(Mutex<Vec<ProjectChoices>>);

#[derive(Debug)]
struct ProjectChoices {
    takes: Takes,
    choices: Vec<(String, Take)>,
}

impl Chosen {
    pub fn add(&self, takes: Takes, choices: Vec<(String, Take)>) {
        self.unstored().push(ProjectChoices { takes, choices });
    }

    pub fn is_stored(&self) -> bool {
        self.unstored().is_empty()
    }

    pub fn store(&self) -> Result<()> {
        let mut unstored = self.unstored();
        for project in unstored.drain(..) {
            project.takes.record(&project.choices)?;
        }
        Ok(())
    }

    fn unstored(&self) -> MutexGuard<'_, Vec<ProjectChoices>> {
        self.0.lock().expect("no holder of the lock panics")
    }
}
