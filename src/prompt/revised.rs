//! The built-in prompts that an older recipe words differently, and the workspace's copies of the older ones.

use std::path::PathBuf;
use std::sync::OnceLock;

use super::{BUILT_IN, BuiltIn, Prompts};
use crate::model::recipe::Recipe;
use crate::workspace::text;

/// A recipe's own text for a built-in prompt.
struct Revision {
    recipe: Recipe,
    /// The prompt's name under `prompts:`.
    name: &'static str,
    text: &'static str,
}

/// A recipe has the text in `prompts/` for each prompt that it does not list here.
const REVISIONS: &[Revision] = &[
    Revision {
        recipe: Recipe::One,
        name: "filter_actionability_user",
        text: include_str!("recipe_1/filter_actionability_user.md"),
    },
    Revision {
        recipe: Recipe::One,
        name: "reviewer_user",
        text: include_str!("recipe_1/reviewer_user.md"),
    },
    #[cfg(test)]
    Revision {
        recipe: Recipe::Test,
        name: "judge_same_issue",
        text: "Say which comments raise the same issue.\nBe strict.\n",
    },
];

impl BuiltIn {
    pub(super) fn text(&self, recipe: Recipe) -> &'static str {
        self.revisions()
            .find(|revision| revision.recipe == recipe)
            .map_or(self.usual_text, |revision| revision.text)
    }

    /// Whether some recipe has this text, as a prompt is read.
    fn has_had(&self, read: &str) -> bool {
        self.revisions()
            .map(|revision| revision.text)
            .chain([self.usual_text])
            .any(|known| text::normalized(known) == read)
    }

    fn revisions(&self) -> impl Iterator<Item = &'static Revision> {
        REVISIONS
            .iter()
            .filter(|revision| revision.name == self.name)
    }
}

/// The prompt files of a workspace that do not hold its recipe's built-in text.
#[derive(Default)]
pub struct Copies {
    pub outdated: Vec<Outdated>,
    /// These hold the user's own wording.
    pub edited: Vec<PathBuf>,
}

/// An unedited copy of an older recipe's built-in prompt.
pub struct Outdated {
    pub path: PathBuf,
    pub new_text: &'static str,
}

impl Prompts {
    /// From now on, each outdated copy reads as the built-in prompt. No file is written.
    pub fn pass_over_outdated_copies(&mut self) -> Copies {
        let mut copies = Copies::default();
        for built_in in BUILT_IN {
            let prompt = self
                .by_name
                .get_mut(built_in.name)
                .expect("every built-in prompt has an entry");
            if !prompt.path.is_file() {
                continue;
            }
            let new_text = text::normalized(prompt.built_in);
            match prompt.text() {
                Ok(read) if read == new_text => {}
                Ok(read) if built_in.has_had(read) => {
                    copies.outdated.push(Outdated {
                        path: prompt.path.clone(),
                        new_text: prompt.built_in,
                    });
                    prompt.text = OnceLock::from(Ok(new_text));
                    prompt.compiled = OnceLock::new();
                }
                _ => copies.edited.push(prompt.path.clone()),
            }
        }
        copies
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_revision_is_of_a_built_in_prompt_and_spares_the_newest_recipe() {
        for revision in REVISIONS {
            assert!(crate::prompt::is_built_in(revision.name));
            assert_ne!(revision.recipe, Recipe::NEWEST);
        }
    }
}
