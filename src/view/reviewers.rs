//! What each condition's reviewer was and what it was given, for a reader who has not seen the config.

use indexmap::{IndexMap, IndexSet};

use super::figures::amount;
use crate::config::RELAY;
use crate::model::condition::{BuiltIn, Condition, Rules};
use crate::model::context::{Context, Source};
use crate::model::evaluation::RuleCount;
use crate::model::report::{Report, Reviewer};

/// By the name of each set-up, a sentence or two on it. Projects may give one name to different set-ups.
pub fn descriptions(report: &Report) -> IndexMap<&str, String> {
    let names_each_model = common_model(report).is_none();
    let mut by_name: IndexMap<&str, Vec<(&str, &Reviewer)>> = IndexMap::new();
    for (project, design) in &report.designs {
        for reviewer in &design.reviewers {
            if reviewer.condition.trial() == 1 {
                let uses = by_name.entry(reviewer.condition.set_up()).or_default();
                uses.push((project, reviewer));
            }
        }
    }

    let mut descriptions = IndexMap::new();
    for (name, uses) in by_name {
        // Each project learns its own rules, so only one project's can be counted.
        let counts_rules = uses.len() == 1;
        let mut projects_by_text: IndexMap<String, Vec<&str>> = IndexMap::new();
        for (project, reviewer) in uses {
            let snapshot = reviewer.condition.snapshot();
            let counts = &report.results.projects[project].rules;
            let count = snapshot.and_then(|snapshot| counts.get(snapshot.name()));
            let mut text = describe(reviewer, count, counts_rules);
            if names_each_model && let Some(model) = model_of(reviewer) {
                text += &format!(" Written by {model}.");
            }
            projects_by_text.entry(text).or_default().push(project);
        }
        descriptions.insert(name, joined(projects_by_text));
    }
    descriptions
}

fn joined(projects_by_text: IndexMap<String, Vec<&str>>) -> String {
    if projects_by_text.len() == 1 {
        return projects_by_text.into_keys().collect();
    }
    let sentences: Vec<String> = projects_by_text
        .iter()
        .map(|(text, projects)| format!("In {}: {text}", projects.join(", ")))
        .collect();
    sentences.join(" ")
}

/// The model that wrote every review, apart from the tools' and the imported ones, if one did.
pub fn common_model(report: &Report) -> Option<&str> {
    let reviewers = report.designs.values().flat_map(|design| &design.reviewers);
    let models: IndexSet<&str> = reviewers.filter_map(model_of).collect();
    (models.len() == 1).then(|| models[0])
}

fn model_of(reviewer: &Reviewer) -> Option<&str> {
    if reviewer.is_tool || reviewer.condition.is_imported {
        return None;
    }
    match reviewer.answered_by.as_deref() {
        // The relay passes requests on as files, and does not learn who answers them.
        None | Some(RELAY) => Some("a model whose name is not recorded here"),
        named => named,
    }
}

fn describe(reviewer: &Reviewer, count: Option<&RuleCount>, counts_rules: bool) -> String {
    let condition = &reviewer.condition;
    if let Some(bot) = &condition.author {
        return format!("What {bot} wrote on the PRs at the time.");
    }
    if condition.is_imported {
        return "Reviews that were made elsewhere, and imported.".to_owned();
    }
    let is_supplied = condition.snapshot().is_some() && !condition.is_learned();
    if is_supplied && count.is_none() {
        return "What this reviewer was given is not recorded here.".to_owned();
    }
    let start = match (&reviewer.answered_by, condition.built_in) {
        (Some(tool), _) if reviewer.is_tool => format!("The tool {tool}"),
        _ if condition.prompt.is_some() => "Given a prompt of its own".to_owned(),
        (_, Some(BuiltIn::Thorough)) => "The control: told to be thorough".to_owned(),
        (_, Some(BuiltIn::Lore)) => "Told to be thorough".to_owned(),
        (_, None) => "Asked for a plain review".to_owned(),
    };
    let mut text = match rules(condition, count.filter(|_| counts_rules)) {
        Some(rules) => format!("{start}, with {rules}."),
        None if reviewer.is_tool || condition.prompt.is_some() => format!("{start}."),
        None => format!("{start}, with nothing from the project's past reviews."),
    };
    if let Some(files) = context_files(condition.context) {
        text += &format!(" Also shown {files}.");
    }
    text
}

fn rules(condition: &Condition, count: Option<&RuleCount>) -> Option<String> {
    let size = count.map_or("rules".to_owned(), |count| {
        amount(count.n_rules as usize, "rule")
    });
    let sources = match count.and_then(|count| count.source_mr_count) {
        Some(prs) => amount(prs as usize, "earlier PR"),
        None => "earlier PRs".to_owned(),
    };
    let words = match &condition.rules {
        Rules::None => return None,
        Rules::File(path) => {
            let name = path.file_name().unwrap_or_default();
            format!("the text of {}", name.to_string_lossy())
        }
        Rules::Snapshot(_) if condition.is_lore() => {
            format!("{size} learned from {sources}, and past comments on similar code")
        }
        Rules::Snapshot(_) if condition.is_learned() => format!("{size} learned from {sources}"),
        Rules::Snapshot(_) => format!("{size} that the study's author supplied"),
    };
    Some(words)
}

fn context_files(context: Context) -> Option<String> {
    let files = match context.source {
        Source::None => return None,
        Source::Oracle => "the changed files".to_owned(),
        Source::OracleMerged => "the changed files, and those that the PR changed later".to_owned(),
        Source::Bm25(count) | Source::Code(count) | Source::All(count) => {
            format!("up to {} of the repository", amount(count, "file"))
        }
    };
    let form = if context.is_skeleton {
        "outlines of "
    } else {
        ""
    };
    Some(format!("{form}{files} ({context})"))
}
