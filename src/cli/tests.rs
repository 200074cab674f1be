//! Every example that a user is shown is a command line that parses.

use clap::{CommandFactory, Parser};

use super::Cli;

/// Splits the line as a shell would, and parses it up to a redirection, a pipe or a comment.
#[track_caller]
fn assert_parses(line: &str) {
    let words = shlex::split(line).unwrap_or_else(|| panic!("{line}"));
    let words = words
        .iter()
        .take_while(|word| !word.starts_with(['>', '|', '&']));
    if let Err(error) = Cli::try_parse_from(words) {
        panic!("{line}: {error}");
    }
}

#[test]
fn every_command_s_help_has_an_example_of_it() {
    let mut commands = vec![Cli::command()];
    while let Some(command) = commands.pop() {
        let help = command
            .get_after_help()
            .map(ToString::to_string)
            .unwrap_or_default();
        let examples: Vec<&str> = help
            .lines()
            .map(str::trim)
            .filter(|line| line.starts_with("relo "))
            .collect();
        let name = command.get_name();
        assert!(
            examples
                .iter()
                .any(|line| line.split(' ').any(|word| word == name)),
            "{name}: {help}"
        );
        for example in examples {
            assert_parses(example);
        }
        commands.extend(command.get_subcommands().cloned());
    }
}

#[test]
fn the_manual_s_commands_parse() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = std::fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut lines = Vec::new();
    for page in pages
        .filter(|path| path.extension().is_some_and(|extension| extension == "md"))
        .chain([root.join("README.md")])
    {
        let text = std::fs::read_to_string(&page)
            .unwrap()
            .replace("\r\n", "\n")
            .replace("\\\n", " ");
        let blocks = text
            .split("```sh\n")
            .skip(1)
            .filter_map(|rest| rest.split("```").next());
        lines.extend(blocks.flat_map(str::lines).map(str::to_owned));
        if page.ends_with("README.md") {
            lines.extend(text.split('`').map(str::to_owned));
        }
    }
    lines.retain(|line| line.starts_with("relo "));
    assert!(lines.len() > 30, "{lines:?}");
    for line in &lines {
        assert_parses(line);
    }
}
