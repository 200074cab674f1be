//! The defects of any review are written so that as many are read back, on the same lines.
#![no_main]

#[path = "../../src/model/defects.rs"]
mod defects;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let lines = |found: &[defects::Defect]| found.iter().map(|it| it.line).collect::<Vec<_>>();
    let found = defects::parse(text);
    assert!(found.iter().all(|it| !it.path.is_empty() && !it.text.is_empty()));
    assert_eq!(lines(&defects::parse(&defects::write(&found))), lines(&found));
});
