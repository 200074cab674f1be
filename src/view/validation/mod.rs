//! The check of the judge: what was drawn, how much is rated, and how far the raters agree.

pub mod question;
pub mod triage;

use super::case_studies;
use super::document::Document;
use super::figures::share;
use crate::error::counted;
use crate::model::validation::manifest::class_name;
use crate::model::validation::{
    Agreement, Audit, Breakdown, Comparison, Part, Progress, Setup, Status,
};

pub fn setup(setup: &Setup) -> Document {
    let mut document = Document::default();
    let rows = setup.strata.iter().map(|(name, stratum)| {
        vec![
            name.clone(),
            stratum.pool_size.to_string(),
            stratum.drawn.to_string(),
        ]
    });
    document.table(&["Stratum", "Verdicts", "Drawn"], 1, rows);
    document.paragraph(format!(
        "Seed {}, target {}: {}, {} of them new, with {} to rate.",
        setup.master_seed,
        setup.pooled_target,
        counted(setup.n_samples, "sample"),
        setup.n_new_samples,
        counted(setup.n_expected, "verdict")
    ));
    document
}

pub fn status(status: &Status) -> Document {
    let mut document = Document::default();
    let Progress {
        n_expected,
        n_labeled,
        ..
    } = status.progress;
    document.paragraph(format!(
        "Rated: {n_labeled} of {}.{}",
        counted(n_expected, "verdict"),
        outdated(status.progress)
    ));
    if status.n_model_labelled > 0 {
        document.paragraph(format!(
            "Model-labelled: {} of {n_expected}.",
            status.n_model_labelled
        ));
    }
    if let Some(next) = status.unfinished.first() {
        let left = counted(status.unfinished.len(), "sample");
        document.paragraph(format!(
            "{left} to finish. `relo validate rate` goes on with {next}."
        ));
    }
    document
}

fn outdated(progress: Progress) -> String {
    match progress.n_outdated {
        0 => String::new(),
        count => format!(" Left out because the review has changed: {count}."),
    }
}

/// One rater's result in a sentence or two, with all that limits it.
pub(super) fn summary(agreement: &Agreement) -> String {
    let Progress {
        n_expected,
        n_labeled,
        ..
    } = agreement.progress;
    let sampled = counted(n_expected, "sampled verdict");
    let outdated = outdated(agreement.progress);
    let Some(weighted) = agreement.weighted else {
        return format!(
            "Nothing is rated, of {sampled}, so there is no agreement to report.{outdated}"
        );
    };
    let rater = match &agreement.model_labelled_by {
        Some(model) => format!("model-labelled verdicts (by {model})"),
        None => "the rater".to_owned(),
    };
    let rate = weighted.agreement * 100.0;
    let [low, high] = weighted.agreement_95.map(|end| end * 100.0);
    let kappa = match weighted.kappa.zip(weighted.kappa_95) {
        Some((kappa, [low, high])) => format!("kappa {kappa:.2} ({low:.2} to {high:.2})"),
        None => "kappa is undefined, as all verdicts are the same".to_owned(),
    };
    let extent = if n_labeled < n_expected {
        format!("This is provisional: it rests on only {n_labeled} of {sampled}.")
    } else {
        format!("It rests on {sampled}.")
    };
    format!(
        "Weighted for the sampling, the judge agrees with {rater} {rate:.1}% of the time \
         (95% interval {low:.1}% to {high:.1}%); {kappa}. {extent}{outdated}"
    )
}

pub fn comparison(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    raters(&mut document, comparison, |breakdown| {
        breakdown.per_stratum.iter().collect()
    });
    document
}

pub fn audit(audit: &Audit) -> Document {
    let mut document = Document::default();
    for project in audit.projects.values() {
        case_studies::same_line(&mut document, project);
    }
    let pooled = audit.pooled;
    document.paragraph(format!(
        "In all: {} of {} misses.",
        pooled.n_same_line_candidates, pooled.n_no_match
    ));
    match &audit.agreement {
        Some(comparison) => raters(&mut document, comparison, |breakdown| {
            breakdown
                .per_class
                .iter()
                .chain(&breakdown.per_project)
                .collect()
        }),
        None => document.paragraph(
            "No verdict is rated, as no sample is drawn. `relo validate setup` draws one.",
        ),
    }
    document
}

type Parts<'a> = Vec<(&'a String, &'a Part)>;

/// `parts` chooses the rows of each rater's table.
fn raters(document: &mut Document, comparison: &Comparison, parts: fn(&Breakdown) -> Parts) {
    document.heading("Agreement with the rater");
    rater(document, &comparison.rater, parts(&comparison.rater));
    if let Some(breakdown) = &comparison.model_labelled {
        document.heading("Agreement with a second model (model-labelled)");
        rater(document, breakdown, parts(breakdown));
    }
}

fn rater(document: &mut Document, breakdown: &Breakdown, parts: Parts) {
    document.paragraph(summary(&breakdown.overall));
    let pooled = breakdown.overall.pooled;
    if pooled.n > 0 {
        let mut rows = Vec::new();
        for (name, part) in parts {
            rows.push(vec![name.clone(), share(part.agreements, part.labeled)]);
        }
        rows.push(vec![
            format!("all (kappa {:.2})", pooled.kappa),
            share(pooled.agreements, pooled.n),
        ]);
        document.table(&["Unweighted", "Agree"], 1, rows);
    }
    document.list(breakdown.disagreements.iter().map(|disagreement| {
        format!(
            "{}: only the judge says {} for {}",
            disagreement.sample_folder,
            class_name(disagreement.judge_verdict),
            disagreement.sample_key
        )
    }));
}
