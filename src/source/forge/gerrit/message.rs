//! A patch set's title and description, from its commit message. Trailers name people and tell how the review ended,
//! so no reviewer may see them.

use std::sync::LazyLock;

use regex::Regex;

/// The trailers that Gerrit, its common plugins and git itself write.
static KNOWN_TRAILER: LazyLock<Regex> = LazyLock::new(|| {
    let keys = "Change-Id|Reviewed-on|[a-z-]+-by|Cc|Commit-Queue|Auto-Submit|[a-z-]*TryBot[a-z-]*|Cr-[a-z-]+";
    Regex::new(&format!("(?i)^(?:{keys}): ")).expect("the pattern is valid")
});

static ANY_TRAILER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("^[[:alpha:]][[:alnum:]-]*: ").expect("the pattern is valid"));

pub struct Message {
    pub title: String,
    pub description: String,
}

impl Message {
    pub fn parse(commit_message: &str) -> Self {
        let mut lines = commit_message.trim().lines();
        let title = lines.next().unwrap_or_default().trim_end().to_owned();
        let body: Vec<&str> = lines.collect();
        let last_paragraph = body
            .iter()
            .rposition(|line| line.trim().is_empty())
            .unwrap_or(0);
        // Without a known one among them, lines such as `Note: ...` are prose.
        let ends_in_trailers = body[last_paragraph..]
            .iter()
            .any(|line| KNOWN_TRAILER.is_match(line));

        let mut kept = Vec::new();
        let mut is_trailer = false;
        for (index, line) in body.iter().enumerate() {
            let is_among_trailers = ends_in_trailers && index >= last_paragraph;
            let continues_trailer =
                is_trailer && is_among_trailers && line.starts_with([' ', '\t']);
            // A commit that was amended or picked from another branch has trailers further up too.
            is_trailer = continues_trailer
                || KNOWN_TRAILER.is_match(line)
                || (is_among_trailers && ANY_TRAILER.is_match(line));
            if !is_trailer {
                kept.push(*line);
            }
        }
        Self {
            title,
            description: kept.join("\n").trim().to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn trailers_are_left_out_and_prose_is_kept() {
        for (message, description) in [
            ("Title", ""),
            ("Title\n\nChange-Id: I1\n", ""),
            (
                "Title\nthat wraps\n\nWhy.\n\nBug: 7\nChange-Id: I1\nReviewed-by: A <a@example.com>\n",
                "that wraps\n\nWhy.",
            ),
            ("Title\r\n\r\nWhy.\r\n\r\nChange-Id: I1\r\n", "Why."),
            (
                "Title\n\nWhy.\n\nTest: ran this\n  and that\nChange-Id: I1\n",
                "Why.",
            ),
            (
                "Title\n\nWhy.\nSigned-off-by: A\n\nNote: it is slow.\n\nChange-Id: I1",
                "Why.\n\nNote: it is slow.",
            ),
            ("Title\n\nNote: it is slow.\n", "Note: it is slow."),
            (
                "Title\n\nWhy.\nhttps://example.com/7\nChange-Id: I1",
                "Why.\nhttps://example.com/7",
            ),
        ] {
            let parsed = Message::parse(message);
            assert_eq!(
                (&*parsed.title, &*parsed.description),
                ("Title", description),
                "{message}"
            );
        }
    }
}
