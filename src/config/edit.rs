//! Adds to a project in reviewlore.yaml by editing its text, so that the user's comments and layout stay.

use std::ops::Range;

use serde_json::{Value, json};

use crate::error::{Error, Result};

/// The config's text with `project` as a benchmark, unless it is there, and with `items` at the end of its lists.
pub fn extend(yaml: &str, project: &str, lists: &[(&str, Vec<Value>)]) -> Result<String> {
    extend_as(yaml, project, &[("platform", "imported")], lists)
}

/// The config's text with `project` as the history of a repository on GitHub, unless it is there.
pub fn with_history(yaml: &str, project: &str, repo: &str) -> Result<String> {
    if serde_saphyr::from_str::<Value>(yaml)
        .is_ok_and(|config| config["projects"].get(project).is_some())
    {
        return Ok(yaml.to_owned());
    }
    extend_as(
        yaml,
        project,
        &[("platform", "github"), ("repo", repo)],
        &[],
    )
}

/// Whether the config, its `projects` and this one among them are mappings, as far as they are there.
pub fn can_hold(config: &Value, project: &str) -> bool {
    [config, &config["projects"], &config["projects"][project]]
        .iter()
        .all(|value| value.is_object() || value.is_null())
}

/// If the project is new, its entry starts with `first_settings`.
fn extend_as(
    yaml: &str,
    project: &str,
    first_settings: &[(&str, &str)],
    lists: &[(&str, Vec<Value>)],
) -> Result<String> {
    let mut expected = parse(yaml).filter(Value::is_object).unwrap_or(json!({}));
    if !can_hold(&expected, project) {
        return Err(Error::input(
            "`projects:` and each project in it must have `key: value` lines",
        ));
    }
    let mut lines: Vec<String> = yaml.lines().map(str::to_owned).collect();
    let mut is_edited = true;
    if expected["projects"].get(project).is_none() {
        let clone = format!("subject-repos/{project}");
        let settings = [first_settings, &[("subject_repo", &clone)]].concat();
        expected["projects"][project] = settings.iter().copied().collect();
        is_edited &= add_project(&mut lines, project, &settings).is_some();
    }
    for (key, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
        let list = &mut expected["projects"][project][key];
        let mut extended = list.as_array().cloned().unwrap_or_default();
        extended.extend_from_slice(items);
        *list = Value::Array(extended);
        is_edited &= add_items(&mut lines, project, key, items).is_some();
    }
    checked(yaml, is_edited.then_some(lines), project, &expected)
}

/// The config's text with `key` of `project`, which it must have, set to a value that fits on one line.
pub fn set(yaml: &str, project: &str, key: &str, value: &Value) -> Result<String> {
    let mut expected = parse(yaml).unwrap_or_default();
    if expected["projects"][project][key] == *value {
        return Ok(yaml.to_owned());
    }
    expected["projects"][project][key] = value.clone();
    let mut lines: Vec<String> = yaml.lines().map(str::to_owned).collect();
    let is_edited = set_value(&mut lines, project, key, value).is_some();
    checked(yaml, is_edited.then_some(lines), project, &expected)
}

fn parse(yaml: &str) -> Option<Value> {
    serde_saphyr::from_str(yaml).ok()
}

/// `lines` is what became of `yaml`, unless the edit has failed already.
fn checked(
    yaml: &str,
    lines: Option<Vec<String>>,
    project: &str,
    expected: &Value,
) -> Result<String> {
    let end = if yaml.contains("\r\n") { "\r\n" } else { "\n" };
    let edited = lines.map(|lines| lines.join(end) + end);
    // Editing text can go wrong, so the result is parsed and compared with what was intended.
    if let Some(edited) = edited
        && parse(&edited).as_ref() == Some(expected)
    {
        return Ok(edited);
    }
    let entry = format!(
        "{}: {}",
        one_line_yaml(&json!(project)),
        one_line_yaml(&expected["projects"][project])
    );
    Err(
        Error::input("its layout cannot be added to safely").hint(format!(
            "make this the project's entry under `projects:`, and import again:\n  {entry}"
        )),
    )
}

/// YAML on one line. Text is quoted only where it has to be.
pub fn one_line_yaml(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<String> = items.iter().map(one_line_yaml).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(fields) => {
            let fields: Vec<String> = fields
                .iter()
                .map(|(key, value)| format!("{key}: {}", one_line_yaml(value)))
                .collect();
            format!("{{{}}}", fields.join(", "))
        }
        Value::String(text) if is_safe_unquoted(text) => text.clone(),
        other => other.to_string(),
    }
}

fn is_safe_unquoted(text: &str) -> bool {
    serde_saphyr::from_str::<Value>(&format!("[{text}]")).is_ok_and(|read| read == json!([text]))
}

/// `None` for a blank line or a comment.
fn indent(line: &str) -> Option<usize> {
    line.find(|c| c != ' ')
        .filter(|start| !line[*start..].starts_with('#'))
}

/// Finds `key` in the mapping on the lines `within`. The range runs from the line of the key to
/// the last line of its value.
fn entry(lines: &[String], within: Range<usize>, key: &str) -> Option<Range<usize>> {
    let depth = lines[within.clone()].iter().find_map(|line| indent(line))?;
    let is_key = |line: &String| {
        indent(line) == Some(depth)
            && line
                .split_once(':')
                .is_some_and(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
    };
    let start = within.clone().find(|index| is_key(&lines[*index]))?;
    // The items of a list may stand as far left as its key.
    let is_outside = |line: &String| {
        indent(line).is_some_and(|width| {
            width < depth || (width == depth && !line[width..].starts_with("- "))
        })
    };
    let next = (start + 1..within.end)
        .find(|index| is_outside(&lines[*index]))
        .unwrap_or(within.end);
    let last = (start..next).rfind(|index| indent(&lines[*index]).is_some())?;
    Some(start..last + 1)
}

/// The lines of an entry that follow the line of its key.
fn inner(entry: &Range<usize>) -> Range<usize> {
    entry.start + 1..entry.end
}

/// The indentation for a new line inside `entry`.
fn margin(lines: &[String], entry: &Range<usize>) -> String {
    let key_indent = indent(&lines[entry.start]).unwrap_or(0);
    let inner_indent = lines[inner(entry)].iter().find_map(|line| indent(line));
    " ".repeat(inner_indent.unwrap_or(key_indent + 2))
}

fn add_project(lines: &mut Vec<String>, project: &str, settings: &[(&str, &str)]) -> Option<()> {
    if entry(lines, 0..lines.len(), "projects").is_none() {
        lines.push("projects:".to_owned());
    }
    let projects = entry(lines, 0..lines.len(), "projects")?;
    let margin = margin(lines, &projects);
    let mut added = vec![format!("{margin}{}:", one_line_yaml(&json!(project)))];
    for (key, value) in settings {
        added.push(format!("{margin}{margin}{key}: {value}"));
    }
    lines.splice(projects.end..projects.end, added);
    Some(())
}

fn set_value(lines: &mut Vec<String>, project: &str, key: &str, value: &Value) -> Option<()> {
    let projects = entry(lines, 0..lines.len(), "projects")?;
    let project = entry(lines, inner(&projects), project)?;
    let setting = format!("{key}: {}", one_line_yaml(value));
    let margin = margin(lines, &project);
    let first_line = lines[project.start].split(" #").next()?;
    if let Some(end) = first_line.rfind('}') {
        lines[project.start].insert_str(end, &format!(", {setting}"));
    } else if let Some(old) = entry(lines, inner(&project), key) {
        let line = &lines[old.start];
        let comment = line.find(" #").map_or("", |start| &line[start..]);
        lines[old.start] = format!("{margin}{setting}{comment}");
    } else {
        lines.insert(project.end, format!("{margin}{setting}"));
    }
    Some(())
}

fn add_items(lines: &mut Vec<String>, project: &str, key: &str, items: &[Value]) -> Option<()> {
    let projects = entry(lines, 0..lines.len(), "projects")?;
    let project = entry(lines, inner(&projects), project)?;
    let items: Vec<String> = items.iter().map(one_line_yaml).collect();
    let list = entry(lines, inner(&project), key);
    let opening = format!("{key}: [");
    let index = list.as_ref().unwrap_or(&project).start;
    let line = lines[index]
        .split(" #")
        .next()
        .unwrap_or_default()
        .to_owned();
    if let Some(start) = line.find(&opening) {
        let end = start + line[start..].find(']')?;
        let comma = if line[..end].trim_end().ends_with(['[', ',']) {
            ""
        } else {
            ", "
        };
        lines[index].insert_str(end, &format!("{comma}{}", items.join(", ")));
    } else if let Some(end) = line.rfind('}') {
        lines[index].insert_str(end, &format!(", {opening}{}]", items.join(", ")));
    } else if let Some(list) = list {
        let margin = margin(lines, &list);
        lines.splice(
            list.end..list.end,
            items.iter().map(|item| format!("{margin}- {item}")),
        );
    } else {
        let margin = margin(lines, &project);
        let mut added = vec![format!("{margin}{key}:")];
        for item in &items {
            added.push(format!("{margin}  - {item}"));
        }
        lines.splice(project.end..project.end, added);
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_tool(yaml: &str) -> Result<String> {
        extend(yaml, "p", &[("imported", vec![json!("2048")])])
    }

    #[test]
    fn only_the_addition_changes() {
        for (before, added, after) in [
            (
                "projects:\n  p: {platform: gitlab",
                ", imported: [\"2048\"]",
                "} # ours\n",
            ),
            (
                "projects:\n  p: {imported: [a",
                ", \"2048\"",
                "], repo: a/b}\n",
            ),
            (
                "projects:\n  'p':\n    imported: [",
                "\"2048\"",
                "] # [none]\n",
            ),
            (
                "projects:\r\n  p:\r\n    imported:\r\n    - a\r\n",
                "    - \"2048\"\r\n",
                "    # why\r\n    repo: a/b\r\n",
            ),
            (
                "# mine\nprojects:\n    q:\n        repo: a/b\n",
                "    p:\n        platform: imported\n        subject_repo: subject-repos/p\n        imported:\n          - \"2048\"\n",
                "\n# next\nagent: relay\n",
            ),
        ] {
            assert_eq!(
                with_tool(&format!("{before}{after}")).unwrap(),
                format!("{before}{added}{after}")
            );
        }
    }

    #[test]
    fn a_value_is_set_in_either_style_and_comments_stay() {
        for (before, after) in [
            (
                "  p: {repo: a/b} # ours",
                "  p: {repo: a/b, complete: false} # ours",
            ),
            (
                "  p:\n    repo: a/b",
                "  p:\n    repo: a/b\n    complete: false",
            ),
            (
                "  p:\n    complete: true # why",
                "  p:\n    complete: false # why",
            ),
        ] {
            let whole = |entry| format!("projects:\n{entry}\nagent: relay\n");
            let edited = set(&whole(before), "p", "complete", &json!(false));
            assert_eq!(edited.unwrap(), whole(after));
        }
    }

    #[test]
    fn what_is_no_mapping_is_refused() {
        for yaml in ["projects: p\n", "projects: [p]\n", "projects:\n  p: x\n"] {
            assert!(
                with_tool(yaml)
                    .unwrap_err()
                    .message
                    .contains("`key: value` lines"),
                "{yaml}"
            );
        }
    }

    #[test]
    fn a_layout_that_it_cannot_keep_is_refused_with_what_to_type() {
        for yaml in [
            "projects: {q: {repo: a/b}}\n",
            "projects:\n  p: &same\n    repo: a/b\n  q: *same\n",
        ] {
            assert!(
                with_tool(yaml)
                    .unwrap_err()
                    .to_string()
                    .contains("imported: [\"2048\"]}"),
                "{yaml}"
            );
        }
    }
}
