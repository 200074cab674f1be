//! The patches and versions of `export swe-bench`. Its statements are tested with the forges.

use std::collections::BTreeSet;

use super::*;

impl Demo {
    /// Stores a PR that closes an issue.
    fn collected(&self, number: usize, base: &str, head: &str) {
        let config = format!(
            "projects: {{demo: {{platform: github, repo: example/demo, subject_repo: {CLONE}}}}}"
        );
        self.env.write("reviewlore.yaml", config);
        let issue = json!({"repo": "example/demo", "number": 1, "author": "reporter-1", "title": "Bug", "body": "", "comments": []});
        let pr = json!({
            "platform": "github", "project": "example/demo", "number": number, "title": "Fix", "author": "author-1",
            "base_ref": "main", "final_head_sha": head, "review_threads": [],
            "closing": {"created_at": "2026-01-01T00:00:00Z", "base_sha": base, "issues": [issue]},
        });
        self.env.write(
            &format!("data/demo/1_collected/pr_{number}.json"),
            pr.to_string(),
        );
    }

    fn export(&self) -> Vec<Value> {
        self.env.ok("relo export swe-bench tasks.jsonl");
        self.lines("tasks.jsonl")
    }
}

#[test]
fn the_two_patches_rebuild_the_head_exactly() {
    let demo = Demo::with(
        r"mkdir tests; for name in 1 2 3 4 5; do seq ${name}00 ${name}50 > file$name; done
        printf '\0\1' > logo.png; printf '\0\1\2\3' > moved.bin; printf 'caf\351\n' > latin; printf 'a\r\nb' > crlf
        touch mode empty becomes-link; echo a > gone; echo a > 'tests/with space'; echo a > '[a]*'",
    );
    let head = demo.commit(
        r"mv file1 renamed; mv file2 'edited é'; echo more >> 'edited é'; mv file3 tests/moved; mv file4 runs; chmod +x runs mode
        mv file5 runs-edited; chmod +x runs-edited; echo more >> runs-edited; mv moved.bin elsewhere.bin
        printf '\0\2' > logo.png; printf '\0\3' > tests/new.bin; printf 'th\351\n' > latin; printf 'a\r\nc' > crlf
        rm gone empty becomes-link; ln -s crlf becomes-link; touch tests/__init__.py 'tests/empty too'
        echo b > 'tests/with space'; echo b > '[a]*'",
    );
    demo.collected(1, &demo.base, &head);
    let task = &demo.export()[0];
    assert!(
        task["patch"]
            .as_str()
            .unwrap()
            .contains("rename from file1\nrename to renamed\n")
    );
    demo.sh(&format!("git checkout -q {}", demo.base));
    let apply = |field: &str| {
        demo.env.write("patch", task[field].as_str().unwrap());
        demo.sh("git apply ../../patch; git add -A; git diff --cached --name-only --no-renames")
    };
    assert_eq!(
        apply("test_patch"),
        "tests/__init__.py\ntests/empty too\ntests/moved\ntests/new.bin\ntests/with space\n"
    );
    apply("patch");
    assert_eq!(
        demo.sh("git write-tree"),
        demo.sh(&format!("git rev-parse {head}^{{tree}}"))
    );
}

#[test]
fn a_candidate_has_the_declared_version_or_the_last_release_and_can_be_checked() {
    let demo = Demo::new();
    demo.sh("git tag v1.10.3");
    demo.env.write(&format!("{CLONE}/test_a.sh"), TESTS);
    let first = demo.commit("echo 42 > answer");
    let declared = demo.commit(r#"mkdir demo; echo '__version__ = "2.0.dev"' > demo/__init__.py"#);
    demo.collected(1, &demo.base, &first);
    demo.collected(
        2,
        &declared,
        &demo.commit("echo 43 > answer; touch test_b.sh"),
    );
    assert_eq!(
        demo.export()
            .iter()
            .map(|task| &task["version"])
            .collect::<Vec<_>>(),
        ["1.10", "2.0"]
    );
    demo.env
        .run(&format!("{CHECK} --allow-exec"))
        .says("example__demo-1: valid (1 FAIL_TO_PASS, 1 PASS_TO_PASS)");
    demo.collected(3, &demo.base, &"1".repeat(40));
    demo.env
        .run("relo export swe-bench tasks.jsonl")
        .exits(4)
        .says("PR 3: the subject repository lacks");
    assert_eq!(demo.lines("tasks.jsonl").len(), 2);
}

#[test]
#[ignore = "needs REVIEWLORE_CONFORMANCE_DATA"]
fn the_published_instances_split_as_they_were_published() {
    let data = std::env::var("REVIEWLORE_CONFORMANCE_DATA")
        .expect("REVIEWLORE_CONFORMANCE_DATA names the data");
    let demo = Demo::new();
    let published = demo.lines(&format!("{data}/swe-bench-lite/lite-103.jsonl"));
    let paths = |task: &Value| {
        ["patch", "test_patch"].map(|field| {
            let headers = task[field]
                .as_str()
                .unwrap()
                .lines()
                .filter_map(|line| line.strip_prefix("diff --git a/"));
            headers
                .map(|header| header.split_once(" b/").unwrap().1.to_owned())
                .collect::<BTreeSet<_>>()
        })
    };
    let mut base = demo.base.clone();
    for (number, task) in published.iter().enumerate() {
        for path in paths(task).iter().flatten() {
            demo.env
                .write(&format!("{CLONE}/{path}"), number.to_string());
        }
        let head = demo.commit("");
        demo.collected(number, &base, &head);
        base = head;
    }
    assert_eq!(published.len(), 103);
    assert_eq!(
        Vec::from_iter(demo.export().iter().map(paths)),
        Vec::from_iter(published.iter().map(paths))
    );
}
