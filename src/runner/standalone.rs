//! The runner alone. It takes the same arguments as `nodgate runner`.

fn main() -> anyhow::Result<std::process::ExitCode> {
    nodgate::runner_main(std::env::args().nth(2).as_deref())
}
