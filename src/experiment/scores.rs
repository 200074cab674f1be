//! From observations to scores. The same arithmetic serves one project and the pool of all.

use std::collections::BTreeMap;

use super::observations::{Observed, ObservedCase, Outcome};
use crate::metrics;
use crate::model::condition::{Condition, GENERIC};
use crate::model::evaluation::{Counts, Ensemble, McNemar, Overlap, Reachable, Recall, Scores, Similarity};

/// With more conditions than this, only pairs and the whole set form ensembles.
const ALL_SUBSETS_UP_TO: usize = 8;

pub fn score(conditions: &[Condition], cases: &[&ObservedCase]) -> Scores {
    let names: Vec<String> = conditions.iter().map(|condition| condition.name().to_owned()).collect();
    let baseline = names.iter().position(|name| name == GENERIC).unwrap_or(0);
    let references: Vec<&Observed> = cases.iter().flat_map(|case| &case.references).collect();
    let mut scores = Scores {
        baseline: names.get(baseline).cloned().unwrap_or_default(),
        n_cases: cases.len(),
        n_reference_comments: references.len(),
        ensembles: subsets(names.len()).iter().map(|members| ensemble(&names, members, &references)).collect(),
        ..Scores::default()
    };
    for (at, name) in names.iter().enumerate() {
        let judged: Vec<(&Observed, Outcome)> =
            references.iter().filter_map(|it| Some((*it, it.outcomes[at]?))).collect();
        let recall = Recall::of(judged.iter().map(|(_, outcome)| outcome.is_caught));
        let reviews = cases.iter().filter_map(|case| case.ai_comments[at]);
        let counts = Counts {
            matches: recall.matches,
            total: recall.total,
            cases: reviews.clone().count(),
            failed_cases: cases.len() - reviews.clone().count(),
            ai_comments: reviews.sum(),
            same_line_no_match: judged.iter().filter(|(_, it)| !it.is_caught && it.has_comment_on_its_line).count(),
        };
        scores.judge_recall.insert(name.clone(), recall.recall);
        scores.counts.insert(name.clone(), counts);
        scores.reachable_recall.insert(name.clone(), reachable(&judged));
        scores.non_llm_metrics.insert(name.clone(), similarity(&judged));
        scores.per_category_recall.insert(name.clone(), recall_by(&judged, |it| it.category.clone()));
        scores.recall_by_author_kind.insert(name.clone(), recall_by(&judged, |it| it.author_kind));
    }
    let others = (0..names.len()).filter(|at| *at != baseline);
    let overlaps: Vec<Overlap> = others.map(|other| overlap(&names, baseline, other, &references)).collect();
    let adjusted = metrics::holm(&overlaps.iter().map(|overlap| overlap.test.p_value).collect::<Vec<_>>());
    for (mut overlap, adjusted) in overlaps.into_iter().zip(adjusted) {
        overlap.test.adjusted_p_value = adjusted;
        let name = format!("{}_vs_{}", overlap.baseline, overlap.condition);
        scores.mcnemar.insert(name.clone(), overlap.test.clone());
        scores.paired_overlap.insert(name, overlap);
    }
    Scores { conditions: names, ..scores }
}

fn reachable(judged: &[(&Observed, Outcome)]) -> Reachable {
    let kept = Recall::of(
        judged.iter().filter(|(it, _)| it.is_reachable != Some(false)).map(|(_, outcome)| outcome.is_caught),
    );
    Reachable {
        reachable_recall: kept.recall,
        n_reachable: kept.total,
        unreachable_excluded: judged.len() - kept.total,
        matches_reachable: kept.matches,
        n_unchecked: judged.iter().filter(|(it, _)| it.is_reachable.is_none()).count(),
    }
}

fn similarity(judged: &[(&Observed, Outcome)]) -> Similarity {
    let mean = |score: fn(&Outcome) -> f64| {
        (!judged.is_empty())
            .then(|| judged.iter().map(|(_, outcome)| score(outcome)).sum::<f64>() / judged.len() as f64)
    };
    Similarity {
        avg_rouge_l: mean(|it| it.rouge_l),
        avg_chrf: mean(|it| it.chrf),
        avg_dice: mean(|it| it.dice),
        n_comments: judged.len(),
    }
}

fn recall_by<K: Ord>(judged: &[(&Observed, Outcome)], key: impl Fn(&Observed) -> K) -> BTreeMap<K, Recall> {
    let mut groups: BTreeMap<K, Vec<bool>> = BTreeMap::new();
    for (reference, outcome) in judged {
        groups.entry(key(reference)).or_default().push(outcome.is_caught);
    }
    groups.into_iter().map(|(key, caught)| (key, Recall::of(caught))).collect()
}

/// Over the comments that both conditions were judged on.
fn overlap(names: &[String], baseline: usize, other: usize, references: &[&Observed]) -> Overlap {
    let pairs =
        references.iter().filter_map(|it| Some((it.outcomes[baseline]?.is_caught, it.outcomes[other]?.is_caught)));
    let count = |wanted| pairs.clone().filter(|pair| *pair == wanted).count();
    let (lost, gained, paired) = (count((true, false)) as u64, count((false, true)) as u64, pairs.clone().count());
    let p_value = metrics::mcnemar_exact(lost, gained);
    Overlap {
        baseline: names[baseline].clone(),
        condition: names[other].clone(),
        both: count((true, true)),
        neither: count((false, false)),
        test: McNemar {
            n_complete: paired,
            discordant_b: lost,
            discordant_c: gained,
            difference: (paired > 0).then(|| (gained as f64 - lost as f64) / paired as f64),
            p_value,
            odds_ratio: metrics::odds_ratio(lost, gained),
            adjusted_p_value: p_value,
        },
    }
}

/// The sets of two or more conditions, smallest first.
fn subsets(count: usize) -> Vec<Vec<usize>> {
    let mut subsets: Vec<Vec<usize>> = if count <= ALL_SUBSETS_UP_TO {
        (0..1_usize << count).map(|bits| (0..count).filter(|at| bits >> at & 1 == 1).collect()).collect()
    } else {
        (0..count).flat_map(|a| (a + 1..count).map(move |b| vec![a, b])).chain([(0..count).collect()]).collect()
    };
    subsets.retain(|members| members.len() > 1);
    subsets.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    subsets
}

fn ensemble(names: &[String], members: &[usize], references: &[&Observed]) -> Ensemble {
    let caught_by_any =
        |it: &&Observed| members.iter().try_fold(false, |any, at| Some(any | it.outcomes[*at]?.is_caught));
    Ensemble {
        members: members.iter().map(|at| names[*at].clone()).collect(),
        recall: Recall::of(references.iter().filter_map(caught_by_any)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::case::AuthorKind;

    /// One case for each comment. By condition: `+` caught, `-` missed, `?` failed. A last `x` is unreachable.
    fn scores(comments: &[&str]) -> Scores {
        let case = |marks: &&str| {
            let outcome = |mark| Outcome {
                is_caught: mark == '+',
                has_comment_on_its_line: false,
                rouge_l: 0.5,
                chrf: 0.0,
                dice: 0.0,
            };
            let outcomes: Vec<_> = marks.chars().take(2).map(|mark| (mark != '?').then(|| outcome(mark))).collect();
            let ai_comments = outcomes.iter().map(|outcome| outcome.map(|_| 2)).collect();
            let is_reachable = Some(!marks.ends_with('x'));
            ObservedCase {
                ai_comments,
                references: vec![Observed {
                    category: "c".into(),
                    author_kind: AuthorKind::Human,
                    is_reachable,
                    outcomes,
                }],
            }
        };
        let cases: Vec<_> = comments.iter().map(case).collect();
        let conditions = ["tuned_5", "generic"].map(|name| name.to_owned().try_into().unwrap());
        score(&conditions, &cases.iter().collect::<Vec<_>>())
    }

    #[test]
    fn a_failed_case_is_neither_a_miss_nor_half_of_a_pair() {
        let scores = scores(&["++", "+-", "+-", "-+", "--x", "?+"]);
        let (tuned, generic) = (&scores.counts["tuned_5"], &scores.counts["generic"]);
        assert_eq!((tuned.matches, tuned.total, tuned.failed_cases, tuned.ai_comments), (3, 5, 1, 10));
        assert_eq!((generic.matches, generic.total, generic.failed_cases), (3, 6, 0));
        let test = &scores.mcnemar["generic_vs_tuned_5"];
        assert_eq!((test.n_complete, test.discordant_b, test.discordant_c), (5, 1, 2));
        assert_eq!((test.odds_ratio, test.difference), (Some(2.0), Some(0.2)));
        assert_eq!((scores.ensembles[0].recall.matches, scores.ensembles[0].recall.total), (4, 5));
        assert_eq!(scores.reachable_recall["tuned_5"].reachable_recall, Some(0.75));
    }

    #[test]
    fn a_rate_of_nothing_is_undefined() {
        let scores = scores(&["?+"]);
        assert_eq!((scores.judge_recall["tuned_5"], scores.non_llm_metrics["tuned_5"].avg_rouge_l), (None, None));
        assert_eq!(scores.mcnemar["generic_vs_tuned_5"].difference, None);
    }

    #[test]
    fn ensembles_do_not_grow_without_bound() {
        assert_eq!(subsets(3), [vec![0, 1], vec![0, 2], vec![1, 2], vec![0, 1, 2]]);
        assert_eq!(subsets(70).len(), 70 * 69 / 2 + 1);
    }
}
