//! Draws from pools whose truth is known, to check the estimate and the intervals.

use rand_mt::Mt;

use super::{Cluster, Share, draw, inclusion, weighted};
use crate::metrics::cohen_kappa;

const DRAWS: u64 = 1000;

type Pool = Vec<Vec<(bool, bool)>>;

/// 300 reviews of 1 to 6 verdicts. Disagreement gathers in some reviews, the large ones above all, and
/// is `errors[0]` likely where the judge says no match and `errors[1]` where it says match.
fn pool(seed: u32, errors: [f64; 2]) -> Pool {
    let mut generator = Mt::new(seed);
    let mut chance =
        |probability: f64| f64::from(generator.next_u32()) / f64::from(u32::MAX) < probability;
    let review = |index: usize| {
        let size = [1, 1, 1, 2, 3, 6][index % 6];
        let hardness = if chance(if size > 2 { 0.4 } else { 0.15 }) {
            2.5
        } else {
            0.3
        };
        let verdict = |_| {
            let judge = chance(0.25);
            let error_rate = if judge { errors[1] } else { errors[0] };
            let is_disputed = chance(hardness * error_rate);
            (judge, judge != is_disputed)
        };
        (0..size).map(verdict).collect()
    };
    (0..300).map(review).collect()
}

fn sample(pool: &Pool, drawn: usize, seed: u64) -> Vec<Cluster> {
    let own = |review: usize, class| pool[review].iter().filter(|pair| pair.0 == class).count();
    let strata = [false, true].map(|class| {
        let mut reviews: Vec<usize> = (0..pool.len())
            .flat_map(|index| std::iter::repeat_n(index, own(index, class)))
            .collect();
        draw::shuffle(&mut reviews, 2 * seed + u64::from(class));
        (class, reviews)
    });
    let chosen: std::collections::BTreeSet<_> = strata
        .iter()
        .flat_map(|(_, reviews)| &reviews[..drawn])
        .collect();
    let shares = |index| {
        strata.iter().map(move |(class, all)| Share {
            own: own(index, *class),
            drawn,
            pool: all.len(),
        })
    };
    chosen
        .into_iter()
        .map(|index| Cluster {
            inclusion: inclusion(shares(*index)),
            pairs: pool[*index].clone(),
        })
        .collect()
}

#[test]
fn the_estimate_is_centred_and_the_intervals_cover() {
    for (seed, errors, drawn) in [
        (1, [0.05, 0.35], 27),
        (2, [0.2, 0.05], 27),
        (3, [0.03, 0.03], 27),
        (4, [0.1, 0.3], 9),
    ] {
        let pool = pool(seed, errors);
        let cell = |pair| {
            pool.iter()
                .flatten()
                .filter(|other| **other == pair)
                .count() as u64
        };
        let [a, b, c, d] = [(true, true), (true, false), (false, true), (false, false)].map(cell);
        let agreement = (a + d) as f64 / (a + b + c + d) as f64;
        let kappa = cohen_kappa(a, b, c, d).unwrap();

        let found: Vec<_> = (0..DRAWS)
            .map(|seed| weighted(&sample(&pool, drawn, seed)).unwrap())
            .collect();
        let mean = |figure: &dyn Fn(&super::Weighted) -> f64| {
            found.iter().map(figure).sum::<f64>() / DRAWS as f64
        };
        let covers = |[low, high]: [f64; 2], truth| f64::from((low..=high).contains(&truth));
        let bias = mean(&|estimate| estimate.agreement) - agreement;
        let coverage = [
            mean(&|estimate| covers(estimate.agreement_95, agreement)),
            mean(&|estimate| covers(estimate.kappa_95.unwrap(), kappa)),
        ];
        println!(
            "{errors:?}, {drawn} a stratum: agreement {agreement:.3}, bias {bias:+.4}, coverage {coverage:?}"
        );
        assert!(bias.abs() < 0.01, "{errors:?}: {bias}");
        assert!(
            coverage.iter().all(|rate| (0.93..0.998).contains(rate)),
            "{errors:?}: {coverage:?}"
        );
    }
}
