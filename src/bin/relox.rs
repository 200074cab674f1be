//! `relo` under its second name, so that the original artifact's commands run as typed.
//!
//! It hands over to the `relo` in its own folder, so that an install holds the program only once.

use std::process::{Command, ExitCode};
use std::{env, io};

fn main() -> ExitCode {
    hand_over().unwrap_or_else(|error| {
        eprintln!("error: relox cannot start the relo in its folder: {error}");
        eprintln!("hint: install both programs in one folder");
        ExitCode::from(2)
    })
}

fn hand_over() -> io::Result<ExitCode> {
    let name = format!("relo{}", env::consts::EXE_SUFFIX);
    let program = env::current_exe()?.canonicalize()?.with_file_name(name);
    let mut relo = Command::new(program);
    relo.args(env::args_os().skip(1));
    run(&mut relo)
}

/// `relo` takes this process's place, so signals reach it, and its help shows the name that was typed.
#[cfg(unix)]
fn run(relo: &mut Command) -> io::Result<ExitCode> {
    use std::os::unix::process::CommandExt;

    Err(relo.arg0("relox").exec())
}

#[cfg(not(unix))]
fn run(relo: &mut Command) -> io::Result<ExitCode> {
    let status = relo.status()?;
    std::process::exit(status.code().unwrap_or(2))
}
