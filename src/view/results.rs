//! The result tables.

use super::document::Document;
use super::figures::{
    self, decimal, estimate, p_value, percent_range, points, share, share_within,
};
use super::{conclusions, leaderboard, notes, price};
use crate::model::case::AuthorKind;
use crate::model::evaluation::{Overlap, Recall, Scores, rate};
use crate::model::results::Results;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Corrected,
    /// As the original artifact's scripts print: nothing is unreachable, differences are of rounded
    /// percentages, and Holm's family is the projects.
    AsPublished,
}

/// Recall and the comparisons, with what a reader must know about them.
pub fn brief(results: &Results) -> Document {
    let mut document = Document::default();
    recall(&mut document, results, Reading::Corrected);
    comparisons(&mut document, results, Reading::Corrected);
    conclusions::section(&mut document, results);
    leaderboard::sections(&mut document, results, true);
    notes::sections(&mut document, results);
    document
}

pub fn full(results: &Results, reading: Reading) -> Document {
    let mut document = Document::default();
    recall(&mut document, results, reading);
    conclusions::section(&mut document, results);
    conclusions::trials(&mut document, results);
    comparisons(&mut document, results, reading);
    stratified(&mut document, results);
    ensembles(&mut document, results);
    categories(&mut document, results);
    author_kinds(&mut document, results);
    price::of_recall(&mut document, results);
    text_metrics(&mut document, results);
    leaderboard::sections(&mut document, results, false);
    super::rules::counts(&mut document, results);
    price::spend(&mut document, results);
    notes::sections(&mut document, results);
    document
}

/// A row for each condition of each project, and of the pool.
pub(super) fn by_condition(
    results: &Results,
    cells: impl Fn(&Scores, &str) -> Vec<String>,
) -> Vec<Vec<String>> {
    let rows = results.scores().flat_map(|(project, scores)| {
        scores
            .conditions
            .iter()
            .map(move |condition| (project, scores, condition))
    });
    rows.map(|(project, scores, condition)| {
        [
            vec![project.to_owned(), condition.clone()],
            cells(scores, condition),
        ]
        .concat()
    })
    .collect()
}

fn recall(document: &mut Document, results: &Results, reading: Reading) {
    let rows = by_condition(results, |scores, condition| {
        let (counts, reachable, similarity) = (
            &scores.counts[condition],
            &scores.reachable_recall[condition],
            &scores.non_llm_metrics[condition],
        );
        let overall = share(counts.matches, counts.total);
        let reachable = if reading == Reading::Corrected {
            share(reachable.matches_reachable, reachable.n_reachable)
        } else {
            overall.clone()
        };
        let interval = conclusions::rough(
            percent_range(scores.estimates[condition].recall.interval),
            scores.n_prs,
        );
        let failed = if counts.failed_cases > 0 {
            format!(" ({} failed)", counts.failed_cases)
        } else {
            String::new()
        };
        let [rouge_l, chrf, dice] = [
            similarity.avg_rouge_l,
            similarity.avg_chrf,
            similarity.avg_dice,
        ]
        .map(|mean| decimal(mean, 4));
        let not_run = if counts.not_run_cases > 0 {
            format!(" ({} not run)", counts.not_run_cases)
        } else {
            String::new()
        };
        vec![
            format!("{}{failed}{not_run}", counts.cases),
            overall,
            interval,
            reachable,
            rouge_l,
            chrf,
            dice,
        ]
    });
    document.section(
        "Recall",
        &[
            "Project",
            "Condition",
            "Cases",
            "Recall",
            "95% interval",
            "Reachable",
            "ROUGE-L",
            "chrF++",
            "Dice",
        ],
        2,
        rows,
    );
}

fn comparisons(document: &mut Document, results: &Results, reading: Reading) {
    let all = results.scores().flat_map(|(project, scores)| {
        scores
            .paired_overlap
            .iter()
            .map(move |pair| (project, pair))
    });
    let rows = all.map(|(project, (comparison, overlap))| {
        let test = &overlap.test;
        let (difference, adjusted) = match reading {
            Reading::Corrected => (test.difference, Some(test.adjusted_p_value)),
            Reading::AsPublished => (
                rounded_difference(overlap),
                results
                    .stratified
                    .get(comparison)
                    .and_then(|it| it.adjusted_over_projects.get(project))
                    .copied(),
            ),
        };
        vec![
            project.to_owned(),
            overlap.condition.clone(),
            overlap.both.to_string(),
            test.discordant_b.to_string(),
            test.discordant_c.to_string(),
            overlap.neither.to_string(),
            points(difference),
            decimal(test.odds_ratio, 2),
            p_value(test.p_value),
            adjusted.map_or(figures::UNDEFINED.to_owned(), p_value),
        ]
    });
    let header = [
        "Project",
        "Condition",
        "Both",
        "Lost",
        "Gained",
        "Neither",
        "Points",
        "Odds",
        "p",
        "Holm p",
    ];
    if document.section(
        &format!("Comment by comment, against {}", results.pooled.baseline),
        &header,
        2,
        rows,
    ) {
        let trials = if results.pooled.trials.is_empty() {
            ""
        } else {
            " of the first trials"
        };
        let family = if reading == Reading::Corrected {
            "conditions"
        } else {
            "projects"
        };
        document.paragraph(format!(
            "Odds are gained over lost. p is McNemar's exact test{trials}, and Holm adjusts it over the {family}."
        ));
    }
}

fn rounded_difference(overlap: &Overlap) -> Option<f64> {
    let rounded = |only: u64| {
        Some(
            (rate(overlap.both + only as usize, overlap.test.n_complete)? * 1000.0)
                .round_ties_even(),
        )
    };
    Some((rounded(overlap.test.discordant_c)? - rounded(overlap.test.discordant_b)?) / 1000.0)
}

fn stratified(document: &mut Document, results: &Results) {
    let rows = results
        .stratified
        .iter()
        .filter(|_| results.histories().count() > 1)
        .map(|(comparison, stratified)| {
            let pooled = &results.pooled.paired_overlap[comparison];
            let homogeneity = stratified
                .homogeneity_p_value
                .map_or(figures::UNDEFINED.to_owned(), p_value);
            vec![
                pooled.condition.clone(),
                decimal(stratified.odds_ratio, 2),
                p_value(pooled.test.p_value),
                p_value(stratified.cmh_p_value),
                homogeneity,
            ]
        });
    if document.section(
        "Stratified by project",
        &["Condition", "Odds", "Exact p", "CMH p", "Homogeneity p"],
        1,
        rows,
    ) {
        document.paragraph(
            "CMH approximates the exact test. A small homogeneity p says that the effect differs between projects.",
        );
    }
}

fn ensembles(document: &mut Document, results: &Results) {
    let all = results
        .scores()
        .flat_map(|(project, scores)| scores.ensembles.iter().map(move |it| (project, it)));
    let has_trials = !results.pooled.trials.is_empty();
    let rows = all.map(|(project, ensemble)| {
        let repeated = ensemble.repeated.as_ref().map(|it| {
            format!(
                "{} x {}: {}",
                it.members.len(),
                it.members[0],
                fraction(Some(&it.recall))
            )
        });
        let cells = [
            project.to_owned(),
            ensemble.members.join(" + "),
            fraction(Some(&ensemble.recall)),
        ];
        cells
            .into_iter()
            .chain(has_trials.then(|| repeated.unwrap_or(figures::UNDEFINED.to_owned())))
            .collect()
    });
    let header = [
        "Project",
        "Caught by any of",
        "Recall",
        "As many trials of one condition",
    ];
    if document.section("Ensembles", &header[..3 + usize::from(has_trials)], 2, rows) && !has_trials
    {
        document.paragraph("An ensemble also gains from mere repetition. To see how much, give a condition `trials`.");
    }
}

fn fraction(recall: Option<&Recall>) -> String {
    recall.map_or(figures::UNDEFINED.to_owned(), |recall| {
        share_within(recall.matches, recall.total, recall.interval)
    })
}

fn with_conditions<'a>(first: &'a str, scores: &'a Scores) -> Vec<&'a str> {
    [first]
        .into_iter()
        .chain(scores.conditions.iter().map(String::as_str))
        .collect()
}

fn categories(document: &mut Document, results: &Results) {
    let (pooled, is_one_project) = (&results.pooled, results.histories().count() == 1);
    let mut all: Vec<(&String, &Recall)> = pooled.per_category_recall.values().flatten().collect();
    all.retain(|(_, recall)| is_one_project || !recall.low_sample);
    all.sort_by_key(|(category, recall)| (std::cmp::Reverse(recall.total), *category));
    let categories: indexmap::IndexSet<&String> =
        all.into_iter().map(|(category, _)| category).collect();
    let rows = categories.into_iter().map(|category| {
        [category.clone()]
            .into_iter()
            .chain(
                pooled
                    .per_category_recall
                    .values()
                    .map(|by| fraction(by.get(category))),
            )
            .collect()
    });
    let heading = if is_one_project {
        "Recall by category"
    } else {
        "Recall by category, pooled, from 5 comments up"
    };
    document.section(heading, &with_conditions("Category", pooled), 1, rows);
}

fn author_kinds(document: &mut Document, results: &Results) {
    let by_kind = &results.pooled.recall_by_author_kind;
    if by_kind.values().any(|by| by.contains_key(&AuthorKind::Bot)) {
        let rows =
            [("people", AuthorKind::Human), ("bots", AuthorKind::Bot)].map(|(name, kind)| {
                [name.to_owned()]
                    .into_iter()
                    .chain(by_kind.values().map(|by| fraction(by.get(&kind))))
                    .collect()
            });
        document.section(
            "Recall by who wrote the reference comment",
            &with_conditions("Written by", &results.pooled),
            1,
            rows,
        );
    }
}

fn text_metrics(document: &mut Document, results: &Results) {
    let rows = by_condition(results, |scores, condition| {
        let (estimates, reachable) = (
            &scores.estimates[condition],
            &scores.reachable_recall[condition],
        );
        let reachable = share_within(
            reachable.matches_reachable,
            reachable.n_reachable,
            estimates.reachable_recall.interval,
        );
        [reachable]
            .into_iter()
            .chain([estimates.rouge_l, estimates.chrf, estimates.dice].map(|it| estimate(it, 3)))
            .collect()
    });
    document.section(
        "Other measures, with intervals",
        &[
            "Project",
            "Condition",
            "Reachable",
            "ROUGE-L",
            "chrF++",
            "Dice",
        ],
        2,
        rows,
    );

    let calibrated = results
        .pooled
        .threshold_calibration
        .values()
        .zip(figures::TEXT_METRICS);
    let rows = calibrated.filter_map(|(calibration, metric)| {
        let it = calibration.as_ref()?;
        let [threshold, kappa, auc] = [(it.threshold, 3), (it.kappa, 2), (it.auc, 2)]
            .map(|(value, places)| decimal(Some(value), places));
        Some(vec![
            metric.to_owned(),
            threshold,
            kappa,
            estimate(it.cross_validated_kappa, 2),
            auc,
            it.n_verdicts.to_string(),
        ])
    });
    let header = [
        "Metric",
        "Best threshold",
        "Kappa",
        "Cross-validated kappa",
        "AUC",
        "Verdicts",
    ];
    document.section("Text similarity in place of the judge", &header, 1, rows);
}
