//! The `relo` program.

/// Replay spends a fifth of its time allocating, on every core at once.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    reviewlore::run(std::env::args_os())
}
