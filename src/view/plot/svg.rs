//! The shapes that plots are made of. Their looks are attributes, which every SVG reader knows; the page's style
//! sheet overrides the colours by class.

use super::figure::{Figure, ROUGH_SIGN};
use crate::model::estimate::ROUGH_BELOW;
use crate::view::markup::escaped;

pub const FONT_SIZE: f64 = 13.0;
/// The white border of a file of its own, which sets it off from a dark page.
const MARGIN: f64 = 12.0;
/// Each is dark enough for text on white. The page's style sheet has lighter ones for its dark scheme.
const SERIES: [(&str, &str); 6] = [
    ("series-1", "#17569b"),
    ("series-2", "#b04a00"),
    ("series-3", "#0b7351"),
    ("series-4", "#5f5f5a"),
    ("series-5", "#93368f"),
    ("series-6", "#7a6400"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Medium {
    Page,
    Phone,
    /// A file of its own, as wide as the text of a printed page.
    Paper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Dot,
    /// What the dots are compared with.
    Ring,
    /// A summary of other marks.
    Diamond,
}

#[derive(Clone, Copy)]
pub enum Ink {
    Text,
    Muted,
    Grid,
    Accent,
    /// That of one of several lines, by its index.
    Series(usize),
}

#[derive(Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

impl Ink {
    /// `property` is `fill` or `stroke`.
    fn attributes(self, property: &str) -> String {
        let (name, colour) = match self {
            Self::Text => ("text", "#1c1c1a"),
            Self::Muted => ("muted", "#5f5f5a"),
            Self::Grid => ("grid", "#e2e2dd"),
            Self::Accent => ("accent", "#17569b"),
            Self::Series(index) => SERIES[index % SERIES.len()],
        };
        format!(r#"class="{property}-{name}" {property}="{colour}""#)
    }
}

impl Mark {
    pub(super) fn ink(self) -> Ink {
        if self == Self::Ring {
            Ink::Muted
        } else {
            Ink::Accent
        }
    }
}

pub struct Svg {
    pub medium: Medium,
    pub width: f64,
    body: String,
    has_rough: bool,
}

impl Svg {
    pub fn new(medium: Medium) -> Self {
        let width = match medium {
            Medium::Page => 760.0,
            Medium::Phone => 343.0,
            Medium::Paper => 660.0 - 2.0 * MARGIN,
        };
        Self {
            medium,
            width,
            body: String::new(),
            has_rough: false,
        }
    }

    fn stroke(&mut self, from: (f64, f64), to: (f64, f64), ink: Ink, attributes: &str) {
        let ink = ink.attributes("stroke");
        let (x1, y1) = from;
        let (x2, y2) = to;
        self.body += &format!(
            "<line x1=\"{x1:.1}\" y1=\"{y1:.1}\" x2=\"{x2:.1}\" y2=\"{y2:.1}\" {ink}{attributes}/>\n"
        );
    }

    pub fn line(&mut self, from: (f64, f64), to: (f64, f64), ink: Ink) {
        self.stroke(from, to, ink, "");
    }

    pub fn curve(&mut self, points: &[(f64, f64)], ink: Ink) {
        self.polyline(points, ink, "");
    }

    /// `dashes` are the lengths of dashes and gaps, as SVG takes them.
    pub fn dashed_curve(&mut self, points: &[(f64, f64)], ink: Ink, dashes: &str) {
        let attributes = format!(r#" stroke-width="2" stroke-dasharray="{dashes}""#);
        self.polyline(points, ink, &attributes);
    }

    fn polyline(&mut self, points: &[(f64, f64)], ink: Ink, attributes: &str) {
        let points: Vec<String> = points
            .iter()
            .map(|(x, y)| format!("{x:.1},{y:.1}"))
            .collect();
        self.body += &format!(
            "<polyline points=\"{}\" fill=\"none\" {}{attributes}/>\n",
            points.join(" "),
            ink.attributes("stroke")
        );
    }

    /// An error bar, dashed if its interval is rough. A faint one leaves labels over it readable.
    pub fn bar(
        &mut self,
        from: (f64, f64),
        to: (f64, f64),
        ink: Ink,
        figure: &Figure,
        is_faint: bool,
    ) {
        let weight = if is_faint {
            r#" stroke-opacity="0.5""#
        } else {
            r#" stroke-width="1.4""#
        };
        self.has_rough |= figure.is_rough;
        let dashes = if figure.is_rough {
            r#" stroke-dasharray="5 2.5""#
        } else {
            ""
        };
        self.stroke(from, to, ink, &format!("{weight}{dashes}"));
        let (dx, dy) = if from.1 == to.1 {
            (0.0, 3.0)
        } else {
            (3.0, 0.0)
        };
        for (x, y) in [from, to] {
            self.stroke((x - dx, y - dy), (x + dx, y + dy), ink, weight);
        }
    }

    pub fn mark(&mut self, position: (f64, f64), mark: Mark) {
        self.mark_in(position, mark, mark.ink());
    }

    pub fn mark_in(&mut self, (x, y): (f64, f64), mark: Mark, ink: Ink) {
        let fill = ink.attributes("fill");
        let stroke = ink.attributes("stroke");
        let circle = format!(r#"<circle cx="{x:.1}" cy="{y:.1}""#);
        self.body += &match mark {
            Mark::Dot => format!("{circle} r=\"4\" {fill}/>\n"),
            Mark::Ring => {
                format!("{circle} r=\"3.6\" fill=\"#fff\" stroke-width=\"1.5\" {stroke}/>\n")
            }
            Mark::Diamond => {
                format!("<path d=\"M{x:.1} {y:.1}m-6.5 0l6.5-6 6.5 6-6.5 6z\" {fill}/>\n")
            }
        };
    }

    /// `y` is the middle of the line.
    fn write(&mut self, (x, y): (f64, f64), text: &str, ink: Ink, attributes: &str) {
        let y = y + FONT_SIZE * 0.35;
        let ink = ink.attributes("fill");
        let text = escaped(text);
        self.body += &format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {ink}{attributes}>{text}</text>\n");
    }

    pub fn text(&mut self, position: (f64, f64), text: &str, anchor: Anchor, ink: Ink) {
        let anchor = match anchor {
            Anchor::Start => "",
            Anchor::Middle => r#" text-anchor="middle""#,
            Anchor::End => r#" text-anchor="end""#,
        };
        self.write(position, text, ink, anchor);
    }

    pub fn heading(&mut self, position: (f64, f64), text: &str) {
        self.write(position, text, Ink::Text, r#" font-weight="bold""#);
    }

    /// Text that reads upwards, centred on `position`.
    pub fn upright(&mut self, position: (f64, f64), text: &str) {
        let turned = format!(
            r#" text-anchor="middle" transform="rotate(-90 {:.1} {:.1})""#,
            position.0, position.1
        );
        self.write(position, text, Ink::Text, &turned);
    }

    /// On the page, what `draw` adds leads to the comments behind the figure.
    pub fn linked(&mut self, label: &str, figure: &Figure, draw: impl FnOnce(&mut Self)) {
        let link = match &figure.link {
            Some(link) if self.medium != Medium::Paper => link,
            _ => return draw(self),
        };
        let title = escaped(&format!(
            "{label}: {} {}",
            figure.value(),
            figure.interval()
        ));
        self.body += &format!("<a href=\"{}\"><title>{title}</title>\n", escaped(link));
        draw(self);
        self.body += "</a>\n";
    }

    pub fn finish(mut self, title: &str, mut height: f64) -> String {
        // A paper's plot stands alone, so it explains its dashes. On the page, the caption does that.
        if self.has_rough && self.medium == Medium::Paper {
            let note = format!(
                "95% intervals. Dashed ones ({ROUGH_SIGN}) are rough: they rest on fewer than {ROUGH_BELOW} PRs."
            );
            self.text((0.0, height + 10.0), &note, Anchor::Start, Ink::Muted);
            height += 20.0;
        }
        let margin = if self.medium == Medium::Paper {
            MARGIN
        } else {
            0.0
        };
        let corner = 0.0 - margin;
        let width = self.width + 2.0 * margin;
        let height = height + 2.0 * margin;
        let body = self.body;
        let title = escaped(title);
        let (attributes, preamble) = match self.medium {
            // The labels come out at 9 points.
            Medium::Paper => (
                format!(
                    r#"xmlns="http://www.w3.org/2000/svg" width="{:.1}pt" height="{:.1}pt""#,
                    width * 9.0 / FONT_SIZE,
                    height * 9.0 / FONT_SIZE
                ),
                format!(
                    "<title>{title}</title>\n<rect x=\"{corner}\" y=\"{corner}\" width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
                ),
            ),
            Medium::Page => (
                format!(r#"class="wide" role="group" aria-label="{title}""#),
                String::new(),
            ),
            Medium::Phone => (
                format!(r#"class="narrow" role="group" aria-label="{title}""#),
                String::new(),
            ),
        };
        let font = format!(
            r#"font-family="Helvetica, Arial, 'Liberation Sans', sans-serif" font-size="{FONT_SIZE}""#
        );
        format!(
            "<svg {attributes} viewBox=\"{corner} {corner} {width} {height}\" {font}>\n{preamble}{body}</svg>\n"
        )
    }
}

/// About how wide Helvetica sets a text, erring on the wide side.
pub fn width_of(text: &str) -> f64 {
    let ems = text.chars().map(|character| match character {
        'i' | 'j' | 'l' | 'f' | 't' | 'I' | ' ' | '.' | ',' | ':' | '/' | '[' | ']' => 0.29,
        'r' | '-' | '(' | ')' => 0.35,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '…' | '\u{2e80}'.. => 1.0,
        _ if character.is_uppercase() => 0.74,
        _ => 0.58,
    });
    ems.sum::<f64>() * FONT_SIZE
}

/// The text, cut in the middle if it is wider than `room`: names often differ only at their ends.
pub fn fitted(text: &str, room: f64) -> String {
    if width_of(text) <= room {
        return text.to_owned();
    }
    let characters: Vec<char> = text.chars().collect();
    let most_kept = (characters.len() / 2).min(100);
    for kept in (0..most_kept).rev() {
        let start = String::from_iter(&characters[..kept]);
        let end = String::from_iter(&characters[characters.len() - kept..]);
        let shortened = format!("{start}…{end}");
        if width_of(&shortened) <= room {
            return shortened;
        }
    }
    String::new()
}
