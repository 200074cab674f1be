//! A scorecard's tables: the ranking, by model and setting, by evaluator, and by each label of the cases.

use indexmap::IndexSet;

use super::exhibit::{Cell, Cells, Exhibit, Standing, cells};
use super::link::Link;
use crate::error::counted;
use crate::model::estimate::Estimate;
use crate::model::imported::DESCRIBED_BY;
use crate::model::results::Results;
use crate::model::scorecard::{Average, Row, SCORE, Scorecard};
use crate::view::plot::{self, Figure, Intervals, Mark, Plot, Unit};

const UNIT: Unit = Unit::Plain(3);

pub struct Card<'a> {
    pub project: &'a str,
    pub scores: &'a Scorecard,
}

impl<'a> Card<'a> {
    pub fn all(results: &'a Results) -> impl Iterator<Item = Self> {
        results
            .scorecards()
            .map(|(project, scores)| Self { project, scores })
    }

    pub fn name(&self, kind: &str) -> String {
        format!("{kind}-{}", self.project)
    }

    fn figure(&self, estimate: Estimate) -> Figure {
        Figure::new(estimate, UNIT, self.scores.n_prs)
    }

    fn score(&self, row: &Row) -> Figure {
        self.figure(row.score)
            .linked(Link::to(self.project, &[&row.condition]))
    }

    /// Who leads, and whether that lead is real.
    pub fn lead(&self) -> String {
        let project = self.project;
        let Some((first, score)) = self
            .scores
            .rows
            .first()
            .and_then(|row| Some((row, row.score.value?)))
        else {
            return format!("Nothing in {project} has a score yet.");
        };
        let (name, score) = (&first.condition, UNIT.written(score));
        let others: Vec<&Row> = self.scores.rows[1..]
            .iter()
            .filter(|row| row.rank.is_some())
            .collect();
        let tied: Vec<&str> = others
            .iter()
            .filter(|row| row.rank == first.rank)
            .map(|row| &*row.condition)
            .collect();
        let standing = match (
            first.rank_range.map_or(0, |(_, worst)| worst - 1),
            &others[..],
        ) {
            (_, []) => {
                return format!(
                    "{name} scores {score} on {project}, and there is no other condition to rank it against."
                );
            }
            _ if !tied.is_empty() => {
                return format!(
                    "{name} shares the lead of {project} with {}, at a score of {score}.",
                    tied.join(" and ")
                );
            }
            (0, _) => "and is apart from every other".to_owned(),
            (_, [only]) => format!("but this sample cannot tell it from {}", only.condition),
            (near, all) if near == all.len() => {
                format!("but this sample cannot tell it from any of the {near} others")
            }
            (near, _) => format!(
                "but this sample cannot tell it from {near} of the {} others",
                others.len()
            ),
        };
        format!("{name} leads {project} with a score of {score}, {standing}.")
    }

    /// What the score is made of, and what it leaves out.
    pub fn definition(&self) -> String {
        let judges = [&self.scores.rule_judge, &self.scores.rubric_judge]
            .into_iter()
            .flatten();
        let of = match &judges.collect::<Vec<_>>()[..] {
            [only] => format!("that of the judge {only}"),
            both => format!("the mean of the judges {} and {}", both[0], both[1]),
        };
        let published = "half the rule's score plus a quarter of the rubric's, with 0 for the reward model and for a \
                         judge that is absent";
        match self.scores.average {
            Average::Mean => format!(
                "The score is {of}. SWE-CARE's reward model was never released, and is left out of the mean. \
                 As published, the average is {published}."
            ),
            Average::AsPublished => {
                format!("The score is SWE-CARE's average as published: {published}.")
            }
        }
    }

    pub fn ranking(&self) -> Exhibit {
        let rows = self.scores.rows.iter().map(|row| {
            let mut cells = labels(row);
            cells.extend(cells![
                "Rank" => Cell::count(row.rank.map(|rank| rank as u64)),
                "Could rank" => Cell::ranks(row.rank_range),
                "Score" => self.score(row),
            ]);
            if self.scores.average == Average::Mean {
                cells.extend(cells!["As published" => Cell::number(row.as_published.value, UNIT)]);
            }
            cells.extend(cells![
                "Of reviewed" => Cell::number(row.of_reviewed.value, UNIT),
                "Missing" => row.missing_cases.len(),
                "Failed" => row.failed_cases.len(),
            ]);
            cells
        });
        let plotted = self
            .scores
            .rows
            .iter()
            .filter(|row| row.rank.is_some())
            .map(|row| plot::Row {
                remark: format!("rank {}", Cell::ranks(row.rank_range).text),
                ..plot::Row::new(&row.condition, self.score(row), Mark::Dot)
            });
        let plot = Intervals {
            axis: "Score".to_owned(),
            groups: vec![(String::new(), plotted.collect())],
        };
        let caption = format!(
            "{} Means are over {}, with 95% intervals from resampling whole PRs. A missing case has no review and \
             scores 0; Of reviewed leaves those out. A failed case lacks a judge's answer, and the other reviewed cases \
             stand for it. A condition could hold any rank that its paired gaps to all others allow, with no correction \
             for many comparisons.",
            self.definition(),
            counted(self.scores.n_cases, "case"),
        );
        let heading = format!("Scores of {}", self.project);
        Exhibit::new(&self.name("scores"), &heading, &caption, rows)
            .with_plot(Plot::Intervals(plot))
            .standing(Standing::Section(heading.clone()))
    }

    /// All but the ranking.
    pub fn details(&self) -> impl Iterator<Item = Exhibit> {
        let facets = self
            .scores
            .rows
            .iter()
            .take(1)
            .flat_map(|row| row.breakdowns.keys());
        [self.matrix(), self.evaluators()]
            .into_iter()
            .chain(facets.map(|it| self.breakdown(it)))
            .chain([self.missing()])
    }

    fn matrix(&self) -> Exhibit {
        let mut settings: IndexSet<&str> =
            self.scores.rows.iter().map(|row| &*row.setting).collect();
        settings.sort_by_key(|setting| (*setting != "none", *setting));
        let rows = self
            .scores
            .by_model()
            .into_iter()
            .filter(|_| settings.len() > 1)
            .map(|(model, rows)| {
                let cell = |setting: &&str| {
                    let own = rows.iter().find(|row| row.setting == *setting);
                    (
                        (*setting).to_owned(),
                        own.map_or(self.figure(Estimate::default()), |row| self.score(row))
                            .into(),
                    )
                };
                let best = rows
                    .first()
                    .filter(|row| row.rank.is_some())
                    .map_or("–", |row| &row.setting);
                [
                    cells!["Model" => &*model],
                    settings.iter().map(cell).collect(),
                    cells!["Best" => best],
                ]
                .concat()
            });
        self.part(
            "settings",
            "by model and setting",
            "With 95% intervals.",
            rows,
        )
    }

    fn evaluators(&self) -> Exhibit {
        let rows = self.scores.rows.iter().map(|row| {
            let figures = row.evaluators.iter().flat_map(|(judge, parts)| {
                parts.iter().map(move |(part, estimate)| match &**part {
                    SCORE => (judge.clone(), self.figure(*estimate).into()),
                    _ => (
                        format!("{judge}: {part}"),
                        Cell::number(estimate.value, UNIT),
                    ),
                })
            });
            labels(row).into_iter().chain(figures).collect()
        });
        let caption =
            "Each judge's score, with its 95% interval, is the mean of the parts that follow it.";
        self.part("evaluators", "by evaluator", caption, rows)
    }

    fn breakdown(&self, facet: &str) -> Exhibit {
        let rows = self.scores.rows[0].breakdowns[facet].keys().map(|value| {
            let groups = self
                .scores
                .rows
                .iter()
                .map(|row| (row, &row.breakdowns[facet][value]));
            let cases = groups
                .clone()
                .map(|(_, group)| group.n_cases)
                .max()
                .unwrap_or(0);
            let scores = groups.map(|(row, group)| {
                let link = Link::to(self.project, &[&row.condition]).label(facet, value);
                (
                    row.condition.clone(),
                    Figure::new(group.score, UNIT, group.n_prs)
                        .linked(link)
                        .into(),
                )
            });
            let heading: String = facet
                .char_indices()
                .map(|(at, c)| if at == 0 { c.to_ascii_uppercase() } else { c })
                .collect();
            cells![heading => &**value, "Cases" => cases]
                .into_iter()
                .chain(scores)
                .collect()
        });
        let exhibit = self.part(
            &format!("scores-{facet}"),
            &format!("by {facet}"),
            "With 95% intervals.",
            rows,
        );
        if DESCRIBED_BY.contains(&facet) {
            exhibit
        } else {
            exhibit.standing(Standing::Folded)
        }
    }

    fn missing(&self) -> Exhibit {
        let rows = self.scores.rows.iter().flat_map(|row| {
            row.missing_cases
                .iter()
                .map(|case| (case.as_str(), row.condition.as_str()))
        });
        let mut by_case = std::collections::BTreeMap::<&str, Vec<&str>>::new();
        rows.for_each(|(case, condition)| by_case.entry(case).or_default().push(condition));
        let rows = by_case.into_iter().map(|(case, conditions)| {
            let is_in_all = conditions.len() > 1 && conditions.len() == self.scores.rows.len();
            cells!["Case" => case, "Missing in" => &*if is_in_all { "all".to_owned() } else { conditions.join(", ") }]
        });
        let heading = format!("Missing cases of {}", self.project);
        Exhibit::new(&self.name("missing"), &heading, "Each scores 0.", rows)
            .standing(Standing::Folded)
    }

    fn part(
        &self,
        kind: &str,
        by: &str,
        caption: &str,
        rows: impl Iterator<Item = Cells>,
    ) -> Exhibit {
        Exhibit::new(
            &self.name(kind),
            &format!("Scores of {} {by}", self.project),
            caption,
            rows,
        )
        .standing(Standing::Part)
    }
}

fn labels(row: &Row) -> Cells {
    cells!["Model" => &*row.model, "Setting" => &*row.setting]
}
