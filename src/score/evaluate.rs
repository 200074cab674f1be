//! Stage 9: a project's metrics, from the files of the stages before it. It asks no model.

use serde::Deserialize;

use super::observations;
use super::observations::ObservedCase;
use super::{costs, leaderboard, marks, published, results, scorecard, scores};
use crate::backend::reply::ClaudeResult;
use crate::error::Result;
use crate::model::case::CaseId;
use crate::model::condition::{self, Condition};
use crate::model::evaluation::{ByName, Metrics, RuleCount, StepSpend};
use crate::model::metadata::Metadata;
use crate::model::rules::CategorySummary;
use crate::model::scorecard::Marks;
use crate::model::taxonomy::DIMENSIONS;
use crate::review::cases::Cases;
use crate::review::context;
use crate::stage::{Project, Snapshot};
use crate::view;
use crate::workspace::files::{Origin, Output};
use crate::workspace::layout::{self, Unit};

#[derive(Clone, Debug)]
pub struct Evaluation {
    pub project: String,
    pub metrics: Metrics,
    /// In the order of the lists by condition, under the first judge.
    pub conditions: Vec<Condition>,
    pub cases: Vec<ObservedCase>,
    /// The same under each other judge that gives verdicts.
    pub by_later_judges: Vec<Vec<ObservedCase>>,
    /// Behind the scorecard: by condition, and then by case.
    pub marks: Vec<Vec<Marks>>,
}

pub fn derive(project: &Project, cases: &Cases) -> Result<Evaluation> {
    let conditions = &project.config().conditions;
    let evaluation = measure(project, cases, conditions)?;
    let (unit, metrics) = (Unit::evaluation(), &evaluation.metrics);
    // Metrics from elsewhere describe reviews from elsewhere, and go when any of those do.
    let mut is_any_ours = false;
    for unit in conditions
        .iter()
        .flat_map(|condition| [Unit::reviews(condition), Unit::judgments(condition)])
    {
        is_any_ours |= project.files.origin(&unit)? == Origin::Ours;
    }
    let is_same_experiment =
        !conditions.iter().any(|it| it.is_imported) && project.exclusions().is_empty();
    if !is_any_ours && is_same_experiment && project.keeps(&unit)? {
        project
            .log()
            .failures
            .extend(metrics.failures.iter().cloned());
        if published::compare(project, cases, &evaluation)?
            .difference
            .is_some()
        {
            project.warn(format!(
                "the adopted {} does not follow from the verdicts; `relo verify` shows how",
                layout::METRICS
            ));
        }
        return Ok(evaluation);
    }
    let mut output = Output::default();
    output.json(layout::METRICS, metrics);
    let results = results::of(&[&evaluation]);
    output.text(
        layout::COMPARISON,
        view::results::full(&results, view::results::Reading::Corrected).markdown(),
    );
    let references = evaluation.cases.iter().flat_map(|case| &case.references);
    let metadata = Metadata::new("evaluate", project.name, metrics.failures.clone())
        .param("trial", project.is_trial())
        .output("total_comments", metrics.scores.n_reference_comments)
        .output(
            "complete_sets",
            references
                .filter(|it| it.outcomes.iter().all(Option::is_some))
                .count(),
        );
    project.finish(unit, output, &metadata);
    Ok(evaluation)
}

pub fn measure(project: &Project, cases: &Cases, conditions: &[Condition]) -> Result<Evaluation> {
    let (mut failures, mut adopted) = (Vec::new(), Vec::new());
    for unit in project.units(conditions) {
        match project.files.origin(&unit)? {
            Origin::Ours => failures.extend(
                project
                    .files
                    .json::<Metadata>(&unit.metadata)?
                    .unwrap_or_default()
                    .failures,
            ),
            Origin::Foreign => adopted.push(unit.name),
            Origin::Absent => {}
        }
    }
    let mut observed = vec![observations::observe(
        project,
        cases,
        conditions,
        &mut failures,
    )?];
    for judge in project
        .config()
        .judges
        .iter()
        .skip(1)
        .filter(|it| it.method().gives_verdicts())
    {
        let conditions: Vec<Condition> = conditions.iter().map(|it| it.judged_by(judge)).collect();
        observed.push(observations::observe(
            project,
            cases,
            &conditions,
            &mut failures,
        )?);
    }
    let (leaderboards, judge_agreement) = leaderboard::all(project, conditions, &observed)?;
    let marks = marks::of(project, conditions, &observed, &mut failures)?;
    let tools = conditions
        .iter()
        .filter(|it| it.is_imported)
        .map(|it| format!("review/{}", it.name()));
    adopted.extend(
        tools.chain(
            project
                .config()
                .judges
                .iter()
                .filter(|it| it.is_imported())
                .map(|it| format!("judge {}", it.name)),
        ),
    );
    let steps = costs::by_step(project, conditions, ClaudeResult::tokens)?;
    let all = StepSpend::joined(steps.values());
    let experiment = StepSpend::joined(
        ["review", "judge"]
            .iter()
            .filter_map(|step| steps.get(*step)),
    );
    let free = ["collect", "split", "evaluate"].map(|step| (step.to_owned(), Some(0.0)));
    let costs = steps
        .iter()
        .map(|(step, spend)| (step.clone(), spend.cost()))
        .chain(free)
        .chain([("grand_total".to_owned(), all.cost())]);
    let totals = [("grand_total", &experiment), ("all_steps", &all)];
    let tokens = steps
        .iter()
        .map(|(step, spend)| (step.as_str(), spend))
        .chain(totals)
        .map(|(step, spend)| (step.to_owned(), spend.tokens()));
    let metrics = Metrics {
        scores: scores::score(conditions, &observed[0].iter().collect::<Vec<_>>()),
        is_benchmark: project.is_benchmark(),
        leaderboards,
        judge_agreement,
        scorecard: scorecard::of(project, &cases.all, conditions, &marks)?,
        cut_cases: cut_cases(project, conditions)?,
        rules: rule_counts(project, conditions)?,
        costs: costs.collect(),
        known_cost_usd: all.known_cost(),
        tokens: tokens.collect(),
        failures,
        adopted,
        excluded: project.exclusions().reasons().clone(),
    };
    let (cases, conditions) = (observed.remove(0), conditions.to_vec());
    Ok(Evaluation {
        project: project.name.to_owned(),
        metrics,
        conditions,
        cases,
        by_later_judges: observed,
        marks,
    })
}

fn cut_cases(project: &Project, conditions: &[Condition]) -> Result<ByName<Vec<CaseId>>> {
    let mut all = ByName::new();
    for condition in conditions.iter().filter(|it| !it.is_imported) {
        let metadata = project
            .files
            .json::<Metadata>(&Unit::reviews(condition).metadata)?
            .unwrap_or_default();
        let cut = metadata
            .outputs
            .get(context::CUT_CASES)
            .and_then(|it| Vec::<CaseId>::deserialize(it).ok());
        all.extend(
            cut.filter(|cut| !cut.is_empty())
                .map(|cut| (condition.name().to_owned(), cut)),
        );
    }
    Ok(all)
}

pub fn rule_counts(project: &Project, conditions: &[Condition]) -> Result<ByName<RuleCount>> {
    #[derive(Deserialize)]
    struct Categorized {
        summary: Option<CategorySummary>,
    }
    let mut counts = ByName::new();
    for condition in &condition::snapshots(conditions) {
        let metadata = project
            .files
            .json::<Metadata>(&Unit::consolidation(condition).metadata)?
            .unwrap_or_default();
        let (n_rules, by_dimension) = match (
            project.snapshot(condition)?,
            metadata.count("consolidated_rules"),
        ) {
            (Snapshot::Learned(rules), _) => {
                let by_dimension = DIMENSIONS.iter().map(|dimension| {
                    (
                        dimension.name.to_owned(),
                        rules.within(dimension.name).count(),
                    )
                });
                (rules.rules().len() as u64, Some(by_dimension.collect()))
            }
            (_, Some(stated)) => (stated, None),
            (_, None) => continue,
        };
        let categorized = project
            .files
            .json::<Categorized>(&layout::categorized(condition.name(), ".json"))?;
        let count = RuleCount {
            n_rules,
            source_mr_count: metadata
                .params
                .get("source_mr_count")
                .and_then(|count| count.as_u64()),
            by_dimension,
            categories: categorized.and_then(|categorized| categorized.summary),
        };
        counts.insert(condition.name().to_owned(), count);
    }
    Ok(counts)
}
