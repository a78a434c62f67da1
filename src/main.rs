fn main() -> std::process::ExitCode {
    matchline::main()
}
