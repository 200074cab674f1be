//! Replaces the body of each function with `...`, and leaves all other text as it is.

use std::ops::Range;

use tree_sitter::Node;

use crate::retrieval::syntax::visit;

pub fn elided(root: Node, text: &str) -> String {
    let mut kept = String::new();
    let mut copied = 0;
    let mut wrapper = None;
    visit(root, |node| {
        wrapper = called_in_place(node).or(wrapper);
        if wrapper == Some(node) {
            return true;
        }
        let Some((body, stand_in)) = body(node) else {
            return true;
        };
        if let Some(before) = text.get(copied..body.start) {
            kept.extend([before, stand_in]);
            copied = body.end;
        }
        false
    });
    kept + text.get(copied..).unwrap_or_default()
}

/// The function in `(function () { ... })()`, which is how older JavaScript wraps a whole module.
fn called_in_place(node: Node) -> Option<Node> {
    if node.kind() != "call_expression" {
        return None;
    }
    let callee = node.child_by_field_name("function")?;
    let callee = if callee.kind() == "parenthesized_expression" {
        callee.named_child(0)?
    } else {
        callee
    };
    matches!(callee.kind(), "function_expression" | "arrow_function").then_some(callee)
}

/// The bytes of a function's body, and what stands for them. The grammars agree wherever they share a kind.
fn body(node: Node) -> Option<(Range<usize>, &'static str)> {
    let body = match node.kind() {
        "function_declaration" | "method_declaration" | "func_literal" // Go
        | "constructor_declaration" | "compact_constructor_declaration" | "lambda_expression" // Java
        | "function_expression" | "generator_function" | "generator_function_declaration" | "arrow_function"
        | "method_definition" | "class_static_block" // JavaScript and TypeScript
        | "function_item" | "closure_expression" => node.child_by_field_name("body")?, // Rust
        "static_initializer" => node.named_children(&mut node.walk()).last()?,
        "method" | "singleton_method" => return Some((ruby_body(node)?, "...")),
        _ => return None,
    };
    if matches!(
        body.kind(),
        "block" | "statement_block" | "constructor_body"
    ) {
        (body.named_child_count() > 0).then(|| (body.byte_range(), "{ ... }"))
    } else {
        Some((body.byte_range(), "..."))
    }
}

/// Ruby's `body` field leaves out the comments and the heredocs at either end of it.
fn ruby_body(method: Node) -> Option<Range<usize>> {
    let header = method
        .child_by_field_name("parameters")
        .or(method.child_by_field_name("name"))?;
    let is_in_header = |node: &Node| {
        node.start_byte() < header.end_byte()
            || (node.kind() == "comment" && node.start_position().row == header.end_position().row)
    };
    let mut cursor = method.walk();
    let mut parts = method.named_children(&mut cursor).skip_while(is_in_header);
    let first = parts.next()?;
    Some(first.start_byte()..parts.last().unwrap_or(first).end_byte())
}
