//! What a file is for, by the usual layouts of Python, JavaScript, Go, Java, Rust and scripts.

use std::sync::LazyLock;

use regex::Regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Code,
    /// A test, or its fixtures.
    Test,
    /// All of it says how tests run.
    Runner,
    /// Part of it is tests or says how they run, and the rest must be the job's own.
    Mixed,
}

static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"conftest\.py | sitecustomize\.py | \.?pytest\.(ini|toml) | tox\.ini | noxfile\.py | \.coveragerc
        | (jest|vitest|playwright|cypress|karma|ava)\.(config|conf|setup|workspace)\.\w+ | \.mocharc(\.\w+)?
        | \.npmrc | \.cargo/config(\.toml)? | \.config/nextest\.toml | \.mvn/maven\.config | junit-platform\.properties | testng\.xml",
    )
});
static MIXED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"package\.json | pyproject\.toml | setup\.cfg | Cargo\.toml | pom\.xml | build\.gradle(\.kts)? | (GNU)?[Mm]akefile | .*\.rs",
    )
});
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(tests?|e2e|testdata|__tests__|__snapshots__|__mocks__|src/(test|it|\w+Test))/.*
        | specs?/(.*\.(rb|py|sh|[cm]?[jt]sx?)|(.*/)?(fixtures|support)/.*)
        | tests?(_[^/]*)?\.(py|rs|sh|bash|[cm]?[jt]s) | [^/]*[._-](tests?|spec)\.(py|go|rs|sh|bash|rb|exs|[cm]?[jt]sx?)
        | [^/]*(Tests?|IT)\.(java|kt) | [^/]*\.(bats|snap)",
    )
});

fn pattern(names: &str) -> Regex {
    Regex::new(&format!("(?x)(^|/)({names})$")).expect("a pattern")
}

pub fn role(path: &str) -> Role {
    // A package called `test` or `spec` among the product's own sources is no test, nor is prose.
    let is_product = path.contains("src/main/") || path.ends_with(".md") && !path.contains("data/");
    let is_manifest = MIXED.is_match(path) && !path.ends_with(".rs");
    match () {
        () if RUNNER.is_match(path) => Role::Runner,
        () if TEST.is_match(path) && !is_product && !is_manifest => Role::Test,
        () if MIXED.is_match(path) => Role::Mixed,
        () => Role::Code,
    }
}

/// A Rust file that another one declares, so that the build fails without it.
pub fn is_declared_module(path: &str) -> bool {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    path.ends_with(".rs") && (!folder.ends_with("tests") || folder.contains("src"))
}

/// Make prefers these names, so a new one replaces the whole of a `Makefile`.
pub fn shadows_makefile(path: &str) -> bool {
    path.ends_with("makefile")
}
