//! Sets the labels against the judge's verdicts.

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
    let rater = Some(comparison.rater.overall).filter(|it| it.weighted.is_some());
    let model_labelled = comparison.model_labelled.map(|it| it.overall);
    Ok(
        (rater.is_some() || model_labelled.is_some()).then_some(JudgeCheck {
            rater,
            model_labelled,
        }),
    )
}

/// One labelled verdict.
struct Rated<'a> {
    sample: &'a Sample,
    drawn: &'a Drawn,
    /// As it is now, since that is what the results rest on. Only its chance of being drawn is history.
    judge: Finding,
    label: Label,
}

impl Rated<'_> {
    fn pair(&self) -> (bool, bool) {
        (self.judge == Finding::Match, self.label != Label::NoMatch)
    }
}

impl<'a> Validation<'a> {
    /// In the order of the samples.
    fn rated(&self, labels: impl Fn(&Folder<'a>) -> Result<Labels>) -> Result<Vec<Rated<'a>>> {
        let mut rated = Vec::new();
        for folder in &self.folders {
            let (sample, labels) = (folder.sample, labels(folder)?);
            rated.extend(sample.verdicts.iter().filter_map(|drawn| {
                let index = drawn.human_comment_index;
                Some(Rated {
                    sample,
                    drawn,
                    judge: folder.judged.verdicts[index].verdict,
                    label: *labels.get(&index)?,
                })
            }));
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
                .filter(|it| it.sample.sample_id == sample.sample_id)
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

    /// With `first`, only so many of each rater's labels count.
    pub fn compare(&self, first: Option<usize>) -> Result<Comparison> {
        let [mut by_rater, mut by_model] = [
            self.rated(Folder::labels)?,
            self.rated(Folder::model_labels)?,
        ];
        [&mut by_rater, &mut by_model]
            .into_iter()
            .for_each(|rated| rated.truncate(first.unwrap_or(usize::MAX)));
        let models = self
            .folders
            .iter()
            .filter_map(|folder| folder.model_rater().transpose());
        let models: Vec<String> = models
            .collect::<Result<BTreeSet<_>>>()?
            .into_iter()
            .collect();
        let model = if models.is_empty() {
            "an unnamed model".to_owned()
        } else {
            models.join(", ")
        };
        Ok(Comparison {
            spec_version: SPEC_VERSION,
            scheme: SCHEME,
            rater: self.breakdown(&by_rater, None),
            model_labelled: (!by_model.is_empty()).then(|| self.breakdown(&by_model, Some(model))),
        })
    }

    fn breakdown(&self, rated: &[Rated], model_labelled_by: Option<String>) -> Breakdown {
        let clusters = rated
            .chunk_by(|a, b| a.sample.sample_id == b.sample.sample_id)
            .map(|own| Cluster {
                inclusion: inclusion(self.shares(own[0].sample)),
                pairs: own.iter().map(Rated::pair).collect(),
            });
        let Part {
            labeled,
            agreements,
            rate,
            kappa,
        } = part(rated.iter());
        let by = |names: Vec<String>, name_of: fn(&Rated) -> String| -> ByName<Part> {
            names
                .into_iter()
                .map(|name| {
                    (
                        name.clone(),
                        part(rated.iter().filter(|it| name_of(it) == name)),
                    )
                })
                .collect()
        };
        let strata: Vec<String> = self.manifest.strata.keys().cloned().collect();
        let projects = strata
            .iter()
            .filter_map(|name| Some(name.rsplit_once('/')?.0.to_owned()))
            .collect();
        let disagreements = rated
            .iter()
            .filter(|it| it.pair().0 != it.pair().1)
            .map(|it| Disagreement {
                sample_folder: it.sample.name(),
                sample_key: it.drawn.sample_key.clone(),
                judge_verdict: it.judge,
            });
        Breakdown {
            overall: Agreement {
                model_labelled_by,
                progress: self.progress(labeled),
                pooled: Pooled {
                    agreements,
                    n: labeled,
                    agreement: rate,
                    kappa,
                },
                weighted: weighted(&clusters.collect::<Vec<_>>()),
            },
            per_stratum: by(strata, |it| {
                stratum_name(&it.sample.project, it.drawn.judge_verdict_at_sampling)
            }),
            per_class: by(CLASSES.map(|it| class_name(it).to_owned()).into(), |it| {
                class_name(it.judge).to_owned()
            }),
            per_project: by(projects, |it| it.sample.project.clone()),
            disagreements: disagreements.collect(),
        }
    }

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

fn part<'a>(rated: impl Iterator<Item = &'a Rated<'a>>) -> Part {
    let pairs: Vec<(bool, bool)> = rated.map(Rated::pair).collect();
    let [both, judge_only, rater_only, neither] =
        [(true, true), (true, false), (false, true), (false, false)]
            .map(|cell| pairs.iter().filter(|pair| **pair == cell).count() as u64);
    let (labeled, agreements) = (pairs.len(), (both + neither) as usize);
    let kappa = cohen_kappa(both, judge_only, rater_only, neither).unwrap_or(0.0);
    Part {
        labeled,
        agreements,
        rate: rate(agreements, labeled),
        kappa,
    }
}
