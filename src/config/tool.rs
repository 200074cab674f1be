//! An agent of `type: tool`: a review program that is run unchanged, and the rules of where it can be used.

use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Config;
use crate::error::{Error, Result};
use crate::model::condition::{self, Condition, Rules};
use crate::model::context::Context;
use crate::model::finding_scope::FindingScope;
use crate::model::words::parse_from_words;

#[derive(Clone, Debug)]
pub struct ToolSettings {
    pub argv: Vec<String>,
    pub inputs: Vec<PathBuf>,
    /// The names of variables to pass on.
    pub env: Vec<String>,
    /// The words that are put before `argv`.
    pub wrapper: Vec<String>,
    pub version: Option<String>,
    pub ok_exit: Vec<i32>,
    pub output: OutputForm,
    pub fields: Option<Fields>,
    pub scope: FindingScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputForm {
    Sarif,
    Rdjson,
    Rdjsonl,
    Json,
    Jsonl,
    Csv,
    Tsv,
    Markdown,
}
parse_from_words!(OutputForm, "sarif" => Sarif, "rdjson" => Rdjson, "rdjsonl" => Rdjsonl, "json" => Json,
    "jsonl" => Jsonl, "csv" => Csv, "tsv" => Tsv, "markdown" => Markdown);

impl OutputForm {
    /// The name of the file that `{output}` stands for.
    pub fn file_name(self) -> &'static str {
        match self {
            Self::Sarif => "output.sarif",
            Self::Rdjson => "output.rdjson",
            Self::Rdjsonl => "output.rdjsonl",
            Self::Json => "output.json",
            Self::Jsonl => "output.jsonl",
            Self::Csv => "output.csv",
            Self::Tsv => "output.tsv",
            Self::Markdown => "output.md",
        }
    }

    /// Whether a tool that finds nothing may write nothing at all.
    pub fn may_be_empty(self) -> bool {
        matches!(self, Self::Rdjson | Self::Rdjsonl | Self::Jsonl)
    }
}

/// Where a tool's own JSON has each part of a finding. Each is a name, or a path of names joined by dots.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fields {
    /// The list of findings. Without it, the whole output is that list.
    pub comments: Option<String>,
    pub comment: String,
    /// It is put before the comment.
    pub title: Option<String>,
    #[serde(alias = "file_path")]
    pub file: Option<String>,
    #[serde(alias = "line_number")]
    pub line: Option<String>,
    pub end_line: Option<String>,
    pub severity: Option<String>,
}

/// The names that a word of `argv` may hold in braces.
pub mod placeholder {
    pub const BASE: &str = "{base}";
    pub const HEAD: &str = "{head}";
    pub const DIFF: &str = "{diff}";
    pub const TITLE: &str = "{title}";
    pub const DESCRIPTION: &str = "{description}";
    pub const RULES: &str = "{rules}";
    pub const RULES_TEXT: &str = "{rules_text}";
    pub const OUTPUT: &str = "{output}";

    pub const ALL: [&str; 8] = [
        BASE,
        HEAD,
        DIFF,
        TITLE,
        DESCRIPTION,
        RULES,
        RULES_TEXT,
        OUTPUT,
    ];
    /// These stand for text that strangers wrote, or that was learned from what they wrote.
    pub const OF_TEXT: [&str; 3] = [TITLE, DESCRIPTION, RULES_TEXT];
}

/// Splits a word such as `--config=ours.toml` after its `=`. Any other word is all value.
pub fn option_and_value(word: &str) -> (&str, &str) {
    static OPTION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^[\w.-]+=").expect("the pattern is valid"));
    word.split_at(OPTION.find(word).map_or(0, |option| option.end()))
}

impl ToolSettings {
    pub fn uses(&self, placeholder: &str) -> bool {
        self.argv.iter().any(|word| word.contains(placeholder))
    }

    /// A tool that is given the diff, and no commit, can also review a case that has no checkout.
    pub fn needs_checkout(&self) -> bool {
        !self.uses(placeholder::DIFF)
            || self.uses(placeholder::BASE)
            || self.uses(placeholder::HEAD)
    }

    pub(super) fn check(&self) -> Result<()> {
        let Some(program) = self.argv.first() else {
            return Err(Error::input(
                "a tool needs `argv`, such as [ruff, check, --output-format, sarif, .]",
            ));
        };
        if placeholder::ALL.iter().any(|name| program.contains(name)) {
            return Err(Error::input("argv: its first word must name the program"));
        }
        for word in &self.argv {
            check_placeholders(word).map_err(|error| error.at("argv"))?;
        }
        if self.env.iter().any(|name| name.contains('=')) {
            return Err(Error::input("`env` lists only the names of variables")
                .hint("set a value in `argv`, as in [env, NAME=VALUE, ...]"));
        }
        if self.ok_exit.is_empty() {
            return Err(Error::input("`ok_exit` lists no exit code"));
        }
        if self.fields.is_some() && !matches!(self.output, OutputForm::Json | OutputForm::Jsonl) {
            return Err(Error::input(
                "`fields` needs `output: json` or `output: jsonl`",
            ));
        }
        Ok(())
    }
}

fn check_placeholders(word: &str) -> Result<()> {
    static IN_BRACES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^\{[A-Za-z_]+\}$").expect("the pattern is valid"));
    let (_, value) = option_and_value(word);
    // Within a longer word, braces may be the tool's own, as in a template for its messages.
    if IN_BRACES.is_match(value) && !placeholder::ALL.contains(&value) {
        return Err(Error::unknown("placeholder", value, placeholder::ALL));
    }
    for name in placeholder::OF_TEXT {
        if value.contains(name) && value != name {
            let problem =
                format!("`{name}` is a stranger's text, which a script could run as code");
            return Err(Error::input(problem).hint(format!(
                "make it a word of its own, or the value of one as in --text={name}; a script reads it as \"$1\""
            )));
        }
    }
    Ok(())
}

/// Refuses the keys of a condition that its tool would never see.
pub(super) fn check_condition(condition: &Condition, tool: &ToolSettings) -> Result<()> {
    let keys = [
        ("model", condition.model.is_some()),
        ("prompt", condition.prompt.is_some()),
        ("context", condition.context != Context::default()),
        ("output", condition.output != condition::Output::Json),
    ];
    if let Some((key, _)) = keys.iter().find(|(_, is_set)| *is_set) {
        return Err(Error::input(format!("`{key}` means nothing to a tool"))
            .hint("set the tool up in its entry under `agents`"));
    }
    let takes_rules = tool.uses(placeholder::RULES) || tool.uses(placeholder::RULES_TEXT);
    if condition.rules != Rules::None && !takes_rules {
        return Err(Error::input("it has rules, which its tool is not given").hint(
            "put {rules} in the tool's `argv` for a file with them, or {rules_text} for their text",
        ));
    }
    Ok(())
}

/// A tool's prose is divided into issues like that of any condition with `output: markdown`.
pub(super) fn mark_prose(config: &Config, conditions: &mut [Condition]) {
    for condition in conditions {
        let tool = config.tool_of(condition);
        if tool.is_some_and(|tool| tool.output == OutputForm::Markdown) {
            condition.output = condition::Output::Markdown;
        }
    }
}
