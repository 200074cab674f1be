//! Links into the page's case explorer. `html/filter.js` reads them.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::miss_reason::MissReason;

const ENCODED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'_')
    .remove(b'-')
    .remove(b'.')
    .remove(b',')
    .remove(b'@');

/// What became of a comment or of a case.
#[derive(Clone, Copy)]
pub enum Show {
    Caught,
    Missed,
    Gained,
    Lost,
    /// Gained or lost.
    Changed,
    /// Caught by some of the conditions, and missed by others.
    Varied,
    /// Caught under one judge, and missed under another.
    Disputed,
    /// Caught under the link's judge, and missed under its other judge.
    OneJudge,
    /// AI comments that matched nothing.
    Unmatched,
    Silent,
    NotRun,
    Failed,
}

#[derive(Clone, Default)]
pub struct Link {
    /// Each is `name=value`, with the value encoded.
    parameters: Vec<String>,
}

impl Link {
    /// To the comments of a project or of the pool under these conditions. With several, a catch by any counts.
    pub fn to(project: &str, conditions: &[impl AsRef<str>]) -> Self {
        let conditions: Vec<&str> = conditions.iter().map(AsRef::as_ref).collect();
        Self::within(project).with("condition", &conditions.join(","))
    }

    /// To all the comments of a project or of the pool.
    pub fn within(project: &str) -> Self {
        Self::default().with("project", project)
    }

    pub fn judge(&self, judge: &str) -> Self {
        self.with("judge", judge)
    }

    /// The judge whose verdicts are set against those of [`Self::judge`].
    pub fn other_judge(&self, judge: &str) -> Self {
        self.with("other-judge", judge)
    }

    /// A severity in lower case, or `not-low`.
    pub fn severity(&self, severity: &str) -> Self {
        self.with("severity", severity)
    }

    pub fn label(&self, facet: &str, value: &str) -> Self {
        self.with("label", &format!("{facet}: {value}"))
    }

    pub fn category(&self, category: &str) -> Self {
        self.with("category", category)
    }

    pub fn why(&self, reason: MissReason) -> Self {
        self.with("why", reason.name())
    }

    pub fn show(&self, show: Show) -> Self {
        let name = match show {
            Show::Caught => "caught",
            Show::Missed => "missed",
            Show::Gained => "gained",
            Show::Lost => "lost",
            Show::Changed => "changed",
            Show::Varied => "varied",
            Show::Disputed => "disputed",
            Show::OneJudge => "one-judge",
            Show::Unmatched => "unmatched",
            Show::Silent => "silent",
            Show::NotRun => "not-run",
            Show::Failed => "failed",
        };
        self.with("show", name)
    }

    /// A later value takes the place of an earlier one.
    fn with(&self, name: &str, value: &str) -> Self {
        let prefix = format!("{name}=");
        let mut parameters = self.parameters.clone();
        parameters.retain(|parameter| !parameter.starts_with(&prefix));
        parameters.push(format!("{prefix}{}", utf8_percent_encode(value, ENCODED)));
        Self { parameters }
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#cases?{}", self.parameters.join("&"))
    }
}
