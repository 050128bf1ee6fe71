fn main() -> std::process::ExitCode {
    foldproof::main()
}
