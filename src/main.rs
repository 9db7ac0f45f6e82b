fn main() -> std::process::ExitCode {
    nodgate::cli::main()
}
