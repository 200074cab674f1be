//! The judged reviews that a judge's validation draws from, the audit of misses on the same line, and the saving of
//! any study.

mod judged;
mod same_line;
mod save;

pub use judged::{Judged, Judgments, require_verdicts};
pub use same_line::{SAME_LINE_AUDIT, same_line_audit};
pub use save::{save, save_study};
