//! Text for a terminal, in paragraphs that fit its width.

use console::measure_text_width;

pub struct Wrapped {
    width: usize,
    text: String,
}

impl Wrapped {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            text: String::new(),
        }
    }

    /// A line as it is, however long.
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.text += line.as_ref().trim_end();
        self.text.push('\n');
    }

    /// Sets what follows apart from what is there.
    pub fn gap(&mut self) {
        if !self.text.is_empty() && !self.text.ends_with("\n\n") {
            self.text.push('\n');
        }
    }

    /// `text` after `label`, with its further lines indented as far as that. Its own line breaks and indents stay, and
    /// a word that is too long, such as an address, is not broken.
    pub fn paragraph(&mut self, label: &str, text: &str) {
        let margin = " ".repeat(measure_text_width(label));
        let mut start = label;
        for written in text.trim().lines() {
            let words = written.trim_start();
            let indent = &written[..written.len() - words.len()];
            let mut line = format!("{start}{indent}");
            let mut has_words = false;
            for word in words.split_inclusive(ends_a_word) {
                let width = measure_text_width(&line) + measure_text_width(word.trim_end());
                if has_words && width > self.width {
                    self.line(&line);
                    line = format!("{margin}{indent}");
                }
                line += word;
                has_words = true;
            }
            self.line(&line);
            start = &margin;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn finish(self) -> String {
        self.text
    }
}

/// The scripts with wide characters have no spaces, and can be broken anywhere.
pub fn ends_a_word(character: char) -> bool {
    character == ' ' || measure_text_width(character.encode_utf8(&mut [0; 4])) > 1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paragraph_hangs_from_its_label_and_counts_wide_characters_twice() {
        let mut page = Wrapped::new(14);
        page.paragraph(
            "R1  ",
            "one two three 日本語 four\n  kept  apart\nhttps://example.com/long",
        );
        assert_eq!(
            page.finish(),
            "R1  one two\n    three 日本\n    語 four\n      kept\n      apart\n    https://example.com/long\n"
        );
    }
}
