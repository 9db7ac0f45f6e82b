//! Recognises an edit that only adds tests, which needs no second run.
//!
//! That run could even fail for the lack of them, where the gate demands coverage.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::hunks::{self, Hunk};
use super::skips;

/// What may stand at the outermost level of a new test.
static FRAME: LazyLock<Regex> = LazyLock::new(|| {
    let any = r"^(@ | \# | // | [})\]] | (async\s)?(def\stest|fn\s) | func\sTest | class\sTest | mod\s | (it|test|describe)\( | (public\s)?void\s)";
    Regex::new(&format!("(?x){any}")).expect("a pattern")
});
static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*((import|from|use) [^;]*;?|const [^=]*= require\([^;]*;?|"[\w./-]+")?\s*$"#)
        .expect("a pattern")
});
/// Python lets a later definition replace an earlier one in silence.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(def|class) \w+[(:]").expect("a pattern"));

/// In doubt it says no, and the run decides.
pub fn only_adds_tests(old: &str, new: &str) -> Result<bool> {
    let hunks = hunks::between(old, new)?;
    Ok(!hunks.is_empty() && hunks.iter().all(|hunk| imports(old, hunk) || defines(old, hunk)))
}

fn imports(old: &str, Hunk { added, removed, .. }: &Hunk) -> bool {
    fn words(lines: &[String]) -> BTreeSet<&str> {
        let split = lines
            .iter()
            .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"_*".contains(c)));
        split.filter(|word| !word.is_empty()).collect()
    }
    let (before, after) = (words(removed), words(added));
    let shadows = |word: &&str| {
        *word == "*" || ["(", ".", "::"].iter().any(|next| old.contains(&format!("{word}{next}")))
    };
    added.iter().chain(removed).all(|line| IMPORT.is_match(line))
        && before.is_subset(&after)
        && !after.difference(&before).any(shadows)
}

fn defines(old: &str, hunk: &Hunk) -> bool {
    let is_code = |line: &&str| !line.trim().is_empty();
    let depth = |line: &str| line.len() - line.trim_start().len();
    let lines: Vec<_> = hunk.added.iter().map(String::as_str).filter(is_code).collect();
    let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return false };
    let (level, text) = (depth(first), lines.concat());
    hunk.removed.is_empty()
        && skips::defines_a_test(&text)
        && !skips::steers_the_suite("", &text)
        && lines.iter().all(|line| depth(line) > level || depth(line) == level && FRAME.is_match(line.trim_start()))
        // Or it would mark the test that follows, or take over the rest of one.
        && !last.trim_start().starts_with(['@', '#'])
        && old.lines().skip(hunk.after).find(is_code).is_none_or(|next| depth(next) <= level)
        && !NAME.find_iter(&text).any(|name| old.contains(&name.as_str()[..name.len() - 1]))
}
