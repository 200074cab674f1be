//! Which names may become the name of a folder.

/// A project's folder lies in the data root, beside two that are not projects.
pub fn check_project_name(name: &str) -> Result<(), String> {
    if ["envelopes", "judge_validation"]
        .iter()
        .any(|taken| name.eq_ignore_ascii_case(taken))
    {
        return Err(format!(
            "`{name}` names another folder of the data root; choose another"
        ));
    }
    check_folder_name("project", name)
}

/// Projects and conditions name folders, so a name must stay one plain path component.
pub fn check_folder_name(kind: &str, name: &str) -> Result<(), String> {
    let is_plain = name.starts_with(char::is_alphanumeric)
        && name
            .chars()
            .all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.'));
    if is_plain {
        Ok(())
    } else {
        Err(format!(
            "`{name}` cannot name a {kind}: start with a letter or digit, and add only `_`, `-` and `.`"
        ))
    }
}

/// `text` with `_` for all that cannot name a folder.
pub fn plain_name(text: &str) -> String {
    let plain = text.replace(
        |c: char| !c.is_alphanumeric() && !matches!(c, '-' | '.'),
        "_",
    );
    plain
        .trim_start_matches(|c: char| !c.is_alphanumeric())
        .to_owned()
}
