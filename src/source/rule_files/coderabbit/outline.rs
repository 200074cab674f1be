//! Where the nodes of a YAML document lie in its text.

use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, StructureStyle};

pub struct Node {
    /// In bytes: a scalar's text, or a flow collection's opening bracket.
    pub span: Range<usize>,
    pub kind: Kind,
    /// A list's items, or a mapping's keys and values in turn.
    pub children: Vec<Node>,
}

#[derive(PartialEq)]
pub enum Kind {
    /// `is_block` for the `|` and `>` styles.
    Scalar {
        value: String,
        is_block: bool,
    },
    Block,
    Flow,
    Alias,
}

impl Node {
    /// The first document's root, if there is one.
    pub fn root(yaml: &str) -> Option<Self> {
        let mut open: Vec<Node> = Vec::new();
        for (event, span) in Parser::new_from_str(yaml).map_while(Result::ok) {
            let node = |kind| {
                Some(Node {
                    span: span.byte_range()?,
                    kind,
                    children: Vec::new(),
                })
            };
            let done = match event {
                Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                    let kind = if style == StructureStyle::Flow {
                        Kind::Flow
                    } else {
                        Kind::Block
                    };
                    open.push(node(kind)?);
                    continue;
                }
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => open.pop()?,
                Event::Scalar { value, style, .. } => {
                    let is_block = matches!(
                        style,
                        ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }
                    );
                    node(Kind::Scalar {
                        value: value.into_owned(),
                        is_block,
                    })?
                }
                Event::Alias { .. } => node(Kind::Alias)?,
                _ => continue,
            };
            match open.last_mut() {
                Some(parent) => parent.children.push(done),
                None => return Some(done),
            }
        }
        None
    }

    /// A mapping's key of this name, and its value.
    pub fn get(&self, name: &str) -> Option<(&Node, &Node)> {
        let mut pairs = self
            .children
            .chunks_exact(2)
            .map(|pair| (&pair[0], &pair[1]));
        pairs.find(|(key, _)| matches!(&key.kind, Kind::Scalar { value, .. } if value == name))
    }
}
