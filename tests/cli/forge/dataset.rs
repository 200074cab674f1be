//! The SWE-CARE dataset that `export swe-care` builds from what `collect` stores.

use serde_json::json;

use super::mock::*;

const EXPORT: &str = "relo export swe-care out --project demo --no-metadata";

fn fix(number: u64, workflow: Workflow) -> Pr {
    Pr {
        closes: vec![101],
        labels: vec!["Review effort 1/5"],
        ..Pr::new(number, workflow)
    }
}

#[test]
fn collected_prs_give_instances_however_they_were_merged() {
    for platform in PLATFORMS {
        let workflows = [
            Workflow::Merge,
            Workflow::Squash,
            Workflow::Rebase,
            Workflow::FastForward,
        ];
        let prs = (1..)
            .zip(workflows)
            .map(|(number, workflow)| fix(number, workflow));
        let mock = Mock::with(platform, prs.chain([Pr::new(5, Workflow::Merge)]));
        mock.state().issues.push(Issue {
            comments: vec![("reviewer-1", "A hint".to_owned(), 0)],
            ..Issue::new(101)
        });
        let env = mock.env();
        env.collection("linked_issues: true");
        env.ok("relo collect --pseudonymize");
        assert_eq!(
            env.ok(&format!("{EXPORT} --json")).json()["funnel"]["no_issue"],
            1
        );
        let instances = env.read_lines("out/code_review_task_instances.jsonl");
        let classified = env.read_lines("out/example__demo_pr_classification.jsonl");
        assert_eq!(instances.len(), 4);
        assert_eq!(classified.len(), 5);
        for (index, (instance, pr)) in instances
            .iter()
            .rev()
            .zip(classified.iter().rev())
            .enumerate()
        {
            let commits = &mock.commits[index];
            let number = index + 1;
            let is_github = platform == Platform::GitHub;
            let reference = json!({
                "text": format!("@user1:\nLine {number} is flawed, please mend it.\n\n@author:\nDone"),
                "path": format!("f{number}.txt"), "diff_hunk": is_github.then(|| format!("@@ -0,0 +1 @@\n+flawed {number}")),
                "line": null, "start_line": null, "original_line": 1, "original_start_line": null,
            });
            for (pointer, expected) in [
                ("/reference_review_comments", json!([reference])),
                (
                    "/commit_to_review/head_commit",
                    json!(commits.heads[0].to_string()),
                ),
                ("/base_commit", json!(commits.base.to_string())),
                ("/hints_text", json!("A hint")),
                ("/language", json!(is_github.then_some("Python"))),
                ("/metadata/estimated_review_effort", json!(1)),
            ] {
                assert_eq!(
                    instance.pointer(pointer),
                    Some(&expected),
                    "{pointer} of PR {number}"
                );
            }
            assert!(
                instance["commit_to_review"]["patch_to_review"]
                    .as_str()
                    .unwrap()
                    .ends_with(&format!("+flawed {number}\n"))
            );
            assert!(
                instance["merged_patch"]
                    .as_str()
                    .unwrap()
                    .ends_with(&format!("@@ -0,0 +1 @@\n+fixed {number}\n"))
            );
            let rules = &pr["commits"][0]["rule_results"];
            assert_eq!(
                json!([
                    rules["has_referenced_line_changed_comments"],
                    rules["reasonable_commit_size"]
                ]),
                json!([true, 0.4])
            );
        }
    }
}

#[test]
fn prs_that_were_stored_without_their_commits_are_reported() {
    let mock = Mock::with(
        Platform::GitHub,
        [fix(1, Workflow::Squash), fix(2, Workflow::Squash)],
    );
    mock.state().issues.push(Issue::new(101));
    let env = mock.env();
    env.ok("relo collect");
    env.run(EXPORT)
        .exits(2)
        .says("set `collection.linked_issues: true`, and run `relo collect demo --force`");
    env.collection("linked_issues: true");
    env.ok("relo collect --force");
    env.edit_json(&crate::tiny::collected(1), |pr| {
        pr["closing"].as_object_mut().unwrap().remove("course");
    });
    env.run(EXPORT)
        .exits(4)
        .says("left out 1 PR collected without commits")
        .says("Wrote 1 instance");
}
