//! Reads a secret from the `.env` file beside the config.

use std::path::Path;

use super::text;
use crate::error::{Error, Result, shown};

/// The value that the `.env` of `folder` gives the variable.
pub fn variable(folder: &Path, name: &str) -> Result<Option<String>> {
    let path = folder.join(".env");
    // A folder of that name is a Python environment.
    if path.is_dir() {
        return Ok(None);
    }
    let file = text::normalized(&text::read(&path)?.unwrap_or_default());
    assigned(&file, name).map_err(|error| error.at(shown(&path)))
}

/// Other programs share the file, so a line that does not parse is passed over, unless it was meant to set `name`.
fn assigned(file: &str, name: &str) -> Result<Option<String>> {
    let mut parsable = String::new();
    for (line, number) in file.lines().zip(1..) {
        let line = format!("{}\n", line.trim());
        let mut words = line
            .split(['=', ':', ' ', '\t'])
            .filter(|word| !matches!(*word, "" | "export"));
        if dotenvy::from_read_iter(line.as_bytes()).all(|pair| pair.is_ok()) {
            parsable += &line;
        } else if words.next() == Some(name) {
            // The line is left out, as it holds the token.
            return Err(
                Error::input(format!("line {number} names {name}, but is no assignment"))
                    .hint(format!("write it as {name}=the-token")),
            );
        }
    }
    // Read as a whole, since a value can name a variable of an earlier line.
    let pairs = dotenvy::from_read_iter(parsable.as_bytes()).flatten();
    Ok(pairs
        .filter(|(key, _)| key == name)
        .map(|(_, value)| value)
        .last())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_assignment_is_read_as_people_type_it() {
        for file in [
            "T=abc ",
            "  T = 'abc'\t",
            "T=old\nit's\nT=abc  # new",
            "OURS=abc\nexport T=${OURS}",
            "TT='\nT=abc",
        ] {
            assert_eq!(
                assigned(file, "T").unwrap().as_deref(),
                Some("abc"),
                "{file}"
            );
        }
        assert_eq!(assigned("# T=abc\nU=T", "T").unwrap(), None);
        for line in ["T=\"abc", "export T: abc", "T=Bearer abc"] {
            let error = assigned(&format!("U=1\n{line}"), "T").unwrap_err();
            assert_eq!(error.message, "line 2 names T, but is no assignment");
        }
    }
}
