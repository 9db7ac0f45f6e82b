//! The parts of a Makefile that its test targets lead to.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;

static RULE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^([\w-]+) *:([^=\n].*)?(\n(\t.*|$))*").expect("a pattern"));
static PROGRAM: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\n\t[@+-]*\$[({](\w+)").expect("a pattern"));

/// Patterns for those rules, and for the variables that name their programs.
/// A rule that builds something is left out, since new code may rightly need it changed.
pub fn passages(makefile: &str, command: &str) -> Vec<String> {
    let rules: Vec<_> = RULE.captures_iter(makefile).collect();
    let mut reached = BTreeSet::new();
    let named = rules.iter().filter_map(|rule| Some(rule.get(1)?.as_str()));
    let mut waiting: Vec<_> =
        named.filter(|name| name.contains("test") || name.contains("check")).collect();
    waiting.extend(command.split_whitespace().skip_while(|word| *word != "make"));
    let mut patterns = vec![r"^(SHELL|\.SHELLFLAGS|MAKEFLAGS)\s*[:?+]?=.*".to_owned()];
    while let Some(target) = waiting.pop() {
        let rule = rules.iter().find(|rule| &rule[1] == target).and_then(|rule| rule.get(0));
        let Some(rule) = rule.map(|rule| rule.as_str()) else { continue };
        if rule.contains("$@") || rule.contains(" -o ") || !reached.insert(target) {
            continue;
        }
        patterns.push(format!(r"^{target} *:([^=\n].*)?(\n(\t.*|$))*"));
        let variables = PROGRAM.captures_iter(rule);
        patterns.extend(
            variables.map(|used| format!(r"^(override |export )?{}\s*[:?+]?=.*", &used[1])),
        );
        let leads_on =
            rule.lines().filter(|line| !line.starts_with('\t') || line.contains("$(MAKE)"));
        waiting.extend(leads_on.flat_map(|line| line.split([' ', '\t', ':'])));
    }
    patterns
}
