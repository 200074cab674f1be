//! The PRs that the config takes out, for a paper to state. The page has them among its notes.

use super::exhibit::{Exhibit, cells};
use crate::model::report::Report;

/// `None` if nothing is excluded.
pub fn exhibit(report: &Report) -> Option<Exhibit> {
    let mut rows = Vec::new();
    for (project, metrics) in &report.results.projects {
        for (pr, reason) in &metrics.excluded {
            rows.push(cells!["Project" => project.as_str(), "PR" => pr.as_str(), "Reason" => reason.as_str()]);
        }
    }
    (!rows.is_empty()).then(|| {
        Exhibit::new(
            "excluded",
            "Excluded PRs",
            "These PRs are in no figure.",
            rows,
        )
    })
}
