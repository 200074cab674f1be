//! BM25 as Python's `BM25Okapi` defines it, for a handful of texts. Unlike Lucene's, it weighs a word that most
//! of them hold by a share of the mean weight.

use std::collections::BTreeMap;

const K1: f64 = 1.5;
const B: f64 = 0.75;
const EPSILON: f64 = 0.25;

/// The indexes of `texts`, with the best match first. Texts that tie keep their order.
pub fn okapi_order(texts: &[&str], query: &str) -> Vec<usize> {
    let scores = scores(texts, query);
    let mut order = Vec::from_iter(0..texts.len());
    order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
    order
}

/// Counts the words of a text, in lower case and with their punctuation deleted.
fn counts(text: &str) -> BTreeMap<String, f64> {
    let mut counts = BTreeMap::new();
    for word in text
        .to_lowercase()
        .replace(|c: char| c.is_ascii_punctuation(), "")
        .split_whitespace()
    {
        *counts.entry(word.to_owned()).or_default() += 1.0;
    }
    counts
}

fn scores(texts: &[&str], query: &str) -> Vec<f64> {
    let documents: Vec<_> = texts.iter().map(|text| counts(text)).collect();
    let size = texts.len() as f64;
    let mut holders: BTreeMap<&str, f64> = BTreeMap::new();
    for word in documents.iter().flat_map(BTreeMap::keys) {
        *holders.entry(word).or_default() += 1.0;
    }
    let idf = |holders: &f64| libm::log(size - holders + 0.5) - libm::log(holders + 0.5);
    let floor = EPSILON * holders.values().map(idf).sum::<f64>() / holders.len() as f64;
    let mean_length = documents.iter().flat_map(BTreeMap::values).sum::<f64>() / size;
    let query = counts(query);
    let score = |document: &BTreeMap<String, f64>| {
        let damping = K1 * (1.0 - B + B * document.values().sum::<f64>() / mean_length);
        let mut sum = 0.0;
        for (word, repeats) in &query {
            let Some(count) = document.get(word) else {
                continue;
            };
            let rarity = idf(&holders[word.as_str()]);
            let weight = if rarity >= 0.0 { rarity } else { floor };
            sum += repeats * weight * count * (K1 + 1.0) / (count + damping);
        }
        sum
    };
    documents.iter().map(score).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scores_are_those_of_rank_bm25() {
        let texts = [
            "def add_tax(net): return net",
            "Return the CART, the cart",
            "return",
            "import os",
            "",
        ];
        let query = "cart cart return +net unknown";
        for (ours, theirs) in scores(&texts, query).into_iter().zip([
            1.021860745707574,
            2.4826768688275695,
            0.31160227898540493,
            0.0,
            0.0,
        ]) {
            assert!((ours - theirs).abs() < 1e-12, "{ours} is not {theirs}");
        }
        assert_eq!(okapi_order(&texts, query), [1, 0, 2, 3, 4]);
        assert_eq!(okapi_order(&["", ""], query), [0, 1]);
    }
}
