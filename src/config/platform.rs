//! Where a project's PRs or cases come from.

/// Declares [`Platform`], its names and `Platform::ALL` from one list, so that no variant can be missing from `ALL`.
macro_rules! platforms {
    ($($variant:ident => $name:literal,)+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Platform {
            $($variant,)+
        }

        impl Platform {
            pub const ALL: [Self; [$($name),+].len()] = [$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }
    };
}

platforms! {
    GitHub => "github",
    GitLab => "gitlab",
    Gerrit => "gerrit",
    Imported => "imported",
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
    /// Reads a name in any letter case.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|platform| platform.name().eq_ignore_ascii_case(name))
    }

    pub fn case_source(self) -> CaseSource {
        match self {
            Self::GitHub | Self::GitLab | Self::Gerrit => CaseSource::History,
            Self::Imported => CaseSource::Imported,
        }
    }
}
