//! Every numbered line of any diff has an excerpt, in a file that the diff names.
#![no_main]

#[path = "../../src/model/diff.rs"]
mod diff;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let diff = diff::Diff::parse(text);
    assert!(diff.numbered().len() >= text.lines().map(str::len).sum());
    for hunk in diff.hunks() {
        assert!(diff.files().contains(hunk.path));
        assert!(hunk.lines.iter().filter_map(|line| line.0).all(|number| diff.excerpt(hunk.path, number).is_some()));
    }
});
