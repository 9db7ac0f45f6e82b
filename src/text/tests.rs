use std::collections::{BTreeMap, BTreeSet};

use regex::Regex;

use super::*;
use crate::sources;

/// Each key, with the variables that its translation uses.
fn translations() -> BTreeMap<String, BTreeSet<String>> {
    let entry = Regex::new(r"(?m)^([a-z][a-z-]*) =(.*(?:\n+ .*)*)").unwrap();
    let variable = Regex::new(r"\$([a-z_]+)").unwrap();
    let all = sources("ftl").join("\n");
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
    let mut unused = translations();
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
fn every_translation_renders() {
    for (key, variables) in translations() {
        let args = variables.into_iter().map(|name| (name.into(), Arg::Number(2))).collect();
        let words = Text { key: key.clone().into(), args }.plain(Voice::CLI);
        assert!(words != key && words.matches('`').count().is_multiple_of(2), "{key}: {words}");
    }
}

#[test]
fn an_argument_cannot_make_markup() {
    let spans = text!("job-unknown", job = "`x`\0y").spans(Voice::WEB);
    assert!(spans[0].text.contains("`x`y") && !spans[0].style.code, "{spans:?}");
    assert_eq!(spans[1], Span::code("/jobs"));
}
