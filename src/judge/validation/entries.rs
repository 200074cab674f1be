//! What the manifest records of a draw, and how it is stored.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::{MANIFEST, SAMPLES, WORKTREE, home, review_name};
use crate::error::Result;
use crate::judge;
use crate::judge::case_studies;
use crate::judge::case_studies::{Judged, Judgments};
use crate::model::case::Case;
use crate::model::judging::Judging;
use crate::model::metadata::Metadata;
use crate::model::validation::manifest::{
    Drawn, Manifest, SCHEME, SPEC_VERSION, Sample, sample_key, sample_name,
};
use crate::model::verdict::Verdict;
use crate::stage::{Project, Workspace};
use crate::workspace::files::Files;
use crate::workspace::json;
use crate::workspace::layout::{self, Unit};

pub fn fields(object: Value) -> Map<String, Value> {
    if let Value::Object(fields) = object {
        fields
    } else {
        Map::new()
    }
}

pub fn blank(master_seed: i64) -> Manifest {
    Manifest {
        spec_version: SPEC_VERSION.to_owned(),
        scheme: SCHEME.to_owned(),
        master_seed,
        pooled_target: 0,
        other: Map::new(),
        strata: IndexMap::new(),
        samples: Vec::new(),
    }
}

pub fn prompt_version(pool: &Judgments) -> Result<Option<u32>> {
    let own = pool
        .all
        .first()
        .map(|judged| Unit::judgments(Judging::by_first_judge(&judged.condition)).metadata);
    let mut version = None;
    for path in own.into_iter().chain([layout::metadata(layout::JUDGMENTS)]) {
        let metadata = pool.project.files.json::<Metadata>(&path)?;
        if version.is_none()
            && let Some(mut metadata) = metadata
        {
            version = metadata.prompt_versions.remove("judge");
        }
    }
    Ok(version)
}

pub fn revision(case: &Case) -> Map<String, Value> {
    let Some(revision) = case.revision() else {
        return Map::new();
    };
    fields(
        json!({"pr_number": revision.pr_number, "head_sha": revision.head_sha, "merge_base_sha": revision.merge_base_sha}),
    )
}

/// Its paths are relative to the data root.
pub fn sample(sample_id: u32, project: &Project, judged: &Judged) -> Sample {
    let Judged {
        condition,
        case,
        review,
        verdicts,
    } = judged;
    let path = |stage, file| {
        format!(
            "{}/{}",
            project.name,
            layout::case_file(stage, condition, &case.id, file)
        )
    };
    let verdicts_file = layout::judgment_file(
        Judging::by_first_judge(condition),
        &case.id,
        layout::VERDICTS,
    );
    let drawn = |verdict: &Verdict| Drawn {
        sample_key: sample_key(&review_name(project, judged), verdict.human_comment_index),
        human_comment_index: verdict.human_comment_index,
        judge_verdict_at_sampling: verdict.verdict,
        other: fields(json!({
            "human_file": verdict.human_file,
            "human_line": verdict.human_line,
            "human_summary": verdict.human_summary,
            "matched_ai_comment_index_at_sampling": verdict.matched_ai_comment_index,
            "reasoning_at_sampling": verdict.reasoning,
            "reviewer_output_path": path(layout::REVIEWS, layout::REVIEW),
            "judge_raw_output_path": format!("{}/{verdicts_file}", project.name),
            "context_path": path(layout::REVIEWS, layout::CONTEXT),
        })),
    };
    let name = sample_name(sample_id);
    let mut other = revision(case);
    other.extend(fields(json!({
        "sample_folder": name,
        "worktree_path": format!("{}/{SAMPLES}/{name}/{WORKTREE}", layout::VALIDATION),
        "target_indices": (0..verdicts.len()).collect::<Vec<_>>(),
    })));
    Sample {
        sample_id,
        project: project.name.to_owned(),
        condition: condition.name().to_owned(),
        other,
        review_sha256: Some(judge::review_hash(review)),
        references_sha256: Some(judge::references_hash(case)),
        verdicts: verdicts.iter().map(drawn).collect(),
    }
}

pub fn save(workspace: &Workspace, manifest: &Manifest) -> Result<()> {
    let home = home(workspace);
    let mut stored = Files::new(home.clone())
        .json(MANIFEST)?
        .unwrap_or(json!({}));
    lay_over(&mut stored, json::value(manifest));
    if let Some(fields) = stored.as_object_mut() {
        fields.shift_insert(0, json::DERIVED_BY.to_owned(), "reviewlore".into());
    }
    case_studies::save(&home, &[(MANIFEST, json::pretty(&stored))])
}

/// Keeps the stored order of fields, so that the file's diff shows only what was added.
fn lay_over(stored: &mut Value, new: Value) {
    match (stored, new) {
        (Value::Object(stored), Value::Object(new)) => {
            for (name, value) in new {
                lay_over(stored.entry(name).or_insert(Value::Null), value);
            }
        }
        (Value::Array(stored), Value::Array(new)) => {
            stored.resize(new.len(), Value::Null);
            for (stored, new) in stored.iter_mut().zip(new) {
                lay_over(stored, new);
            }
        }
        (stored, new) => *stored = new,
    }
}
