/// A match makes hundreds of small allocations, on whichever thread has it at the time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    matchline::main()
}
