//! `relo survey`

use super::global::Global;
use crate::config::Collection;
use crate::error::{Exit, Result, counted};
use crate::source::forge::{Forge, Site};
use crate::view;

#[derive(clap::Args)]
pub struct Args {
    /// The language, as the forge names it
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    language: String,
    /// The kind of forge
    #[arg(long, default_value = "github", value_parser = ["github", "gitlab"], ignore_case = true)]
    platform: String,
    /// Where a self-hosted forge is
    #[arg(long)]
    url: Option<String>,
    /// The variable that holds the token for that address
    #[arg(long, value_name = "NAME")]
    token_env: Option<String>,
    /// How many repositories to list
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..=1000))]
    limit: u16,
}

pub async fn run(global: &Global, args: Args) -> Result<Exit> {
    let site = Site::new(&args.platform, args.url.as_deref())?;
    let tell = |line: String| global.note(line);
    let forge = Forge::connect(
        site,
        args.token_env.as_deref(),
        &global.path(""),
        &Collection::without_delay(),
        &tell,
    )
    .await?;
    let found = forge
        .most_starred(&args.language, args.limit.into())
        .await?;
    let withheld = forge.withheld();
    if withheld > 0 {
        global.warn(format_args!(
            "passed over {} that the token may not read",
            counted(withheld, "search result")
        ));
    }
    let mut repositories = Vec::new();
    let mut exit = Exit::Done;
    for (starred, number) in found.iter().zip(1..) {
        global.note(format_args!("[{number}/{}] {}", found.len(), starred.repo));
        match forge.survey(starred).await {
            Ok(surveyed) => repositories.push(surveyed),
            Err(error) => {
                super::output::error(&error.at(format_args!("{} is left out", starred.repo)));
                exit = Exit::Incomplete;
            }
        }
    }
    let mut result = serde_json::json!({ "repositories": repositories });
    if withheld > 0 {
        result["withheld"] = withheld.into();
    }
    global.result(&result, || view::collection::survey(&repositories))?;
    Ok(exit)
}
