//! The entries of a `metadata.json` that other code reads back. The writer and the reader of an entry share its
//! constant, so they agree on its place, its name and its type.
//!
//! Each entry is read on its own, because an adopted file may lack some or hold something else under a name.

use std::marker::PhantomData;

use crate::model::case::CaseId;
use crate::model::finding_scope::OutOfScope;
use crate::model::judge::Method;

pub struct Entry<T> {
    pub(super) section: Section,
    pub(super) name: &'static str,
    value: PhantomData<T>,
}

#[derive(Clone, Copy)]
pub(super) enum Section {
    Params,
    Outputs,
    TopLevel,
}

impl<T> Entry<T> {
    const fn new(section: Section, name: &'static str) -> Self {
        Self {
            section,
            name,
            value: PhantomData,
        }
    }
}

/// Whether the collected or imported data is `public`.
pub const VISIBILITY: Entry<String> = Entry::new(Section::TopLevel, "visibility");
/// How many PRs a tuning stage went through.
pub const PR_COUNT: Entry<usize> = Entry::new(Section::Outputs, "total_mrs");

// The split.
pub const TUNING_PRS: Entry<usize> = Entry::new(Section::Outputs, "tuning_count");
pub const TEST_PRS: Entry<usize> = Entry::new(Section::Outputs, "test_count");
pub const TESTABLE_REVISIONS: Entry<usize> = Entry::new(Section::Outputs, "testable_revisions");
pub const CUTOFF: Entry<Option<String>> = Entry::new(Section::Outputs, "cutoff");

// Rule sets.
/// How many PRs the rules were learned from.
pub const SOURCE_PRS: Entry<usize> = Entry::new(Section::Params, "source_mr_count");
pub const CONSOLIDATED_RULES: Entry<usize> = Entry::new(Section::Outputs, "consolidated_rules");
pub const CATEGORIZED_RULES: Entry<usize> = Entry::new(Section::Outputs, "n_rules");

// Reviews and verdicts.
/// The reviewer's model, or else its agent.
pub const ANSWERED_BY: Entry<String> = Entry::new(Section::Params, "answered_by");
/// The hash of the rules that the reviews were made with.
pub const RULES_HASH: Entry<Option<String>> = Entry::new(Section::Params, "rules_sha256");
/// Only a context that has files is stated.
pub const CONTEXT: Entry<String> = Entry::new(Section::Params, "context");
pub const CONTEXT_LIMIT: Entry<usize> = Entry::new(Section::Params, "context_limit");
/// The cases whose context files did not all fit.
pub const CUT_CASES: Entry<Vec<CaseId>> = Entry::new(Section::Outputs, "cut_cases");
/// Only where a scope decides which findings count.
pub const OUT_OF_SCOPE: Entry<OutOfScope> = Entry::new(Section::Outputs, "out_of_scope");
/// Of a tool, the hash of the settings that say how its output is read.
pub const READING_HASH: Entry<String> = Entry::new(Section::Params, "reading_sha256");
/// Only a judge that asks no model states its method.
pub const JUDGE_METHOD: Entry<Method> = Entry::new(Section::Params, "method");
pub const REVISIONS_PROCESSED: Entry<usize> = Entry::new(Section::Outputs, "revisions_processed");
pub const REVISIONS_FAILED: Entry<usize> = Entry::new(Section::Outputs, "revisions_failed");

/// The agent and model that rated the validation sample.
pub const RATER: Entry<String> = Entry::new(Section::Params, "model_labelled_by");
/// How many reference comments the evaluation scored.
pub const REFERENCE_COMMENTS: Entry<usize> = Entry::new(Section::Outputs, "total_comments");
