//! The store: `<first two digits>/<key>.json`. Loading checks both hashes, and nothing is overwritten.

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};

use serde::Deserialize;
use serde_json::Value;

use super::answers::{self, Answer};
use super::{Envelope, FORMAT, Key, Notes, Request, hash_value};
use crate::cores;
use crate::error::{Error, Exit, Result, shown};
use crate::workspace::{json, layout, limits, text};

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    carried: Arc<Carried>,
    /// Whether the carried answers that it makes whole are kept for [`Self::save_carried`].
    keeps_whole: bool,
}

/// The answers that a study carries beside its store, without their requests.
#[derive(Debug, Default)]
struct Carried {
    /// Read when the first of them is wanted.
    answers: OnceLock<Result<BTreeMap<Key, Answer>>>,
    /// Those whose request has been derived, and which are not yet saved as envelopes.
    made_whole: Mutex<BTreeMap<Key, Envelope>>,
}

/// A file in the store.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Key,
    pub path: PathBuf,
    /// A second answer to the same request, kept as `<key>.<response hash>.json` and never used.
    pub is_rival: bool,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            carried: Arc::default(),
            keeps_whole: true,
        }
    }

    /// The same store, for a run that will save nothing, and so need not hold every request in memory.
    pub fn only_to_read(&self) -> Self {
        Self {
            keeps_whole: false,
            ..self.clone()
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn exists(&self) -> bool {
        self.folder.is_dir() || self.carried_path().is_file()
    }

    pub fn carried_path(&self) -> PathBuf {
        self.folder.with_file_name(layout::ANSWERS)
    }

    pub fn carried(&self) -> Result<&BTreeMap<Key, Answer>> {
        self.carried
            .answers
            .get_or_init(|| answers::read(&self.carried_path()))
            .as_ref()
            .map_err(Error::clone)
    }

    fn made_whole(&self) -> MutexGuard<'_, BTreeMap<Key, Envelope>> {
        self.carried
            .made_whole
            .lock()
            .expect("no holder of the lock panics")
    }

    /// Saves the carried answers that have met their requests, so that every command can show them in full.
    pub fn save_carried(&self) -> Result<()> {
        let envelopes: Vec<Envelope> = std::mem::take(&mut *self.made_whole())
            .into_values()
            .collect();
        cores::try_map(&envelopes, |envelope| {
            self.publish(envelope.clone()).map(drop)
        })?;
        Ok(())
    }

    fn path(&self, key: &Key, rival: Option<&str>) -> PathBuf {
        let name = match rival {
            Some(response) => format!("{key}.{response}.json"),
            None => format!("{key}.json"),
        };
        self.folder.join(&key.as_str()[..2]).join(name)
    }

    pub fn get(&self, key: &Key) -> Result<Option<Envelope>> {
        load(&self.path(key, None), key, None)
    }

    /// As [`Self::get`], with the request that `key` was just computed from, which need not be hashed again.
    /// With the request in hand, a carried answer serves too.
    pub fn answer_to(&self, key: &Key, request: &Request) -> Result<Option<Envelope>> {
        if let Some(envelope) = load(&self.path(key, None), key, Some(request))? {
            return Ok(Some(envelope));
        }
        let Some(answer) = self.carried()?.get(key) else {
            return Ok(None);
        };
        let envelope = answer.clone().with_request(request.clone());
        if self.keeps_whole {
            self.made_whole().insert(key.clone(), envelope.clone());
        }
        Ok(Some(envelope))
    }

    /// Saves an envelope and returns the one that stands, which is the first that anyone saved.
    pub fn publish(&self, envelope: Envelope) -> Result<Envelope> {
        self.publish_as(&json::pretty(&envelope), envelope)
    }

    /// Publishes another store's file as it is, with any fields that this release does not know.
    pub fn copy_in(&self, entry: &Entry) -> Result<()> {
        let content = text::read(&entry.path)?.unwrap_or_default();
        self.publish_as(&content, entry.load()?)?;
        Ok(())
    }

    fn publish_as(&self, content: &str, envelope: Envelope) -> Result<Envelope> {
        let create = |path: &Path| {
            create_synced(path, content).map_err(|error| {
                Error::new(
                    Exit::Incomplete,
                    format!("{}: cannot save an answer: {error}", shown(path)),
                )
            })
        };
        if create(&self.path(envelope.key(), None))? {
            return Ok(envelope);
        }
        // The rival is saved first, so that it survives even if the first answer is damaged.
        let rival = self.path(envelope.key(), Some(envelope.response_sha256()));
        let first = self.get(envelope.key());
        if !matches!(&first, Ok(Some(first)) if first.response_sha256 == envelope.response_sha256) {
            create(&rival)?;
        }
        first?.ok_or_else(|| {
            Error::in_file(
                &self.path(envelope.key(), None),
                "it vanished while it was in use",
            )
        })
    }

    /// As [`Self::publish`], for an answer that was paid for: if the store cannot take it, the temporary folder does.
    pub fn publish_or_rescue(&self, envelope: Envelope) -> Result<Envelope> {
        let error = match self.publish(envelope.clone()) {
            Err(error) if error.exit == Exit::Incomplete => error,
            outcome => return outcome,
        };
        let rescue =
            Self::new(std::env::temp_dir().join(format!("relo-rescued-{}", std::process::id())));
        if rescue.publish(envelope).is_err() {
            return Err(error);
        }
        Err(error.hint(format!(
            "the answer is kept elsewhere: mend this, then run `relo envelopes merge {}`",
            shown(rescue.folder())
        )))
    }

    /// Money that no envelope accounts for: calls that got no answer, and envelopes that were deleted.
    fn costs_file(&self) -> PathBuf {
        self.folder.with_file_name(layout::UNRECORDED_COSTS)
    }

    pub fn note_unrecorded_cost(&self, usd: f64, slot: &str) -> Result<()> {
        let path = self.costs_file();
        let line = format!("{usd} {}\n", slot.replace(char::is_control, " "));
        let append = || {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            std::fs::File::options()
                .create(true)
                .append(true)
                .open(&path)?
                .write_all(line.as_bytes())
        };
        if usd > 0.0 {
            append().map_err(|error| Error::in_file(&path, error))
        } else {
            Ok(())
        }
    }

    pub fn unrecorded_cost(&self) -> Result<f64> {
        let path = self.costs_file();
        let mut sum = 0.0;
        for (line, number) in text::read(&path)?.unwrap_or_default().lines().zip(1..) {
            let Some(first_word) = line.split_whitespace().next() else {
                continue;
            };
            match first_word.parse::<f64>() {
                Ok(usd) if usd >= 0.0 => sum += usd,
                _ => {
                    let problem = format!("line {number} does not start with a cost");
                    return Err(Error::in_file(&path, problem));
                }
            }
        }
        Ok(sum)
    }

    /// Every envelope file, by key, and then every other file that lies in the store.
    pub fn entries(&self) -> Result<(Vec<Entry>, Vec<PathBuf>)> {
        let mut entries = Vec::new();
        let mut strays = Vec::new();
        for shard in text::names_in(&self.folder)? {
            let folder = self.folder.join(&shard);
            if folder.is_file() && shard.ends_with(".json") {
                strays.push(folder.clone());
            }
            for name in text::names_in(&folder)? {
                let path = folder.join(&name);
                let stem = name.strip_suffix(".json").unwrap_or_default();
                let (key, rival) = match stem.split_once('.') {
                    Some((key, rival)) => (key, Some(rival)),
                    None => (stem, None),
                };
                match Key::parse(key).filter(|key| self.path(key, rival) == path) {
                    Some(key) => entries.push(Entry {
                        key,
                        path,
                        is_rival: rival.is_some(),
                    }),
                    None => strays.push(path),
                }
            }
        }
        Ok((entries, strays))
    }
}

impl Entry {
    pub fn load(&self) -> Result<Envelope> {
        load(&self.path, &self.key, None)?.ok_or_else(|| damaged(&self.path, "it cannot be opened"))
    }

    /// Only `envelopes gc` may call this.
    pub fn delete(&self) -> Result<()> {
        std::fs::remove_file(&self.path).map_err(|error| Error::in_file(&self.path, error))
    }
}

/// `false` if the file was already there.
fn create_synced(path: &Path, content: &str) -> io::Result<bool> {
    let file = text::beside(path, content)?;
    file.as_file().sync_all()?;
    match file.persist_noclobber(path) {
        Ok(_) => {
            // Not every system can sync a folder. Where it cannot, the file's own sync must do.
            if let Some(folder) = path.parent()
                && let Ok(folder) = std::fs::File::open(folder)
            {
                let _ = folder.sync_all();
            }
            Ok(true)
        }
        Err(failed) if failed.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        Err(failed) => Err(failed.error),
    }
}

fn damaged(path: &Path, problem: impl std::fmt::Display) -> Error {
    Error::new(
        Exit::CheckFailed,
        format!("damaged envelope {}: {problem}", shown(path)),
    )
    .hint("restore it from version control, or delete it and record that call again")
}

/// Reads an envelope and checks both hashes. `hashed` is a request that is known to hash to `key`,
/// so a stored request that equals it need not be hashed again.
fn load(path: &Path, key: &Key, hashed: Option<&Request>) -> Result<Option<Envelope>> {
    #[derive(Deserialize)]
    struct Stored {
        format: u32,
        #[serde(default)]
        request: Value,
        #[serde(default)]
        response: Value,
        #[serde(default)]
        response_sha256: String,
        #[serde(flatten)]
        notes: Notes,
    }
    let content = match limits::FILE.read(path) {
        Ok(bytes) => text::decode(bytes).map_err(|problem| damaged(path, problem))?,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Err(error) => return Err(Error::in_file(path, error)),
    };
    let stored = serde_json::from_str::<Stored>(&content);
    // A newer format need not fit these fields.
    let format = match &stored {
        Ok(stored) => stored.format,
        Err(_) => json::format_of(&content),
    };
    json::check_format(path, format, FORMAT)?;
    let stored = stored.map_err(|error| damaged(path, error))?;
    // The hashes cover the fields as they are stored, including any that this release does not know.
    let is_known_request = hashed.is_some_and(|request| json::value(request) == stored.request);
    if !is_known_request && hash_value(&stored.request) != key.as_str() {
        return Err(damaged(path, "its request does not hash to its key"));
    }
    if hash_value(&stored.response) != stored.response_sha256 {
        return Err(damaged(
            path,
            "its response does not hash to its response_sha256",
        ));
    }
    Ok(Some(Envelope {
        format: stored.format,
        key: key.clone(),
        notes: stored.notes,
        request: serde_json::from_value(stored.request).map_err(|error| damaged(path, error))?,
        response: serde_json::from_value(stored.response).map_err(|error| damaged(path, error))?,
        response_sha256: stored.response_sha256,
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::envelope::{Request, Response};

    #[test]
    fn the_first_answer_stands_and_a_rival_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::new(folder.path().join("envelopes"));
        for answer in ["first", "second", "first", "second"] {
            let standing = store
                .publish(Envelope::new(
                    "slot",
                    Request::default(),
                    Response::text(answer, None),
                ))
                .unwrap();
            assert_eq!(standing.response().output, "first");
        }
        let (entries, strays) = store.entries().unwrap();
        let mut kept: Vec<_> = entries
            .iter()
            .map(|entry| (entry.is_rival, entry.load().unwrap().response.output))
            .collect();
        kept.sort();
        assert_eq!(
            kept,
            [(false, "first".to_owned()), (true, "second".to_owned())]
        );
        assert!(strays.is_empty());
    }
}
