//! Scores candidate texts against reference texts, which are prepared only once.

use std::sync::OnceLock;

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
        fn a_text_with_a_token_matches_itself(text in TEXT) {
            let text = text + "x";
            prop_assert_eq!([rouge_l(&text, &text), chrf(&text, &text)], [1.0, 1.0]);
        }
    }
}
