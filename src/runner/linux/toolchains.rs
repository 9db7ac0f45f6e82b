//! Finds the host's toolchains outside `/usr`, which the sandbox shows read-only.
//!
//! Only the parts that hold programs are listed. Their neighbours, such as `~/.cargo/credentials.toml`, hold tokens.

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// A variable that moves a toolchain, its usual place in the home folder, the part to show,
/// and whether the sandbox needs the variable too.
const KNOWN: [(&str, &str, &str, bool); 7] = [
    ("RUSTUP_HOME", ".rustup", "", true),
    ("CARGO_HOME", ".cargo", "bin", false),
    ("PYENV_ROOT", ".pyenv", "", true),
    ("NVM_DIR", ".nvm", "versions", false),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python", "", true),
    ("UV_TOOL_DIR", ".local/share/uv/tools", "", false),
    ("PIPX_HOME", ".local/share/pipx", "venvs", false),
];
/// Installers put these in folders such as `~/.local/bin`, among a person's own scripts.
const PROGRAMS: [&str; 10] =
    ["uv", "uvx", "poetry", "bun", "deno", "grok", "opencode", "hermes", "agy", "just"];

pub struct Toolchains {
    pub folders: Vec<PathBuf>,
    pub variables: Vec<(&'static str, OsString)>,
}

impl Toolchains {
    pub fn of_this_host() -> Self {
        let (mut folders, mut variables) = (Vec::new(), Vec::new());
        for (variable, usual, part, is_passed) in KNOWN {
            let root = env::var_os(variable)
                .map(PathBuf::from)
                .or_else(|| Some(env::home_dir()?.join(usual)));
            if let Some(root) = root.filter(|root| root.is_absolute() && root.join(part).is_dir()) {
                folders.push(root.join(part).components().collect::<PathBuf>());
                variables.extend(is_passed.then(|| (variable, root.into())));
            }
        }
        let hosts = env::var_os("PATH").unwrap_or_default();
        let is_visible = |entry: &PathBuf, folders: &[PathBuf]| {
            ["/usr", "/bin", "/sbin"].iter().any(|system| entry.starts_with(system))
                || folders.iter().any(|folder| entry.starts_with(folder))
        };
        let mut search = Vec::new();
        for entry in env::split_paths(&hosts).filter(|entry| entry.is_absolute()) {
            if is_visible(&entry, &folders) {
                search.push(entry);
            } else {
                let programs: Vec<_> = PROGRAMS
                    .iter()
                    .map(|name| entry.join(name))
                    .filter(|path| path.is_file())
                    .collect();
                search.extend((!programs.is_empty()).then_some(entry));
                folders.extend(programs);
            }
        }
        let usual = ["/usr/local/bin", "/usr/bin", "/bin"].map(Path::new).map(Path::to_owned);
        let path = env::join_paths(search.into_iter().chain(usual));
        variables.push(("PATH", path.unwrap_or_default()));
        Self { folders, variables }
    }
}
