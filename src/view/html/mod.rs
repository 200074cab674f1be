//! The report as one HTML file that loads nothing. Only the case explorer needs its script.

mod answer;
mod explorer;
mod markdown;
mod opening;
mod spending;
mod summaries;

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::answer::answer;
use super::leaderboard::ProjectLeaderboard;
use super::link::{Link, Show};
use super::{disclosures, formats, notes, tables};
use crate::cores;
use crate::error::counted;
use crate::model::disclosure::Kind;
use crate::model::report::{GivenRules, Report, ReportedCase, RulesContent, Unjudged};
use crate::model::rules::Rule;

const STYLES: [&str; 2] = [include_str!("page.css"), include_str!("explorer.css")];

/// The modules are joined into one script, so each may import only from those before it.
const MODULES: [&str; 12] = [
    include_str!("dom.js"),
    include_str!("tables.js"),
    include_str!("markdown.js"),
    include_str!("view.js"),
    include_str!("filter.js"),
    include_str!("controls.js"),
    include_str!("status.js"),
    include_str!("list.js"),
    include_str!("verdicts.js"),
    include_str!("comments.js"),
    include_str!("case.js"),
    include_str!("explorer.js"),
];

pub fn page(report: &Report) -> String {
    let results = &report.results;
    let style = STYLES.concat();
    let script = script();
    let tables = tables::in_report(report);
    let values = json!({
        "policy": policy(&style, &script),
        "style": style,
        "script": script,
        "projects": results.projects.keys().collect::<Vec<_>>(),
        "choices": explorer::choices(report),
        "opening": opening::values(report),
        "answer": results.has_history().then(|| answer(results)),
        "budget": results.budget().map(|budget| budget.to_string()),
        "summaries": summaries::all(results),
        "has_scorecard": results.scorecards().next().is_some(),
        "grounds": answer::grounds(report),
        "comparisons": results.pooled.comparisons.len(),
        "disclosures": disclosures_by_kind(report),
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

/// The disclosures of one kind stand together, after a few plain words on what they mean.
fn disclosures_by_kind(report: &Report) -> Value {
    let mut by_kind: BTreeMap<Kind, Vec<String>> = BTreeMap::new();
    for disclosure in &report.disclosures {
        let own = by_kind.entry(disclosure.kind).or_default();
        own.push(disclosures::sentence(disclosure));
    }
    let gist = |kind| match kind {
        Kind::UnusedAnswers => "Some recorded answers are in no figure",
        Kind::RepeatedChange => "Some code is counted twice",
        Kind::LackingInputs => "Some inputs are missing",
        Kind::Exclusion => "The author left something out",
        Kind::Promotion => "Some reference comments came from an AI review",
        Kind::Take => "A step was asked again",
        Kind::NotChecked => "Some of this is taken on trust",
        Kind::Synthetic => "This is not real data",
    };
    let entry = |(kind, sentences): (Kind, Vec<String>)| {
        let text = as_sentences(report, sentences.into_iter()).join(" ");
        json!({"gist": gist(kind), "text": text})
    };
    by_kind.into_iter().map(entry).collect()
}

/// The notes that are not among the disclosures.
fn other_notes(report: &Report) -> impl Iterator<Item = String> {
    let of_results = notes::in_plain_words(&report.results);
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
                let linked = |rule| with_sources(report, &given.project, rule);
                let linked: Value = rules.iter().map(linked).collect();
                dimensions.push(json!({"name": rules[0].dimension, "rules": linked}));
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

fn with_sources(report: &Report, project: &str, rule: &Rule) -> Value {
    let source = |&number: &u64| json!({"number": number, "url": report.pr_url(project, number)});
    json!({
        "id": rule.distilled.id,
        "text": rule.text,
        "paths": rule.distilled.paths,
        "sources": rule.source_prs.iter().map(source).collect::<Value>(),
    })
}
