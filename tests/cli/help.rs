//! The help pages.

use insta::assert_snapshot;

use crate::env::Env;

#[test]
fn the_commands_are_grouped_by_job() {
    let env = Env::empty();
    let help = env.ok("relo --help").stdout;
    assert_snapshot!(help, @r"
    Makes claims about AI code review checkable: learns a project's review rules, has a model review
    held-out changes, judges and scores the reviews, and replays it all offline

    Usage: relo [OPTIONS] <COMMAND>

    Check results:
      verify        Check that every result follows from the recorded answers
      results       Show the results
      report        Write the results as a web page, and figures for a paper
      diff          Compare two conditions, folders or git revisions
      status        Show how far each stage has come

    Review your own code:
      review        Review your branch (with --base), or the held-out changes
      rules         List and edit the rules, and learn from newer PRs

    Run an experiment:
      init          Set up a workspace for a repository, or unpack the sample
      collect       Fetch merged PRs from GitHub, GitLab or Gerrit
      import        Bring in a golden set, or any tool's reviews
      run           Run the experiment, from recorded answers or live
      export        Write a rules file, a package for a paper, or a dataset
      upgrade       Move the workspace to the newest recipe

    Look closer:
      envelopes     Look into the recorded answers
      case-studies  List the comments behind a score
      validate      Check the judge, by rating a sample of its verdicts blind

    Run one stage:
      filter        Keep the review threads that ask for a change
      label         Give each kept comment a category
      split         Hold out the newer PRs for testing
      optimize      Learn review rules from the tuning PRs
      categorize    Say how general each rule is, and if a linter could check it
      judge         Decide which reference comments each review caught
      evaluate      Score the verdicts

    Other benchmarks:
      localize      Measure how well an issue leads to the files of its fix
      check-tasks   Check SWE-bench tasks, by running a stranger's tests
      score         Score pairs of texts with ROUGE-L and chrF++

    Other:
      survey        Find repositories with much human review
      completions   Print completions for a shell or an editor

    Options:
      -C <DIR>       Work as if started in this folder
      -V, --version  Print the version

    Example:
      relo verify

    `relo help COMMAND` shows a command's options.
    ");
    assert_eq!(env.run("relo").exits(2).stderr, help);
}

#[test]
fn a_command_shows_only_the_options_that_it_heeds_and_accepts_the_others() {
    let env = Env::tiny();
    assert_snapshot!(env.ok("relo status --help").stdout, @r"
    Show how far each stage has come

    Usage: relo status [OPTIONS] [PROJECT]...

    Arguments:
      [PROJECT]...  Keys under `projects:` in the config [default: all that have data]

    Options:
      -h, --help  Print help

    Common options:
      -C <DIR>             Work as if started in this folder
          --config <FILE>  The config file [env: REVIEWLORE_CONFIG] [default: reviewlore.yaml]
      -o, --out <DIR>      The data root [env: RELO_OUT] [default: the config's output_dir] [alias:
                           --data-dir]
          --trial          Try the set-up on a few calls of each kind, in a data root of their own
          --json           Print the result as JSON
      -q, --quiet          Print no progress and no warnings

    Example:
      relo status
    ");
    assert_eq!(
        env.ok("relo help status").stdout,
        env.ok("relo status --help").stdout
    );
    env.ok("relo status --max-cost 1 --force");
    env.ok("relo rules update --help").says("--max-cost");
    assert!(
        !env.ok("relo rules list --help")
            .stdout
            .contains("--max-cost")
    );
    env.ok("relo import golden --help")
        .says("Replace what is stored");
}

#[cfg(unix)]
#[test]
fn relox_shows_its_own_name_and_needs_relo_beside_it() {
    let env = Env::empty();
    env.ok("relox status --help").says("Usage: relox status");
    // Another process makes the copy, for the reason that `Env::install` gives.
    let mut copy = std::process::Command::new("cp");
    copy.arg(env!("CARGO_BIN_EXE_relox")).arg(env.path("relox"));
    crate::env::Transcript::capture(&mut copy).exits(0);
    crate::env::Transcript::capture(&mut std::process::Command::new(env.path("relox")))
        .exits(2)
        .says("relox cannot start the relo in its folder");
}
