//! Text from the data, inside HTML or SVG.

/// Control characters become spaces, because XML has no way to write most of them.
pub fn escaped(text: &str) -> String {
    let text = text.replace(
        |character: char| character.is_control() || matches!(character, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
