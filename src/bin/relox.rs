//! `relo` under its second name, so that the original artifact's commands run as typed.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reviewlore::run(std::env::args_os())
}
