//! The tails of the normal distribution in plain arithmetic, because `exp` and `erfc` differ in
//! their last bits from one platform's library to the next.

use std::f64::consts::{E, FRAC_2_SQRT_PI};

/// The chance that a standard normal variable is at least as far from 0 as `z`.
pub(super) fn two_sided_p(z: f64) -> f64 {
    // This is erfc(x), by Abramowitz and Stegun 7.1.6 near 0 and 7.1.14 further out.
    let square = z * z / 2.0;
    let x = square.sqrt();
    let density = FRAC_2_SQRT_PI * exp_of_minus(square);
    if x < 1.5 {
        let series = (1..=40)
            .rev()
            .fold(1.0, |rest, k| 1.0 + rest * square / (f64::from(k) + 0.5));
        1.0 - density * x * series
    } else {
        let fraction = (1..=120)
            .rev()
            .fold(x, |rest, k| x + f64::from(k) / 2.0 / rest);
        density / (2.0 * fraction)
    }
}

/// e to the power of `-x`, for `x` of 0 or more.
fn exp_of_minus(x: f64) -> f64 {
    const UNDERFLOW: f64 = 746.0;
    if x >= UNDERFLOW {
        return 0.0;
    }
    let taylor = (1..=20)
        .rev()
        .fold(1.0, |rest, k| 1.0 + rest * x.fract() / f64::from(k));
    (0..x as u32).fold(1.0 / taylor, |power, _| power / E)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::metrics::assert_close;

    #[test]
    fn tails_are_those_of_scipy() {
        for (z, expected) in [
            (0.0, 1.0),
            (0.5, 0.6170750774519738),
            (-1.0, 0.31731050786291415),
            (2.12, 0.034006045295265575),
            (2.13, 0.03317161336721002),
            (5.0, 5.733031437583866e-07),
            (20.0, 5.507248237212311e-89),
            (37.0, 1.1451142445047853e-299),
            (1000000000.0, 0.0),
        ] {
            assert_close(two_sided_p(z), expected);
        }
    }
}
