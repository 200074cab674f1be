//! The marks that git leaves in a file which it could not merge.

use std::path::Path;

use crate::error::Error;

const START: &str = "<<<<<<<";
const ANCESTOR: &str = "|||||||";
const DIVIDER: &str = "=======";
const END: &str = ">>>>>>>";

pub const PROBLEM: &str = "it holds a merge conflict";

/// The part of a file that a line is in.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Part {
    Shared,
    First,
    Ancestor,
    Second,
}

pub fn is_in(text: &str) -> bool {
    text.lines().any(|line| line.starts_with(START))
}

pub fn error(path: &Path) -> Error {
    Error::in_file(path, PROBLEM).hint(
        "`relo run` derives a derived file again; in an input or an adopted file, resolve the conflict by hand",
    )
}

/// The text as it is if every conflict goes to the first side, and as it is if every one goes to the second.
/// `None` if it holds no conflict.
pub fn sides(text: &str) -> Option<[String; 2]> {
    if !is_in(text) {
        return None;
    }
    let mut first = String::new();
    let mut second = String::new();
    let mut part = Part::Shared;
    for line in text.split_inclusive('\n') {
        match part {
            Part::Shared if line.starts_with(START) => part = Part::First,
            Part::First if line.starts_with(ANCESTOR) => part = Part::Ancestor,
            Part::First | Part::Ancestor if line.starts_with(DIVIDER) => part = Part::Second,
            Part::Second if line.starts_with(END) => part = Part::Shared,
            Part::Shared => {
                first += line;
                second += line;
            }
            Part::First => first += line,
            Part::Ancestor => {}
            Part::Second => second += line,
        }
    }
    Some([first, second])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_side_has_the_shared_lines_and_its_own() {
        let text = "a\n=======\n<<<<<<< HEAD\nb\n||||||| base\nc\n=======\nd\n>>>>>>> topic\ne";
        assert_eq!(
            sides(text).unwrap(),
            ["a\n=======\nb\ne", "a\n=======\nd\ne"]
        );
        assert_eq!(sides("Title\n=======\n{\"diff\": \"<<<<<<< HEAD\"}"), None);
    }
}
