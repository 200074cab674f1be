//! Gathers what decides a conclusion, and finds the caveats that must stand beside it.

use super::grid::{Cell, GridCase};
use crate::metrics::family::Decision;
use crate::model::basis::{Basis, Caveat, Coverage, Sides};
use crate::model::condition::Condition;
use crate::model::estimate::{Estimate, Inference, SIGNIFICANCE_LEVEL};
use crate::model::evaluation::rate;

/// A side made markedly more comments if it made at least this many times as many as the other.
const MARKEDLY_MORE: f64 = 1.25;

/// What a comparison measured, whether of recall, F-score or score.
pub struct Measured {
    pub figures: Sides,
    pub difference: Estimate,
    pub smallest_detectable: Option<f64>,
    pub coverage: Coverage,
}

pub fn explain(measured: &Measured, decision: &Decision) -> Basis {
    // Each measure runs from 0 to 1.
    let baseline = measured.figures.baseline.unwrap_or(0.0);
    let within = |room: f64| {
        measured
            .smallest_detectable
            .filter(|size| *size <= room + 1e-9)
    };
    let mut basis = Basis {
        inference: decision.inference,
        figures: measured.figures,
        coverage: measured.coverage,
        comparisons: decision.comparisons,
        corrected_p_value: decision.corrected_p_value,
        detectable_gain: within(1.0 - baseline),
        detectable_drop: within(baseline),
        caveats: Vec::new(),
    };
    if basis.coverage.failed_cases + basis.coverage.not_run_cases > 0 {
        basis.caveats.push(Caveat::CasesLeftOut);
    }
    if basis.coverage.promoted_references > 0 {
        basis.caveats.push(Caveat::PromotedReferences);
    }
    basis.caveats.extend(doubt_about_the_test(decision));
    let is_explained = basis.caveats.contains(&Caveat::LostToCorrection);
    let is_settled = decision.conclusion.is_settled();
    let excludes_zero = measured.difference.excludes_zero();
    if is_settled && !excludes_zero {
        basis.caveats.push(Caveat::IntervalIncludesZero);
    } else if !is_settled && excludes_zero && !is_explained {
        basis.caveats.push(Caveat::IntervalExcludesZero);
    }
    if smallest_detectable(measured, &basis).is_some() && basis.detectable().is_none() {
        basis.caveats.push(Caveat::ImpossibleDetectable);
    }
    basis
}

/// The figure to store. Recipe 1 stores it even if no difference can be so large.
pub fn smallest_detectable(measured: &Measured, basis: &Basis) -> Option<f64> {
    match basis.inference {
        Inference::Uncorrected => measured.smallest_detectable,
        Inference::Corrected => basis.detectable(),
    }
}

fn doubt_about_the_test(decision: &Decision) -> Option<Caveat> {
    if decision.corrected_p_value < SIGNIFICANCE_LEVEL {
        return None;
    }
    if !decision.conclusion.is_settled() {
        let would_count_alone = decision.p_value < SIGNIFICANCE_LEVEL;
        would_count_alone.then_some(Caveat::LostToCorrection)
    } else if decision.test.p_value < SIGNIFICANCE_LEVEL {
        Some(Caveat::NotCorrected)
    } else {
        Some(Caveat::NotConfirmed)
    }
}

/// A longer review catches more, so a conclusion on recall can be owed to the number of comments.
pub fn doubt_about_the_comments(coverage: &Coverage, decision: &Decision) -> Option<Caveat> {
    let own = coverage.comments_per_case.condition?;
    let baseline = coverage.comments_per_case.baseline?;
    if !decision.conclusion.is_settled() {
        None
    } else if decision.test.gain > 0.0 {
        (own >= MARKEDLY_MORE * baseline).then_some(Caveat::MoreComments)
    } else {
        (baseline >= MARKEDLY_MORE * own).then_some(Caveat::FewerComments)
    }
}

/// Which of the cases two set-ups are compared on. A case that neither was run on is not counted.
pub fn coverage<'a>(
    cases: impl Iterator<Item = GridCase<'a>>,
    baseline: &[Condition],
    other: &[Condition],
) -> Coverage {
    let mut coverage = Coverage::default();
    let mut compared = Vec::new();
    for case in cases {
        let cells = || baseline.iter().chain(other).map(|trial| case.cell(trial));
        if cells().all(|cell| cell.judged().is_some()) {
            compared.push(case);
        } else if cells().any(|cell| matches!(cell, Cell::Failed)) {
            coverage.failed_cases += 1;
        } else if cells().any(|cell| cell.judged().is_some()) {
            coverage.not_run_cases += 1;
        }
    }
    coverage.compared_cases = compared.len();
    coverage.promoted_references = compared
        .iter()
        .map(|case| case.case.promoted_references())
        .sum();
    coverage.comments_per_case = Sides {
        condition: comments_per_review(&compared, other),
        baseline: comments_per_review(&compared, baseline),
    };
    coverage
}

fn comments_per_review(cases: &[GridCase], trials: &[Condition]) -> Option<f64> {
    let mut n_comments = 0;
    for case in cases {
        for judged in trials.iter().filter_map(|trial| case.judged(trial)) {
            n_comments += judged.n_comments();
        }
    }
    rate(n_comments, cases.len() * trials.len())
}
