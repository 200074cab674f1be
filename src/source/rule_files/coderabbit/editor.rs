//! Finds or makes the place of an entry's instructions in the text of `.coderabbit.yaml`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::json;

use super::KEYS;
use super::outline::{Kind, Node};
use crate::source::rule_files::section;

/// The file's text around the instructions.
pub struct Gap {
    before: String,
    after: String,
    /// The indentation of a block scalar. Without it, the instructions are quoted.
    indent: Option<usize>,
}

impl Gap {
    /// The whole file, with these instructions.
    pub fn filled(&self, instructions: &str, newline: &str) -> String {
        let scalar = match self.indent {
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
                lines.join(newline).split_off(indent)
            }
            None => json!(instructions).to_string(),
        };
        [&*self.before, &scalar, &self.after].concat()
    }

    /// The whole file without the entry, if that is laid out as we write it and has no comment.
    pub fn without_entry(&self) -> Option<String> {
        static HEAD: LazyLock<Regex> = LazyLock::new(|| {
            let pattern = r"(?mR)^ *- +path: [^#\r\n]+\s+instructions: \|[-+]?\s+\z";
            Regex::new(pattern).expect("the pattern is valid")
        });
        let start = HEAD.find(&self.before)?.start();
        let after = self.after.trim_start_matches([' ', '\t']);
        let after = after.strip_prefix('\r').unwrap_or(after);
        let after = after.strip_prefix('\n').unwrap_or(after);
        Some([&self.before[..start], after].concat())
    }
}

pub struct Editor<'a> {
    yaml: &'a str,
    /// The text with the same offsets, in which every line ends with LF or CRLF.
    plain: String,
    newline: &'static str,
    /// The `path` of a new entry, in quotes.
    path: String,
}

impl<'a> Editor<'a> {
    pub fn new(yaml: &'a str, newline: &'static str, glob: &str) -> Self {
        Self {
            yaml,
            plain: section::with_line_feeds(yaml),
            newline,
            path: json!(glob).to_string(),
        }
    }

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

    /// The gap that the instructions of the entry at `index` leave.
    pub fn replacing(&self, index: usize) -> Option<Gap> {
        let root = Node::root(&self.plain)?;
        let mut list = &root;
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
    pub fn inserting(&self) -> Option<Gap> {
        let root = Node::root(&self.plain);
        let Some(mut node) = root
            .as_ref()
            .filter(|root| matches!(root.kind, Kind::Block | Kind::Flow))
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
            "{margin}- path: {}\n{margin}  instructions: |\n{margin}  {}",
            self.path,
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
        gap.before += &format!(r#"{open}{{"path": {}, "instructions": "#, self.path);
        gap.after.insert_str(0, &format!("}}{close}{comma}"));
        gap
    }
}
