//! How one reference comment fared on the two sides of a comparison. This is the one definition of gained and lost.

use std::cmp::Ordering;

/// In how many of its trials one side caught a reference comment.
#[derive(Clone, Copy, Debug)]
pub struct Catches {
    pub caught: usize,
    pub trials: usize,
}

/// One reference comment that was judged in every trial of both sides.
#[derive(Clone, Copy, Debug)]
pub struct Paired {
    pub baseline: Catches,
    pub other: Catches,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    /// The other side caught it in a larger share of its trials than the baseline did.
    Gained,
    /// The other side caught it in a smaller share.
    Lost,
    /// Both sides caught it equally often.
    Both,
    Neither,
}

impl Paired {
    /// For two sides with one trial each.
    pub fn from_verdicts(baseline_caught: bool, other_caught: bool) -> Self {
        let once = |is_caught| Catches {
            caught: usize::from(is_caught),
            trials: 1,
        };
        Self {
            baseline: once(baseline_caught),
            other: once(other_caught),
        }
    }

    /// The other side's share of catches minus the baseline's. It is multiplied by both numbers of trials, so that it
    /// is a whole number.
    pub fn difference(self) -> i64 {
        let other = self.other.caught * self.baseline.trials;
        let baseline = self.baseline.caught * self.other.trials;
        other as i64 - baseline as i64
    }

    pub fn shift(self) -> Shift {
        match self.difference().cmp(&0) {
            Ordering::Greater => Shift::Gained,
            Ordering::Less => Shift::Lost,
            Ordering::Equal if self.baseline.caught > 0 => Shift::Both,
            Ordering::Equal => Shift::Neither,
        }
    }
}

/// How many comments shifted in each way.
#[derive(Clone, Copy, Debug, Default)]
pub struct ShiftCounts {
    pub gained: usize,
    pub lost: usize,
    pub both: usize,
    pub neither: usize,
}

impl ShiftCounts {
    pub fn add(&mut self, paired: Paired) {
        match paired.shift() {
            Shift::Gained => self.gained += 1,
            Shift::Lost => self.lost += 1,
            Shift::Both => self.both += 1,
            Shift::Neither => self.neither += 1,
        }
    }

    pub fn total(&self) -> usize {
        self.gained + self.lost + self.both + self.neither
    }
}
