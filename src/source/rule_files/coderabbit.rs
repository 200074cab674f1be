//! Our entries in `reviews.path_instructions` of `.coderabbit.yaml`: those whose instructions hold the marks. There is
//! one for each scope, and one for the rules without a scope.
//!
//! The text is edited, so that comments and layout stay. Each edit is then checked by parsing the result.

mod editor;
mod outline;

use indexmap::IndexMap;
use serde_json::{Value, json};

use self::editor::{Editor, Gap};
use super::record::Found;
use super::scope::{self, EVERY_PATH, Scope};
use super::section::{self, Item, Rendered, Section, Slot};
use crate::error::{Error, Result};

const KEYS: [&str; 2] = ["reviews", "path_instructions"];
const LIST: &str = "/reviews/path_instructions";

/// The section of each of our entries.
pub fn sections(yaml: &str) -> Result<Vec<Found>> {
    let mut config = parse(yaml)?;
    let marked = marked_entries(list_in(&mut config)?)?;
    Ok(marked.into_iter().map(|(_, found)| found).collect())
}

/// The file with an entry for each scope of these items. Our other entries are removed, or else emptied.
pub fn with_items(
    yaml: &str,
    newline: &'static str,
    origin: &str,
    items: &[&Item],
) -> Result<Rendered> {
    let mut by_key: IndexMap<Option<String>, Vec<&Item>> = IndexMap::new();
    for found in sections(yaml)? {
        by_key.insert(found.key, Vec::new());
    }
    for item in items {
        by_key.entry(item.key()).or_default().push(item);
    }
    // A new entry goes to the top of the list, so the one for every path is made last.
    by_key.sort_by_key(|key, _| key.is_none());

    let mut text = inheriting_if_empty(yaml, newline);
    let mut characters = 0;
    for (key, items) in &by_key {
        let key = key.as_deref();
        let scope = items.first().and_then(|item| item.scope.as_ref());
        let glob = scope.map_or(EVERY_PATH.to_owned(), Scope::glob);
        let entry = Entry::find(&text, newline, key, &glob)?;
        let slot = Slot::find(&entry.instructions, "\n")?;
        if items.is_empty()
            && slot.text_around().trim().is_empty()
            && let Some(without) = entry.removed(key)
        {
            text = without;
            continue;
        }
        let instructions = slot.filled(&Section { origin, key, items });
        characters = characters.max(instructions.chars().count());
        text = entry.gap.filled(&instructions, newline);
        entry.check(&text, &instructions)?;
    }
    Ok(Rendered { text, characters })
}

struct Entry {
    /// Empty if the entry is new.
    instructions: String,
    gap: Gap,
    /// What the edited file must hold, but for the instructions of the entry at `index`.
    expected: Value,
    index: usize,
}

impl Entry {
    /// Our entry with this key, or else a new one with this glob.
    fn find(yaml: &str, newline: &'static str, key: Option<&str>, glob: &str) -> Result<Self> {
        let mut expected = parse(yaml)?;
        if expected.get("remote_config").is_some() {
            return Err(Error::input(
                "CodeRabbit follows its `remote_config` only while the file holds nothing else",
            )
            .hint(
                "export into the file that it names, or use `--for agents`, whose file CodeRabbit reads too",
            ));
        }
        let list = list_in(&mut expected)?;
        let marked = marked_entries(list)?
            .into_iter()
            .find(|(_, found)| found.key.as_deref() == key)
            .map(|(index, _)| index);
        let editor = Editor::new(yaml, newline, glob);
        let mut instructions = String::new();
        let gap = match marked {
            Some(index) => {
                instructions.push_str(instructions_in(&list[index]));
                editor.replacing(index)
            }
            None => {
                list.insert(0, json!({"path": glob}));
                editor.inserting()
            }
        };
        Ok(Self {
            instructions,
            gap: gap.ok_or_else(refusal)?,
            expected,
            index: marked.unwrap_or(0),
        })
    }

    /// The file without the entry, unless the user has changed its path or anything else would go with it.
    fn removed(&self, key: Option<&str>) -> Option<String> {
        let mut expected = self.expected.clone();
        let entry = list_in(&mut expected).ok()?.remove(self.index);
        let glob = entry["path"].as_str()?;
        let has_our_glob = match key {
            Some(key) => scope::key_of(glob) == key,
            None => glob == EVERY_PATH,
        };
        let edited = self.gap.without_entry()?;
        let mut found = parse(&edited).ok()?;
        list_in(&mut found).ok()?;
        (has_our_glob && found == expected).then_some(edited)
    }

    /// Refuses an edit that changed anything but our instructions.
    fn check(mut self, edited: &str, instructions: &str) -> Result<()> {
        let mut found = parse(edited).map_err(|_| refusal())?;
        let take = |config: &mut Value| {
            config
                .pointer_mut(LIST)?
                .get_mut(self.index)?
                .as_object_mut()?
                .shift_remove("instructions")
        };
        take(&mut self.expected);
        let is_written = take(&mut found)
            .is_some_and(|found| found.as_str().map(str::trim) == Some(instructions.trim()));
        if is_written && found == self.expected {
            Ok(())
        } else {
            Err(refusal())
        }
    }
}

/// A file replaces all of CodeRabbit's dashboard and central settings, unless it says that it inherits them.
/// One that has settings already is left as the team wrote it.
fn inheriting_if_empty(yaml: &str, newline: &str) -> String {
    let is_without_value = |line: &str| {
        let line = line.trim();
        line.is_empty() || line.starts_with('#') || line == "---"
    };
    if !yaml.split(['\r', '\n']).all(is_without_value) {
        return yaml.to_owned();
    }
    let is_line_ended = yaml.is_empty() || yaml.ends_with(['\r', '\n']);
    let gap = if is_line_ended { "" } else { newline };
    format!(
        "{yaml}{gap}# Keeps the settings of the dashboard and of the central config.{newline}inheritance: true{newline}"
    )
}

/// Whether the file holds our entries and nothing else, as the first release made it.
pub fn replaces_other_settings(yaml: &str) -> bool {
    let (Ok(config), Ok(ours)) = (parse(yaml), sections(yaml)) else {
        return false;
    };
    let list = &config["reviews"]["path_instructions"];
    let is_all_ours = list.as_array().is_some_and(|list| list.len() == ours.len());
    is_all_ours && config == json!({"reviews": {"path_instructions": list}})
}

fn instructions_in(entry: &Value) -> &str {
    entry["instructions"].as_str().unwrap_or_default()
}

/// The index and the section of each entry whose instructions hold the marks.
fn marked_entries(list: &[Value]) -> Result<Vec<(usize, Found)>> {
    let mut marked: Vec<(usize, Found)> = Vec::new();
    for (index, entry) in list.iter().enumerate() {
        let instructions = instructions_in(entry);
        let in_entry = |error: Error| error.at(format!("the instructions of entry {}", index + 1));
        let Some(range) = section::marked(instructions).map_err(in_entry)? else {
            continue;
        };
        let found = Found::read(&instructions[range]);
        if let Some((first, _)) = marked.iter().find(|(_, other)| other.key == found.key) {
            let problem = format!(
                "entries {} and {} both hold the marks for the same rules",
                first + 1,
                index + 1
            );
            return Err(Error::input(problem).hint("delete one from `reviews.path_instructions`"));
        }
        marked.push((index, found));
    }
    Ok(marked)
}

fn refusal() -> Error {
    Error::input("cannot edit `reviews.path_instructions` without changing something else").hint(
        "write that list without anchors, aliases or `>` text, or paste in the entry that \
         `relo export rules - --for coderabbit` prints",
    )
}

fn parse(yaml: &str) -> Result<Value> {
    serde_saphyr::from_str(yaml).map_err(|error| {
        let message = error.without_snippet().to_string();
        let problem = message.replace(", set DuplicateKeyPolicy in Options if acceptable", "");
        // A no-break space looks like the space that YAML wants, and the parser reports an error only further on.
        let odd_space = yaml
            .lines()
            .position(|line| line.contains(":\u{a0}") || line.starts_with('\u{a0}'));
        let cause = odd_space.map_or(String::new(), |index| {
            format!("; line {} has a no-break space", index + 1)
        });
        Error::input(format!("it is not valid YAML: {problem}{cause}"))
            .hint("mend that, and export again")
    })
}

/// The list `reviews.path_instructions`, which is made if it is absent.
fn list_in(config: &mut Value) -> Result<&mut Vec<Value>> {
    let misshapen = || {
        Error::input("expected a mapping `reviews` that holds a list `path_instructions`")
            .hint("`relo export rules - --for coderabbit` prints that shape")
    };
    let mut value = config;
    for key in KEYS {
        if !value.is_object() && !value.is_null() {
            return Err(misshapen());
        }
        value = &mut value[key];
    }
    if value.is_null() {
        *value = json!([]);
    }
    value.as_array_mut().ok_or_else(misshapen)
}
