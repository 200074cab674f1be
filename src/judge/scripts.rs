//! Says which figures mean nothing because of the script that the reference comments are written in.

use super::rule;
use crate::config::Config;
use crate::metrics::scripts::{is_beyond_ascii, is_unspaced};
use crate::model::case::Case;
use crate::model::recipe::Recipe;

/// `config` is the project's own.
pub fn warnings(config: &Config, cases: &[Case]) -> Vec<String> {
    let texts = || {
        let references = cases.iter().flat_map(|case| &case.references);
        references.map(|reference| reference.body.as_str())
    };
    let total = texts().count();
    let beyond_ascii = texts().filter(|text| is_beyond_ascii(text)).count();
    let unspaced = texts().filter(|text| is_unspaced(text)).count();

    let mut warnings = Vec::new();
    if beyond_ascii > 0 {
        warnings.push(format!(
            "ROUGE-L reads only ASCII letters and digits, so it means nothing for {beyond_ascii} of the {total} \
             reference comments; Dice reads any script"
        ));
    }
    if unspaced == 0 {
        return warnings;
    }
    let affected = format!(
        "{unspaced} of the {total} reference comments, whose script has no spaces between words"
    );
    warnings.push(format!("chrF++ is too low for {affected}"));
    let remedy = match config.recipe {
        Recipe::One => "use a model as the judge, or `strict_rule` under recipe 2",
        _ => "use `strict_rule`, or a model as the judge",
    };
    for judge in &config.judges {
        if rule::is_literal(judge.method(), config.recipe) {
            let name = &judge.name;
            warnings.push(format!(
                "judge `{name}` cannot compare the wording of {affected}; {remedy}"
            ));
        }
    }
    warnings
}
