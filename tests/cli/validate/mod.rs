//! `relo validate`

mod compare;
mod model_rater;
mod rate;
mod setup;

use std::fs::File;

use serde_json::{Value, json};

use crate::case_studies::list;
use crate::env::{Env, Transcript};

const HOME: &str = "data/judge_validation";
const MANIFEST: &str = "data/judge_validation/manifest.json";

fn file(sample: u64, name: &str) -> String {
    format!("{HOME}/samples/sample_{sample:03}/{name}")
}

/// The tiny project with all of its six verdicts drawn. Five of them are matches.
fn drawn() -> Env {
    Env::built_once(|| {
        let env = Env::recorded();
        env.ok("relo validate setup");
        env
    })
}

fn rate(env: &Env, keys: &str) -> Transcript {
    env.write("keys", keys);
    let mut command = env.command("relo validate rate");
    command.stdin(File::open(env.path("keys")).unwrap());
    Transcript::capture(&mut command).exits(0)
}

/// Types into every `verdicts.json` what the judge said.
fn agree(env: &Env) {
    for sample in list(&env.json(MANIFEST)["samples"]) {
        env.edit_json(
            &file(sample["sample_id"].as_u64().unwrap(), "verdicts.json"),
            |labels| {
                for (index, drawn) in list(&sample["verdicts"]).iter().enumerate() {
                    labels["verdicts"][index]["verdict"] =
                        drawn["judge_verdict_at_sampling"].clone();
                    labels["verdicts"][index]["matched_ai_comment_index"] =
                        drawn["matched_ai_comment_index_at_sampling"].clone();
                }
            },
        );
    }
}

/// Rewrites the manifest as the original artifact writes it: with a time and absolute paths, and without
/// `derived_by` or hashes.
fn make_foreign(env: &Env) {
    env.edit_json(MANIFEST, |manifest| {
        manifest.as_object_mut().unwrap().shift_remove("derived_by");
        manifest["created_at"] = json!("2026-05-01T10:00:00+00:00");
        for sample in manifest["samples"].as_array_mut().unwrap() {
            sample
                .as_object_mut()
                .unwrap()
                .retain(|name, _| !name.ends_with("_sha256"));
            sample["worktree_path"] = json!(env.path("elsewhere/worktree"));
            sample["sample_folder"] = json!("../../elsewhere");
            sample["verdicts"][0]["note"] = json!("theirs");
        }
    });
}

/// Changes a file of the review, or of the verdicts, that a sample was drawn from, as if it were adopted.
fn edit_source(env: &Env, sample: usize, which: &str, change: impl FnOnce(&mut Value)) {
    let drawn = &env.json(MANIFEST)["samples"][sample - 1]["verdicts"][0];
    let path = |field: &str| format!("data/{}", drawn[field].as_str().unwrap());
    for field in ["reviewer_output_path", "judge_raw_output_path"] {
        env.edit_json(&path(field), |file| {
            file.as_object_mut()
                .unwrap()
                .retain(|name, _| !matches!(&**name, "derived_by" | "review_sha256"))
        });
    }
    env.edit_json(&path(which), change);
}
