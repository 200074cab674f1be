//! Compares the raters' labels with the judge's verdicts.

use std::collections::BTreeSet;

use super::labels::Labels;
use super::{Folder, Validation};
use crate::error::Result;
use crate::metrics::agreement::{Cluster, Share, inclusion, weighted};
use crate::metrics::cohen_kappa;
use crate::model::evaluation::{ByName, rate};
use crate::model::validation::manifest::{
    CLASSES, Drawn, SCHEME, SPEC_VERSION, Sample, class_name, stratum_name,
};
use crate::model::validation::{
    Agreement, Breakdown, Comparison, Disagreement, JudgeCheck, Label, Part, Pooled, Progress,
    Status,
};
use crate::model::verdict::Finding;
use crate::stage::Project;

/// How far the judge of these projects agrees with its raters. `None` if none of their verdicts is rated.
pub fn agreement<'a>(projects: &'a [Project<'a>]) -> Result<Option<JudgeCheck>> {
    let Some(first) = projects.first() else {
        return Ok(None);
    };
    let Some(manifest) = super::manifest(first.workspace)? else {
        return Ok(None);
    };
    let pools = super::pools(projects)?;
    let comparison = Validation::open(&manifest, &pools)?.compare(None)?;
    let overall = comparison.rater.overall;
    let rater = if overall.weighted.is_some() {
        Some(overall)
    } else {
        None
    };
    let model_labelled = comparison.model_labelled.map(|breakdown| breakdown.overall);
    if rater.is_none() && model_labelled.is_none() {
        return Ok(None);
    }
    Ok(Some(JudgeCheck {
        rater,
        model_labelled,
    }))
}

/// One labelled verdict.
struct Rated<'a> {
    sample: &'a Sample,
    drawn: &'a Drawn,
    /// The judge's current verdict, since that is what the results rest on. Its verdict at the time
    /// of sampling only decides the stratum, and with it the chance of being drawn.
    judge: Finding,
    label: Label,
}

impl Rated<'_> {
    fn judge_says_match(&self) -> bool {
        self.judge == Finding::Match
    }

    fn rater_says_match(&self) -> bool {
        self.label != Label::NoMatch
    }
}

impl<'a> Validation<'a> {
    /// The verdicts that have a label, in the order of the samples.
    fn rated(&self, labels: impl Fn(&Folder<'a>) -> Result<Labels>) -> Result<Vec<Rated<'a>>> {
        let mut rated = Vec::new();
        for folder in &self.folders {
            let sample = folder.sample;
            let labels = labels(folder)?;
            for drawn in &sample.verdicts {
                let index = drawn.human_comment_index;
                let judge = folder.judged.verdicts[index].verdict;
                if let Some(&label) = labels.get(&index) {
                    rated.push(Rated {
                        sample,
                        drawn,
                        judge,
                        label,
                    });
                }
            }
        }
        Ok(rated)
    }

    fn progress(&self, n_labeled: usize) -> Progress {
        let n_outdated = self
            .outdated
            .iter()
            .map(|sample| sample.verdicts.len())
            .sum();
        let current: usize = self
            .folders
            .iter()
            .map(|folder| folder.sample.verdicts.len())
            .sum();
        Progress {
            n_expected: current + n_outdated,
            n_labeled,
            n_outdated,
        }
    }

    pub fn status(&self) -> Result<Status> {
        let rated = self.rated(Folder::labels)?;
        let labelled = |sample: &Sample| {
            rated
                .iter()
                .filter(|verdict| verdict.sample.sample_id == sample.sample_id)
                .count()
        };
        let samples = self.folders.iter().map(|folder| folder.sample);
        Ok(Status {
            progress: self.progress(rated.len()),
            n_model_labelled: self.rated(Folder::model_labels)?.len(),
            unfinished: samples
                .filter(|sample| labelled(sample) < sample.verdicts.len())
                .map(Sample::name)
                .collect(),
        })
    }

    /// If `first` is given, only that many of each rater's labels are counted.
    pub fn compare(&self, first: Option<usize>) -> Result<Comparison> {
        let mut by_rater = self.rated(Folder::labels)?;
        let mut by_model = self.rated(Folder::model_labels)?;
        if let Some(count) = first {
            by_rater.truncate(count);
            by_model.truncate(count);
        }
        let model = self.model_raters()?;
        let rater = self.breakdown(&by_rater, None);
        let model_labelled = if by_model.is_empty() {
            None
        } else {
            Some(self.breakdown(&by_model, Some(model)))
        };
        Ok(Comparison {
            spec_version: SPEC_VERSION,
            scheme: SCHEME,
            rater,
            model_labelled,
        })
    }

    /// The names of the models that gave labels, as one text.
    fn model_raters(&self) -> Result<String> {
        let mut models = BTreeSet::new();
        for folder in &self.folders {
            if let Some(model) = folder.model_rater()? {
                models.insert(model);
            }
        }
        if models.is_empty() {
            return Ok("an unnamed model".to_owned());
        }
        Ok(Vec::from_iter(models).join(", "))
    }

    fn breakdown(&self, rated: &[Rated], model_labelled_by: Option<String>) -> Breakdown {
        let strata = || self.manifest.strata.keys().map(String::as_str);
        let projects = strata()
            .filter_map(|stratum| stratum.rsplit_once('/'))
            .map(|(project, _)| project);
        let mut disagreements = Vec::new();
        for verdict in rated {
            if verdict.judge_says_match() != verdict.rater_says_match() {
                disagreements.push(Disagreement {
                    sample_folder: verdict.sample.name(),
                    sample_key: verdict.drawn.sample_key.clone(),
                    judge_verdict: verdict.judge,
                });
            }
        }
        let all = unweighted(rated.iter());
        Breakdown {
            overall: Agreement {
                model_labelled_by,
                progress: self.progress(all.labeled),
                pooled: Pooled {
                    agreements: all.agreements,
                    n: all.labeled,
                    agreement: all.rate,
                    kappa: all.kappa,
                },
                weighted: weighted(&self.clusters(rated)),
            },
            per_stratum: unweighted_by_group(rated, strata(), |verdict| {
                stratum_name(
                    &verdict.sample.project,
                    verdict.drawn.judge_verdict_at_sampling,
                )
            }),
            per_class: unweighted_by_group(rated, CLASSES.map(class_name), |verdict| {
                class_name(verdict.judge).to_owned()
            }),
            per_project: unweighted_by_group(rated, projects, |verdict| {
                verdict.sample.project.clone()
            }),
            disagreements,
        }
    }

    /// The verdicts of one review are drawn together, so each sample is one cluster.
    fn clusters(&self, rated: &[Rated]) -> Vec<Cluster> {
        let mut clusters = Vec::new();
        for verdicts in rated.chunk_by(|a, b| a.sample.sample_id == b.sample.sample_id) {
            clusters.push(Cluster {
                inclusion: inclusion(self.shares(verdicts[0].sample)),
                pairs: verdicts
                    .iter()
                    .map(|verdict| (verdict.judge_says_match(), verdict.rater_says_match()))
                    .collect(),
            });
        }
        clusters
    }

    /// How many verdicts the sample has in each of its project's strata, and how large those are.
    fn shares(&self, sample: &Sample) -> impl Iterator<Item = Share> {
        CLASSES.into_iter().filter_map(|class| {
            let stratum = self
                .manifest
                .strata
                .get(&stratum_name(&sample.project, class))?;
            let own = sample
                .verdicts
                .iter()
                .filter(|drawn| drawn.judge_verdict_at_sampling == class)
                .count();
            Some(Share {
                own,
                drawn: stratum.sample_keys.len(),
                pool: stratum.pool_size,
            })
        })
    }
}

/// The agreement within each of the named groups, including those that have no labels.
fn unweighted_by_group<'a>(
    rated: &[Rated],
    names: impl IntoIterator<Item = &'a str>,
    group_name: fn(&Rated) -> String,
) -> ByName<Part> {
    let mut parts = ByName::new();
    for name in names {
        let members = rated.iter().filter(|verdict| group_name(verdict) == name);
        parts.insert(name.to_owned(), unweighted(members));
    }
    parts
}

/// The agreement on these verdicts, with each counted once.
fn unweighted<'a>(rated: impl Iterator<Item = &'a Rated<'a>>) -> Part {
    let mut both = 0;
    let mut judge_only = 0;
    let mut rater_only = 0;
    let mut neither = 0;
    for verdict in rated {
        match (verdict.judge_says_match(), verdict.rater_says_match()) {
            (true, true) => both += 1,
            (true, false) => judge_only += 1,
            (false, true) => rater_only += 1,
            (false, false) => neither += 1,
        }
    }
    let labeled = (both + judge_only + rater_only + neither) as usize;
    let agreements = (both + neither) as usize;
    let kappa = cohen_kappa(both, judge_only, rater_only, neither).unwrap_or(0.0);
    Part {
        labeled,
        agreements,
        rate: rate(agreements, labeled),
        kappa,
    }
}
