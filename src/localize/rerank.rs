//! A model reorders the files that a ranker found.
//!
//! It sees the issue and the top 20 files, each with the names that it defines. A file's `score` stays the ranker's.
//! Without a config, the answers are stored in `data/envelopes`.

use super::Retrieval;
use crate::error::Result;
use crate::model::localization::{FullName, RankedFile, Ranking};
use crate::model::metadata::Reason;
use crate::recipe::rerank::{FILES, Rerank};
use crate::retrieval::Index;
use crate::stage::NamedQuestion;

/// The project name under which the reranker's slots, takes and ledger are stored.
pub const PROJECT: &str = "localize";

pub struct Reranking {
    /// One for each ranking that has more than one file.
    pub questions: Vec<NamedQuestion<Rerank>>,
    /// For each question, the index of the ranking that it is about.
    ranking_indices: Vec<usize>,
}

impl Reranking {
    pub fn new(retrieval: &Retrieval, rankings: &[Ranking]) -> Result<Self> {
        let mut questions = Vec::new();
        let mut ranking_indices = Vec::new();
        let mut last_opened: Option<(&FullName, Index)> = None;
        for (ranking_index, Ranking { instance, files }) in rankings.iter().enumerate() {
            let files = match files {
                Ok(files) if files.len() > 1 => files,
                _ => continue,
            };
            let index = match last_opened
                .take()
                .filter(|(repo, _)| **repo == instance.repo)
            {
                Some((_, index)) => index,
                None => retrieval.open(&instance.repo)?,
            };
            let mut question = Rerank::new(instance);
            for ranked in files.iter().take(FILES) {
                let source = index.text(&instance.base_commit, &ranked.file)?;
                question.add_file(&ranked.file, &source.unwrap_or_default());
            }
            questions.push(NamedQuestion {
                item: instance.instance_id.clone(),
                question,
            });
            ranking_indices.push(ranking_index);
            last_opened = Some((&instance.repo, index));
        }
        Ok(Self {
            questions,
            ranking_indices,
        })
    }

    /// Takes one answer for each question. An instance whose call has failed gets an error, and not its old order.
    pub fn apply(&self, answers: Vec<Result<Vec<usize>, Reason>>, rankings: &mut [Ranking]) {
        for (index, answer) in self.ranking_indices.iter().zip(answers) {
            match (answer, &mut rankings[*index].files) {
                (Ok(order), Ok(files)) => *files = reordered(files, &order),
                (Err(reason), files) => *files = Err(format!("reranking failed: {reason}")),
                (Ok(_), Err(_)) => {}
            }
        }
    }
}

/// The files that `order` does not name follow those that it does, in the ranker's order.
fn reordered(files: &[RankedFile], order: &[usize]) -> Vec<RankedFile> {
    let unnamed = (0..files.len()).filter(|index| !order.contains(index));
    let indices = order.iter().copied().chain(unnamed);
    indices.map(|index| files[index].clone()).collect()
}
