//! `reviewlore-artifact.json`, beside an artifact's config: which release wrote its pages, and what its export had to disclose.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{json, text};
use crate::error::Result;
use crate::model::disclosure::Disclosure;

pub const FILE_NAME: &str = "reviewlore-artifact.json";
pub const THIS_RELEASE: &str = env!("CARGO_PKG_VERSION");
const FORMAT: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    format: u32,
    pub release: String,
    /// By file name, the SHA-256 of what that release wrote there.
    pub pages: BTreeMap<String, String>,
    /// The disclosures of the exported workspace that the artifact's own files do not show.
    pub disclosures: Vec<Disclosure>,
}

impl Manifest {
    /// A manifest of this release, whose pages are still to be written.
    pub fn new(mut disclosures: Vec<Disclosure>) -> Self {
        // The reasons stay in the config.
        for disclosure in &mut disclosures {
            disclosure.reason = None;
        }
        Self {
            format: FORMAT,
            release: THIS_RELEASE.to_owned(),
            pages: BTreeMap::new(),
            disclosures,
        }
    }

    /// There is none in a folder that is no artifact, or in an artifact of the first release.
    pub fn load(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(FILE_NAME);
        text::read(&path)?
            .map(|content| json::parse_versioned(&path, &content, FORMAT))
            .transpose()
    }

    pub fn store(&self, folder: &Path) -> Result<()> {
        text::write(&folder.join(FILE_NAME), &json::pretty(self))
    }
}
