//! Shortens a source file to what it declares, so that more files fit in a prompt.

mod bodies;
mod python;
#[cfg(test)]
mod tests;

use super::paths::Language;
use super::syntax;

/// A stub of a Python file, and for another language the source without the bodies of its functions.
///
/// Lines end in LF, whatever the file has. Broken code is read as far as it goes. `None` for a language without a
/// grammar, and for a file that is not parsed, such as one of over 1 MiB.
pub fn skeleton(path: &str, text: &str) -> Option<String> {
    let language = Language::from_path(path)?;
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let tree = syntax::parse(language, &text)?;
    Some(match language {
        Language::Python => python::stub(tree.root_node(), &text),
        _ => bodies::elided(tree.root_node(), &text),
    })
}
