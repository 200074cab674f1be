//! An export into a text in place of a file, for tests and fuzzing.

use super::file::File;
use super::{Content, Export, Target, hand_edits};
use crate::error::Result;
use crate::model::rules::RuleSet;
use crate::workspace::saved::Saved;

pub fn export_rules(target: Target, old: &str, rules: RuleSet) -> Result<String> {
    let export = Export {
        origin: "a/b".into(),
        content: &Content::Rules(rules),
        lintable: [].into(),
        is_cited: true,
        max_bytes: None,
        is_forced: false,
    };
    let mut saved = Saved::default();
    saved.text = old.to_owned();
    let file = File {
        path: "file".into(),
        targets: vec![target],
        saved,
        front_matter: String::new(),
        key: None,
    };
    let items = export.items(target == Target::Coderabbit)?;
    let mut drafts = export.fill(file, Vec::new(), &items)?;
    hand_edits::refuse(&drafts, export.content)?;
    Ok(drafts.remove(0).text)
}
