//! Help for a shell and for an editor.

use serde_json::{Value, json};

use crate::env::Env;

#[test]
fn each_shell_is_told_the_commands_and_their_flags() {
    for shell in ["bash", "elvish", "fish", "PowerShell", "zsh"] {
        Env::empty()
            .ok(&format!("relo completions {shell}"))
            .says("check-tasks")
            .says("as-published");
    }
}

#[test]
fn the_schema_has_the_config_s_keys_and_no_others() {
    let schema = Env::empty().ok("relo completions json-schema").json();
    let keys = |definition: &Value| {
        assert_eq!(definition["additionalProperties"], false);
        definition["properties"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
            .join(", ")
    };
    let env = Env::empty();
    for (yaml, definition) in [
        ("zzz: 1", &schema),
        (
            "conditions: [{zzz: 1}]",
            &schema["definitions"]["Condition"],
        ),
    ] {
        env.write("reviewlore.yaml", yaml);
        env.run("relo status")
            .exits(2)
            .says(&format!("choose from: {}\n", keys(definition)));
    }
    assert_eq!(
        schema["definitions"]["Output"]["enum"],
        json!(["json", "markdown", "defects"])
    );
}

#[test]
fn no_color_turns_colour_off() {
    let mut env = Env::empty();
    env.set("CLICOLOR_FORCE", "1");
    assert!(env.ok("relo --help").stdout.contains('\u{1b}'));
    env.set("NO_COLOR", "1");
    assert!(!env.ok("relo --help").stdout.contains('\u{1b}'));
}
