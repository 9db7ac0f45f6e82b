use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::*;
use crate::sources;

/// Each key, with the variables that its translation uses.
fn translations(language: &str) -> BTreeMap<String, BTreeSet<String>> {
    let entry = Regex::new(r"(?m)^([a-z][a-z_-]*) =(.*(?:\n+ .*)*)").unwrap();
    let variable = Regex::new(r"\$([a-z_]+)").unwrap();
    let files =
        std::fs::read_dir(format!("{}/src/text/locales/{language}", env!("CARGO_MANIFEST_DIR")))
            .unwrap();
    let all: String =
        files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap()).collect();
    let variables = |words: &str| {
        variable
            .captures_iter(words)
            .map(|c| c[1].to_owned())
            .filter(|name| name != "cmd")
            .collect()
    };
    entry.captures_iter(&all).map(|c| (c[1].to_owned(), variables(&c[2]))).collect()
}

#[test]
fn code_and_translations_agree() {
    let used = Regex::new(r#"(?:text!\(|refus(?:e|al)!\(\s*\w+,|\.t\()\s*"([a-z-]+)""#).unwrap();
    let source = [sources("rs"), sources("html")].concat().join("\n");
    let mut unused = translations("en");
    let known = unused.clone();
    for line_start in used.captures_iter(&source) {
        let key = &line_start[1];
        let variables = known.get(key).unwrap_or_else(|| panic!("{key} has no translation"));
        let call = source[line_start.get(0).unwrap().end()..].split(';').next().unwrap();
        for variable in variables {
            assert!(call.contains(&format!("{variable} =")), "{key} is used without {variable}");
        }
        unused.remove(key);
    }
    // These are looked up by a computed key.
    unused.retain(|key, _| {
        !["menu-", "syntax-", "choice-"].iter().any(|start| key.starts_with(start))
    });
    assert!(unused.is_empty(), "unused translations: {:?}", unused.keys());
}

#[test]
fn every_language_has_every_text_and_renders_it() {
    let english = translations("en");
    for (language, _) in LANGUAGES {
        let translated = translations(language);
        for (key, variables) in &english {
            assert_eq!(translated.get(key), Some(variables), "{language}: {key}");
            let args = variables.iter().map(|name| (name.clone().into(), Arg::Number(2))).collect();
            let words =
                Text { key: key.clone().into(), args }.plain(Voice::new("/", Some(language)));
            assert!(
                words != *key && words.matches('`').count().is_multiple_of(2),
                "{language}: {key}: {words}"
            );
        }
        assert_eq!(translated.len(), english.len(), "{language}");
    }
}

#[test]
fn a_language_is_known_by_its_usual_names() {
    let found = ["EN", "zh_HK", "zh-Hant-TW", "zh", "ja-JP", "한국어", "fr"].map(language_named);
    assert_eq!(
        found,
        [Some("en"), Some("zh-TW"), Some("zh-TW"), Some("zh-CN"), Some("ja"), Some("ko"), None]
    );
}

#[test]
fn an_argument_cannot_make_markup() {
    let spans = text!("job-unknown", job = "`x`\0y").spans(Voice::WEB);
    assert!(spans[0].text.contains("`x`y") && !spans[0].style.code, "{spans:?}");
    assert_eq!(spans[1], Span::code("/jobs"));
}
