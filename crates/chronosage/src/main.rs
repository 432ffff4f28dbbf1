//! The `chronosage` command.

fn main() -> std::process::ExitCode {
    chronosage::cli::run(std::env::args_os()).into()
}
