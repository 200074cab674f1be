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
        .all(|it| it.is_object() || it.is_null())
}

/// `kind` is the first settings of a project that is new.
fn extend_as(
    yaml: &str,
    project: &str,
    kind: &[(&str, &str)],
    lists: &[(&str, Vec<Value>)],
) -> Result<String> {
    let parse = |text: &str| serde_saphyr::from_str::<Value>(text).ok();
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
        let settings = [kind, &[("subject_repo", &clone)]].concat();
        expected["projects"][project] = settings.iter().copied().collect();
        is_edited &= add_project(&mut lines, project, &settings).is_some();
    }
    for (key, items) in lists.iter().filter(|(_, items)| !items.is_empty()) {
        let list = &mut expected["projects"][project][key];
        *list = list
            .as_array()
            .into_iter()
            .flatten()
            .chain(items)
            .cloned()
            .collect();
        is_edited &= add_items(&mut lines, project, key, items).is_some();
    }
    let end = if yaml.contains("\r\n") { "\r\n" } else { "\n" };
    let edited = lines.join(end) + end;
    // What the edit means is checked, and not trusted.
    if is_edited && parse(&edited).as_ref() == Some(&expected) {
        return Ok(edited);
    }
    let entry = format!(
        "{}: {}",
        flow(&json!(project)),
        flow(&expected["projects"][project])
    );
    Err(
        Error::input("its layout cannot be added to safely").hint(format!(
            "make this the project's entry under `projects:`, and import again:\n  {entry}"
        )),
    )
}

/// YAML on one line. Text is quoted only where it has to be.
pub fn flow(value: &Value) -> String {
    match value {
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(flow).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(fields) => format!(
            "{{{}}}",
            fields
                .iter()
                .map(|(key, it)| format!("{key}: {}", flow(it)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        Value::String(text)
            if serde_saphyr::from_str::<Value>(&format!("[{text}]"))
                .is_ok_and(|read| read == json!([text])) =>
        {
            text.clone()
        }
        other => other.to_string(),
    }
}

/// `None` for a blank line or a comment.
fn indent(line: &str) -> Option<usize> {
    line.find(|c| c != ' ')
        .filter(|at| !line[*at..].starts_with('#'))
}

/// The line of `key` among the mapping that `within` holds, up to the last line of its value.
fn entry(lines: &[String], within: Range<usize>, key: &str) -> Option<Range<usize>> {
    let depth = lines[within.clone()].iter().find_map(|line| indent(line))?;
    let is_key = |line: &String| {
        indent(line) == Some(depth)
            && line
                .split_once(':')
                .is_some_and(|(name, _)| name.trim().trim_matches(['"', '\'']) == key)
    };
    let start = within.clone().find(|at| is_key(&lines[*at]))?;
    // The items of a list may stand as far left as its key.
    let is_outside = |line: &String| {
        indent(line).is_some_and(|it| it < depth || it == depth && !line[it..].starts_with("- "))
    };
    let next = (start + 1..within.end)
        .find(|at| is_outside(&lines[*at]))
        .unwrap_or(within.end);
    Some(start..(start..next).rfind(|at| indent(&lines[*at]).is_some())? + 1)
}

fn inner(entry: &Range<usize>) -> Range<usize> {
    entry.start + 1..entry.end
}

fn margin(lines: &[String], entry: &Range<usize>) -> String {
    let own = indent(&lines[entry.start]).unwrap_or(0);
    " ".repeat(
        lines[inner(entry)]
            .iter()
            .find_map(|line| indent(line))
            .unwrap_or(own + 2),
    )
}

fn add_project(lines: &mut Vec<String>, project: &str, settings: &[(&str, &str)]) -> Option<()> {
    if entry(lines, 0..lines.len(), "projects").is_none() {
        lines.push("projects:".to_owned());
    }
    let projects = entry(lines, 0..lines.len(), "projects")?;
    let margin = margin(lines, &projects);
    let settings = settings
        .iter()
        .map(|(key, value)| format!("{margin}{margin}{key}: {value}"));
    let added = [format!("{margin}{}:", flow(&json!(project)))]
        .into_iter()
        .chain(settings);
    lines.splice(projects.end..projects.end, added);
    Some(())
}

fn add_items(lines: &mut Vec<String>, project: &str, key: &str, items: &[Value]) -> Option<()> {
    let project = entry(
        lines,
        inner(&entry(lines, 0..lines.len(), "projects")?),
        project,
    )?;
    let items: Vec<String> = items.iter().map(flow).collect();
    let (own, opening) = (entry(lines, inner(&project), key), format!("{key}: ["));
    let at = own.as_ref().map_or(project.start, |it| it.start);
    let line = lines[at].split(" #").next().unwrap_or_default().to_owned();
    if let Some(start) = line.find(&opening) {
        let end = start + line[start..].find(']')?;
        let comma = if line[..end].trim_end().ends_with(['[', ',']) {
            ""
        } else {
            ", "
        };
        lines[at].insert_str(end, &format!("{comma}{}", items.join(", ")));
    } else if let Some(end) = line.rfind('}') {
        lines[at].insert_str(end, &format!(", {opening}{}]", items.join(", ")));
    } else if let Some(own) = own {
        let margin = margin(lines, &own);
        lines.splice(
            own.end..own.end,
            items.iter().map(|item| format!("{margin}- {item}")),
        );
    } else {
        let margin = margin(lines, &project);
        let added = [format!("{margin}{key}:")]
            .into_iter()
            .chain(items.iter().map(|item| format!("{margin}  - {item}")));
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
