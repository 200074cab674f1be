//! What a comparison allows one to say, in words. Every command and page takes its conclusions from here.
//!
//! A comparison without a basis gets the short form, which recipe 1's stored `comparison.md` keeps.

mod caveats;

use super::figures::{decimal, p_value, percent, points, points_range, thousands};
use crate::error::counted;
use crate::model::basis::{Basis, Sides};
use crate::model::comment_budget::{CommentBudget, within};
use crate::model::contrast::Contrast;
use crate::model::estimate::{Conclusion, Estimate, Inference, Needed, ROUGH_BELOW};
use crate::model::evaluation::Comparison;
use crate::model::gap::Gap;
use crate::model::leaderboard::{RankedBy, Scoring};
use crate::model::results::Results;

/// What a comparison is about.
#[derive(Clone, Copy)]
pub(super) enum Measure {
    Recall(Option<CommentBudget>),
    /// With its beta.
    FScore(f64, Option<CommentBudget>),
    /// A scorecard's score, from 0 to 1.
    Score,
}

impl From<&Scoring> for Measure {
    fn from(scoring: &Scoring) -> Self {
        match scoring.ranked_by {
            RankedBy::FScore { beta } => Self::FScore(beta, scoring.budget),
            RankedBy::Recall => Self::Recall(scoring.budget),
        }
    }
}

impl Measure {
    pub fn name(self) -> String {
        match self {
            Self::Recall(_) => "Recall".to_owned(),
            Self::FScore(beta, _) => format!("F{beta}"),
            Self::Score => "The score".to_owned(),
        }
    }

    /// A scorecard's score is that of the whole review.
    fn budget(self) -> Option<CommentBudget> {
        match self {
            Self::Recall(budget) | Self::FScore(_, budget) => budget,
            Self::Score => None,
        }
    }

    fn figure(self, value: Option<f64>) -> String {
        match self {
            Self::Recall(_) | Self::FScore(..) => percent(value),
            Self::Score => decimal(value, 3),
        }
    }

    /// `+3.7 points`
    fn change(self, difference: Option<f64>) -> String {
        match (self, difference) {
            (Self::Score, Some(difference)) => format!("{difference:+.3}"),
            _ => format!("{} points", points(difference)),
        }
    }

    fn interval(self, interval: Option<(f64, f64)>) -> String {
        match (self, interval) {
            (Self::Score, Some((low, high))) => format!("{low:+.3} to {high:+.3}"),
            _ => points_range(interval),
        }
    }

    /// `8.2 points`
    fn size(self, size: f64) -> String {
        match self {
            Self::Recall(_) | Self::FScore(..) => format!("{:.1} points", size * 100.0),
            Self::Score => format!("{size:.3}"),
        }
    }
}

/// A comparison of any measure, ready to be put in words.
pub(super) struct Statement<'a> {
    measure: Measure,
    condition: &'a str,
    baseline: &'a str,
    pub conclusion: Conclusion,
    figure: Option<f64>,
    baseline_figure: Option<f64>,
    over_all_comments: Option<Sides>,
    is_primary: bool,
    difference: Estimate,
    p_value: f64,
    n_prs: usize,
    /// Only recall is counted in reference comments.
    n_comments: Option<usize>,
    smallest_detectable: Option<f64>,
    to_settle: Option<Needed>,
    basis: Option<&'a Basis>,
}

impl<'a> Statement<'a> {
    pub fn on_recall(comparison: &'a Comparison) -> Self {
        let evidence = &comparison.evidence;
        Self {
            measure: Measure::Recall(comparison.budget),
            condition: &comparison.condition,
            baseline: &comparison.baseline,
            conclusion: evidence.conclusion,
            figure: comparison.recall,
            baseline_figure: comparison.baseline_recall,
            over_all_comments: comparison.recall_over_all_comments,
            is_primary: comparison.is_primary,
            difference: evidence.difference,
            p_value: evidence.p_value,
            n_prs: evidence.n_prs,
            n_comments: Some(evidence.n_comments),
            smallest_detectable: evidence.smallest_detectable,
            to_settle: evidence.to_settle,
            basis: comparison.basis.as_ref(),
        }
    }

    pub fn on_gap(gap: &'a Gap, measure: Measure) -> Self {
        let basis = gap.basis.as_ref();
        let figures = basis.map(|basis| basis.figures).unwrap_or_default();
        Self {
            measure,
            condition: &gap.condition,
            baseline: &gap.other,
            conclusion: gap.conclusion,
            figure: figures.condition,
            baseline_figure: figures.baseline,
            over_all_comments: None,
            is_primary: false,
            difference: gap.difference,
            p_value: gap.p_value,
            n_prs: gap.n_prs,
            n_comments: None,
            smallest_detectable: gap.smallest_detectable,
            to_settle: None,
            basis,
        }
    }

    /// The conclusion of a `diff`: on what a benchmark is ranked by, and otherwise on recall.
    pub fn on_contrast(contrast: &'a Contrast) -> Self {
        match &contrast.precision {
            Some(precision) => Self::on_gap(&precision.gap, Measure::from(&precision.scoring)),
            None => Self::on_recall(&contrast.comparison),
        }
    }

    /// `tuned_100 against generic: cannot tell. Recall is …`
    pub fn sentence(&self) -> String {
        format!("{}. {}", self.headline(), self.grounds())
    }

    /// `tuned_100 against generic, within 5 comments: better, but on only 10 of 20 cases`
    pub fn headline(&self) -> String {
        let mut subject = format!("{} against {}", self.condition, self.baseline);
        if let Some(budget) = self.measure.budget() {
            subject += &format!(", within {budget}");
        }
        if self.is_primary {
            subject += " (the primary comparison)";
        }
        format!("{subject}: {}", self.word())
    }

    /// The word, which never stands without its reservations.
    pub fn word(&self) -> String {
        match self.reservations() {
            Some(reservations) => format!("{}, but {reservations}", self.conclusion),
            None => self.conclusion.to_string(),
        }
    }

    /// For a plot, which has no room for the reservations themselves.
    pub fn short_word(&self) -> String {
        match self.reservations() {
            Some(_) => format!("{}, with caveats", self.conclusion),
            None => self.conclusion.to_string(),
        }
    }

    /// What weakens a "better" or a "worse", in a few words.
    pub fn reservations(&self) -> Option<String> {
        if !self.conclusion.is_settled() {
            return None;
        }
        let phrases = caveats::phrases(self.basis?);
        (!phrases.is_empty()).then(|| phrases.join(", and "))
    }

    /// The figures that the conclusion rests on, what it would take to settle an open question, and the caveats.
    pub fn grounds(&self) -> String {
        let mut sentences = vec![self.figures()];
        if self.n_prs > 0 {
            if !self.conclusion.is_settled() {
                sentences.push(self.sensitivity());
            }
            if let Some(needed) = self.to_settle {
                sentences.push(format!(
                    "To settle {} would take about {} comments.",
                    self.measure.size(needed.difference),
                    thousands(needed.comments)
                ));
            }
        }
        if let Some(recalls) = self.over_all_comments
            && self.n_prs > 0
        {
            sentences.push(format!(
                "Over all comments, recall is {} against {}.",
                percent(recalls.condition),
                percent(recalls.baseline)
            ));
        }
        if let Some(basis) = self.basis {
            let budget = self.measure.budget();
            sentences.extend(caveats::sentences(basis, self.difference, budget));
        }
        sentences.join(" ")
    }

    /// `Recall is 35.5% against 31.8%, +3.7 points (95% interval -1.7 to +9.1; p 0.23281; 242 comments in 128 PRs).`
    pub fn figures(&self) -> String {
        if self.n_prs == 0 {
            return "No comment was judged under both.".to_owned();
        }
        let measure = self.measure;
        let rough = if self.n_prs < ROUGH_BELOW {
            "rough "
        } else {
            ""
        };
        let mut test = format!("p {}", p_value(self.p_value));
        if let Some(basis) = self.basis
            && basis.inference == Inference::Corrected
            && basis.comparisons > 1
        {
            test += &format!(
                ", or {} corrected for {} comparisons",
                p_value(basis.corrected_p_value),
                basis.comparisons
            );
        }
        let mut sample = counted(self.n_prs, "PR");
        if let Some(n_comments) = self.n_comments {
            sample = format!("{} in {sample}", counted(n_comments, "comment"));
        }
        format!(
            "{} is {} against {}, {} ({rough}95% interval {}; {test}; {sample}).",
            within(&measure.name(), measure.budget()),
            measure.figure(self.figure),
            measure.figure(self.baseline_figure),
            measure.change(self.difference.value),
            measure.interval(self.difference.interval),
        )
    }

    /// `35.5% against 31.8%: +3.7 points (95% interval -1.7 to +9.1)`
    pub fn brief_figures(&self) -> String {
        if self.n_prs == 0 {
            return self.figures();
        }
        let measure = self.measure;
        format!(
            "{} against {}: {} (95% interval {})",
            measure.figure(self.figure),
            measure.figure(self.baseline_figure),
            measure.change(self.difference.value),
            measure.interval(self.difference.interval),
        )
    }

    /// It names only differences that are possible.
    fn sensitivity(&self) -> String {
        let Some(basis) = self.basis else {
            return sensitivity(self.smallest_detectable, "difference");
        };
        let detects = |change: &str, size: f64| {
            format!(
                "This sample could detect a {change} of {} or more",
                self.measure.size(size)
            )
        };
        match (
            basis.detectable_gain,
            basis.detectable_drop,
            self.smallest_detectable,
        ) {
            (Some(size), Some(_), _) => format!("{}.", detects("difference", size)),
            (Some(size), None, _) => format!("{}, and no possible drop.", detects("gain", size)),
            (None, Some(size), _) => format!("{}, and no possible gain.", detects("drop", size)),
            (None, None, Some(size)) => format!(
                "This sample is too small to detect any difference reliably: that would take {}, which is more than is possible.",
                self.measure.size(size)
            ),
            (None, None, None) => sensitivity(None, "difference"),
        }
    }

    /// The smallest detectable difference, unless it is known to be impossible.
    pub fn detectable(&self) -> Option<f64> {
        self.basis
            .map_or(self.smallest_detectable, Basis::detectable)
    }
}

/// The conclusion of a comparison of recall, in full.
pub fn sentence(comparison: &Comparison) -> String {
    Statement::on_recall(comparison).sentence()
}

/// Only its word, with any reservations.
pub fn word(comparison: &Comparison) -> String {
    Statement::on_recall(comparison).word()
}

/// `This sample could detect a drop of 8.2 points or more.`
pub(super) fn sensitivity(smallest_detectable: Option<f64>, change: &str) -> String {
    match smallest_detectable {
        Some(size) => format!(
            "This sample could detect a {change} of {:.1} points or more.",
            size * 100.0
        ),
        None => format!("This sample is too small to detect any {change} reliably."),
    }
}

/// `a, b and c`
pub(super) fn joined(names: &[&str]) -> String {
    match names {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}

/// Who ranks first on a leaderboard or a scorecard, and what can be concluded against the next row.
///
/// `leaders` are all that have the first rank, and `score` is as in `an F1 of 53.8%`.
pub(super) fn first_rank(
    project: &str,
    leaders: &[&str],
    score: &str,
    next: Option<Statement>,
) -> String {
    let names = joined(leaders);
    let Some(next) = next else {
        return format!(
            "{names} has {score} on {project}, and there is no other condition to rank it against."
        );
    };
    let verb = if leaders.len() == 1 { "ranks" } else { "rank" };
    format!(
        "{names} {verb} first in {project}, with {score}. {}.",
        next.headline()
    )
}

/// The sentences for a ranking: that of its first gap, those that are settled or have an interval that excludes zero,
/// and a count of the rest.
pub(super) fn of_ranking(gaps: &[Gap], measure: Measure) -> Vec<String> {
    let mut sentences = Vec::new();
    let mut n_open = 0;
    for (index, gap) in gaps.iter().filter(|gap| gap.basis.is_some()).enumerate() {
        if index == 0 || gap.conclusion.is_settled() || gap.difference.excludes_zero() {
            sentences.push(Statement::on_gap(gap, measure).sentence());
        } else {
            n_open += 1;
        }
    }
    if n_open > 0 {
        sentences.push(format!(
            "For the other {} of neighbours, this sample cannot tell which is better.",
            counted(n_open, "pair")
        ));
    }
    sentences
}

/// It is `None` unless the histories have different judges.
pub(super) fn why_not_pooled(results: &Results) -> Option<String> {
    if results.different_judges.is_empty() {
        return None;
    }
    let mut judges = Vec::new();
    for (project, judge) in &results.different_judges {
        let method = serde_json::json!(judge.method);
        let mut parts = vec![method.as_str().unwrap_or_default()];
        parts.extend(judge.model.as_deref());
        judges.push(format!(
            "{project} has {} ({})",
            judge.name,
            parts.join(", ")
        ));
    }
    Some(format!(
        "The histories are not pooled, because their judges differ: {}.",
        judges.join("; ")
    ))
}
