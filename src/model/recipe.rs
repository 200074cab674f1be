//! The versions of all that decides which requests are made. The `recipe` module says what that covers.
//!
//! The manual's page on upgrading lists what the second recipe changes. In finer detail, it also reads a reply whose
//! `content` is a list, and counts thinking that shows only in `total_tokens`. It fails an answer with an unknown
//! finish reason, and makes no further attempt after `output_limit` or a prompt that was too long. `strict_rule` and
//! consolidation compare text in any script.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Recipe {
    /// Released and frozen.
    One,
    /// What new workspaces get. Its requests are frozen, since a study rests on them.
    Two,
    /// Differs from the second in two templates. It has no number, so no config can name it.
    #[cfg(test)]
    Test,
}

impl Recipe {
    /// The highest number that [`Self::numbered`] knows.
    pub const NEWEST_NUMBER: u32 = 2;
    pub const NEWEST: Self = Self::Two;

    /// The recipe that a config names as `recipe: <number>`.
    pub fn numbered(number: u32) -> Option<Self> {
        match number {
            1 => Some(Self::One),
            2 => Some(Self::Two),
            _ => None,
        }
    }
}
