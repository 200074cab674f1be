//! A PR's description as its author wrote it. Bots add summaries of the final change, which would
//! tell a reviewer what was fixed after the review.

use std::sync::LazyLock;

use regex::Regex;

use crate::workspace::text;

/// The first and last marks of a bot's block. Without its last mark, a block runs to the end.
const BLOCKS: [(&str, &str); 9] = [
    (
        r"<!--\s*This is an auto-generated [^>]*-->",
        r"<!--\s*end of auto-generated [^>]*-->",
    ),
    (
        r"<!--\s*CURSOR_SUMMARY\s*-->",
        r"<!--\s*/CURSOR_SUMMARY\s*-->",
    ),
    (
        r"<!--\s*greptile_comment\s*-->",
        r"<!--\s*/greptile_comment\s*-->",
    ),
    (
        r"<!--\s*ELLIPSIS_HIDDEN\s*-->",
        r"<!--\s*ELLIPSIS_HIDDEN\s*-->",
    ),
    (
        r"<!--\s*Korbit AI PR Description Start\s*-->",
        r"<!--\s*Korbit AI PR Description End\s*-->",
    ),
    (
        r"<!--\s*devin-review-badge-begin\s*-->",
        r"<!--\s*devin-review-badge-end\s*-->",
    ),
    (
        r"<!--\s*Macroscope's pull request summary starts here\s*-->",
        r"<!--\s*Macroscope's pull request summary ends here\s*-->",
    ),
    (
        r"^#{1,4} +Summary by (?:CodeRabbit|Sourcery|cubic|Bito|Entelligence|Greptile|Copilot)\b",
        r"\z",
    ),
    (r"^### \*\*PR Type\*\*", r"\z"),
];

static BOT_BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    let blocks = BLOCKS.map(|(first, last)| format!(r"{first}.*?(?:{last}|\z)"));
    Regex::new(&format!(
        r"(?ims)\s*(?:^(?:---+|___+)\s*)?(?:{})",
        blocks.join("|")
    ))
    .expect("the patterns are valid")
});

pub fn by_author(description: Option<&str>) -> String {
    BOT_BLOCK
        .replace_all(&text::normalized(description.unwrap_or_default()), "")
        .trim()
        .to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bot_summaries_go_and_the_authors_words_stay() {
        for (description, kept) in [
            (
                "Mine.\r\n\r\n<!-- This is an auto-generated comment: release notes by coderabbit.ai -->\r\n## Summary by CodeRabbit\r\n- x\r\n<!-- end of auto-generated comment: release notes by coderabbit.ai -->\r\n\r\nAlso mine.",
                "Mine.\n\nAlso mine.",
            ),
            (
                "Mine.\n\n---\n<!-- CURSOR_SUMMARY -->\nx\n<!-- /CURSOR_SUMMARY -->",
                "Mine.",
            ),
            (
                "<!-- ELLIPSIS_HIDDEN -->x<!-- ELLIPSIS_HIDDEN -->\nMine.",
                "Mine.",
            ),
            ("Mine.\n<!-- greptile_comment -->\nnever closed", "Mine."),
            (
                "Mine.\n\n## Summary by Sourcery\n\nx\n\n## Tests\ny",
                "Mine.",
            ),
            (
                "## Summary\nMine.\n\n## Summary by module\nMine too. <!-- a note -->",
                "## Summary\nMine.\n\n## Summary by module\nMine too. <!-- a note -->",
            ),
        ] {
            assert_eq!(by_author(Some(description)), kept);
        }
        assert_eq!(by_author(None), "");
    }
}
