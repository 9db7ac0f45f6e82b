//! Finds the marks that turn a test off.

use std::sync::LazyLock;

use anyhow::Result;
use git2::{DiffOptions, Patch};
use regex::Regex;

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
static STEERING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\bfunc\s+(TestMain|init)\( | \bos\._exit\( | \bdef\s+load_tests\("));

fn pattern(source: &str) -> Regex {
    Regex::new(&format!("(?x){source}")).expect("a pattern")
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
    let patch = Patch::from_buffers(
        old.as_bytes(),
        None,
        new.as_bytes(),
        None,
        Some(DiffOptions::new().context_lines(0).indent_heuristic(true)),
    )?;
    for hunk in 0..patch.num_hunks() {
        let lines = (0..patch.num_lines_in_hunk(hunk)?).map(|line| patch.line_in_hunk(hunk, line));
        let lines = lines.map(|line| {
            line.map(|line| (line.origin(), String::from_utf8_lossy(line.content()).into_owned()))
        });
        let lines: Vec<_> = lines.collect::<Result<_, _>>()?;
        let with =
            |origin| lines.iter().filter(move |(own, _)| *own == origin).map(|(_, line)| line);
        let defines = |origin| with(origin).any(|line| DEFINITION.is_match(line));
        let is_new_test = defines('+') && !defines('-');
        found.extend(
            with('+')
                .filter(|line| ONLY.is_match(line) || SKIP.is_match(line) && !is_new_test)
                .map(|line| clip::line(line, 120)),
        );
    }
    Ok(found)
}
