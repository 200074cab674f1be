//! Prompts: files and templates in, JSON answers out.
//!
//! Everything here decides which requests are made, so it is part of the recipe, and a released
//! recipe must not change.

pub mod answer;
pub mod description;
mod revised;
mod rules_section;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::OnceLock;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{Environment, UndefinedBehavior, Value};
use serde::Serialize;

pub use self::revised::Copies;
pub use self::rules_section::{RULES_HEADING, lost_line};
use crate::config::{Config, PromptFile};
use crate::error::{Error, Result, shown};
use crate::model::recipe::Recipe;
use crate::workspace::text;

struct BuiltIn {
    /// The prompt's name under `prompts:`.
    name: &'static str,
    /// Its file in `prompts/`.
    file: &'static str,
    /// That file's text, which is the newest recipe's.
    usual_text: &'static str,
}

macro_rules! built_in {
    ($($name:literal => $file:literal,)*) => {
        &[
            $(BuiltIn {
                name: $name,
                file: $file,
                usual_text: include_str!(concat!("../../prompts/", $file)),
            },)*
            // The one template that only the test recipe has.
            #[cfg(test)]
            BuiltIn {
                name: "itemize_user_test",
                file: "itemize_user_test.md",
                usual_text: "List the issues: {{ review }}",
            },
        ]
    };
}

const BUILT_IN: &[BuiltIn] = built_in![
    "filter_actionability" => "filter_actionability.md",
    "filter_actionability_user" => "filter_actionability_user.md",
    "label_bitsai" => "label_bitsai.md",
    "label_bitsai_user" => "label_bitsai_user.md",
    "optimizer_extract" => "optimizer_extract.md",
    "optimizer_extract_user" => "optimizer_extract_user.md",
    "optimizer_consolidate" => "optimizer_consolidate.md",
    "optimizer_consolidate_user" => "optimizer_consolidate_user.md",
    "categorize_rules" => "categorize_rules.md",
    "categorize_rules_user" => "categorize_rules_user.md",
    "reviewer_generic" => "reviewer_system.md",
    "reviewer_user" => "reviewer_user.md",
    "reviewer_rules" => "reviewer_rules.md",
    "judge" => "judge_system.md",
    "judge_user" => "judge_user.md",
    "retry" => "retry.md",
    "reviewer_user_markdown" => "reviewer_user_markdown.md",
    "rerank" => "rerank.md",
    "rerank_user" => "rerank_user.md",
    "describe" => "describe.md",
    "describe_user" => "describe_user.md",
    "itemize" => "itemize.md",
    "itemize_user" => "itemize_user.md",
    "judge_same_issue" => "judge_same_issue.md",
    "judge_same_issue_user" => "judge_same_issue_user.md",
    "judge_rubric" => "judge_rubric.md",
    "judge_rubric_user" => "judge_rubric_user.md",
    "reviewer_defects" => "reviewer_defects.md",
    "reviewer_defects_user" => "reviewer_defects_user.md",
    "reviewer_context" => "reviewer_context.md",
    "triage" => "triage.md",
    "triage_user" => "triage_user.md",
    "reviewer_thorough" => "reviewer_thorough.md",
    "reviewer_lore" => "reviewer_lore.md",
    "reviewer_lore_user" => "reviewer_lore_user.md",
    "distill" => "distill.md",
    "distill_user" => "distill_user.md",
];

/// Each file of `prompts/`, with its text in a recipe.
pub fn built_in_files(recipe: Recipe) -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN
        .iter()
        .map(move |prompt| (prompt.file, prompt.text(recipe)))
}

/// The names of a question's system prompt and user template.
#[derive(Clone, Copy)]
pub struct Templates {
    pub system: &'static str,
    pub user: &'static str,
}

impl Templates {
    /// Panics unless both names are those of built-in prompts. `templates!` calls it at compile time.
    pub const fn checked(system: &'static str, user: &'static str) -> Self {
        assert!(is_built_in(system), "the system prompt is not in BUILT_IN");
        assert!(is_built_in(user), "the user template is not in BUILT_IN");
        Self { system, user }
    }
}

/// Names a question's system prompt and user template. A name that `BUILT_IN` lacks does not compile.
macro_rules! templates {
    ($system:literal, $user:literal) => {{
        // `cargo check` evaluates a named constant, and not a `const` block.
        const CHECKED: $crate::prompt::Templates =
            $crate::prompt::Templates::checked($system, $user);
        CHECKED
    }};
}
pub(crate) use templates;

const fn is_built_in(name: &str) -> bool {
    let mut index = 0;
    while index < BUILT_IN.len() {
        if is_same_text(BUILT_IN[index].name, name) {
            return true;
        }
        index += 1;
    }
    false
}

/// A `const fn` cannot compare strings with `==`.
const fn is_same_text(left: &str, right: &str) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut index = 0;
    while index < left.len() {
        if left.as_bytes()[index] != right.as_bytes()[index] {
            return false;
        }
        index += 1;
    }
    true
}

/// The template of what stands before a reviewer's user prompt: the issue and the files.
pub const CONTEXT: &str = "reviewer_context";

/// Each file is read when it is first needed, so a workspace whose stages are adopted needs none.
pub struct Prompts {
    recipe: Recipe,
    by_name: BTreeMap<&'static str, Prompt>,
}

struct Prompt {
    path: PathBuf,
    configured: PromptFile,
    built_in: &'static str,
    text: OnceLock<Result<String>>,
    compiled: OnceLock<Result<Compiled>>,
}

struct Compiled {
    environment: Environment<'static>,
    /// Whether its text is the built-in one, even if it comes from a file.
    is_built_in: bool,
}

impl Prompts {
    pub fn new(config: &Config) -> Result<Self> {
        let known: Vec<&str> = BUILT_IN.iter().map(|prompt| prompt.name).collect();
        if let Some(name) = config
            .prompts
            .keys()
            .find(|name| !known.contains(&name.as_str()))
        {
            let mut error = Error::unknown("prompt", name, known)
                .at(format!("{}: prompts", shown(&config.path)));
            if let Some(meant) = BUILT_IN
                .iter()
                .find(|prompt| prompt.file.strip_suffix(".md") == Some(name))
            {
                error = error.hint(format!("that file's prompt is called `{}`", meant.name));
            }
            return Err(error);
        }
        let mut prompts = BTreeMap::new();
        for built_in in BUILT_IN {
            let configured = config
                .prompts
                .get(built_in.name)
                .cloned()
                .unwrap_or_default();
            let path = match &configured.path {
                Some(path) => config.folder.join(path),
                None => config.folder.join("prompts").join(built_in.file),
            };
            let prompt = Prompt {
                path,
                configured,
                built_in: built_in.text(config.recipe),
                text: OnceLock::new(),
                compiled: OnceLock::new(),
            };
            prompts.insert(built_in.name, prompt);
        }
        Ok(Self {
            recipe: config.recipe,
            by_name: prompts,
        })
    }

    /// A system prompt is sent as it is, so any text can be one.
    pub fn system(&self, templates: Templates) -> Result<&str> {
        self.by_name[templates.system].text()
    }

    pub fn user(&self, templates: Templates, values: &impl Serialize) -> Result<String> {
        self.by_name[templates.user].render(values)
    }

    /// Renders the context, followed by a blank line. It is empty if there is nothing to show.
    pub fn context(&self, values: &impl Serialize) -> Result<String> {
        let text = self.by_name[CONTEXT].render(values)?;
        Ok(if text.trim().is_empty() {
            String::new()
        } else {
            format!("{}\n\n", text.trim())
        })
    }

    pub fn text(&self, name: &str) -> Result<&str> {
        self.by_name[name].text()
    }

    /// What follows the user prompt from the second attempt on.
    pub fn retry(&self) -> Result<&str> {
        self.by_name["retry"].text()
    }

    /// A reviewer's system prompt with `rules` in its rules section.
    pub fn with_rules(&self, system_prompt: &str, rules: &str) -> Result<String> {
        #[derive(Serialize)]
        struct Values<'a> {
            rules: &'a str,
        }
        let section = self.by_name["reviewer_rules"].render(&Values { rules })?;
        Ok(rules_section::fill(self.recipe, system_prompt, &section))
    }

    /// Each prompt's name and usual file, with its text. One whose file is missing is left out.
    pub fn texts(&self) -> impl Iterator<Item = (&'static str, &'static str, &str)> {
        BUILT_IN.iter().filter_map(|prompt| {
            let text = self.by_name[prompt.name].text().ok()?;
            Some((prompt.name, prompt.file, text))
        })
    }

    pub fn version(&self, templates: Templates) -> u32 {
        self.by_name[templates.system]
            .configured
            .version
            .unwrap_or(1)
    }

    /// All the wording that a role's first attempt is built from.
    pub fn wording(&self, templates: Templates) -> Result<Vec<&str>> {
        let mut names = vec![templates.system, templates.user];
        if templates.system.starts_with("reviewer_") {
            names.push("reviewer_rules");
        }
        names
            .into_iter()
            .map(|name| self.by_name[name].text())
            .collect()
    }

    /// Where a prompt comes from, for messages.
    pub fn origin(&self, name: &str) -> String {
        let path = &self.by_name[name].path;
        if path.exists() {
            shown(path)
        } else {
            format!("built in, as there is no {}", shown(path))
        }
    }
}

impl Prompt {
    fn text(&self) -> Result<&str> {
        let load = || match text::read(&self.path)?.map(|text| text::normalized(&text)) {
            Some(text) if text.is_empty() => Err(Error::in_file(&self.path, "the prompt is empty")),
            Some(text) => Ok(text),
            None if self.configured.path.is_none() => Ok(text::normalized(self.built_in)),
            None => Err(Error::in_file(&self.path, "no such prompt file").hint(
                "create it, or remove its `path` under `prompts:` to use the built-in prompt",
            )),
        };
        self.text.get_or_init(load).as_deref().map_err(Error::clone)
    }

    fn render(&self, values: &impl Serialize) -> Result<String> {
        let failed = |error: minijinja::Error| {
            let problem = match error.detail() {
                Some(detail) => format!("{}: {detail}", error.kind()),
                None => error.kind().to_string(),
            };
            Error::in_file(
                &self.path,
                format!("line {}: {problem}", error.line().unwrap_or(1)),
            )
            .hint("docs/prompts.md lists the values that each template can use")
        };
        let compile = || {
            let mut environment = Environment::new();
            let syntax = SyntaxConfig::builder()
                .trim_blocks(true)
                .lstrip_blocks(true)
                .build()
                .map_err(failed)?;
            environment.set_syntax(syntax);
            environment.set_undefined_behavior(UndefinedBehavior::Strict);
            environment.set_fuel(Some(10_000_000));
            // Otherwise only a debug build would name the value that is undefined.
            environment.set_debug(true);
            environment
                .add_template_owned("prompt", self.text()?.to_owned())
                .map_err(failed)?;
            Ok(Compiled {
                environment,
                is_built_in: self.text()? == text::normalized(self.built_in),
            })
        };
        let compiled = self
            .compiled
            .get_or_init(compile)
            .as_ref()
            .map_err(Error::clone)?;
        let template = compiled
            .environment
            .get_template("prompt")
            .map_err(failed)?;
        // MiniJinja may order a struct's fields and a map's keys differently. A template that lists or prints
        // them gets a map's order. No built-in one does, so those are spared the copy.
        let values = if compiled.is_built_in {
            Value::from(Serde(values))
        } else {
            let map = serde_json::to_value(values).expect("a template's values are plain data");
            Value::from(Serde(&map))
        };
        template.render(values).map_err(failed)
    }
}

/// The first `limit` characters, and whether any were left out.
pub fn cut(text: &str, limit: usize) -> (&str, bool) {
    if text.len() <= limit {
        return (text, false);
    }
    match text.char_indices().nth(limit) {
        Some((end, _)) => (&text[..end], true),
        None => (text, false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cutting_counts_characters() {
        assert_eq!(cut("ééé", 2), ("éé", true));
        assert_eq!(cut("ééé", 3), ("ééé", false));
    }
}
