//! How a condition's reviews and verdicts were really made, from their envelopes and not from today's config.

use crate::envelope::Key;
use crate::error::Result;
use crate::model::condition::{Condition, Output};
use crate::model::contrast::SYSTEM_PROMPT;
use crate::model::metadata::Metadata;
use crate::stage::Project;
use crate::workspace::files::Origin;
use crate::workspace::layout::{self, Unit};
use crate::workspace::{json, text};

/// By name. What the files do not tell is absent.
pub type Settings = indexmap::IndexMap<&'static str, String>;

pub fn of_reviewer(project: &Project, condition: &Condition) -> Result<Settings> {
    if condition.is_imported {
        return Ok(Settings::from([("origin", "imported".to_owned())]));
    }
    let unit = Unit::reviews(condition);
    let mut settings = of(project, &unit, layout::REVIEWS)?;
    settings.insert("take", project.takes.get(&unit.name).number().to_string());
    let saved = project
        .files
        .list(&unit.paths[0])?
        .into_iter()
        .find(|path| path.ends_with(layout::SYSTEM_PROMPT));
    if let Some(prompt) = saved
        .map(|path| project.files.text(&path))
        .transpose()?
        .flatten()
    {
        settings.insert(SYSTEM_PROMPT, text::normalized(&prompt));
    }
    Ok(settings)
}

pub fn of_judge(project: &Project, condition: &Condition) -> Result<Settings> {
    if condition.judge.is_imported() {
        return Ok(Settings::from([(
            "origin",
            format!("imported {}", condition.judge.name),
        )]));
    }
    let mut settings = of(project, &Unit::judgments(condition), layout::JUDGMENTS)?;
    settings.insert(
        "unit of a call",
        format!("{:?}", condition.judge.calls).to_lowercase(),
    );
    // How prose is divided is part of the measuring, and not of the reviewer.
    if condition.output == Output::Markdown {
        let itemizer = of(project, &Unit::issues(condition), layout::ISSUES)?;
        let names = [
            ("prompt wording", "itemizer's wording"),
            ("agent", "itemizer's agent"),
            ("model", "itemizer's model"),
        ];
        settings.extend(
            names
                .into_iter()
                .filter_map(|(name, own)| Some((own, itemizer.get(name)?.clone()))),
        );
    }
    Ok(settings)
}

fn of(project: &Project, unit: &Unit, stage: &str) -> Result<Settings> {
    let is_adopted = project.files.origin(unit)? == Origin::Foreign;
    let mut settings = Settings::from([(
        "origin",
        if is_adopted {
            "adopted"
        } else {
            "derived here"
        }
        .to_owned(),
    )]);
    let own = project.files.json::<Metadata>(&unit.metadata)?;
    let metadata = own
        .or(project.files.json(&layout::metadata(stage))?)
        .unwrap_or_default();
    settings.extend(
        metadata
            .prompt_sha256
            .values()
            .map(|hash| ("prompt wording", hash.chars().take(8).collect())),
    );
    settings.extend(
        metadata
            .prompt_versions
            .values()
            .filter(|_| is_adopted)
            .map(|version| ("prompt version", version.to_string())),
    );
    for (param, name) in [
        ("method", "method"),
        ("context", "context"),
        ("context_limit", "context limit"),
    ] {
        let value = metadata
            .params
            .get(param)
            .map(|it| it.as_str().map_or_else(|| it.to_string(), str::to_owned));
        settings.extend(value.map(|value| (name, value)));
    }
    let key = metadata
        .ledger
        .iter()
        .flatten()
        .find_map(|charge| Key::parse(charge.envelope.as_ref()?));
    if let Some(envelope) = key
        .map(|key| project.workspace.store().get(&key))
        .transpose()?
        .flatten()
    {
        let request = envelope.request();
        settings.extend([
            ("agent", request.agent.clone()),
            ("model", request.model.clone()),
            ("effort", request.effort.clone()),
            ("parameters", json::value(&request.parameters).to_string()),
            ("tools", request.tools.join(" ")),
            ("inputs", request.inputs_sha256.chars().take(8).collect()),
        ]);
    }
    Ok(settings)
}
