//! The `nimply` command.

#[path = "cli/allocator.rs"]
mod allocator;

#[global_allocator]
static ALLOCATOR: allocator::Allocator = allocator::Allocator;

fn main() -> std::process::ExitCode {
    allocator::limit_arenas();
    nimply::run_command()
}
