//! The disclosures, as `verify`, the report and an artifact's pages word them.

use super::document::Document;
use crate::model::disclosure::{Disclosure, Kind};

/// Nothing is added if there are none.
pub fn section(document: &mut Document, disclosures: &[Disclosure]) {
    if !disclosures.is_empty() {
        document.heading("Disclosures");
        document.list(disclosures.iter().map(sentence));
    }
}

pub fn sentence(disclosure: &Disclosure) -> String {
    let text = &disclosure.text;
    let Some(reason) = &disclosure.reason else {
        return text.clone();
    };
    // One excluded PR is worded as in every other output.
    if disclosure.kind == Kind::Exclusion && disclosure.items.is_empty() {
        format!("{text}: {reason}")
    } else {
        format!("{text}. The author's reason: {reason}")
    }
}
