//! What the `swebench` package needs in order to grade an instance.

use super::*;

#[test]
fn the_fields_that_the_manual_says_to_add_reach_the_valid_instances() {
    let fields = [
        ("image", "example/demo:1"),
        ("eval_script", "#!/bin/bash\n./run\n"),
        ("log_parser", "parse_log_pytest"),
        ("eval_type", "pass_and_fail"),
    ];
    let demo = Demo::new();
    demo.spec("test_cmd: ./run");
    let mut task = demo.task(1, TESTS);
    for (field, value) in fields {
        task[field] = value.into();
    }
    demo.tasks(&[task]);
    demo.env.ok(&format!("{CHECK} --allow-exec -o valid.jsonl"));
    let valid = &demo.lines("valid.jsonl")[0];
    let manual = include_str!("../../../docs/tasks.md");
    for (field, value) in fields {
        assert_eq!(valid[field], value);
        assert!(manual.contains(&format!("| `{field}` |")), "{field}");
    }
}
