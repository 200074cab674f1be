//! The words for each caveat: a phrase that stands beside "better" or "worse", and a sentence among the grounds.

use crate::error::counted;
use crate::model::basis::{Basis, Caveat, Coverage, FailedValidation, LEAST_KAPPA};
use crate::model::comment_budget::CommentBudget;
use crate::model::condition::THOROUGH;
use crate::model::estimate::{Estimate, Inference};
use crate::view::figures::p_value;

/// Each follows the words "better, but".
pub fn phrases(basis: &Basis) -> Vec<String> {
    basis
        .caveats
        .iter()
        .filter_map(|caveat| phrase(caveat, basis))
        .collect()
}

fn phrase(caveat: &Caveat, basis: &Basis) -> Option<String> {
    let coverage = &basis.coverage;
    let phrase = match caveat {
        Caveat::MoreComments | Caveat::FewerComments => format!("with {}", comments(coverage)?),
        Caveat::NoControl => "without the control".to_owned(),
        Caveat::NotAgainstControl => "not against the control".to_owned(),
        Caveat::CasesLeftOut => format!(
            "on only {} of {}",
            coverage.compared_cases,
            counted(all_cases(coverage), "case")
        ),
        Caveat::PromotedReferences => format!(
            "with {}",
            counted(coverage.promoted_references, "promoted reference comment")
        ),
        Caveat::JudgeFailedValidation(_) => "by a judge that failed validation".to_owned(),
        Caveat::DifferentJudges => "by different judges".to_owned(),
        Caveat::NotCorrected => {
            format!("not after correcting for {} comparisons", basis.comparisons)
        }
        Caveat::NotConfirmed => "not by a test that permutes the trials".to_owned(),
        Caveat::LostToCorrection
        | Caveat::IntervalExcludesZero
        | Caveat::IntervalIncludesZero
        | Caveat::ImpossibleDetectable => return None,
    };
    Some(phrase)
}

/// How many comments the two sides made, and then the caveats.
pub fn sentences(
    basis: &Basis,
    difference: Estimate,
    budget: Option<CommentBudget>,
) -> Vec<String> {
    let mut sentences = Vec::new();
    if let Some(comments) = comments(&basis.coverage) {
        sentences.push(match budget {
            Some(_) => format!("Within the budget, it made {comments}."),
            None => format!("It made {comments}."),
        });
    }
    for caveat in &basis.caveats {
        sentences.extend(sentence(caveat, basis, difference));
    }
    sentences
}

fn sentence(caveat: &Caveat, basis: &Basis, difference: Estimate) -> Option<String> {
    let by_recipe_2 = format!(
        "p is {}, so recipe 2 cannot tell",
        p_value(basis.corrected_p_value)
    );
    let sentence = match caveat {
        Caveat::MoreComments | Caveat::FewerComments => "A longer review catches more.".to_owned(),
        Caveat::NoControl => no_control(basis.inference),
        Caveat::NotAgainstControl => {
            format!("A learned condition is better only if it beats the control, {THOROUGH}.")
        }
        Caveat::CasesLeftOut => cases_left_out(&basis.coverage),
        Caveat::PromotedReferences => format!(
            "It counts {} promoted from a review, which favours the condition that wrote it.",
            counted(basis.coverage.promoted_references, "reference comment")
        ),
        Caveat::JudgeFailedValidation(failure) => failed_validation(failure),
        Caveat::DifferentJudges => {
            "The two sides had different judges, which can move the figures by itself.".to_owned()
        }
        Caveat::NotCorrected => format!("Corrected for {} comparisons, {by_recipe_2}.", basis.comparisons),
        Caveat::NotConfirmed => format!(
            "Recipe 1's test errs, above all with unequal trials. With the trials of each PR permuted, {by_recipe_2}."
        ),
        Caveat::LostToCorrection if difference.excludes_zero() => {
            "The interval excludes zero, but it makes no allowance for the other comparisons.".to_owned()
        }
        Caveat::LostToCorrection => {
            "The difference would count only if it were the one comparison made.".to_owned()
        }
        Caveat::IntervalExcludesZero => {
            "The interval excludes zero, but it is approximate, and the conclusion goes by the test.".to_owned()
        }
        Caveat::IntervalIncludesZero => {
            "The interval includes zero, but it is widened for caution, and the conclusion goes by the test.".to_owned()
        }
        // The sentence on what the sample could detect says so.
        Caveat::ImpossibleDetectable => return None,
    };
    Some(sentence)
}

/// The control is built in from recipe 2 on.
fn no_control(inference: Inference) -> String {
    let first_step = match inference {
        Inference::Uncorrected => "run `relo upgrade` and ",
        Inference::Corrected => "",
    };
    format!(
        "Merely asking for a thorough review may gain as much: to find out, {first_step}add `{THOROUGH}` to `conditions:`."
    )
}

/// `100.0 comments a case against 3.0`
fn comments(coverage: &Coverage) -> Option<String> {
    let own = coverage.comments_per_case.condition?;
    let baseline = coverage.comments_per_case.baseline?;
    Some(format!("{own:.1} comments a case against {baseline:.1}"))
}

fn all_cases(coverage: &Coverage) -> usize {
    coverage.compared_cases + coverage.failed_cases + coverage.not_run_cases
}

fn cases_left_out(coverage: &Coverage) -> String {
    let mut reasons = Vec::new();
    if coverage.failed_cases > 0 {
        reasons.push(format!(
            "{} whose review or judgment failed",
            coverage.failed_cases
        ));
    }
    if coverage.not_run_cases > 0 {
        reasons.push(format!(
            "{} that only one side was run on",
            coverage.not_run_cases
        ));
    }
    format!(
        "Of {}, this leaves out {}.",
        counted(all_cases(coverage), "case"),
        reasons.join(" and ")
    )
}

fn failed_validation(failure: &FailedValidation) -> String {
    let rater = if failure.is_model_labelled {
        "a second model"
    } else {
        "the rater"
    };
    format!(
        "The judge failed validation: on {} of {}, its kappa with {rater} is {:.2}, below {LEAST_KAPPA}.",
        counted(failure.n_labeled, "verdict"),
        failure.projects.join(", "),
        failure.kappa
    )
}
