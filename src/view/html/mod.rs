//! The report as one HTML file that loads nothing. Only the case explorer needs its script.

mod answer;
mod explorer;
mod summaries;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::answer::answer;
use super::figures::thousands;
use super::leaderboard::ProjectLeaderboard;
use super::link::{Link, Show};
use super::{disclosures, formats, notes, tables};
use crate::cores;
use crate::error::counted;
use crate::model::evaluation::Scores;
use crate::model::report::{GivenRules, Report, ReportedCase, RulesContent, Unjudged};
use crate::model::results::Results;

const STYLES: [&str; 2] = [include_str!("page.css"), include_str!("explorer.css")];

/// The modules are joined into one script, so each may import only from those before it.
const MODULES: [&str; 7] = [
    include_str!("dom.js"),
    include_str!("view.js"),
    include_str!("filter.js"),
    include_str!("list.js"),
    include_str!("comments.js"),
    include_str!("case.js"),
    include_str!("explorer.js"),
];

pub fn page(report: &Report) -> String {
    let results = &report.results;
    let style = STYLES.concat();
    let script = script();
    let answer = answer(results);
    let tables = tables::in_report(report);
    let values = json!({
        "policy": policy(&style, &script),
        "style": style,
        "script": script,
        "projects": results.projects.keys().collect::<Vec<_>>(),
        "choices": explorer::choices(report),
        "sizes": {
            "comments": total(results, |scores| scores.n_reference_comments, "reference comment"),
            "cases": total(results, |scores| scores.n_cases, "case"),
            "prs": total(results, |scores| scores.n_prs, "PR"),
        },
        "answer": answer,
        "budget": results.budget().map(|budget| budget.to_string()),
        "summaries": summaries::all(results, &answer),
        "has_scorecard": results.scorecards().next().is_some(),
        "grounds": answer::grounds(report),
        "comparisons": results.pooled.comparisons.len(),
        "disclosures": as_sentences(report, report.disclosures.iter().map(disclosures::sentence)),
        "notes": as_sentences(report, other_notes(report)),
        "failures": report.failures().map(ToString::to_string).collect::<Vec<_>>(),
        "failed_link": link_to_failed_cases(report).to_string(),
        "sections": tables.iter().map(formats::html::section).collect::<Vec<_>>(),
        "rule_sets": report.rules.iter().map(|given| rule_set(report, given)).collect::<Value>(),
        "index": explorer::index(report),
        "details": cores::map(&report.cases, explorer::detail),
    });
    render(&values).expect("the built-in template fits its values") + "\n"
}

fn script() -> String {
    MODULES
        .iter()
        .flat_map(|module| module.split_inclusive('\n'))
        .filter(|line| !line.starts_with("import "))
        .collect()
}

/// The sum over all projects, with its noun: `1,100 cases`.
fn total(results: &Results, size: fn(&Scores) -> usize, noun: &str) -> String {
    let sum: usize = results
        .projects
        .values()
        .map(|metrics| size(&metrics.scores))
        .sum();
    counted(sum, noun).replace(&sum.to_string(), &thousands(sum as u64))
}

/// The notes that are not among the disclosures.
fn other_notes(report: &Report) -> impl Iterator<Item = String> {
    let of_results = notes::besides_disclosures(&report.results);
    report.notes.iter().cloned().chain(of_results)
}

/// Each note gets a capital and a full stop. One that starts with a project's name keeps the case of that name.
fn as_sentences(report: &Report, notes: impl Iterator<Item = String>) -> Vec<String> {
    let mut notes: Vec<String> = notes.collect();
    for note in &mut notes {
        let opening = note.split([':', ',']).next().unwrap_or_default();
        if !report.results.projects.contains_key(opening)
            && let Some(initial) = note.get_mut(..1)
        {
            initial.make_ascii_uppercase();
        }
        if !note.ends_with(['.', '!', '?']) {
            note.push('.');
        }
    }
    notes
}

/// The explorer starts with each project's first judge. If only another judge failed, the link must choose that one.
fn link_to_failed_cases(report: &Report) -> Link {
    let failed_under_first_judge = |reported: &ReportedCase| {
        reported.judged[0]
            .iter()
            .any(|judged| matches!(judged, Err(Unjudged::Failed(_))))
    };
    let has_failures = |leaderboard: &ProjectLeaderboard| {
        leaderboard
            .scores
            .rows
            .iter()
            .any(|row| !row.failed_cases.is_empty())
    };
    let mut link = Link::default();
    if let Some(leaderboard) = ProjectLeaderboard::all(&report.results).find(has_failures)
        && !report.cases.iter().any(failed_under_first_judge)
    {
        link = link.judge(leaderboard.judge);
    }
    link.show(Show::Failed)
}

/// The template's name turns on HTML escaping.
fn render(values: &Value) -> Result<String, minijinja::Error> {
    let mut environment = Environment::new();
    environment.set_syntax(
        SyntaxConfig::builder()
            .trim_blocks(true)
            .lstrip_blocks(true)
            .build()?,
    );
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.render_named_str("page.html", include_str!("page.html.jinja"), Serde(values))
}

/// The content security policy allows only this style sheet and this script, and forbids turning a string into markup.
fn policy(style: &str, script: &str) -> String {
    let style = BASE64_STANDARD.encode(Sha256::digest(style));
    let script = BASE64_STANDARD.encode(Sha256::digest(script));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; img-src data:; \
         base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
}

fn rule_set(report: &Report, given: &GivenRules) -> Value {
    let count = report.results.projects[&given.project]
        .rules
        .get(&given.name);
    let size = count.map(|count| counted(count.n_rules as usize, "rule"));
    let sources = count
        .and_then(|count| count.source_mr_count)
        .map(|prs| counted(prs as usize, "PR"));
    let mut dimensions = Vec::new();
    let mut file = None;
    match &given.content {
        RulesContent::Snapshot(snapshot) => {
            for rules in snapshot
                .rules()
                .chunk_by(|first, second| first.dimension == second.dimension)
            {
                dimensions.push(json!({"name": rules[0].dimension, "rules": rules}));
            }
        }
        RulesContent::File(text) => file = Some(text),
        RulesContent::NotAtHand => {}
    }
    json!({
        "project": given.project,
        "name": given.name,
        "size": size,
        "sources": sources,
        "is_at_hand": !matches!(given.content, RulesContent::NotAtHand),
        "dimensions": dimensions,
        "file": file,
    })
}
