//! One of several runs that share an experiment's calls between them.

use sha2::{Digest, Sha256};

use super::role::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    /// Shards are counted from 1. The number 0 marks the shard that makes the sequential calls.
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
        let Self { number, count } = if text == "auto" {
            let read = |name: &str| variable(name)?.trim().parse::<u64>().ok();
            Self::from_slurm(read).or_else(|| Self::from_kubernetes(read)).ok_or(
                "this is no Slurm array task, and no Kubernetes indexed job with JOB_COMPLETIONS set to its `completions`",
            )?
        } else {
            Self::from_fraction(text).ok_or("expected I/N, as in 1/4, auto or sequential")?
        };
        if (1..=count).contains(&number) {
            Ok(Self { number, count })
        } else {
            Err(format!(
                "there is no shard {number} of {count}: they count from 1"
            ))
        }
    }

    fn from_fraction(text: &str) -> Option<Self> {
        let (number, count) = text.split_once('/')?;
        Some(Self {
            number: number.parse().ok()?,
            count: count.parse().ok()?,
        })
    }

    /// The task IDs of a Slurm array can start at any number, and go up in any step.
    fn from_slurm(variable: impl Fn(&str) -> Option<u64>) -> Option<Self> {
        let id = variable("SLURM_ARRAY_TASK_ID")?;
        let first_id = variable("SLURM_ARRAY_TASK_MIN").unwrap_or(0);
        let step = variable("SLURM_ARRAY_TASK_STEP").unwrap_or(1);
        let index = id.checked_sub(first_id)?.checked_div(step)?;
        Some(Self {
            number: index.saturating_add(1),
            count: variable("SLURM_ARRAY_TASK_COUNT")?,
        })
    }

    fn from_kubernetes(variable: impl Fn(&str) -> Option<u64>) -> Option<Self> {
        let index = variable("JOB_COMPLETION_INDEX")?;
        Some(Self {
            number: index.saturating_add(1),
            count: variable("JOB_COMPLETIONS")?,
        })
    }

    /// Whether it makes any calls of this role.
    pub fn takes(&self, role: Role) -> bool {
        let is_sequential_role = matches!(role, Role::Consolidate | Role::Categorize);
        let is_sequential_shard = self.number == 0;
        is_sequential_role == is_sequential_shard
    }

    /// Whether it makes this role's calls about `item`, which is a PR or a case. That depends on a
    /// hash of the item's name, so adding other items to the experiment never moves it to another shard.
    pub fn owns(&self, role: Role, project: &str, item: &str) -> bool {
        if !self.takes(role) {
            return false;
        }
        let digest = Sha256::digest(format!("{project}/{item}"));
        let first_bytes = digest[..8].try_into().expect("the slice has 8 bytes");
        let owner = u64::from_be_bytes(first_bytes) % self.count + 1;
        // The sequential shard is number 0 of 1, and owns every item.
        owner == self.number.max(1)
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
