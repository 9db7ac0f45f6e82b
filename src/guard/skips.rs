//! Finds the marks that turn a test off.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::hunks::{self, Hunk};
use crate::clip;

static SKIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bmark\.(skip|xfail) | \bpytest\.(skip|xfail|importorskip)\( | @(unittest\.)?(skip|expectedFailure) | \b[sS]kipTest\b
        | \b(it|test|describe|suite|context|t|this)\.(skip|skipIf|todo|fixme|failing|fails)\b | \bx(it|test|describe)\( | \b(skip|todo):\s*(true|['\x22])
        | \b[tb]\.Skip(f|Now)?\( | @(Disabled|Ignore)\w* | \bassume(True|False)\(false | \#\[(cfg_attr\(.*)?ignore | ^\s*skip(\s|$)",
    )
});
/// These silence other tests, so they count in a new test too.
static ONLY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\b(it|test|describe)\.only\b | ^\s*f(it|describe)\( | ^//go:build\s+ignore")
});
static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bdef\s+test | \bfunc\s+Test | \b(it|test)(\.\w+)?\(\s*['\x22`] | @[tT]est\b | \btest\]",
    )
});
static STEERING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\bfunc\s+(TestMain|init)\( | \bos\._exit\( | \bdef\s+load_tests\( | \b(TestCase|assert)\.\w+\s*=[^=] | \bsetattr\(\s*(unittest\.)?TestCase",
    )
});

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x){source}")).expect("a pattern")
}

pub fn defines_a_test(text: &str) -> bool {
    DEFINITION.is_match(text)
}

/// Whether a new file among the tests can change how the others run.
pub fn steers_the_suite(path: &str, content: &str) -> bool {
    STEERING.is_match(content) || path.ends_with("__init__.py") && !content.trim().is_empty()
}

/// The lines that skip a test which `old` already had. A new test may come with a skip.
pub fn added(old: &str, new: &str) -> Result<Vec<String>> {
    let count =
        |text: &str| text.lines().filter(|line| SKIP.is_match(line) || ONLY.is_match(line)).count();
    let mut found = Vec::new();
    if count(new) <= count(old) {
        return Ok(found);
    }
    for Hunk { added, removed, .. } in hunks::between(old, new)? {
        let is_new_test = defines_a_test(&added.concat()) && !defines_a_test(&removed.concat());
        found.extend(
            added
                .iter()
                .filter(|line| ONLY.is_match(line) || SKIP.is_match(line) && !is_new_test)
                .map(|line| clip::line(line, 120)),
        );
    }
    Ok(found)
}
