//! Each language's imports, in one form: a path without an extension.

use tree_sitter::Node;

use super::{source, visit};
use crate::retrieval::paths::Language;

/// What `node`, which is of this `kind`, imports.
pub fn in_node(language: Language, node: Node, kind: &str, text: &str) -> Vec<String> {
    use Language::{Go, Java, JavaScript, Python, Ruby, Rust, Tsx, TypeScript};
    let field = |name| {
        node.child_by_field_name(name)
            .map(|child| source(child, text))
    };
    let argument = || {
        let first = node.child_by_field_name("arguments")?.named_child(0)?;
        (first.kind() == "string").then(|| unquoted(source(first, text)))
    };
    let import = match (language, kind) {
        (Python, "import_statement" | "import_from_statement") => return python(node, text),
        (Rust, "use_declaration") => return rust(node, text),
        (Rust, "mod_item") if field("body").is_none() => {
            field("name").map(|name| format!("self/{name}"))
        }
        (JavaScript | TypeScript | Tsx, "import_statement" | "export_statement") => {
            field("source").map(unquoted)
        }
        (JavaScript | TypeScript | Tsx, "call_expression")
            if matches!(field("function"), Some("require" | "import")) =>
        {
            argument()
        }
        (Java, "import_declaration") => node
            .named_child(0)
            .map(|name| source(name, text).replace('.', "/")),
        (Go, "import_spec") => field("path").map(|path| path.trim_matches(['"', '`']).to_owned()),
        (Ruby, "call") if field("method") == Some("require") => argument(),
        (Ruby, "call") if field("method") == Some("require_relative") => {
            argument().map(|path| format!("./{path}"))
        }
        _ => None,
    };
    import.into_iter().collect()
}

fn unquoted(literal: &str) -> String {
    let path = literal.trim_matches(['"', '\'']);
    match path.rsplit_once('.') {
        Some((stem, _)) if Language::from_path(path).is_some() => stem.to_owned(),
        _ => path.to_owned(),
    }
}

/// The module after `from` as the start of a path: `..shop.cart` is `./../shop/cart/`.
fn python_folder(module: &str) -> String {
    let name = module.trim_start_matches('.');
    let dots = module.len() - name.len();
    let mut folder = String::new();
    if dots > 0 {
        folder.push_str("./");
        folder.push_str(&"../".repeat(dots - 1));
    }
    if !name.is_empty() {
        folder.push_str(&name.replace('.', "/"));
        folder.push('/');
    }
    folder
}

fn python(node: Node, text: &str) -> Vec<String> {
    let from = match node.child_by_field_name("module_name") {
        Some(module) => python_folder(source(module, text)),
        None => String::new(),
    };
    let path = |name: Node| {
        from.clone()
            + &source(name.child_by_field_name("name").unwrap_or(name), text).replace('.', "/")
    };
    let paths: Vec<String> = node
        .children_by_field_name("name", &mut node.walk())
        .map(path)
        .collect();
    if paths.is_empty() { vec![from] } else { paths }
}

fn rust(declaration: Node, text: &str) -> Vec<String> {
    // The lists around the node at hand: where each ends, and the path that its items start with.
    let mut lists = Vec::<(usize, String)>::new();
    let mut paths = Vec::new();
    let Some(argument) = declaration.child_by_field_name("argument") else {
        return paths;
    };
    visit(argument, |node| {
        while lists.pop_if(|(end, _)| *end <= node.start_byte()).is_some() {}
        let start = lists.last().map_or("", |(_, start)| start);
        let path = |node| start.to_owned() + &source(node, text).replace("::", "/");
        match node.kind() {
            "use_list" => return true,
            "scoped_use_list" => {
                let start = node
                    .child_by_field_name("path")
                    .map_or(start.to_owned(), |name| path(name) + "/");
                lists.push((node.end_byte(), start));
                return true;
            }
            // The path before a list is no import itself.
            _ if text
                .get(node.end_byte()..)
                .is_some_and(|rest| rest.starts_with("::"))
                || node.is_extra() => {}
            "use_as_clause" => paths.extend(node.child_by_field_name("path").map(path)),
            _ => paths.push(path(node)),
        }
        false
    });
    paths
}
