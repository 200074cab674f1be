//! What a passed `verify` says besides the results.

use crate::error::counted;
use crate::model::results::Results;

/// What has been shown. `place` is where the output has the disclosures: `above` or `below`.
pub fn conclusion(
    results: &Results,
    envelopes_used: usize,
    disclosures: usize,
    place: &str,
) -> String {
    let has_adopted_files = results
        .projects
        .values()
        .any(|project| !project.adopted.is_empty());
    let answers = counted(envelopes_used, "recorded answer");
    let mut text = if !has_adopted_files {
        format!("Verified: every result follows from {answers}.")
    } else if envelopes_used > 0 {
        format!("Verified: every result follows from the adopted files and {answers}.")
    } else {
        "Verified: the adopted files agree with each other, as far as they can be checked."
            .to_owned()
    };
    if disclosures > 0 {
        text += &format!(
            " Read it with the {} {place}.",
            counted(disclosures, "disclosure")
        );
    }
    text
}
