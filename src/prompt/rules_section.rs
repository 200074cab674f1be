//! How rules enter a reviewer's system prompt.

use crate::model::recipe::Recipe;

pub const RULES_HEADING: &str = "## Project-Specific Rules";

/// The line that stands for the rules in a prompt that has none.
const PLACEHOLDER: &str = "(none)";

/// The lines of a prompt, divided at its rules section. A prompt without one has it empty, at the end.
struct Parts<'a> {
    before: Vec<&'a str>,
    body: Vec<&'a str>,
    after: Vec<&'a str>,
}

impl<'a> Parts<'a> {
    fn split(prompt: &'a str) -> Self {
        let mut lines = prompt.lines().peekable();
        let before = lines
            .by_ref()
            .take_while(|line| line.trim_end() != RULES_HEADING)
            .collect();
        let mut body = Vec::new();
        while let Some(line) = lines.next_if(|line| !line.starts_with("## ")) {
            body.push(line);
        }
        Self {
            before,
            body,
            after: lines.collect(),
        }
    }
}

/// The prompt with `rules` in its rules section.
pub(super) fn fill(recipe: Recipe, prompt: &str, rules: &str) -> String {
    let parts = Parts::split(prompt);
    let body = match recipe {
        Recipe::One => rules.to_owned(),
        _ => among_own_lines(&parts.body, rules),
    };
    let before = parts.before.join("\n");
    let after = parts.after.join("\n");
    [before.trim_end(), RULES_HEADING, &body, &after]
        .join("\n\n")
        .trim()
        .to_owned()
}

/// The rules take the placeholder's line, or else follow what the section holds.
fn among_own_lines(body: &[&str], rules: &str) -> String {
    let (above, below) = match body.iter().position(|line| line.trim() == PLACEHOLDER) {
        Some(index) => (&body[..index], &body[index + 1..]),
        None => (body, &[][..]),
    };
    let mut paragraphs = Vec::new();
    paragraphs.extend(without_blank_ends(above));
    paragraphs.push(rules.to_owned());
    paragraphs.extend(without_blank_ends(below));
    paragraphs.join("\n\n")
}

fn without_blank_ends(lines: &[&str]) -> Option<String> {
    let first = lines.iter().position(|line| !line.trim().is_empty())?;
    Some(lines[first..].join("\n").trim_end().to_owned())
}

/// The first line of the prompt's own text that a reviewer with rules never gets.
pub fn lost_line(recipe: Recipe, prompt: &str) -> Option<&str> {
    match recipe {
        Recipe::One => Parts::split(prompt)
            .body
            .into_iter()
            .map(str::trim)
            .find(|line| !line.is_empty() && *line != PLACEHOLDER),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn in_recipe_1_rules_replace_their_section_or_follow_the_prompt() {
        let with = |prompt| fill(Recipe::One, prompt, "RULES");
        assert_eq!(
            with("A\n\n## Project-Specific Rules\n(none)\n### x\n## Output\nB"),
            "A\n\n## Project-Specific Rules\n\nRULES\n\n## Output\nB"
        );
        assert_eq!(with("A"), "A\n\n## Project-Specific Rules\n\nRULES");
    }

    #[test]
    fn in_recipe_2_rules_replace_only_the_placeholder() {
        for (body, filled) in [
            ("\n(none)\nBe brief.", "RULES\n\nBe brief."),
            ("Ours:\n\n (none) \n\n  - a\n", "Ours:\n\nRULES\n\n  - a"),
            (
                "\nBe brief.\n\n## Output",
                "Be brief.\n\nRULES\n\n## Output",
            ),
        ] {
            let prompt = format!("A\n\n{RULES_HEADING}\n{body}");
            assert_eq!(
                fill(Recipe::Two, &prompt, "RULES"),
                format!("A\n\n{RULES_HEADING}\n\n{filled}")
            );
            assert!(lost_line(Recipe::One, &prompt).is_some(), "{body}");
            assert_eq!(lost_line(Recipe::Two, &prompt), None);
        }
    }

    #[test]
    fn the_recipes_agree_wherever_recipe_1_loses_nothing() {
        for prompt in [
            include_str!("../../prompts/reviewer_system.md"),
            "A",
            "## Project-Specific Rules",
            "A\n## Project-Specific Rules \n\n\n## Output\nB",
            "A\n## Project-Specific Rules\n(none)\n \n## Output\nB",
        ] {
            assert_eq!(lost_line(Recipe::One, prompt), None);
            assert_eq!(
                fill(Recipe::Two, prompt, "RULES\n"),
                fill(Recipe::One, prompt, "RULES\n")
            );
        }
    }
}
