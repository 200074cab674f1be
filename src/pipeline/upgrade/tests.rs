//! An upgrade to a recipe that words a built-in prompt differently.

use std::fs;
use std::path::Path;

use super::*;

const PROMPT: &str = "prompts/judge_same_issue.md";
const OLD: &str = include_str!("../../../prompts/judge_same_issue.md");
const NEW: &str = "Say which comments raise the same issue.\nBe strict.\n";

/// The frozen workspace, with `prompt` as the file that the test recipe revises.
fn workspace_with(prompt: &str) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let frozen = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/frozen/format-1");
    copy(&frozen, folder.path());
    text::write(&folder.path().join(PROMPT), prompt).unwrap();
    folder
}

fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        fs::write(to, fs::read(from).unwrap()).unwrap();
        return;
    }
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap() {
        let name = entry.unwrap().file_name();
        copy(&from.join(&name), &to.join(&name));
    }
}

fn prepare(folder: &Path) -> Upgrade {
    let config = Config::load(&folder.join("reviewlore.yaml"), None).unwrap();
    let old = open::workspace(config, None, false).unwrap();
    Upgrade::prepare(&old, Recipe::Test).unwrap().unwrap()
}

/// The system prompts of the judges' calls that would have to be asked again.
async fn judge_prompts_asked(upgrade: &Upgrade) -> Vec<String> {
    let asking = open::replaying(&upgrade.workspace);
    let (derivation, _) = upgrade.derive(&upgrade.workspace, &asking).await.unwrap();
    let mut misses = derivation.misses();
    misses.retain(|miss| miss.request.role == "judge");
    let mut prompts: Vec<String> = misses
        .into_iter()
        .map(|miss| miss.request.system_prompt + "\n")
        .collect();
    prompts.dedup();
    prompts
}

fn read(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap()
}

/// As an editor on Windows saves it.
fn saved_on_windows(text: &str) -> String {
    format!(
        "\u{feff}{}\r\n",
        text::normalized(text).replace('\n', "\r\n")
    )
}

#[tokio::test]
async fn an_unedited_copy_is_planned_with_its_new_text_and_then_replaced_as_it_was_saved() {
    let folder = workspace_with(&saved_on_windows(OLD));
    let upgrade = prepare(folder.path());
    let report = upgrade.report().unwrap();
    assert_eq!(
        report.prompts_replaced,
        [shown(&folder.path().join(PROMPT))]
    );
    assert!(report.prompts_left.is_empty());
    assert_eq!(judge_prompts_asked(&upgrade).await, [NEW]);
    assert_eq!(read(folder.path(), PROMPT), saved_on_windows(OLD));

    upgrade.begin().unwrap();
    assert_eq!(read(folder.path(), PROMPT), saved_on_windows(NEW));
    let resumed = prepare(folder.path()).report().unwrap();
    assert!(resumed.is_resumed);
    assert!(resumed.prompts_replaced.is_empty() && resumed.prompts_left.is_empty());
}

#[tokio::test]
async fn an_edited_copy_is_named_and_left_and_a_missing_one_is_built_in() {
    let edited = format!("{}\nBe lenient.\n", text::normalized(OLD));
    let folder = workspace_with(&edited);
    let upgrade = prepare(folder.path());
    let report = upgrade.report().unwrap();
    assert_eq!(report.prompts_left, [shown(&folder.path().join(PROMPT))]);
    assert!(report.prompts_replaced.is_empty());
    assert_eq!(judge_prompts_asked(&upgrade).await, [edited.as_str()]);
    upgrade.begin().unwrap();
    assert_eq!(read(folder.path(), PROMPT), edited);

    fs::remove_file(folder.path().join(PROMPT)).unwrap();
    assert_eq!(judge_prompts_asked(&prepare(folder.path())).await, [NEW]);
}

#[test]
fn a_config_that_cannot_be_written_leaves_the_prompts_too() {
    let folder = workspace_with(OLD);
    let config = folder.path().join("reviewlore.yaml");
    let mut permissions = fs::metadata(&config).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&config, permissions).unwrap();

    let refusal = prepare(folder.path()).begin().unwrap_err();
    assert!(refusal.message.ends_with("it is read-only"), "{refusal}");
    assert_eq!(read(folder.path(), PROMPT), OLD);
    assert!(!note_path(&config).exists());
}
