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
    /// Where each class ends that is around the node being read.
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
    parts.extend(stub.uses_any.then(|| "from typing import Any".to_owned()));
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
            "function_definition" | "class_definition" => {
                !self.is_stray(node) && self.define(node).is_some()
            }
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

    /// Adds a function or a class. `Some` if it is a class whose members are wanted.
    fn define(&mut self, node: Node) -> Option<()> {
        let (text, depth, is_class) = (
            self.text,
            self.class_ends.len(),
            node.kind() == "class_definition",
        );
        let is_method = depth > 0 && !is_class;
        if !is_method && !is_public(source(node.child_by_field_name("name")?, text)) {
            return None;
        }
        let colon = node
            .children(&mut node.walk())
            .find(|child| child.kind() == ":")?;
        let whole = decorated(node);
        let mut lines = vec![indented(
            text.get(whole.start_byte()..colon.end_byte())?,
            indent_of(whole, text),
            depth,
        )];
        let docstring = node
            .child_by_field_name("body")
            .and_then(|body| docstring(body, text));
        lines.extend(
            docstring.map(|node| indented(source(node, text), indent_of(node, text), depth + 1)),
        );
        lines.extend((!is_class).then(|| indented("...", "", depth + 1)));
        self.entries.push(Entry {
            depth,
            text: lines.join("\n"),
            lacks_body: lines.len() == 1,
        });
        is_class.then(|| self.class_ends.push(node.end_byte()))
    }

    /// Adds each variable that the statement is the first to assign.
    fn assign(&mut self, statement: Node) {
        let text = self.text;
        if statement.kind() == "type_alias_statement" {
            let name = statement
                .child_by_field_name("left")
                .map(|left| source(left, text));
            return name
                .into_iter()
                .filter(|name| is_public(name))
                .for_each(|name| self.add(format!("type {name} = ...")));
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
        names.extend((node.kind() == "identifier").then(|| source(node, text)));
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
    first
        .named_child(0)
        .filter(|node| is_alone && matches!(node.kind(), "string" | "concatenated_string"))
        .filter(is_plain)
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
    let moved = |(number, line): (usize, &str)| match if number == 0 {
        Some(line)
    } else {
        line.strip_prefix(old)
    } {
        Some(rest) if !rest.is_empty() => format!("{new}{rest}"),
        _ => line.to_owned(),
    };
    code.split('\n')
        .enumerate()
        .map(moved)
        .collect::<Vec<_>>()
        .join("\n")
}
