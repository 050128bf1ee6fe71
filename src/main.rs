/// It takes a fifth off the time of `rewrite`. Z3 keeps the system's.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    foldproof::main()
}
