//! Scores candidate texts against reference texts, which are prepared only once.

use std::sync::OnceLock;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::chrf::Chrf;
use super::dice::Dice;
use super::ngrams::LANES;
use super::rouge::RougeL;

/// The ROUGE-L F1 score of `candidate` against `reference`, from 0 to 1.
///
/// This is the score of `rouge-score` 0.1.2 with stemming. Tokens are the runs of ASCII letters
/// and digits in the lower-cased text, and those longer than three characters go through
/// [`porter_stem`](super::porter_stem). A text without a token scores 0, even against itself.
pub fn rouge_l(reference: &str, candidate: &str) -> f64 {
    Reference::new(reference).rouge_l(candidate)
}

/// The chrF++ score of `candidate` against `reference`, from 0 to 1.
///
/// This is the sentence score of `sacrebleu` 2.6.0, divided by 100: character n-grams up to 6,
/// word n-grams up to 2 and beta 2. Case matters, and so does the order of the arguments, because
/// recall weighs more than precision. A blank text scores 0.
pub fn chrf(reference: &str, candidate: &str) -> f64 {
    Reference::new(reference).chrf(candidate)
}

/// The Sørensen-Dice similarity of two texts, from 0 to 1: the share of their character bigrams that they have in
/// common, ignoring case and whitespace. A blank text scores 0.
pub fn dice(reference: &str, candidate: &str) -> f64 {
    Dice::new(&[reference]).scores(candidate)[0]
}

/// For each reference, its best ROUGE-L, chrF++ and Dice score among the candidates of each group. A candidate is read
/// once for several references.
pub(crate) fn best_scores(references: &[&str], groups: &[Vec<&str>]) -> Vec<Vec<[f64; 3]>> {
    let mut best = vec![vec![[0.0_f64; 3]; groups.len()]; references.len()];
    for (references, best) in references.chunks(LANES).zip(best.chunks_mut(LANES)) {
        let rouge_l = RougeL::new(references);
        let chrf = Chrf::new(references);
        let dice = Dice::new(references);
        for (group, candidates) in groups.iter().enumerate() {
            for candidate in candidates {
                let scores = [
                    rouge_l.scores(candidate),
                    chrf.scores(candidate),
                    dice.scores(candidate),
                ];
                for (lane, best) in best.iter_mut().enumerate() {
                    for (best, by_lane) in best[group].iter_mut().zip(&scores) {
                        *best = best.max(by_lane[lane]);
                    }
                }
            }
        }
    }
    best
}

/// The ROUGE-L and chrF++ scores of each pair of a reference and a candidate. In whatever order they come, a candidate
/// is read once for several references, which are prepared once for all the candidates that share them.
pub(crate) fn pair_scores(pairs: &[(&str, &str)]) -> Vec<[f64; 2]> {
    /// At most [`LANES`] pairs with the same candidate, by their indices.
    type Batch<'a> = &'a [usize];

    let mut by_candidate = IndexMap::<&str, Vec<usize>, RandomState>::default();
    for (index, (_, candidate)) in pairs.iter().enumerate() {
        by_candidate.entry(candidate).or_default().push(index);
    }
    let mut by_references = IndexMap::<Vec<&str>, Vec<Batch>, RandomState>::default();
    for indices in by_candidate.values_mut() {
        indices.sort_by_key(|&index| pairs[index].0);
        for batch in indices.chunks(LANES) {
            let references = batch.iter().map(|&index| pairs[index].0).collect();
            by_references.entry(references).or_default().push(batch);
        }
    }
    let mut scores = vec![[0.0; 2]; pairs.len()];
    for (references, batches) in by_references {
        let rouge_l = RougeL::new(&references);
        let chrf = Chrf::new(&references);
        for batch in batches {
            let (_, candidate) = pairs[batch[0]];
            let by_rouge_l = rouge_l.scores(candidate);
            let by_chrf = chrf.scores(candidate);
            for (lane, &index) in batch.iter().enumerate() {
                scores[index] = [by_rouge_l[lane], by_chrf[lane]];
            }
        }
    }
    scores
}

/// A text to score many candidates against. Each metric prepares it on first use.
#[derive(Debug, Clone)]
pub(crate) struct Reference {
    text: String,
    rouge_l: OnceLock<RougeL>,
    chrf: OnceLock<Chrf>,
}

impl Reference {
    pub(crate) fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            rouge_l: OnceLock::new(),
            chrf: OnceLock::new(),
        }
    }

    /// See [`rouge_l`].
    pub(crate) fn rouge_l(&self, candidate: &str) -> f64 {
        self.rouge_l
            .get_or_init(|| RougeL::new(&[&self.text]))
            .scores(candidate)[0]
    }

    /// See [`chrf`].
    pub(crate) fn chrf(&self, candidate: &str) -> f64 {
        self.chrf
            .get_or_init(|| Chrf::new(&[&self.text]))
            .scores(candidate)[0]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::metrics::seeded;

    const TEXT: &str = "([a-c .,]|\\PC|\\s){0,60}";

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn a_reused_reference_scores_like_a_fresh_one(text in TEXT, candidates in [TEXT; 3]) {
            let reference = Reference::new(&text);
            for candidate in &candidates {
                let scores = [reference.rouge_l(candidate), reference.chrf(candidate)];
                prop_assert_eq!(scores, [rouge_l(&text, candidate), chrf(&text, candidate)]);
                prop_assert!(scores.iter().all(|score| (0.0..=1.0).contains(score)));
            }
        }

        #[test]
        fn references_score_together_as_they_do_alone(references in [TEXT; 6], candidates in [TEXT; 2]) {
            let (references, [one, other]) = (references.each_ref().map(String::as_str), candidates.each_ref());
            let together = best_scores(&references, &[vec![one, other], vec![], vec![other]]);
            let alone = references.map(|reference| {
                let [one, other] = [one, other].map(|text| [rouge_l, chrf, dice].map(|metric| metric(reference, text)));
                vec![std::array::from_fn(|metric| one[metric].max(other[metric])), [0.0; 3], other]
            });
            prop_assert_eq!(together, alone);
        }

        #[test]
        fn pairs_score_together_as_they_do_alone(texts in [TEXT; 7], chosen in prop::collection::vec((0..7_usize, 0..3_usize), 0..20)) {
            let pairs = Vec::from_iter(chosen.iter().map(|&(one, other)| (&*texts[one], &*texts[other])));
            let alone = pairs.iter().map(|(one, other)| [rouge_l(one, other), chrf(one, other)]);
            prop_assert_eq!(pair_scores(&pairs), Vec::from_iter(alone));
        }

        #[test]
        fn a_text_with_a_token_matches_itself(text in TEXT) {
            let text = text + "x";
            prop_assert_eq!([rouge_l(&text, &text), chrf(&text, &text)], [1.0, 1.0]);
        }
    }
}
