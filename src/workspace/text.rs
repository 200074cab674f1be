//! The one way that text is read from disk and written to it.

use std::fs::FileType;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::{fs, io};

use encoding_rs::Encoding;
use tempfile::NamedTempFile;

use super::limits;
use crate::cores;
use crate::error::{Error, Result};

const PARTIAL: &str = ".relo-partial-";

/// Reads UTF-8, or UTF-16 with a byte order mark. `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match limits::FILE.read(path) {
        Ok(bytes) => decode(bytes)
            .map(Some)
            .map_err(|problem| Error::in_file(path, problem).hint("save it as UTF-8")),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::in_file(path, error)),
    }
}

pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    if let Some((encoding, mark)) = Encoding::for_bom(&bytes) {
        let text = encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]);
        return text
            .map(Into::into)
            .ok_or(format!("it is not valid {}", encoding.name()));
    }
    if bytes.iter().take(4).any(|byte| *byte == 0) {
        return Err("it is binary, or UTF-16 without a byte order mark".to_owned());
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        format!(
            "line {} is not valid UTF-8",
            valid.split(|byte| *byte == b'\n').count()
        )
    })
}

/// The same text whatever editor saved it: LF line ends, and no blank lines at the end.
pub fn normalized(text: &str) -> String {
    let text = text.trim_end();
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n")
    } else {
        text.to_owned()
    }
}

/// Replaces a file in one step, so that a reader sees the old content or the new.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let written = beside(path, text).and_then(|file| Ok(file.persist(path)?));
    written
        .map(drop)
        .map_err(|error| Error::in_file(path, format!("cannot write: {error}")))
}

/// A hidden temporary file that holds `text`, in the folder of `path`.
pub fn beside(path: &Path, text: &str) -> io::Result<NamedTempFile> {
    let folder = path
        .parent()
        .filter(|folder| !folder.as_os_str().is_empty())
        .unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    loop {
        // Opened as any other file is, so that it gets the usual permissions and not a temporary file's.
        let mut file = tempfile::Builder::new()
            .prefix(PARTIAL)
            .make_in(folder, |path| fs::File::create_new(path))?;
        // The lock tells `sweep` that the file is in use. Where there are no locks, nothing is swept.
        let _ = file.as_file().lock();
        if file.path().exists() {
            file.write_all(text.as_bytes())?;
            return Ok(file);
        }
    }
}

/// Removes the temporary files that a killed run left below `folder`. They are only litter, so it never fails.
pub fn sweep(folder: &Path) {
    let Ok(entries) = fs::read_dir(folder) else {
        return;
    };
    let entries: Vec<_> = entries.flatten().collect();
    cores::map(&entries, |entry| {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            sweep(&entry.path());
        } else if entry.file_name().to_string_lossy().starts_with(PARTIAL)
            && let Ok(file) = fs::File::open(entry.path())
            && file.try_lock().is_ok()
        {
            let _ = fs::remove_file(entry.path());
        }
    });
}

/// The names in a folder, sorted, without what editors and file managers leave behind.
pub fn names_in(folder: &Path) -> Result<Vec<String>> {
    names_where(folder, is_content)
}

pub fn names_where(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<String>> {
    Ok(entries_where(folder, is_wanted)?
        .into_iter()
        .map(|(name, _)| name)
        .collect())
}

/// As [`names_in`], each with its kind.
pub(super) fn entries_in(folder: &Path) -> Result<Vec<(String, FileType)>> {
    entries_where(folder, is_content)
}

fn entries_where(
    folder: &Path,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(String, FileType)>> {
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(Vec::new());
        }
        Err(error) => return Err(Error::in_file(folder, error)),
    };
    let unreadable = |error| Error::in_file(folder, error);
    let mut found = Vec::new();
    for entry in entries {
        let entry = entry.map_err(unreadable)?;
        let name = entry.file_name().to_string_lossy().into_owned();
        if is_wanted(&name) {
            found.push((name, entry.file_type().map_err(unreadable)?));
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(found)
}

fn is_content(name: &str) -> bool {
    !name.starts_with('.') && !is_backup(name)
}

pub fn is_backup(name: &str) -> bool {
    name.starts_with('#')
        || ["~", ".bak", ".orig", ".swp", ".tmp"]
            .iter()
            .any(|end| name.ends_with(end))
        || matches!(name, "Thumbs.db" | "desktop.ini")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_saved_form_reads_the_same() {
        let utf16: Vec<u8> = "\u{feff}né\r\nb\r\n\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        for bytes in [
            "né\nb".into(),
            "\u{feff}né\nb\n".into(),
            "né\rb\r \r".into(),
            utf16,
        ] {
            assert_eq!(normalized(&decode(bytes).unwrap()), "né\nb");
        }
    }

    #[test]
    fn another_encoding_is_named_by_its_line() {
        assert_eq!(
            decode(b"a\nn\xe9\n".to_vec()).unwrap_err(),
            "line 2 is not valid UTF-8"
        );
    }
}
