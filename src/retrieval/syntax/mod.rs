//! Reads source code with tree-sitter. The grammars' versions are pinned, since they decide rankings.

mod imports;
mod limits;

use tree_sitter::{Node, Parser, Tree};

use super::paths::Language;

/// A larger file is generated or data, and is not parsed.
const LARGEST: usize = 1 << 20;

/// Nodes that define what their `name` field holds. The grammars agree wherever they share a kind.
fn is_definition(kind: &str) -> bool {
    matches!(
        kind,
        "function_definition" | "class_definition" // Python
        | "function_declaration" | "generator_function_declaration" | "class_declaration" | "method_definition"
        | "abstract_class_declaration" | "interface_declaration" | "type_alias_declaration" | "enum_declaration"
        | "method_declaration" | "record_declaration" | "annotation_type_declaration" // Java
        | "type_spec" | "type_alias" | "const_spec" // Go
        | "function_item" | "function_signature_item" | "struct_item" | "enum_item" | "trait_item" | "type_item"
        | "const_item" | "static_item" | "macro_definition" // Rust
        | "method" | "singleton_method" | "class" | "module" // Ruby
    )
}

pub struct Definition {
    pub name: Box<str>,
    /// As a byte offset.
    pub start: usize,
}

#[derive(Default)]
pub struct Symbols {
    /// In the order of the text.
    pub definitions: Vec<Definition>,
    /// As paths without an extension. Those that start with a dot are relative to the file's folder.
    pub imports: Vec<String>,
}

pub fn symbols(language: Language, text: &str) -> Symbols {
    let mut symbols = Symbols::default();
    let Some(tree) = parse(language, text) else {
        return symbols;
    };
    visit(tree.root_node(), |node| {
        let kind = node.kind();
        if let Some(name) = defined_name(node, kind) {
            symbols.definitions.push(Definition {
                name: source(name, text).into(),
                start: node.start_byte(),
            });
        }
        symbols
            .imports
            .extend(imports::in_node(language, node, kind, text));
        // Most of a Python file is in these, and they hold neither definitions nor imports.
        !(language == Language::Python
            && matches!(kind, "expression_statement" | "return_statement"))
    });
    symbols
}

/// The first `most` names that a file defines, each once. Empty for other languages.
pub fn outline(path: &str, text: &str, most: usize) -> Vec<String> {
    let definitions = Language::from_path(path)
        .map(|language| symbols(language, text).definitions)
        .unwrap_or_default();
    let names: indexmap::IndexSet<String> = definitions
        .into_iter()
        .map(|definition| definition.name.into())
        .collect();
    names.into_iter().take(most).collect()
}

fn defined_name<'a>(node: Node<'a>, kind: &str) -> Option<Node<'a>> {
    let holds_function = |field| {
        node.child_by_field_name(field)
            .is_some_and(|value| matches!(value.kind(), "arrow_function" | "function_expression"))
    };
    match kind {
        "variable_declarator" if holds_function("value") => node.child_by_field_name("name"),
        "assignment_expression" if holds_function("right") => node
            .child_by_field_name("left")?
            .child_by_field_name("property"),
        // Ruby's `class Shop::Cart` defines `Cart`.
        _ if is_definition(kind) => node
            .child_by_field_name("name")
            .map(|name| name.child_by_field_name("name").unwrap_or(name)),
        _ => None,
    }
}

pub fn parse(language: Language, text: &str) -> Option<Tree> {
    let grammar = match language {
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Language::Java => tree_sitter_java::LANGUAGE,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Rust => tree_sitter_rust::LANGUAGE,
        Language::Ruby => tree_sitter_ruby::LANGUAGE,
    };
    let mut parser = Parser::new();
    parser
        .set_language(&grammar.into())
        .expect("the pinned grammars suit the pinned parser");
    if text.len() > LARGEST {
        None
    } else {
        parser.parse(&*limits::parsable(language, text)?, None)
    }
}

/// Calls `enters` with each named node in the order of the text, and descends if it returns true.
/// It does not recurse, since code can be nested deeper than the stack.
pub fn visit<'a>(root: Node<'a>, mut enters: impl FnMut(Node<'a>) -> bool) {
    let mut cursor = root.walk();
    loop {
        if cursor.node().is_named() && enters(cursor.node()) && cursor.goto_first_child() {
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}

pub fn source<'a>(node: Node, text: &'a str) -> &'a str {
    text.get(node.byte_range()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::{Language, symbols};
    use crate::retrieval::outline;

    #[test]
    fn each_language_gives_its_definitions_and_imports() {
        for (path, text, names, imports) in [
            (
                "a.py",
                "import os.path as p\nfrom ..shop import cart, tax as t\nfrom . import *\nclass A:\n  def f(s):\n    import x\n",
                "A f",
                "os/path ./../shop/cart ./../shop/tax ./ x",
            ),
            (
                "a.js",
                "import a from './a.js'; const b = require('../b'); const f = () => 1; A.prototype.g = function () {};\n\
                 class C { m() {} }",
                "f g C m",
                "./a ../b",
            ),
            (
                "a.ts",
                "export * from './b'; interface I {} type T = 1; export function f(): void {}",
                "I T f",
                "./b",
            ),
            ("a.tsx", "const View = () => <b>hi</b>;", "View", ""),
            (
                "A.java",
                "import a.b.C; import static a.D.e; class A { void f() {} enum E {} }",
                "A f E",
                "a/b/C a/D/e",
            ),
            (
                "a.go",
                "package a\nimport x \"h.io/m/b\"\ntype T struct{}\nfunc (t T) M() {}\nfunc F() {}",
                "T M F",
                "h.io/m/b",
            ),
            (
                "a.rs",
                "mod m; use crate::b::{c::D, e as f}; use super::g; struct S; impl S { fn new() {} }",
                "S new",
                "self/m crate/b/c/D crate/b/e super/g",
            ),
            (
                "a.rb",
                "require 'x/y'\nrequire_relative 'z'\nclass M::C\n def self.f; end\n def g; end\nend",
                "C f g",
                "x/y ./z",
            ),
        ] {
            assert_eq!(outline(path, text, 9).join(" "), names, "{path}");
            assert_eq!(
                symbols(Language::from_path(path).unwrap(), text)
                    .imports
                    .join(" "),
                imports,
                "{path}"
            );
        }
    }

    #[test]
    fn deep_and_broken_code_is_read_as_far_as_it_goes() {
        let deep = format!(
            "function f() {{}}\nx = {}1{};\nclass {{{{",
            "[".repeat(50_000),
            "]".repeat(50_000)
        );
        assert_eq!(outline("a.js", &deep, 1), ["f"]);
    }
}
