//! The `relo` program.

fn main() -> std::process::ExitCode {
    reviewlore::run(std::env::args_os())
}
