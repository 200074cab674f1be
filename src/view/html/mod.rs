//! The report as one HTML file that loads nothing. Only the case explorer needs its script.

mod answer;
mod explorer;
mod lead;

use base64::prelude::{BASE64_STANDARD, Engine};
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

pub use self::answer::answer;
use super::figures::thousands;
use super::paper::Board;
use super::paper::exhibit::{Cell, Exhibit, Standing};
use super::paper::link::{Link, Show};
use super::plot::Medium;
use super::{notes, paper};
use crate::cores;
use crate::error::counted;
use crate::model::report::{GivenRules, Report, RulesContent, Unjudged};

const STYLES: [&str; 2] = [include_str!("page.css"), include_str!("explorer.css")];

/// Each imports only from those before it.
const MODULES: [&str; 7] = [
    include_str!("dom.js"),
    include_str!("view.js"),
    include_str!("filter.js"),
    include_str!("list.js"),
    include_str!("comments.js"),
    include_str!("case.js"),
    include_str!("explorer.js"),
];

/// A longer table is folded away under its plot.
const UNFOLDED_ROWS: usize = 8;
/// In a table whose rows have more characters, each interval goes below its figure.
const LINE_LENGTH: usize = 100;

pub fn page(report: &Report) -> String {
    let (scores, style) = (&report.results.pooled, STYLES.concat());
    let lines = MODULES
        .iter()
        .flat_map(|module| module.split_inclusive('\n'));
    let script: String = lines.filter(|line| !line.starts_with("import ")).collect();
    let (all, answer) = (
        report.results.projects.values().map(|it| &it.scores),
        answer(&report.results),
    );
    let sizes = [
        (
            all.clone().map(|it| it.n_reference_comments).sum::<usize>(),
            "reference comment",
        ),
        (all.clone().map(|it| it.n_cases).sum(), "case"),
        (all.map(|it| it.n_prs).sum(), "PR"),
    ];
    let sentence = |mut note: String| {
        let is_about_a_project = note
            .split([':', ','])
            .next()
            .is_some_and(|it| report.results.projects.contains_key(it));
        note.get_mut(..1)
            .filter(|_| !is_about_a_project)
            .into_iter()
            .for_each(str::make_ascii_uppercase);
        note + "."
    };
    let values = json!({
        "policy": policy(&style, &script),
        "style": style,
        "script": script,
        "projects": report.results.projects.keys().collect::<Vec<_>>(),
        "choices": explorer::choices(report),
        "sizes": sizes.map(|(size, noun)| counted(size, noun).replace(&size.to_string(), &thousands(size as u64))),
        "answer": answer,
        "boards": lead::summaries(&report.results, &answer),
        "has_scorecard": report.results.scorecards().next().is_some(),
        "grounds": answer::grounds(report),
        "comparisons": scores.comparisons.len(),
        "notes": report.notes.iter().cloned().chain(notes::of(&report.results)).map(sentence).collect::<Vec<_>>(),
        "failures": report.failures().map(ToString::to_string).collect::<Vec<_>>(),
        "failed_link": failed_cases(report).show(Show::Failed).to_string(),
        "exhibits": paper::exhibits(report).map(|it| exhibit(&it)).collect::<Value>(),
        "rules": report.rules.iter().map(|it| rules(report, it)).collect::<Value>(),
        "index": explorer::index(report),
        "details": cores::map(&report.cases, explorer::detail),
    });
    render(&values).expect("the built-in template fits its values") + "\n"
}

/// The explorer starts with each project's first judge, which need not be the one that failed.
fn failed_cases(report: &Report) -> Link {
    let has_failed = |judged: &[Result<_, Unjudged>]| {
        judged
            .iter()
            .any(|it| matches!(it, Err(Unjudged::Failed(_))))
    };
    let mut later = Board::all(&report.results)
        .filter(|it| it.scores.rows.iter().any(|it| !it.failed_cases.is_empty()));
    match later.next() {
        Some(board) if !report.cases.iter().any(|it| has_failed(&it.judged[0])) => {
            Link::default().judge(board.judge)
        }
        _ => Link::default(),
    }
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

/// Allows this style sheet and this script, and no way to turn a string into markup.
fn policy(style: &str, script: &str) -> String {
    let [style, script] = [style, script].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
    format!(
        "default-src 'none'; style-src 'sha256-{style}'; script-src 'sha256-{script}'; img-src data:; \
         base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )
}

fn exhibit(it: &Exhibit) -> Value {
    let plots = it
        .plot
        .iter()
        .flat_map(|plot| [Medium::Page, Medium::Phone].map(|to| plot.svg(&it.heading, to)));
    let length = |(name, cell): &(String, Cell)| {
        name.len()
            .max(cell.text.chars().chain(cell.aside.chars()).count())
    };
    let columns = it
        .columns()
        .iter()
        .map(|(name, cell)| json!({"name": name, "is_words": cell.is_words()}));
    let entry = match &it.standing {
        Standing::Section(entry) => Some(entry),
        Standing::Part | Standing::Folded => None,
    };
    // A leaderboard's table is what its readers came for.
    let is_long = it.rows.len() > UNFOLDED_ROWS
        && !it.name.starts_with("leaderboard")
        && !it.name.starts_with("scores");
    json!({
        "name": it.name,
        "entry": entry,
        "is_aside": matches!(it.standing, Standing::Folded),
        "heading": it.heading,
        "caption": it.caption(it.plot.is_some()),
        "plots": plots.collect::<String>(),
        "is_folded": it.plot.is_some() && is_long,
        "is_dense": it.rows.iter().any(|row| row.iter().map(length).sum::<usize>() > LINE_LENGTH),
        "columns": columns.collect::<Value>(),
        "rows": it.rows.iter().map(|row| row.iter().map(|(_, cell)| cell).collect()).collect::<Vec<Vec<_>>>(),
    })
}

fn rules(report: &Report, it: &GivenRules) -> Value {
    let count = report.results.projects[&it.project].rules.get(&it.name);
    let size = count.map(|count| counted(count.n_rules as usize, "rule"));
    let sources = count
        .and_then(|count| count.source_mr_count)
        .map(|prs| counted(prs as usize, "PR"));
    let (dimensions, file) = match &it.content {
        RulesContent::Snapshot(rules) => {
            let groups = rules.rules().chunk_by(|a, b| a.dimension == b.dimension);
            (
                groups
                    .map(|rules| json!({"name": rules[0].dimension, "rules": rules}))
                    .collect(),
                None,
            )
        }
        RulesContent::File(text) => (Vec::new(), Some(text)),
        RulesContent::NotAtHand => (Vec::new(), None),
    };
    json!({
        "project": it.project,
        "name": it.name,
        "size": size,
        "sources": sources,
        "is_at_hand": !matches!(it.content, RulesContent::NotAtHand),
        "dimensions": dimensions,
        "file": file,
    })
}
