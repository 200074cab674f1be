//! One of several runs that share an experiment's calls between them.

use sha2::{Digest, Sha256};

use super::role::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// From 1. Shard 0 is the one that makes the sequential calls.
    pub number: u64,
    pub count: u64,
}

impl Shard {
    /// Reads `I/N` or `sequential`, or for `auto` a scheduler's variables.
    pub fn parse(text: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self, String> {
        if text == "sequential" {
            return Ok(Self {
                number: 0,
                count: 1,
            });
        }
        let number = |name: &str| variable(name)?.trim().parse::<u64>().ok();
        let slurm = || {
            let from_first = number("SLURM_ARRAY_TASK_ID")?
                .checked_sub(number("SLURM_ARRAY_TASK_MIN").unwrap_or(0))?;
            Some((
                from_first.checked_div(number("SLURM_ARRAY_TASK_STEP").unwrap_or(1))?,
                number("SLURM_ARRAY_TASK_COUNT")?,
            ))
        };
        let (number, count) = if text == "auto" {
            let (index, count) = slurm().or_else(|| number("JOB_COMPLETION_INDEX").zip(number("JOB_COMPLETIONS"))).ok_or(
                "this is no Slurm array task, and no Kubernetes indexed job with JOB_COMPLETIONS set to its `completions`",
            )?;
            (index.saturating_add(1), count)
        } else {
            let parts = text
                .split_once('/')
                .and_then(|(number, count)| number.parse().ok().zip(count.parse().ok()));
            parts.ok_or("expected I/N, as in 1/4, auto or sequential")?
        };
        if (1..=count).contains(&number) {
            Ok(Self { number, count })
        } else {
            Err(format!(
                "there is no shard {number} of {count}: they count from 1"
            ))
        }
    }

    /// Whether it makes any calls of this role.
    pub fn takes(&self, role: Role) -> bool {
        matches!(role, Role::Consolidate | Role::Categorize) == (self.number == 0)
    }

    /// A PR's or a case's calls all go to one shard, whatever else the experiment holds.
    pub fn owns(&self, role: Role, project: &str, item: &str) -> bool {
        let hash = Sha256::digest(format!("{project}/{item}"))
            .iter()
            .take(8)
            .fold(0, |sum, byte| sum << 8 | u64::from(*byte));
        self.takes(role) && hash % self.count + 1 == self.number.max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn auto(variables: &[(&str, &str)]) -> Option<(u64, u64)> {
        let variable = |name: &str| {
            variables
                .iter()
                .find(|(known, _)| name.ends_with(known))
                .map(|(_, value)| (*value).to_owned())
        };
        Shard::parse("auto", variable)
            .ok()
            .map(|shard| (shard.number, shard.count))
    }

    #[test]
    fn schedulers_count_from_wherever_they_like() {
        assert_eq!(
            auto(&[("TASK_ID", "0"), ("TASK_MIN", "0"), ("TASK_COUNT", "4")]),
            Some((1, 4))
        );
        assert_eq!(
            auto(&[
                ("TASK_ID", "7"),
                ("TASK_MIN", "1"),
                ("TASK_STEP", "2"),
                ("TASK_COUNT", "4")
            ]),
            Some((4, 4))
        );
        assert_eq!(
            auto(&[("JOB_COMPLETION_INDEX", "2"), ("JOB_COMPLETIONS", "3")]),
            Some((3, 3))
        );
        assert_eq!(auto(&[("JOB_COMPLETION_INDEX", "2")]), None);
        for text in ["0/4", "5/4", "1/0", "2"] {
            assert!(Shard::parse(text, |_| None).is_err(), "{text}");
        }
    }
}
