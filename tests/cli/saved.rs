//! A workspace as editors, other systems and containers leave it gives the same results.

use crate::env::Env;

#[test]
fn config_prompts_rules_and_data_may_be_saved_in_any_way() {
    let env = Env::tiny();
    env.write("our rules/règles 日本.md", "- Mend «lines».\n- Тесты.\n");
    env.write("prompts/judge_system.md", "Compare.\n\nBe fair.\n");
    env.edit(
        "reviewlore.yaml",
        "tuned_2,",
        "{name: règles, rules: our rules/règles 日本.md},",
    );
    let digest = env.record("relo run --backend live --json").exits(0).json()["digest"].clone();
    let files = ["reviewlore.yaml", "our rules", "prompts", "data"].map(|below| env.files(below));
    let ways: [fn(String) -> Vec<u8>; 3] = [
        |text| format!("\u{feff}{text}\n\n").into(),
        |text| text.replace('\n', "\r\n").into(),
        |text| {
            format!("\u{feff}{text}")
                .replace('\n', "\r\n")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
    ];
    for saved in ways {
        for (path, bytes) in files.iter().flatten() {
            env.write(path, saved(String::from_utf8(bytes.clone()).unwrap()));
        }
        assert_eq!(env.ok("relo verify --json").json()["digest"], digest);
    }
}

#[test]
fn the_config_s_words_and_dates_may_be_spelt_in_any_way() {
    let env = Env::tiny();
    env.edit(
        "reviewlore.yaml",
        "tuned_2,",
        "{name: own, agent: relay, rules: tuned_2, output: json},",
    );
    env.edit(
        "reviewlore.yaml",
        "batch_size: 3",
        "merged_before: 2026-03-31",
    );
    env.configure("roles: {label: relay}\njudges: [{agent: relay, method: same_concern}]\nbackend: {name: replay}");
    let digest = env.record("relo run --backend live --json").exits(0).json()["digest"].clone();
    let words = [
        "relay",
        "tuned_2",
        "json",
        "same_concern",
        "replay",
        "gitlab",
    ];
    let mut config = env.read("reviewlore.yaml");
    for word in words {
        config = config.replace(word, &word.to_uppercase());
    }
    env.write(
        "reviewlore.yaml",
        config.replace("2026-03-31", "31 March 2026"),
    );
    assert_eq!(env.ok("relo run --json").json()["digest"], digest);
}

/// Root may write to any file, so under root the program is run as another user.
#[cfg(unix)]
#[test]
fn a_read_only_workspace_verifies_whoever_owns_it() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    use std::process::Command;

    use crate::env::Transcript;

    let env = Env::recorded();
    env.forget_revisions();
    env.ok("relo verify --update");
    let shell = |line: &str| {
        let mut shell = Command::new("/bin/sh");
        shell
            .args(["-c", line, "sh", env!("CARGO_BIN_EXE_relo")])
            .current_dir(env.path(""));
        assert!(shell.status().unwrap().success(), "{line}");
    };
    // Another user may have no way into the folder that the program was built in.
    shell("cp \"$1\" relo && chmod -R a=rX .");
    let relo = |arguments: &[&str]| {
        let mut relo = Command::new(env.path("relo"));
        if env.path("relo").metadata().unwrap().uid() == 0 {
            relo.uid(65_534).gid(65_534);
        }
        Transcript::capture(relo.args(arguments).current_dir(env.path("")).env_clear())
    };
    let verified = relo(&["verify"]);
    let written = relo(&["report"]);
    shell("chmod -R u+w .");
    verified.exits(0).says("Verified");
    written.exits(2).says("Permission denied");
}

#[test]
fn a_file_that_a_killed_run_left_half_written_is_removed() {
    let env = Env::recorded();
    let litter = "data/demo/3_labeled/.relo-partial-a1b2c3";
    env.remove("data/demo/3_labeled/pr_1.json");
    env.write(litter, "{");
    env.ok("relo run");
    assert!(!env.path(litter).exists());
}
