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
    /// Of a block scalar. Without it, the instructions are quoted.
    indent: Option<usize>,
}

impl Entry {
    pub fn find(yaml: &str, newline: &'static str) -> Result<Self> {
        let mut expected = parse(yaml)?;
        let list = list_in(&mut expected)?;
        let mut ours = Vec::new();
        for (index, entry) in list.iter().enumerate() {
            let instructions = entry["instructions"].as_str().unwrap_or_default();
            let in_entry =
                |error: Error| error.at(format!("the instructions of entry {}", index + 1));
            ours.extend(
                section::marked(instructions)
                    .map_err(in_entry)?
                    .map(|_| (index, instructions.to_owned())),
            );
        }
        if ours.len() > 1 {
            let problem = format!(
                "entries {} and {} both hold the marks",
                ours[0].0 + 1,
                ours[1].0 + 1
            );
            return Err(Error::input(problem).hint("delete one from `reviews.path_instructions`"));
        }
        let editor = Editor {
            yaml,
            plain: section::with_line_feeds(yaml),
            newline,
        };
        let root = Node::root(&editor.plain);
        let (gap, (index, instructions)) = match ours.pop() {
            Some(entry) => (
                root.and_then(|root| editor.replacing(&root, entry.0)),
                entry,
            ),
            None => {
                list.insert(0, json!({"path": "**"}));
                (editor.inserting(root.as_ref()), (0, String::new()))
            }
        };
        Ok(Self {
            instructions,
            gap: gap.ok_or_else(refusal)?,
            newline,
            expected,
            index,
        })
    }

    /// The whole file, with these instructions.
    pub fn filled(&self, instructions: &str) -> String {
        let scalar = match self.gap.indent {
            Some(indent) => {
                let indented =
                    |line: &str| " ".repeat(if line.is_empty() { 0 } else { indent }) + line;
                instructions
                    .trim()
                    .lines()
                    .map(indented)
                    .collect::<Vec<_>>()
                    .join(self.newline)
                    .split_off(indent)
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
        // It looks like the space that YAML wants, and the parser trips only later.
        let odd_space = yaml
            .lines()
            .position(|line| line.contains(":\u{a0}") || line.starts_with('\u{a0}'));
        let cause = odd_space.map_or(String::new(), |at| {
            format!("; line {} has a no-break space", at + 1)
        });
        Error::input(format!("it is not valid YAML: {problem}{cause}"))
            .hint("mend that, and export again")
    })
}

/// Makes the list if it is absent.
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
    /// The same offsets, and every line ends with LF or CRLF.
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

    fn column(&self, at: usize) -> usize {
        self.plain[..at]
            .chars()
            .rev()
            .take_while(|c| *c != '\n')
            .count()
    }

    fn replacing(&self, root: &Node, index: usize) -> Option<Gap> {
        let list = KEYS
            .iter()
            .try_fold(root, |node, key| Some(node.get(key)?.1))?;
        let (_, scalar) = list.children.get(index)?.get("instructions")?;
        let Kind::Scalar { is_block, .. } = scalar.kind else {
            return None;
        };
        let source = &self.yaml[scalar.span.clone()];
        let start = scalar.span.end - source.trim_start().len();
        Some(self.gap(
            start..start + source.trim().len(),
            is_block.then(|| self.column(start)),
        ))
    }

    /// Goes down [`KEYS`] as far as the file has them, and adds the rest there.
    fn inserting(&self, root: Option<&Node>) -> Option<Gap> {
        let Some(mut node) = root.filter(|root| matches!(root.kind, Kind::Block | Kind::Flow))
        else {
            return Some(self.at_end(0));
        };
        let (mut key, mut missing) = (None, &KEYS[..]);
        while let Some((found, value)) = missing.first().and_then(|name| node.get(name)) {
            (key, node, missing) = (
                Some(found).filter(|_| node.kind == Kind::Block),
                value,
                &missing[1..],
            );
        }
        match (
            key.and_then(|key| self.below(key, node, missing)),
            &node.kind,
        ) {
            (Some(gap), _) => Some(gap),
            (None, Kind::Flow) => Some(self.in_flow(node, missing)),
            (None, Kind::Block) if missing == KEYS => {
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

    /// On the line after a key whose value is a block, or is empty and gives way to one.
    fn below(&self, key: &Node, value: &Node, missing: &[&str]) -> Option<Gap> {
        static REST_OF_LINE: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?R)\A[ \t]*:((?:[ \t]+(?:~|(?i:null)|\[ *\]|\{ *\}))?)(?:[ \t]+&\S+)?[ \t]*(?:#.*)?(?m:$)";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let rest = &self.yaml[key.span.end..];
        let line = REST_OF_LINE.captures(rest)?;
        let (empty, end) = (line.get(1)?.range(), line.get(0)?.end());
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
        let step = Some(indent.saturating_sub(column))
            .filter(|step| *step > 0)
            .unwrap_or(2);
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

    /// Just inside the opening bracket.
    fn in_flow(&self, node: &Node, missing: &[&str]) -> Gap {
        let (open, close) = match missing {
            [] => ("", ""),
            [_] => (r#""path_instructions": ["#, "]"),
            _ => (r#""reviews": {"path_instructions": ["#, "]}"),
        };
        let at = node.span.start + 1;
        let mut gap = self.gap(at..at, None);
        gap.before += &format!(r#"{open}{{"path": "**", "instructions": "#);
        gap.after.insert_str(
            0,
            &format!(
                "}}{close}{}",
                if node.children.is_empty() { "" } else { ", " }
            ),
        );
        gap
    }
}
