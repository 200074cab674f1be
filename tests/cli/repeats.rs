//! A reference comment that only points to another, such as "same as above".

use serde_json::{Value, json};

use crate::env::Env;
use crate::tiny::collected;

/// PR 5 gets two more threads. The filter says that one repeats the first, and the other a comment that is not there.
/// It returns what the run printed, and the judge's prompt for that PR.
fn recorded(env: &Env) -> (String, String) {
    env.edit_json(&collected(5), |pr| {
        for body in ["Same feedback as above.", "As I said in the other PR."] {
            let mut comment = pr["review_threads"][0]["comments"][0].clone();
            comment["body"] = json!(body);
            let threads = pr["review_threads"].as_array_mut().unwrap();
            threads.push(json!({"comments": [comment]}));
        }
    });
    let mut judged = String::new();
    let run = env.record_with("relo run --backend live", |asked| {
        if asked.is("judge", 5) {
            judged.clone_from(&asked.user);
        }
        let entry =
            |index, repeats: Value| json!({"index": index, "actionable": true, "repeats": repeats});
        let entries = [
            entry(0, json!(null)),
            entry(1, json!(0)),
            entry(2, json!("unknown")),
        ];
        asked
            .is("filter", 5)
            .then(|| json!({"classifications": entries}).to_string())
    });
    (run.exits(0).stderr, judged)
}

#[test]
fn it_is_judged_with_the_comment_that_it_means_or_is_left_out_and_counted() {
    let env = Env::tiny();
    env.configure("recipe: 2");
    let (warnings, judged) = recorded(&env);
    let with_context = "Same feedback as above.\n\n[This refers to the comment at f5.txt:1, which says:]\nLine 5 is flawed";
    assert!(judged.contains(with_context), "{judged}");
    assert!(!judged.contains("the other PR"), "{judged}");
    assert!(
        warnings
            .contains("filter leaves out 1 thread whose point is in a comment that is not there")
    );
    let stats = env.json("data/demo/2_filtered/metadata.json")["aggregate_stats"].clone();
    assert_eq!(stats["stage3_filtered_without_context"], 1);
}

#[test]
fn recipe_1_judges_it_as_it_stands() {
    let (_, judged) = recorded(&Env::tiny());
    assert!(judged.contains("Same feedback as above.\n</reference_comment>"));
    assert!(judged.contains("the other PR"));
}
