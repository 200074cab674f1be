//! Where a project's PRs or cases come from.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Platform {
    GitHub,
    GitLab,
    Gerrit,
    Imported,
}

/// How a project gets its cases. This is all that the stages after `collect` know of its platform.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CaseSource {
    /// They are cut from the repository's PRs, which also give the rules to learn.
    History,
    /// They come ready-made, as a benchmark's do.
    Imported,
}

impl Platform {
    pub const ALL: [Self; 4] = [Self::GitHub, Self::GitLab, Self::Gerrit, Self::Imported];

    /// Reads a name in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|platform| platform.name().eq_ignore_ascii_case(name))
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::GitHub => "github",
            Self::GitLab => "gitlab",
            Self::Gerrit => "gerrit",
            Self::Imported => "imported",
        }
    }

    pub fn case_source(self) -> CaseSource {
        match self {
            Self::GitHub | Self::GitLab | Self::Gerrit => CaseSource::History,
            Self::Imported => CaseSource::Imported,
        }
    }
}
