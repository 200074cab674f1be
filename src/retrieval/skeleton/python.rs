//! Writes a Python module as a stub: its docstring, and its public variables, functions and classes.
//!
//! Imports, class attributes and all that is inside a function are left out. What is defined under `if`, `try` and
//! the like belongs to the module or the class around it.

use std::collections::BTreeSet;

use tree_sitter::Node;

use crate::retrieval::syntax::{source, visit};

const INDENT: &str = "    ";

struct Entry {
    /// How many classes are around it.
    depth: usize,
    text: String,
    /// A class without a docstring, which needs `...` unless a member follows.
    lacks_body: bool,
}

#[derive(Default)]
struct Stub<'a> {
    text: &'a str,
    entries: Vec<Entry>,
    /// The end offsets of the classes around the node that is being read.
    class_ends: Vec<usize>,
    variables: BTreeSet<&'a str>,
    uses_any: bool,
}

pub fn stub(module: Node, text: &str) -> String {
    let mut stub = Stub {
        text,
        ..Stub::default()
    };
    visit(module, |node| stub.read(node));

    let mut parts =
        Vec::from_iter(docstring(module, text).map(|node| source(node, text).to_owned()));
    if stub.uses_any {
        parts.push("from typing import Any".to_owned());
    }
    let mut entries = stub.entries.into_iter().peekable();
    while let Some(Entry {
        depth,
        text,
        lacks_body,
    }) = entries.next()
    {
        let is_empty = lacks_body && entries.peek().is_none_or(|next| next.depth <= depth);
        parts.push(if is_empty {
            format!("{text}\n{}...", INDENT.repeat(depth + 1))
        } else {
            text
        });
    }
    if parts.is_empty() {
        String::new()
    } else {
        parts.join("\n\n") + "\n"
    }
}

impl Stub<'_> {
    /// Whether there is more to read below `node`.
    fn read(&mut self, node: Node) -> bool {
        while self
            .class_ends
            .last()
            .is_some_and(|&end| end <= node.start_byte())
        {
            self.class_ends.pop();
        }
        match node.kind() {
            "function_definition" | "class_definition" => !self.is_stray(node) && self.define(node),
            "expression_statement" | "type_alias_statement" => {
                if self.class_ends.is_empty() && !self.is_stray(node) {
                    self.assign(node);
                }
                false
            }
            kind => {
                matches!(kind, "module" | "block" | "decorated_definition" | "ERROR")
                    || kind.ends_with("_statement")
                    || kind.ends_with("_clause")
            }
        }
    }

    /// Indented code that is in no block has lost its function or its class to a syntax error.
    fn is_stray(&self, node: Node) -> bool {
        let is_outside_blocks = || {
            decorated(node)
                .parent()
                .is_some_and(|parent| parent.kind() != "block")
        };
        !indent_of(node, self.text).is_empty() && is_outside_blocks()
    }

    /// Adds a function or a class. Returns whether it is a class whose members are wanted.
    fn define(&mut self, node: Node) -> bool {
        let is_class = node.kind() == "class_definition";
        let Some(entry) = self.definition(node, is_class) else {
            return false;
        };
        self.entries.push(entry);
        if is_class {
            self.class_ends.push(node.end_byte());
        }
        is_class
    }

    /// The stub of a function or a class. `None` if it is private or broken.
    fn definition(&self, node: Node, is_class: bool) -> Option<Entry> {
        let text = self.text;
        let depth = self.class_ends.len();
        let is_method = depth > 0 && !is_class;
        if !is_method && !is_public(source(node.child_by_field_name("name")?, text)) {
            return None;
        }
        let colon = node
            .children(&mut node.walk())
            .find(|child| child.kind() == ":")?;
        let whole = decorated(node);
        let header = text.get(whole.start_byte()..colon.end_byte())?;
        let mut lines = vec![indented(header, indent_of(whole, text), depth)];
        if let Some(body) = node.child_by_field_name("body")
            && let Some(docstring) = docstring(body, text)
        {
            lines.push(indented(
                source(docstring, text),
                indent_of(docstring, text),
                depth + 1,
            ));
        }
        if !is_class {
            lines.push(indented("...", "", depth + 1));
        }
        Some(Entry {
            depth,
            text: lines.join("\n"),
            lacks_body: lines.len() == 1,
        })
    }

    /// Adds each variable that the statement is the first to assign.
    fn assign(&mut self, statement: Node) {
        let text = self.text;
        if statement.kind() == "type_alias_statement" {
            let name = statement
                .child_by_field_name("left")
                .map(|left| source(left, text));
            if let Some(name) = name
                && is_public(name)
            {
                self.add(format!("type {name} = ..."));
            }
            return;
        }
        let mut next = statement.named_child(0);
        while let Some(assignment) = next.filter(|node| node.kind() == "assignment") {
            let annotation = assignment
                .child_by_field_name("type")
                .map(|node| source(node, text));
            for name in assignment
                .child_by_field_name("left")
                .map(|left| targets(left, text))
                .unwrap_or_default()
            {
                if is_public(name) && self.variables.insert(name) {
                    self.uses_any |= annotation.is_none();
                    self.add(format!("{name}: {} = ...", annotation.unwrap_or("Any")));
                }
            }
            next = assignment.child_by_field_name("right");
        }
    }

    fn add(&mut self, text: String) {
        self.entries.push(Entry {
            depth: 0,
            text,
            lacks_body: false,
        });
    }
}

fn is_public(name: &str) -> bool {
    !name.starts_with('_') || name == "__all__"
}

/// The names in `a, (b, *c)`. An attribute or an item is no variable.
fn targets<'a>(left: Node, text: &'a str) -> Vec<&'a str> {
    let mut names = Vec::new();
    visit(left, |node| {
        if node.kind() == "identifier" {
            names.push(source(node, text));
        }
        node.kind().contains("pattern")
    });
    names
}

/// A definition with its decorators.
fn decorated(node: Node) -> Node {
    node.parent()
        .filter(|parent| parent.kind() == "decorated_definition")
        .unwrap_or(node)
}

fn docstring<'a>(body: Node<'a>, text: &str) -> Option<Node<'a>> {
    let first = body
        .named_children(&mut body.walk())
        .find(|child| child.kind() != "comment")?;
    let is_alone = first.kind() == "expression_statement" && first.named_child_count() == 1;
    let is_plain = |string: &Node| {
        source(*string, text)
            .trim_start_matches(['r', 'R', 'u', 'U'])
            .starts_with(['"', '\''])
    };
    let string = first.named_child(0)?;
    let is_string = matches!(string.kind(), "string" | "concatenated_string");
    (is_alone && is_string && is_plain(&string)).then_some(string)
}

/// The indentation of the line on which `node` starts.
fn indent_of<'a>(node: Node, text: &'a str) -> &'a str {
    let start = node.start_byte();
    let line = text
        .get(start.saturating_sub(node.start_position().column)..start)
        .unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// Moves `code`, whose later lines start with `old`, to `depth`.
fn indented(code: &str, old: &str, depth: usize) -> String {
    let new = INDENT.repeat(depth);
    let mut lines = Vec::new();
    for (index, line) in code.split('\n').enumerate() {
        // The first line starts at the node itself, so it has no indentation to remove.
        let unindented = if index == 0 {
            Some(line)
        } else {
            line.strip_prefix(old)
        };
        match unindented {
            Some(rest) if !rest.is_empty() => lines.push(format!("{new}{rest}")),
            _ => lines.push(line.to_owned()),
        }
    }
    lines.join("\n")
}
