//! A run of SWE-CARE's size, judged by rule and reported: 671 instances by 8 settings.

use std::fs;
use std::path::Path;

use crate::generated::{Writer, median, timed};
use serde_json::{Value, json};

const INSTANCES: usize = 671;
const REPOSITORIES: usize = 70;
const MODELS: [&str; 2] = ["first", "second"];
const SETTINGS: [&str; 4] = ["none", "oracle", "bm25__k3", "bm25__k5"];

pub fn measure(folder: &Path) -> String {
    let bytes = write_run(&folder.join("run")).expect("the files can be written");
    let import = timed(folder, &["import", "swe-care", "run", "--project", "care"]);
    let first_run = || {
        for stage in ["7_judgments", "9_evaluation"] {
            // Absent before the first run.
            let _ = fs::remove_dir_all(folder.join("data/care").join(stage));
        }
        timed(folder, &["run", "care"])
    };
    let run = median(&first_run);
    let results = median(&|| timed(folder, &["results", "care"]));
    let report = median(&|| timed(folder, &["report", "care"]));
    let what = format!(
        "{INSTANCES} instances by {} settings, {} MB",
        MODELS.len() * SETTINGS.len(),
        bytes / 1_000_000
    );
    format!(
        "SWE-CARE, {what}: import {import:.2?}; run, from no verdicts, {run:.2?}; results {results:.2?}; report {report:.2?}"
    )
}

fn write_run(folder: &Path) -> std::io::Result<usize> {
    let mut writer = Writer::seeded(1);
    let instances: Vec<Value> = (0..INSTANCES)
        .map(|number| instance(&mut writer, number))
        .collect();
    let lines = |records: &[Value]| {
        records
            .iter()
            .map(|record| format!("{record}\n"))
            .collect::<String>()
    };
    let mut files = vec![("code_review_task_instances".to_owned(), lines(&instances))];
    for model in MODELS {
        for setting in SETTINGS {
            let predictions: Vec<Value> = instances
                .iter()
                .map(|instance| prediction(&mut writer, instance))
                .collect();
            files.push((format!("set__{setting}__{model}"), lines(&predictions)));
        }
    }
    fs::create_dir_all(folder)?;
    let mut bytes = 0;
    for (name, text) in &files {
        fs::write(folder.join(format!("{name}.jsonl")), text)?;
        bytes += text.len();
    }
    Ok(bytes)
}

/// A patch of about 12 KB in 1 to 7 files, and 1 to 4 reference comments of about 50 words.
fn instance(writer: &mut Writer, number: usize) -> Value {
    let paths: Vec<String> = (0..1 + writer.below(7))
        .map(|file| format!("pkg/module_{file}.py"))
        .collect();
    let patch: String = paths.iter().map(|path| writer.diff(path, 4)).collect();
    let references: Vec<Value> = (0..1 + writer.below(4))
        .map(|_| {
            let line = 1 + writer.below(150);
            let words = 10 + writer.below(80);
            json!({"text": format!("@user1:\n{}", writer.prose(words)), "path": paths[writer.below(paths.len())],
                "diff_hunk": format!("@@ -{line},6 +{line},9 @@\n{}", writer.prose(40)), "line": line, "original_line": line})
        })
        .collect();
    let repo = format!("repo{}", number % REPOSITORIES);
    let head = format!("{:040x}", number + 1);
    json!({
        "instance_id": format!("example__{repo}-{number}@{}", &head[..7]), "repo": format!("example/{repo}"),
        "language": "Python", "pull_number": number, "title": writer.prose(8), "body": writer.prose(80),
        "problem_statement": writer.prose(200), "base_commit": head, "merged_commit": head, "merged_patch": patch,
        "commit_to_review": {"head_commit": head, "head_commit_message": writer.prose(10), "patch_to_review": patch},
        "reference_review_comments": references,
        "metadata": {"problem_domain": format!("Domain {}", writer.below(9)),
            "difficulty": (["low", "medium", "high"][writer.below(3)]), "estimated_review_effort": 1 + writer.below(5)},
    })
}

/// About 3 KB, with 0 to 6 defects of about 35 words. One in four repeats a reference comment's place and start.
fn prediction(writer: &mut Writer, instance: &Value) -> Value {
    let defects: String = (0..writer.below(7))
        .map(|index| {
            let reference = &instance["reference_review_comments"][index];
            let (path, line, start) = match reference["text"].as_str() {
                Some(text) if writer.below(4) == 0 => (
                    reference["path"].as_str().unwrap_or_default(),
                    reference["line"].to_string(),
                    &text[8..40],
                ),
                _ => ("pkg/module_0.py", (1 + writer.below(150)).to_string(), ""),
            };
            let words = 15 + writer.below(40);
            format!(
                "<defect>\nfile_path: {path}\nline: {line}\nsuggestion: {start} {}\n</defect>\n",
                writer.prose(words)
            )
        })
        .collect();
    let text = format!(
        "<review>\n## Function\n{}\n\n## Defects\n{defects}</review>",
        writer.prose(300)
    );
    json!({"instance_id": instance["instance_id"], "review_text": text, "review_trajectory": null})
}
