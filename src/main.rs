//! The `nimply` command.

fn main() -> std::process::ExitCode {
    nimply::run_command()
}
