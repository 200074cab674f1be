//! `relo` under its second name, so that the original artifact's commands run as typed.

fn main() -> std::process::ExitCode {
    reviewlore::run(std::env::args_os())
}
