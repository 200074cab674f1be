//! Our entry in `reviews.path_instructions` of `.coderabbit.yaml`: the one whose instructions hold the marks.
//!
//! The text is edited, so that comments and layout stay. The edit is then checked by parsing the result.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::outline::{Kind, Node};
use super::section;
use crate::error::{Error, Result};

const KEYS: [&str; 2] = ["reviews", "path_instructions"];
const LIST: &str = "/reviews/path_instructions";

pub struct Entry {
    /// Empty if the entry is new.
    pub instructions: String,
    gap: Gap,
    newline: &'static str,
    /// What the edited file must hold, but for the instructions of the entry at `index`.
    expected: Value,
    index: usize,
}

/// The file's text around the instructions.
struct Gap {
    before: String,
    after: String,
    /// The indentation of a block scalar. Without it, the instructions are quoted.
    indent: Option<usize>,
}

impl Entry {
    pub fn find(yaml: &str, newline: &'static str) -> Result<Self> {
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
        let marked = marked_entry(list)?;
        let editor = Editor {
            yaml,
            plain: section::with_line_feeds(yaml),
            newline,
        };
        let root = Node::root(&editor.plain);
        let mut instructions = String::new();
        let gap = match marked {
            Some(index) => {
                instructions.push_str(instructions_in(&list[index]));
                root.and_then(|root| editor.replacing(&root, index))
            }
            None => {
                list.insert(0, json!({"path": "**"}));
                editor.inserting(root.as_ref())
            }
        };
        Ok(Self {
            instructions,
            gap: gap.ok_or_else(refusal)?,
            newline,
            expected,
            index: marked.unwrap_or(0),
        })
    }

    /// The whole file, with these instructions.
    pub fn filled(&self, instructions: &str) -> String {
        let scalar = match self.gap.indent {
            Some(indent) => {
                let margin = " ".repeat(indent);
                let mut lines = Vec::new();
                for line in instructions.trim().lines() {
                    lines.push(if line.is_empty() {
                        String::new()
                    } else {
                        format!("{margin}{line}")
                    });
                }
                // The text before the gap already ends with the first line's margin.
                lines.join(self.newline).split_off(indent)
            }
            None => json!(instructions).to_string(),
        };
        [&*self.gap.before, &scalar, &self.gap.after].concat()
    }

    /// Refuses an edit that changed anything but our instructions.
    pub fn check(mut self, edited: &str, instructions: &str) -> Result<()> {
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
pub fn inheriting_if_empty(yaml: &str, newline: &str) -> String {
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

/// Whether the file holds our entry and nothing else, as the first release made it.
pub fn replaces_other_settings(yaml: &str) -> bool {
    let Ok(config) = parse(yaml) else {
        return false;
    };
    let only_entry = &config["reviews"]["path_instructions"][0];
    config == json!({"reviews": {"path_instructions": [only_entry]}})
}

fn instructions_in(entry: &Value) -> &str {
    entry["instructions"].as_str().unwrap_or_default()
}

/// The index of the entry whose instructions hold the marks, if there is one.
fn marked_entry(list: &[Value]) -> Result<Option<usize>> {
    let mut marked = Vec::new();
    for (index, entry) in list.iter().enumerate() {
        let in_entry = |error: Error| error.at(format!("the instructions of entry {}", index + 1));
        if section::marked(instructions_in(entry))
            .map_err(in_entry)?
            .is_some()
        {
            marked.push(index);
        }
    }
    if let [first, second, ..] = marked[..] {
        let problem = format!(
            "entries {} and {} both hold the marks",
            first + 1,
            second + 1
        );
        return Err(Error::input(problem).hint("delete one from `reviews.path_instructions`"));
    }
    Ok(marked.pop())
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

struct Editor<'a> {
    yaml: &'a str,
    /// The text with the same offsets, in which every line ends with LF or CRLF.
    plain: String,
    newline: &'static str,
}

impl Editor<'_> {
    fn gap(&self, range: Range<usize>, indent: Option<usize>) -> Gap {
        Gap {
            before: self.yaml[..range.start].to_owned(),
            after: self.yaml[range.end..].to_owned(),
            indent,
        }
    }

    fn column(&self, offset: usize) -> usize {
        self.plain[..offset]
            .chars()
            .rev()
            .take_while(|c| *c != '\n')
            .count()
    }

    fn replacing(&self, root: &Node, index: usize) -> Option<Gap> {
        let mut list = root;
        for key in KEYS {
            (_, list) = list.get(key)?;
        }
        let (_, scalar) = list.children.get(index)?.get("instructions")?;
        let Kind::Scalar { is_block, .. } = scalar.kind else {
            return None;
        };
        let source = &self.yaml[scalar.span.clone()];
        let start = scalar.span.end - source.trim_start().len();
        let end = start + source.trim().len();
        let indent = if is_block {
            Some(self.column(start))
        } else {
            None
        };
        Some(self.gap(start..end, indent))
    }

    /// Goes down [`KEYS`] as far as the file has them, and adds the rest there.
    fn inserting(&self, root: Option<&Node>) -> Option<Gap> {
        let Some(mut node) = root.filter(|root| matches!(root.kind, Kind::Block | Kind::Flow))
        else {
            return Some(self.at_end(0));
        };
        let mut missing = &KEYS[..];
        // The key whose value is `node`, if that key stands in a block mapping.
        let mut block_key = None;
        while let Some((key, value)) = missing.first().and_then(|name| node.get(name)) {
            block_key = if node.kind == Kind::Block {
                Some(key)
            } else {
                None
            };
            node = value;
            missing = &missing[1..];
        }
        if let Some(key) = block_key
            && let Some(gap) = self.below(key, node, missing)
        {
            return Some(gap);
        }
        match node.kind {
            Kind::Flow => Some(self.in_flow(node, missing)),
            Kind::Block if missing == KEYS => {
                Some(self.at_end(self.column(node.children.first()?.span.start)))
            }
            _ => None,
        }
    }

    fn at_end(&self, indent: usize) -> Gap {
        let newline = if self.plain.is_empty() || self.plain.ends_with('\n') {
            ""
        } else {
            self.newline
        };
        let (lines, indent) = self.block(&KEYS, indent, 2);
        Gap {
            before: [self.yaml, newline, &lines].concat(),
            after: self.newline.to_owned(),
            indent: Some(indent),
        }
    }

    /// A gap on the line after a key. Its value must be a block, or an empty value that a block can replace.
    fn below(&self, key: &Node, value: &Node, missing: &[&str]) -> Option<Gap> {
        static REST_OF_LINE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?R)\A[ \t]*:((?:[ \t]+(?:~|(?i:null)|\[ *\]|\{ *\}))?)(?:[ \t]+&\S+)?[ \t]*(?:#.*)?(?m:$)";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let rest = &self.yaml[key.span.end..];
        let line = REST_OF_LINE.captures(rest)?;
        let empty = line.get(1)?.range();
        let end = line.get(0)?.end();
        let column = self.column(key.span.start);
        let indent = match value.kind {
            Kind::Flow if empty.is_empty() => return None,
            Kind::Block => {
                let mut lines = self.plain[key.span.end + end..].lines();
                let first = lines
                    .find(|line| !matches!(line.trim_start().chars().next(), None | Some('#')))?;
                first.len() - first.trim_start().len()
            }
            _ => column + column.max(2),
        };
        let step = if indent > column { indent - column } else { 2 };
        let (lines, indent) = self.block(missing, indent, step);
        let head = [
            &self.yaml[..key.span.end + empty.start],
            &rest[empty.end..end],
            self.newline,
            &lines,
        ];
        let after = if end == rest.len() {
            self.newline
        } else {
            &rest[end..]
        };
        Some(Gap {
            before: head.concat(),
            after: after.to_owned(),
            indent: Some(indent),
        })
    }

    /// The missing keys and the entry, up to where its instructions start, and the column of those.
    fn block(&self, missing: &[&str], mut indent: usize, step: usize) -> (String, usize) {
        let mut lines = String::new();
        for key in missing {
            lines += &format!("{}{key}:\n", " ".repeat(indent));
            indent += step;
        }
        let margin = " ".repeat(indent);
        lines += &format!(
            "{margin}- path: \"**\"\n{margin}  instructions: |\n{margin}  {}",
            " ".repeat(step)
        );
        (lines.replace('\n', self.newline), indent + 2 + step)
    }

    /// A gap just inside the opening bracket of a flow collection.
    fn in_flow(&self, node: &Node, missing: &[&str]) -> Gap {
        let (open, close) = match missing {
            [] => ("", ""),
            [_] => (r#""path_instructions": ["#, "]"),
            _ => (r#""reviews": {"path_instructions": ["#, "]}"),
        };
        let inside = node.span.start + 1;
        let comma = if node.children.is_empty() { "" } else { ", " };
        let mut gap = self.gap(inside..inside, None);
        gap.before += &format!(r#"{open}{{"path": "**", "instructions": "#);
        gap.after.insert_str(0, &format!("}}{close}{comma}"));
        gap
    }
}
