//! What a newcomer must know before any figure: who reviewed what, and how the reviews were checked.

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::spending;
use crate::config::RELAY;
use crate::model::case::AuthorKind;
use crate::model::condition::set_up_and_trial;
use crate::model::judge::{JudgeIdentity, Method};
use crate::model::report::Report;
use crate::view::conclusions::joined;
use crate::view::figures::amount;
use crate::view::leaderboard::ProjectLeaderboard;
use crate::view::reviewers;

pub fn values(report: &Report) -> Value {
    let results = &report.results;
    let reviewers = || report.designs.values().flat_map(|design| &design.reviewers);
    let full_list = ProjectLeaderboard::all(results).find(|board| !board.is_partial());
    json!({
        "projects": joined(&Vec::from_iter(results.projects.keys().map(String::as_str))),
        "subjects": subjects(report),
        // Nothing is known of what a reviewer from elsewhere saw.
        "is_blind": reviewers().all(|reviewer| reviewer.answered_by.is_some()),
        "model": reviewers::common_model(report),
        "has_other_reviewers": reviewers().any(|reviewer| reviewer.is_tool || reviewer.condition.is_imported),
        "conditions": conditions(report),
        "trial": later_trial(report),
        "judges": judges(report),
        "combined_score": full_list.map(|board| board.score_heading()),
        "cost": spending::sentences(report).join(" "),
    })
}

/// A sentence on the histories, and one on each benchmark. Synthetic histories are told apart from real ones.
fn subjects(report: &Report) -> Vec<String> {
    let mut sentences = Vec::new();
    for is_synthetic in [false, true] {
        let mut names: Vec<&str> = report.results.histories().map(|(name, _)| name).collect();
        names.retain(|name| report.is_synthetic(name) == is_synthetic);
        if !names.is_empty() {
            sentences.push(history_subject(report, &names));
        }
    }
    for (name, metrics) in &report.results.projects {
        if metrics.is_benchmark {
            let kind = if report.is_synthetic(name) {
                "synthetic benchmark"
            } else {
                "benchmark"
            };
            sentences.push(format!(
                "The {kind} {name} has {}, and lists {} that a review of them should make.",
                amount(metrics.scores.n_cases, "code change"),
                amount(metrics.scores.n_reference_comments, "comment"),
            ));
        }
    }
    sentences
}

fn history_subject(report: &Report, names: &[&str]) -> String {
    let scores = || {
        names
            .iter()
            .map(|name| &report.results.projects[*name].scores)
    };
    let changes = amount(scores().map(|scores| scores.n_cases).sum(), "code change");
    let prs = amount(scores().map(|scores| scores.n_prs).sum(), "pull request");
    let comments = scores().map(|scores| scores.n_reference_comments).sum();
    let comments = amount(comments, "comment");
    let projects = joined(names);
    let subject = format!("{changes} to {projects}, from {prs} (PRs)");
    if report.is_synthetic(names[0]) {
        return format!("{subject}, with {comments} of review. All of that is synthetic.");
    }
    let are_all_by_people = names
        .iter()
        .flat_map(|name| report.cases_of(name))
        .flat_map(|reported| &reported.case.references)
        .all(|reference| reference.author_kind == AuthorKind::Human);
    if are_all_by_people {
        format!(
            "{subject}. People had already reviewed them, and this report goes by {comments} of theirs."
        )
    } else {
        format!("{subject}. They have {comments} of review, not all by people.")
    }
}

/// Conditions of which the same is said, such as the tools of a benchmark, share an entry.
fn conditions(report: &Report) -> Value {
    let mut names_by_text: IndexMap<String, Vec<&str>> = IndexMap::new();
    for (name, text) in reviewers::descriptions(report) {
        names_by_text.entry(text).or_default().push(name);
    }
    names_by_text
        .iter()
        .map(|(text, names)| json!({"names": names.join(", "), "text": text}))
        .collect()
}

/// One name such as `generic@2`, for the page to explain.
fn later_trial(report: &Report) -> Option<Value> {
    let projects = report.results.projects.values();
    let mut names = projects.flat_map(|metrics| &metrics.scores.conditions);
    let name = names.find(|name| set_up_and_trial(name).1 > 1)?;
    Some(json!({"name": name, "set_up": set_up_and_trial(name).0}))
}

/// Each different judge. It is named, with its projects, as far as that tells it from the others.
fn judges(report: &Report) -> Value {
    let mut judged_projects: IndexMap<(&str, String), Vec<&str>> = IndexMap::new();
    for (project, design) in &report.designs {
        for judge in &design.judges {
            let name = if design.judges.len() > 1 {
                judge.name.as_str()
            } else {
                ""
            };
            let projects = judged_projects.entry((name, judging(judge))).or_default();
            projects.push(project);
        }
    }
    let mut judges = Vec::new();
    for ((name, text), projects) in judged_projects {
        let is_everywhere = projects.len() == report.designs.len();
        let label = match (name, is_everywhere) {
            (_, true) => name.to_owned(),
            ("", false) => format!("In {}", joined(&projects)),
            (_, false) => format!("{name}, in {}", joined(&projects)),
        };
        judges.push(json!({"label": label, "text": text}));
    }
    judges.into()
}

fn judging(judge: &JudgeIdentity) -> String {
    let mut model = "A model".to_owned();
    if let Some(name) = &judge.model
        && name != RELAY
    {
        model = format!("The model {name}");
    }
    match judge.method {
        Method::SameConcern => {
            format!("{model} decided whether an AI comment raises the same concern about the code.")
        }
        Method::SameIssue => format!(
            "{model} decided, from the texts alone, whether an AI comment names the same issue."
        ),
        Method::SamePlace => {
            format!("{model} decided whether an AI comment names the same issue at the same place.")
        }
        Method::Imported => "Its verdicts came with the benchmark.".to_owned(),
        Method::Rule => {
            "A fixed rule, SWE-CARE's, compared the comments' places and words.".to_owned()
        }
        Method::StrictRule => {
            "A stricter form of SWE-CARE's rule compared the comments' places and words.".to_owned()
        }
        Method::Rubric => {
            format!("{model} rated each review as a whole, without the reference comments.")
        }
    }
}
