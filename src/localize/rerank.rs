//! A model reorders the files that a ranker found. It is asked like any other role, so it replays.

use std::sync::Mutex;

use serde::Deserialize;
use serde_json::{Value, json};

use super::Retrieval;
use crate::error::Result;
use crate::model::localization::Ranking;
use crate::model::metadata::Reason;
use crate::model::role::{Role, Scope};
use crate::prompt::{self, answer};
use crate::retrieval::{self, Index};
use crate::stage::{self, Halt, Project, Question, Tally};
use crate::workspace::files::Output;
use crate::workspace::layout::Unit;
use crate::workspace::text;

/// What its slots, takes and ledger are filed under.
pub const PROJECT: &str = "localize";
/// How many files the model is shown, whatever `--top-k` is.
pub const FILES: usize = 20;
const NAMES_A_FILE: usize = 60;
const ISSUE_LIMIT: usize = 12_000;

/// The offered files as the model ordered them, or why it gave no order.
type Order = Result<Vec<usize>, Reason>;

#[derive(Debug)]
pub struct Reranking {
    /// For each ranking that has an order to change: its place, its instance, and the template's values.
    questions: Vec<(usize, String, Value)>,
    /// One for each question, once all are settled.
    orders: Mutex<Option<Vec<Order>>>,
}

impl Reranking {
    pub fn of(retrieval: &Retrieval, rankings: &[Ranking]) -> Result<Self> {
        let (mut questions, mut open) = (Vec::new(), None::<(_, Index)>);
        for (at, Ranking { instance, files }) in rankings.iter().enumerate() {
            let Some(files) = files.as_ref().ok().filter(|files| files.len() > 1) else {
                continue;
            };
            let index = match open.take().filter(|(repo, _)| *repo == &instance.repo) {
                Some((_, index)) => index,
                None => retrieval.open(&instance.repo)?,
            };
            let mut shown = Vec::new();
            for path in files.iter().take(FILES).map(|it| &it.file) {
                let source = index.text(&instance.base_commit, path)?.unwrap_or_default();
                shown.push(json!({"index": shown.len(), "path": path, "names": retrieval::outline(path, &source, NAMES_A_FILE)}));
            }
            let issue = text::normalized(&instance.query);
            let values = json!({"repo": instance.repo, "issue": prompt::cut(&issue, ISSUE_LIMIT).0, "files": shown});
            questions.push((at, instance.instance_id.clone(), values));
            open = Some((&instance.repo, index));
        }
        Ok(Self {
            questions,
            orders: Mutex::default(),
        })
    }

    pub async fn derive(&self, project: &Project<'_>) -> Result<(), Halt> {
        let scope = &Scope::of(Role::Rerank);
        let answers = stage::all(self.questions.iter().map(|(_, id, values)| {
            let count = values["files"].as_array().map_or(0, Vec::len);
            project.ask(Question::new(scope, id, values), move |reply| {
                read(reply, count)
            })
        }));
        let mut tally = Tally::default();
        let orders = answers
            .await?
            .into_iter()
            .map(|answered| Ok(tally.count(answered)?.0))
            .collect();
        *self.orders.lock().expect("no holder of the lock panics") = Some(orders);
        project.finish(
            Unit::reranking(),
            Output::default(),
            &project.metadata("rerank", scope, tally)?,
        );
        Ok(())
    }

    /// `false` if answers are still missing. An instance whose call has failed gets an error, and not its old order.
    pub fn apply(&self, rankings: &mut [Ranking]) -> bool {
        let Some(orders) = self
            .orders
            .lock()
            .expect("no holder of the lock panics")
            .take()
        else {
            return false;
        };
        for ((at, ..), order) in self.questions.iter().zip(orders) {
            match (order, &mut rankings[*at].files) {
                (Ok(order), Ok(files)) => {
                    let rest = (0..files.len()).filter(|at| !order.contains(at));
                    *files = order
                        .iter()
                        .copied()
                        .chain(rest)
                        .map(|at| files[at].clone())
                        .collect();
                }
                (Err(reason), files) => *files = Err(format!("reranking failed: {reason}")),
                (Ok(_), Err(_)) => {}
            }
        }
        true
    }
}

fn read(reply: &str, count: usize) -> Result<Vec<usize>, String> {
    #[derive(Deserialize)]
    struct Answer {
        ranking: Vec<usize>,
    }
    let Answer { ranking } = answer::parse(reply, &["ranking"])?;
    match ranking
        .iter()
        .enumerate()
        .find(|(at, index)| **index >= count || ranking[..*at].contains(index))
    {
        Some((_, index)) => Err(format!("file {index} is unknown, or is listed twice")),
        None if ranking.is_empty() => Err("it ranks no file".to_owned()),
        None => Ok(ranking),
    }
}
