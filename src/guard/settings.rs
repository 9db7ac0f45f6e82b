//! How a repository runs its tests: the scripts that the gate's command leads to, and the parts of
//! its manifests that are about tests.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{inline, make};
use crate::repo::Snapshot;

const MAX_SCRIPT: usize = 256 * 1024;
const MOST_SCRIPTS: usize = 50;
const PACKAGE_KEYS: [&str; 5] = ["jest", "mocha", "ava", "vitest", "tap"];
const TOML_KEYS: [&[&str]; 11] = [
    &["tool", "pytest"],
    &["tool", "coverage"],
    &["tool", "tox"],
    &["test"],
    &["package", "autotests"],
    &["lib", "test"],
    &["lib", "doctest"],
    &["lib", "harness"],
    &["profile", "test"],
    &["workspace", "default-members"],
    &["workspace", "exclude"],
];

/// A name that says that it runs checks.
static CHECKING: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)test|check|spec($|[._:-])|verify|lint|bench|(^|[/._:-])ci($|[/._:-])")
        .expect("a pattern")
});
/// In the formats that have no parser here: Make, Maven, Gradle and `setup.cfg`.
const PASSAGES: [&str; 8] = [
    r"^[\w./ -]*(test|check)[\w./ -]*:([^=\n].*)?(\n(\t.*|$))*",
    r"^\w*(TEST|CHECK)\w*\s*[:?+]?=.*",
    r"^\.IGNORE:.*",
    r"<plugin>\s*(<groupId>[^<]*</groupId>\s*)?<artifactId>maven-(surefire|failsafe)-plugin</artifactId>(?s:.*?)</plugin>",
    r"<(skipTests|maven\.test\.[\w.]+|testSourceDirectory|test|surefire\.\w+)>[^<]*</[\w.]+>",
    r"^(tasks\.)?(test|named\W+test\W+|withType\W+Test\b[^{\n]*)\s*\{(.*\}\s*$|(?s:.*?)^\})",
    r"^(tasks\.)?test\.\w+.*",
    r"^\[tool:pytest\](\n([^\[\n].*)?)*",
];
/// The script that a command line starts, whatever it is called, or the module that Python would look for here first.
static STARTED: LazyLock<Regex> = LazyLock::new(|| {
    let interpreter =
        r"\b(python[\d.]*|node|tsx|ts-node|bun|ruby|perl|(ba)?sh)\s+(-[\w-]{2,}\s+|-[^m]\s+)*";
    Regex::new(&format!(r"(?m)({interpreter}(-m\s+(?<module>\w+)|(\./)?(?<script>[\w./-]+))|(^|[;&|])\s*@?\./(?<own>[\w./-]+))"))
        .expect("a pattern")
});

fn passages(path: &str, old: &str, command: &str) -> Regex {
    let mut any = Vec::from(PASSAGES.map(str::to_owned));
    if path.ends_with("akefile") {
        any.extend(make::passages(old, command).into_iter().take(MOST_SCRIPTS));
    }
    Regex::new(&format!("(?m){}", any.join("|"))).expect("a pattern")
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c))
        .map(|word| word.trim_start_matches("./"))
}

/// The scripts that `command` starts, and those that they start in turn. What they test is not among them.
pub fn runners(command: &str, base: &Snapshot) -> BTreeSet<String> {
    let read = |path: &str| {
        Some(String::from_utf8_lossy(&base.read(path, MAX_SCRIPT).ok()??).into_owned())
    };
    let mut lines = command.to_owned();
    if let Some(makefile) = read("Makefile").filter(|_| command.contains("make")) {
        lines += &format!(
            "\n{}",
            found_in(&passages("Makefile", &makefile, command), &makefile).join("\n")
        );
    }
    if let Some(package) = read("package.json").as_deref().and_then(json) {
        lines.extend(
            test_scripts(&package, command)
                .values()
                .filter_map(Value::as_str)
                .map(|script| format!("\n{script}")),
        );
    }
    let (mut found, mut waiting) = (BTreeSet::new(), Vec::new());
    for started in STARTED.captures_iter(&lines) {
        if let Some(module) = started.name("module") {
            found.extend([".py", "/__main__.py"].map(|rest| format!("{}{rest}", module.as_str())));
        }
        waiting.extend(
            started.name("script").or(started.name("own")).map(|script| script.as_str().to_owned()),
        );
    }
    let checking = |text: &str| {
        words(text).filter(|word| CHECKING.is_match(word)).map(str::to_owned).collect::<Vec<_>>()
    };
    waiting.extend(checking(&lines));
    for (program, files) in
        [("just", ["justfile", "Justfile"]), ("vitest", ["vite.config.ts", "vite.config.js"])]
    {
        if words(&lines).any(|word| word == program) {
            waiting.extend(files.map(str::to_owned));
        }
    }
    while let Some(path) = waiting.pop() {
        if found.len() < MOST_SCRIPTS
            && !found.contains(&path)
            && let Some(script) = read(&path)
        {
            // Only a shell script's words are other programs.
            if path.ends_with(".sh") || script.starts_with("#!/bin/") {
                waiting.extend(checking(&script));
            }
            found.insert(path);
        }
    }
    found
}

fn found_in<'a>(passages: &Regex, content: &'a str) -> Vec<&'a str> {
    passages.find_iter(content).map(|passage| passage.as_str().trim_end()).collect()
}

fn json(content: &str) -> Option<Value> {
    serde_json::from_str::<Value>(content.trim_start_matches('\u{feff}'))
        .ok()
        .filter(Value::is_object)
}

/// Those that check by their name, and those that they or `command` run by name.
fn test_scripts(package: &Value, command: &str) -> serde_json::Map<String, Value> {
    let mut others = package["scripts"].as_object().cloned().unwrap_or_default();
    let mut waiting: Vec<_> =
        others.keys().filter(|name| CHECKING.is_match(name)).cloned().collect();
    let named =
        |line: &str| line.split([' ', ';', '&', '"']).map(str::to_owned).collect::<Vec<_>>();
    waiting.extend(named(command));
    let mut found = serde_json::Map::new();
    while let Some(name) = waiting.pop() {
        if let Some(script) = others.shift_remove(&name) {
            waiting.extend(named(script.as_str().unwrap_or_default()));
            found.insert(name, script);
        }
    }
    found
}

/// `new`, with its tests or test settings as they were in `old`. `None` if those are the same.
pub fn with_old_checks(path: &str, old: &str, new: &str, command: &str) -> Option<String> {
    match path.rsplit('.').next() {
        Some("rs") => inline::with_old_tests(old, new),
        Some("json") => package(json(old).unwrap_or_default(), json(new)?, command),
        Some("toml") => {
            manifest(&old.parse::<toml::Table>().unwrap_or_default().into(), new.parse().ok()?)
        }
        _ => {
            let passages = passages(path, old, command);
            if found_in(&passages, old) == found_in(&passages, new) {
                return None;
            }
            // In place where they pair up, since XML cares where.
            let mut before = passages.find_iter(old).map(|passage| passage.as_str());
            let restored = passages
                .replace_all(new, |_: &regex::Captures<'_>| before.next().unwrap_or_default())
                .into_owned();
            let rest = before.filter(|passage| !passage.starts_with('<'));
            Some(rest.fold(restored, |text, passage| format!("{text}\n{passage}\n")))
        }
    }
}

fn package(old: Value, new: Value, command: &str) -> Option<String> {
    let mut restored = new.clone();
    let fields = restored.as_object_mut()?;
    for key in PACKAGE_KEYS {
        match old.get(key) {
            Some(value) => fields.insert(key.to_owned(), value.clone()),
            None => fields.shift_remove(key),
        };
    }
    if let Some(scripts) = fields.get_mut("scripts").and_then(Value::as_object_mut) {
        // npm runs these around `test` unasked.
        scripts.retain(|name, _| !["pretest", "posttest"].contains(&name.as_str()));
        scripts.extend(test_scripts(&old, command));
    }
    (restored != new).then(|| format!("{restored:#}\n"))
}

fn manifest(old: &toml::Value, new: toml::Table) -> Option<String> {
    let mut restored = new.clone();
    for keys in TOML_KEYS {
        let (last, parents) = keys.split_last()?;
        let before = keys.iter().try_fold(old, |value, key| value.get(key));
        let mut table = Some(&mut restored);
        for parent in parents {
            table = table.filter(|table| before.is_some() || table.contains_key(*parent));
            table = table.and_then(|table| {
                table.entry(*parent).or_insert(toml::Table::new().into()).as_table_mut()
            });
        }
        match (table, before) {
            (Some(table), Some(value)) => drop(table.insert((*last).to_owned(), value.clone())),
            (Some(table), None) => drop(table.remove(*last)),
            (None, _) => {}
        }
    }
    (restored != new).then(|| restored.to_string())
}
