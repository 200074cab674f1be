//! A user's file, read and replaced so that its encoding, its mode and the links to it stay.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE};
use tempfile::NamedTempFile;

use crate::error::{Error, Result};
use crate::workspace::text;

/// How many symbolic links in a row are followed. Linux has the same limit.
const MAX_LINKS: usize = 40;

#[derive(Default)]
pub struct Saved {
    path: PathBuf,
    /// Empty if there is no such file yet.
    pub text: String,
    /// What its byte order mark says, if it has one.
    encoding: Option<&'static Encoding>,
}

/// New content that lies beside its target, ready to replace it.
pub struct Staged<'a> {
    file: NamedTempFile,
    target: &'a Path,
}

/// Where a path leads, even if no file is there yet.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let mut next = std::path::absolute(path).map_err(|error| Error::in_file(path, error))?;
    for _ in 0..MAX_LINKS {
        let Ok(link) = fs::read_link(&next) else {
            let folder = next.parent().and_then(|folder| folder.canonicalize().ok());
            return match (folder, next.file_name()) {
                (Some(folder), Some(name)) => Ok(folder.join(name)),
                _ => Ok(next),
            };
        };
        next.pop();
        next.push(link);
    }
    Err(Error::in_file(path, "its symbolic links form a loop").hint("point the link at a file"))
}

impl Saved {
    pub fn read(path: PathBuf) -> Result<Self> {
        let bytes = match super::limits::FILE.read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.map_err(|error| Error::in_file(&path, error))?,
        };
        let encoding = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
        let text = text::decode(bytes)
            .map_err(|problem| Error::in_file(&path, problem).hint("save it as UTF-8"))?;
        Ok(Self {
            path,
            text,
            encoding,
        })
    }

    /// How its first line ends.
    pub fn newline(&self) -> &'static str {
        let rest = self.text.trim_start_matches(|c| !matches!(c, '\r' | '\n'));
        ["\r\n", "\r"]
            .into_iter()
            .find(|end| rest.starts_with(end))
            .unwrap_or("\n")
    }

    pub fn encoded(&self, text: &str) -> Vec<u8> {
        let Some(encoding) = self.encoding else {
            return text.into();
        };
        let marked = format!("\u{feff}{text}");
        if encoding == UTF_16LE {
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if encoding == UTF_16BE {
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            marked.into()
        }
    }

    /// Puts the new content beside the file.
    pub fn stage(&self, text: &str) -> Result<Staged<'_>> {
        let permissions = fs::metadata(&self.path)
            .ok()
            .map(|metadata| metadata.permissions());
        if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
            return Err(Error::in_file(&self.path, "it is read-only").hint("make it writable"));
        }
        let staged = text::beside(&self.path, "").and_then(|mut file| {
            if let Some(permissions) = permissions {
                file.as_file().set_permissions(permissions)?;
            }
            file.write_all(&self.encoded(text))?;
            file.as_file().sync_all()?;
            Ok(Staged {
                file,
                target: &self.path,
            })
        });
        staged.map_err(|error| cannot_write(&self.path, &error))
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_file(&self.path)
            .map_err(|error| Error::in_file(&self.path, format!("cannot remove: {error}")))
    }
}

impl Staged<'_> {
    pub fn publish(self) -> Result<()> {
        self.file
            .persist(self.target)
            .map(drop)
            .map_err(|failure| cannot_write(self.target, &failure.error))
    }
}

fn cannot_write(path: &Path, error: &io::Error) -> Error {
    Error::in_file(path, format!("cannot write: {error}"))
}
