use std::process::ExitCode;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    rolelint::memory::expect_a_small_run();
    // Exit 1 means findings and lets a guarded call through, so a bug must not end that way, nor with Rust's 101.
    ExitCode::from(std::panic::catch_unwind(rolelint::cli::main).unwrap_or(2))
}
