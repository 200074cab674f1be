//! A comment's Markdown as the tree that `markdown.js` draws, so that the page never turns a string into markup.
//!
//! No word of a comment may get lost. What the page does not draw stays as it was written: HTML, entities, and links
//! that lead anywhere but to the web. An image becomes a link.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};
use serde_json::{Value, json};

/// A text that nests deeper is shown as it was written.
const DEEPEST: usize = 24;

/// An element whose end is still to come. Its node is its name, any argument, and then its children.
struct Open {
    head: Vec<Value>,
    children: Vec<Value>,
}

impl Open {
    fn add_text(&mut self, text: &str) {
        match self.children.last_mut() {
            Some(Value::String(before)) => before.push_str(text),
            _ => self.children.push(text.into()),
        }
    }

    /// `skipped` is source that no element stands for, such as `[nit]: rename`, which Markdown takes to define a link.
    fn add_skipped(&mut self, skipped: &str) {
        if !skipped.trim().is_empty() {
            self.children.push(json!(["p", skipped.trim()]));
        }
    }
}

/// A list of blocks, or only a string if the text is one plain paragraph.
pub fn tree(text: &str) -> Value {
    let text = text.replace("\r\n", "\n");
    let Some(blocks) = blocks(&text) else {
        return text.trim().into();
    };
    if let [Value::Array(block)] = &blocks[..]
        && let [name, Value::String(words)] = &block[..]
        && name == "p"
    {
        return words.as_str().into();
    }
    blocks.into()
}

fn blocks(text: &str) -> Option<Vec<Value>> {
    let parser = Parser::new_ext(text, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    let definitions: Vec<usize> = parser
        .reference_definitions()
        .iter()
        .map(|(_, definition)| definition.span.start)
        .collect();
    let mut parents = Vec::new();
    let mut open = Open {
        head: Vec::new(),
        children: Vec::new(),
    };
    let mut end_of_last_block = 0;
    for (event, range) in parser.into_offset_iter() {
        if parents.is_empty() {
            open.add_skipped(text.get(end_of_last_block..range.start).unwrap_or_default());
            end_of_last_block = range.end;
        }
        let source = &text[range.clone()];
        match event {
            Event::Start(_) if parents.len() == DEEPEST => return None,
            Event::Start(tag) => {
                let child = Open {
                    head: head(&tag, source),
                    children: Vec::new(),
                };
                parents.push(std::mem::replace(&mut open, child));
            }
            Event::End(_) => {
                let child = std::mem::replace(&mut open, parents.pop()?);
                if parents.is_empty() && hides_text(&range, &definitions) {
                    open.add_skipped(source);
                } else if child.head.is_empty() {
                    open.add_text(source);
                } else {
                    open.children
                        .push([child.head, child.children].concat().into());
                }
            }
            Event::Code(code) => open.children.push(json!(["code", &*code])),
            Event::Rule => open.children.push(json!(["hr"])),
            Event::SoftBreak | Event::HardBreak => open.add_text("\n"),
            Event::Text(words) if !is_entity(source) => open.add_text(&words),
            _ => open.add_text(source),
        }
    }
    open.add_skipped(&text[end_of_last_block..]);
    Some(open.children)
}

/// `definitions` are where the definitions of links start. The parser gives no event for them.
fn hides_text(block: &Range<usize>, definitions: &[usize]) -> bool {
    definitions.iter().any(|start| block.contains(start))
}

fn is_entity(source: &str) -> bool {
    source.starts_with('&') && source.ends_with(';')
}

/// An element's name and argument. It is empty if the element is to stay as it was written.
fn head(tag: &Tag, source: &str) -> Vec<Value> {
    let name = match tag {
        Tag::CodeBlock(CodeBlockKind::Fenced(language)) => {
            return vec!["pre".into(), language.as_ref().into()];
        }
        Tag::CodeBlock(CodeBlockKind::Indented) => return vec!["pre".into(), "".into()],
        Tag::List(Some(first)) => return vec!["ol".into(), first.to_string().into()],
        Tag::Link { dest_url, .. } => return web_link("a", dest_url),
        Tag::Image { dest_url, .. } => return web_link("image", dest_url),
        // In a review, `__init__` is a name far more often than it is bold.
        Tag::Strong if source.starts_with('_') && !source.contains(' ') => return Vec::new(),
        Tag::Paragraph | Tag::HtmlBlock => "p",
        Tag::Heading { .. } => "heading",
        Tag::BlockQuote(_) => "blockquote",
        Tag::List(None) => "ul",
        Tag::Item => "li",
        Tag::Table(_) => "table",
        Tag::TableHead | Tag::TableRow => "tr",
        Tag::TableCell => "td",
        Tag::Emphasis => "em",
        Tag::Strong => "strong",
        Tag::Strikethrough => "del",
        _ => return Vec::new(),
    };
    vec![name.into()]
}

fn web_link(name: &str, address: &str) -> Vec<Value> {
    match web_address(address) {
        Some(address) => vec![name.into(), address.into()],
        None => Vec::new(),
    }
}

/// The address, if it is one that the page may link to.
pub fn web_address(address: &str) -> Option<String> {
    let url = url::Url::parse(address).ok()?;
    let has_login = !url.username().is_empty() || url.password().is_some();
    let is_on_the_web = matches!(url.scheme(), "http" | "https");
    (is_on_the_web && !has_login).then(|| url.into())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn code_keeps_its_language_and_its_backticks() {
        assert_eq!(
            tree("Use ``a `b` c``:\r\n\r\n````js\r\nf(`x`)\r\n```\r\n````"),
            json!([
                ["p", "Use ", ["code", "a `b` c"], ":"],
                ["pre", "js", "f(`x`)\n```\n"]
            ])
        );
    }

    #[test]
    fn what_is_not_drawn_stays_as_it_was_written() {
        let deep = format!("{} deep", ">".repeat(50_000));
        for text in [
            "Return a Vec<String>, <b>not</b> &amp; or &#60;.",
            "<script>alert(1)</script>",
            "See [this](javascript:alert(1)), [that](../a.md) and ![it](data:image/png,x).",
            "Call __init__ first,\nthen *args.",
            "[nit]: rename",
            "- [nit]: rename",
            &deep,
        ] {
            assert_eq!(tree(text), text);
        }
    }

    #[test]
    fn links_and_images_lead_to_the_web() {
        assert_eq!(
            tree("[a](https://example.com/a) ![b](http://example.com/b.png)"),
            json!([[
                "p",
                ["a", "https://example.com/a", "a"],
                " ",
                ["image", "http://example.com/b.png", "b"]
            ]])
        );
    }

    proptest! {
        #[test]
        fn no_word_is_lost(text in r"(é|```\n|[ \t\n\n*_`>#<\[\]:!~&;-]){0,12}(WORD)(é|[ \n*_`>\[\]:~])*") {
            let drawn = tree(&text).to_string();
            prop_assert!(drawn.contains("WORD"), "{drawn}");
        }
    }
}
