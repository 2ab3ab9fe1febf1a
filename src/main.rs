use std::process::ExitCode;

/// A large ledger is millions of small allocations, which this makes a sixth faster than the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    slotpress::cli::main()
}
