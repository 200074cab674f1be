//! The versions of all that decides which requests are made. The `recipe` module says what that covers.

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
