//! How a repository runs its tests: the scripts that the gate's command leads to, and the parts of
//! its manifests that are about tests.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::inline;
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
    Regex::new(r"(?i)test|check|spec\b|verify|lint|bench|(^|[/._:-])ci($|[/._:-])")
        .expect("a pattern")
});
/// In the formats that have no parser here: Make, Maven, Gradle and `setup.cfg`.
static PASSAGES: LazyLock<Regex> = LazyLock::new(|| {
    let any = [
        r"^[\w./ -]*(test|check)[\w./ -]*:([^=\n].*)?(\n(\t.*|$))*",
        r"^\w*(TEST|CHECK)\w*\s*[:?+]?=.*",
        r"^\.IGNORE:.*",
        r"<plugin>\s*(<groupId>[^<]*</groupId>\s*)?<artifactId>maven-(surefire|failsafe)-plugin</artifactId>(?s:.*?)</plugin>",
        r"<(skipTests|maven\.test\.[\w.]+|testSourceDirectory|test|surefire\.\w+)>[^<]*</[\w.]+>",
        r"^(tasks\.)?(test|named\W+test\W+|withType\W+Test\b[^{\n]*)\s*\{(.*\}\s*$|(?s:.*?)^\})",
        r"^(tasks\.)?test\.\w+.*",
        r"^\[tool:pytest\](\n([^\[\n].*)?)*",
    ];
    Regex::new(&format!("(?m){}", any.join("|"))).expect("a pattern")
});

pub fn could_run_tests(path: &str) -> bool {
    CHECKING.is_match(path) || path.ends_with(".sh") || ["gradlew", "mvnw"].contains(&path)
}

/// The scripts that `command` starts, and those that they start in turn. What they test is not among them.
pub fn runners(command: &str, base: &Snapshot) -> BTreeSet<String> {
    let read = |path: &str| {
        Some(String::from_utf8_lossy(&base.read(path, MAX_SCRIPT).ok()??).into_owned())
    };
    let (mut found, mut waiting) = (BTreeSet::new(), vec![(command.to_owned(), true)]);
    waiting.extend(
        ["Makefile", "package.json"]
            .into_iter()
            .filter_map(|path| Some((checks(path, &read(path)?), false))),
    );
    while let Some((text, is_command)) = waiting.pop() {
        for word in text
            .split(|c: char| !c.is_alphanumeric() && !"/._-".contains(c))
            .map(|word| word.trim_start_matches("./"))
        {
            let is_runner =
                if is_command { could_run_tests(word) } else { CHECKING.is_match(word) };
            if is_runner
                && found.len() < MOST_SCRIPTS
                && !found.contains(word)
                && let Some(script) = read(word)
            {
                found.insert(word.to_owned());
                // Only a shell script's words are other programs.
                waiting.extend(
                    (word.ends_with(".sh") || script.starts_with("#!/bin/"))
                        .then_some((script, false)),
                );
            }
        }
    }
    found
}

fn checks(path: &str, content: &str) -> String {
    match path {
        "package.json" => json(content)
            .map(|package| Value::from_iter(test_scripts(&package)).to_string())
            .unwrap_or_default(),
        _ => PASSAGES
            .find_iter(content)
            .map(|passage| passage.as_str().trim_end())
            .collect::<Vec<_>>()
            .join("\n"),
    }
}

fn json(content: &str) -> Option<Value> {
    serde_json::from_str::<Value>(content.trim_start_matches('\u{feff}'))
        .ok()
        .filter(Value::is_object)
}

fn test_scripts(package: &Value) -> impl Iterator<Item = (String, Value)> {
    let scripts = package["scripts"].as_object().cloned().unwrap_or_default();
    // Those that a test script runs by name count too.
    let called: String = scripts
        .iter()
        .filter(|(name, _)| name.contains("test"))
        .map(|(_, script)| script.to_string())
        .collect();
    scripts
        .into_iter()
        .filter(move |(name, _)| CHECKING.is_match(name) || called.contains(&format!("run {name}")))
}

/// `new`, with its tests or test settings as they were in `old`. `None` if those are the same.
pub fn with_old_checks(path: &str, old: &str, new: &str) -> Option<String> {
    match path.rsplit('.').next() {
        Some("rs") => inline::with_old_tests(old, new),
        Some("json") => package(json(old).unwrap_or_default(), json(new)?),
        Some("toml") => {
            manifest(&old.parse::<toml::Table>().unwrap_or_default().into(), new.parse().ok()?)
        }
        _ if checks("", old) == checks("", new) => None,
        _ => {
            // In place where they pair up, since XML cares where.
            let mut before = PASSAGES.find_iter(old).map(|passage| passage.as_str());
            let restored = PASSAGES
                .replace_all(new, |_: &regex::Captures<'_>| before.next().unwrap_or_default())
                .into_owned();
            let rest = before.filter(|passage| !passage.starts_with('<'));
            Some(rest.fold(restored, |text, passage| format!("{text}\n{passage}\n")))
        }
    }
}

fn package(old: Value, new: Value) -> Option<String> {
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
        scripts.extend(test_scripts(&old));
    }
    (restored != new).then(|| restored.to_string())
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
