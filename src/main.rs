use std::process::ExitCode;

fn main() -> ExitCode {
    slotpress::cli::main()
}
