//! How a condition's reviews and verdicts were really made, from their envelopes and not from today's config.

use crate::envelope::Key;
use crate::error::Result;
use crate::model::condition::{Condition, Output};
use crate::model::contrast::SYSTEM_PROMPT;
use crate::model::judging::Judging;
use crate::model::metadata::{Metadata, entries};
use crate::stage::Project;
use crate::workspace::files::Origin;
use crate::workspace::layout::{self, Unit};
use crate::workspace::{json, text};

/// The value of each setting by its name. A setting that the files do not record is absent.
pub type Settings = indexmap::IndexMap<&'static str, String>;

pub fn for_reviewer(project: &Project, condition: &Condition) -> Result<Settings> {
    if let Some(author) = &condition.author {
        return Ok(Settings::from([("origin", format!("the bot {author}"))]));
    }
    if condition.is_imported {
        return Ok(Settings::from([("origin", "imported".to_owned())]));
    }
    let unit = Unit::reviews(condition);
    let mut settings = read(project, &unit, layout::REVIEWS)?;
    settings.insert("take", project.takes.get(&unit.name).number().to_string());
    let saved = project
        .files
        .list(&unit.paths[0])?
        .into_iter()
        .find(|path| path.ends_with(layout::SYSTEM_PROMPT));
    if let Some(path) = saved
        && let Some(prompt) = project.files.text(&path)?
    {
        settings.insert(SYSTEM_PROMPT, text::normalized(&prompt));
    }
    Ok(settings)
}

pub fn for_judge(project: &Project, condition: &Condition) -> Result<Settings> {
    let judging = Judging::by_first_judge(condition);
    if judging.judge.is_imported() {
        return Ok(Settings::from([(
            "origin",
            format!("imported {}", judging.judge.name),
        )]));
    }
    let mut settings = read(project, &Unit::judgments(judging), layout::JUDGMENTS)?;
    settings.insert(
        "unit of a call",
        format!("{:?}", judging.judge.calls).to_lowercase(),
    );
    // How prose is divided is part of the measuring, and not of the reviewer.
    if condition.output == Output::Markdown {
        let itemizer = read(project, &Unit::issues(condition), layout::ISSUES)?;
        let names = [
            ("prompt wording", "itemizer's wording"),
            ("agent", "itemizer's agent"),
            ("model", "itemizer's model"),
        ];
        for (name, shown_as) in names {
            if let Some(value) = itemizer.get(name) {
                settings.insert(shown_as, value.clone());
            }
        }
    }
    Ok(settings)
}

/// The settings that any stage which asks a model records.
fn read(project: &Project, unit: &Unit, stage: &str) -> Result<Settings> {
    let is_adopted = project.files.origin(unit)? == Origin::Foreign;
    let origin = if is_adopted {
        "adopted"
    } else {
        "derived here"
    };
    let mut settings = Settings::from([("origin", origin.to_owned())]);
    let of_unit = project.files.json::<Metadata>(&unit.metadata)?;
    let of_stage = project.files.json::<Metadata>(&layout::metadata(stage))?;
    let metadata = of_unit.or(of_stage).unwrap_or_default();
    for hash in metadata.prompt_sha256.values() {
        settings.insert("prompt wording", hash.chars().take(8).collect());
    }
    if is_adopted {
        for version in metadata.prompt_versions.values() {
            settings.insert("prompt version", version.to_string());
        }
    }
    if let Some(hash) = metadata.get(entries::READING_HASH) {
        settings.insert(
            "hash of the tool's output, fields and scope",
            hash.chars().take(8).collect(),
        );
    }
    for (name, text) in [
        ("method", metadata.text(entries::JUDGE_METHOD)),
        ("context", metadata.text(entries::CONTEXT)),
        ("context limit", metadata.text(entries::CONTEXT_LIMIT)),
    ] {
        if let Some(text) = text {
            settings.insert(name, text);
        }
    }
    let key = metadata
        .ledger
        .iter()
        .flatten()
        .find_map(|charge| Key::parse(charge.envelope.as_ref()?));
    if let Some(key) = key
        && let Some(envelope) = project.workspace.store().get(&key)?
    {
        let request = envelope.request();
        settings.extend([
            ("agent", request.agent.clone()),
            ("model", request.model.clone()),
            ("effort", request.effort.clone()),
            ("parameters", json::value(&request.parameters).to_string()),
            ("tools", request.tools.join(" ")),
            ("inputs", request.inputs_sha256.chars().take(8).collect()),
            (
                "hash of the agent's type, argv and env",
                request.agent_sha256.chars().take(8).collect(),
            ),
        ]);
    }
    Ok(settings)
}
