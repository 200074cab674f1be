//! The help pages: commands grouped by job, each with only the common options that it heeds.
//!
//! Every command accepts every common option, so that a script can pass the same ones to all.

use std::ffi::OsString;

use clap::builder::styling::Styles;
use clap::error::ErrorKind;
use clap::{Arg, Command, CommandFactory};

use super::Cli;

const JOBS: [(&str, &[&str]); 7] = [
    (
        "Check results",
        &["verify", "results", "report", "diff", "status"],
    ),
    ("Review your own code", &["review", "rules"]),
    (
        "Run an experiment",
        &["init", "collect", "import", "run", "export", "upgrade"],
    ),
    ("Look closer", &["envelopes", "case-studies", "validate"]),
    (
        "Run one stage",
        &[
            "filter",
            "label",
            "split",
            "optimize",
            "categorize",
            "judge",
            "evaluate",
        ],
    ),
    ("Other benchmarks", &["localize", "check-tasks", "score"]),
    ("Other", &["survey", "completions"]),
];

/// These are the ids of the fields of `Global`.
const OUTPUT: &[&str] = &["directory", "json", "quiet"];
const WORKSPACE: &[&str] = &["config", "out"];
const MODEL: &[&str] = &[
    "backend",
    "jobs",
    "max_cost",
    "max_calls",
    "force",
    "yes",
    "dry_run",
];
const EXPERIMENT: &[&str] = &["shard", "trial", "all"];

/// The common options that a command heeds, by its words.
fn heeded(words: &[&str]) -> Vec<&'static str> {
    let own: &[&[&str]] = match words {
        ["completions"] => return Vec::new(),
        ["score"] => return vec!["directory", "quiet"],
        ["init"] => &[&["config", "backend", "dry_run"]],
        ["survey"] => &[],
        ["check-tasks"] => &[&["out", "jobs", "allow_exec", "dry_run"]],
        ["localize"] => &[WORKSPACE, MODEL, &["shard"]],
        ["run" | "review"] => &[WORKSPACE, MODEL, EXPERIMENT, &["allow_exec"]],
        ["filter" | "label" | "optimize" | "categorize" | "judge"] => {
            &[WORKSPACE, MODEL, EXPERIMENT]
        }
        ["upgrade"] => &[
            WORKSPACE,
            &[
                "backend",
                "jobs",
                "max_cost",
                "max_calls",
                "allow_exec",
                "yes",
                "all",
                "dry_run",
            ],
        ],
        ["rules", "update"] | ["export", "swe-care"] | ["validate", "rate"] => &[WORKSPACE, MODEL],
        ["verify" | "results"] => &[WORKSPACE, &["trial", "all"]],
        ["evaluate"] => &[WORKSPACE, &["trial", "dry_run", "all"]],
        ["split"] => &[WORKSPACE, &["backend", "force", "trial", "dry_run"]],
        ["collect"] => &[WORKSPACE, &["force", "yes", "trial", "dry_run"]],
        ["report"] => &[WORKSPACE, &["trial", "dry_run"]],
        ["status"] | ["envelopes", "list" | "show" | "check"] => &[WORKSPACE, &["trial"]],
        ["import", _] | ["export", "rules"] => &[WORKSPACE, &["force", "dry_run"]],
        ["export", "artifact"] | ["envelopes", "gc"] => &[WORKSPACE, &["yes", "dry_run"]],
        ["export", "reward-samples"] => &[WORKSPACE, &["jobs", "dry_run"]],
        [_] | ["rules", "list" | "show"] => &[WORKSPACE],
        _ => &[WORKSPACE, &["dry_run"]],
    };
    [OUTPUT, &own.concat()].concat()
}

/// What a common option means for a command, where that is not the usual.
fn own_meaning(words: &[&str], option: &str) -> Option<&'static str> {
    Some(match (words, option) {
        (["init"], "backend") => "The agent to write into the config [default: claude-code]",
        (["collect" | "import", ..], "force") => "Replace what is stored",
        (["export", "rules"], "force") => "Overwrite changes that were made by hand",
        (["localize" | "check-tasks"], "out") => "The results file",
        (["check-tasks"], "allow_exec") => "Run the tasks' code on this machine",
        (["check-tasks"] | ["export", "reward-samples"], "jobs") => {
            "How many are worked on at once"
        }
        (["review"], "all") => {
            "Show the comments beyond the budget too, or with --dry-run every call"
        }
        (["verify" | "results"], "all") => "Show every table",
        _ => return None,
    })
}

/// If `usage` is a help page, the better one. That takes time to build, so it is not built for every command line.
pub fn improved(usage: clap::Error, args: &[OsString]) -> clap::Error {
    let is_help = matches!(
        usage.kind(),
        ErrorKind::DisplayHelp | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand
    );
    if !is_help {
        return usage;
    }
    let command = Cli::command();
    let common: Vec<Arg> = command.get_arguments().cloned().collect();
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{}{{after-help}}",
        by_job(&command)
    );
    let command = command.help_template(template);
    let command = command.mut_subcommands(|own| with_own_options(own, &[], &common));
    command.try_get_matches_from(args).err().unwrap_or(usage)
}

/// clap hands a common option down only to a command that has none of that name.
fn with_own_options(command: Command, above: &[&str], common: &[Arg]) -> Command {
    let name = command.get_name().to_owned();
    let words = [above, &[&name]].concat();
    let heeded = heeded(&words);
    let own = common.iter().map(|option| {
        let id = option.get_id().as_str();
        let option = option.clone().hide(!heeded.contains(&id));
        match own_meaning(&words, id) {
            Some(meaning) => option.help(meaning),
            None => option,
        }
    });
    command
        .args(own)
        .mut_subcommands(|below| with_own_options(below, &words, common))
}

fn by_job(command: &Command) -> String {
    let styles = Styles::styled();
    let heading = styles.get_header();
    let literal = styles.get_literal();
    let mut text = String::new();
    for (job, names) in JOBS {
        text += &format!("\n{heading}{job}:{heading:#}\n");
        for own in names
            .iter()
            .filter_map(|name| command.find_subcommand(name))
        {
            let about = own.get_about().cloned().unwrap_or_default();
            text += &format!("  {literal}{:<12}{literal:#}  {about}\n", own.get_name());
        }
    }
    text + &format!(
        "\n{heading}Options:{heading:#}\n  {literal}-C{literal:#} <DIR>       Work as if started in this folder\n  {literal}-V{literal:#}, {literal}--version{literal:#}  Print the version"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_has_one_job() {
        let command = Cli::command();
        let mut all: Vec<&str> = command.get_subcommands().map(Command::get_name).collect();
        let mut grouped = JOBS.map(|(_, names)| names).concat();
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(grouped, all);
    }

    #[test]
    fn the_lists_name_only_common_options_and_run_heeds_them_all() {
        let command = Cli::command();
        let mut common: Vec<&str> = command
            .get_arguments()
            .map(|it| it.get_id().as_str())
            .collect();
        for own in command.get_subcommands() {
            let below = own
                .get_subcommands()
                .map(|it| vec![own.get_name(), it.get_name()]);
            for words in below.chain([vec![own.get_name()]]) {
                assert!(
                    heeded(&words).iter().all(|id| common.contains(id)),
                    "{words:?}"
                );
            }
        }
        let mut of_run = heeded(&["run"]);
        of_run.sort_unstable();
        common.sort_unstable();
        assert_eq!(of_run, common);
    }
}
