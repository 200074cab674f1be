//! Checks adopted files against each other, and lists what cannot be checked.
//!
//! - A review or a verdict file must say what the `raw.json` beside it says.
//! - Each reference comment must have one verdict, at its place, that names AI comments which exist.
//! - `context.json` must hold the labelled PR's comments.
//! - No test PR may be a tuning PR or have an extraction.
//! - `metrics.json` must follow from the verdicts. Its token totals can be checked only with every `raw.json`.
//!
//! An adopted evaluation moves to `superseded/` once any review or verdict is new, a PR is excluded, or `evaluate`
//! writes a deleted `metrics.json` again.

use crate::backend::reply::ClaudeResult;
use crate::error::{Result, counted, shown};
use crate::model::case::Case;
use crate::model::condition::Condition;
use crate::model::disclosure::{Disclosure, Kind};
use crate::model::judging::Judging;
use crate::model::verdict::{self, Judgment};
use crate::recipe;
use crate::review;
use crate::review::cases::Cases;
use crate::review::saved_context::SavedContext;
use crate::score::costs::RawCall;
use crate::score::evaluate::Evaluation;
use crate::score::published;
use crate::stage::Project;
use crate::workspace::changes::unified_diff;
use crate::workspace::files::Origin;
use crate::workspace::json;
use crate::workspace::layout::{self, Unit};

#[derive(Debug, Default)]
pub struct Findings {
    /// Each is a unified diff or a line, and ends with a line end.
    pub differences: Vec<String>,
    pub checked: Vec<String>,
    pub not_checked: Vec<Disclosure>,
}

impl Findings {
    pub fn add(&mut self, other: Findings) {
        self.differences.extend(other.differences);
        self.checked.extend(other.checked);
        self.not_checked.extend(other.not_checked);
    }

    /// `name` is what the config's `reasons` calls it.
    pub fn did_not_check(&mut self, name: impl Into<String>, text: &str) {
        self.not_checked
            .push(Disclosure::new(Kind::NotChecked, name, text));
    }
}

/// How many adopted files of one kind there are, and how many could be compared with a raw answer.
#[derive(Default)]
struct Coverage {
    files: usize,
    with_raw: usize,
}

impl Coverage {
    fn count(&mut self, has_raw: bool) {
        self.files += 1;
        if has_raw {
            self.with_raw += 1;
        }
    }
}

struct Audit<'a> {
    project: &'a Project<'a>,
    findings: &'a mut Findings,
    reviews: Coverage,
    judgments: Coverage,
}

/// Checks everything but the metrics, which can be computed only once these checks pass.
pub fn inputs(project: &Project) -> Result<Findings> {
    let config = project.config();
    let name = project.name;
    let mut findings = Findings::default();
    let mut audit = Audit {
        project,
        findings: &mut findings,
        reviews: Coverage::default(),
        judgments: Coverage::default(),
    };
    let mut units = project.units(&config.conditions);
    units.push(Unit::ratings());
    let mut adopted = Vec::new();
    for unit in units {
        if project.is_adopted(&unit)? {
            adopted.push(unit.name);
        }
    }
    if adopted.contains(&Unit::split().name) {
        audit.split()?;
    }
    for condition in &config.conditions {
        if adopted.contains(&Unit::reviews(condition).name) {
            for case in &review::cases::cases(project)?.all {
                audit.review(condition, case)?;
            }
        }
    }
    for judging in config.under_every_judge(&config.conditions) {
        // Reviews that are derived here may not be written yet, and so are not there to compare with.
        let has_reviews = judging.condition.is_imported
            || project.files.origin(&Unit::reviews(judging.condition))? != Origin::Absent;
        if has_reviews && adopted.contains(&Unit::judgments(judging).name) {
            for case in &review::cases::cases(project)?.all {
                audit.judgment(judging, case)?;
            }
        }
    }
    let Audit {
        reviews, judgments, ..
    } = audit;
    if judgments.files > 0 {
        findings.checked.push(format!(
            "{name}: {} against the reviews and reference comments",
            counted(judgments.files, "verdict file")
        ));
    }
    for (coverage, noun, part) in [
        (reviews, "review", "reviews"),
        (judgments, "verdict file", "verdicts"),
    ] {
        if coverage.with_raw > 0 {
            findings.checked.push(format!(
                "{name}: {} against the raw answer",
                counted(coverage.with_raw, noun)
            ));
        }
        if coverage.files > coverage.with_raw {
            let files = counted(coverage.files - coverage.with_raw, noun);
            findings.did_not_check(
                format!("{name}/adopted/{part}"),
                &format!("{name}: {files} without a readable raw answer"),
            );
        }
    }
    // A raw answer is tied to no request, so even a unit that has them all is taken on trust.
    if !adopted.is_empty() {
        findings.did_not_check(
            format!("{name}/adopted/stages"),
            &format!(
                "{name}: adopted, so not derived again: {}",
                adopted.join(", ")
            ),
        );
    }
    Ok(findings)
}

/// Compares an adopted `metrics.json` with what the verdicts give.
pub fn metrics(
    project: &Project,
    cases: &Cases,
    evaluation: &Evaluation,
    findings: &mut Findings,
) -> Result<()> {
    let comparison = published::compare(project, cases, evaluation)?;
    findings.differences.extend(comparison.difference);
    findings.checked.push(format!(
        "{}: the adopted metrics.json, computed again by the original's definitions",
        project.name
    ));
    if !comparison.unchecked.is_empty() {
        let fields = comparison.unchecked.join(", ");
        let name = project.name;
        findings.did_not_check(
            format!("{name}/adopted/metrics"),
            &format!("{name}: in metrics.json, what these files do not determine: {fields}"),
        );
    }
    Ok(())
}

impl Audit<'_> {
    fn differs(&mut self, path: &str, problem: impl std::fmt::Display) {
        self.findings.differences.push(format!(
            "{}: {problem}\n",
            shown(&self.project.files.path(path))
        ));
    }

    fn split(&mut self) -> Result<()> {
        let project = self.project;
        let tuning = project.split_list(layout::TUNING_LIST)?;
        let test = project.split_list(layout::TEST_LIST)?;
        let extractions = project.files.list(layout::EXTRACTION)?;
        for number in &test {
            if tuning.contains(number) {
                self.differs(
                    layout::TUNING_LIST,
                    format!("PR {number} is also a test PR"),
                );
            }
            let extraction = layout::pull_request(layout::EXTRACTION, *number);
            if extractions.contains(&extraction) {
                self.differs(&extraction, "rules were extracted from a test PR");
            }
        }
        for revision in project.testable_revisions()? {
            if !test.contains(&revision.pr_number) {
                self.differs(
                    layout::TESTABLE_REVISIONS,
                    format!("PR {} is not a test PR", revision.pr_number),
                );
            }
        }
        self.findings.checked.push(format!(
            "{}: no test PR is among the tuning PRs or the extractions",
            project.name
        ));
        Ok(())
    }

    fn review(&mut self, condition: &Condition, case: &Case) -> Result<()> {
        let path = |file| layout::case_file(layout::REVIEWS, condition, &case.id, file);
        self.context(&path(layout::CONTEXT), case)?;
        if review::stored(self.project, condition, case)?.is_none() {
            return Ok(());
        }
        // Both sides go through our parser, which sets aside the numbering that was added later.
        let comments = |text: &str| {
            recipe::review::reply::read(text)
                .map(|reply| json::pretty(&(reply.inline_comments, reply.general_comments)))
        };
        let has_raw = self.against_raw(&path(layout::REVIEW), &path(layout::RAW), comments)?;
        self.reviews.count(has_raw);
        Ok(())
    }

    fn judgment(&mut self, judging: Judging, case: &Case) -> Result<()> {
        let path = |file| layout::judgment_file(judging, &case.id, file);
        let verdicts = path(layout::VERDICTS);
        let Some(judgment) = self.project.files.json::<Judgment>(&verdicts)? else {
            return Ok(());
        };
        let Some(review) = review::stored(self.project, judging.condition, case)? else {
            self.differs(&verdicts, "the review that it judged is missing");
            return Ok(());
        };
        if let Err(problem) = verdict::check(&judgment.verdicts, &case.references, &review) {
            self.differs(&verdicts, problem);
        }
        let read = |text: &str| {
            recipe::verdicts::read(text, &case.references, &review)
                .map(|verdicts| json::pretty(&verdicts))
        };
        let has_raw = self.against_raw(&verdicts, &path(layout::RAW), read)?;
        self.judgments.count(has_raw);
        Ok(())
    }

    fn context(&mut self, path: &str, case: &Case) -> Result<()> {
        let context = self.project.files.json::<SavedContext>(path)?;
        if context.is_some_and(|context| !context.has_references_of(case)) {
            self.differs(path, "its human comments are not those of the labelled PR");
        }
        Ok(())
    }

    /// Compares a parsed file with its raw answer. Returns whether there was a readable raw answer.
    fn against_raw(
        &mut self,
        parsed: &str,
        raw: &str,
        read: impl Fn(&str) -> Result<String, String>,
    ) -> Result<bool> {
        let files = &self.project.files;
        let Some(call) = files.json::<RawCall>(raw)? else {
            return Ok(false);
        };
        let reply = match ClaudeResult::find(&call.raw_output) {
            Some(result) => result.text(),
            None => Ok(call.raw_output.clone()),
        };
        let Some(answered) = reply.ok().and_then(|reply| read(&reply).ok()) else {
            return Ok(false);
        };
        match read(&files.text(parsed)?.unwrap_or_default()) {
            Ok(stored) => self.findings.differences.extend(unified_diff(
                &shown(&files.path(parsed)),
                &stored,
                &answered,
            )),
            Err(_) => self.differs(parsed, "it is not what its raw answer says"),
        }
        if files
            .json::<RawCall>(parsed)?
            .is_some_and(|stated| stated.cost_usd != call.cost_usd)
        {
            self.differs(parsed, "its cost is not that of its raw answer");
        }
        Ok(true)
    }
}
