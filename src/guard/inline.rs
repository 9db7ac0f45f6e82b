//! Rust's tests that live in the file that they test.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Bounds how deep modules are followed.
const LONGEST_PATH: usize = 500;

/// Where the items under `#[cfg(test)]` or `#[test]` are, by their path in the file.
fn test_items(source: &str) -> Vec<(String, Range<usize>)> {
    let tokens = source.contains("test").then(|| source.parse::<TokenStream>().ok()).flatten();
    let items = items_in(tokens.unwrap_or_default(), "");
    // The lexer keeps every source that this thread has given it.
    proc_macro2::extra::invalidate_current_thread_spans();
    items
}

fn items_in(tokens: TokenStream, module: &str) -> Vec<(String, Range<usize>)> {
    let (mut items, mut start, mut is_test, mut after_hash) = (Vec::new(), None, false, false);
    let mut words = Vec::new();
    for token in tokens {
        let span = token.span().byte_range();
        let start_of_item = *start.get_or_insert(span.start);
        let ends_item = match &token {
            TokenTree::Group(group) if after_hash => {
                let attribute = group.stream().to_string().replace(' ', "");
                let name = attribute.split('(').next().unwrap_or_default();
                is_test |= attribute.starts_with("cfg(test)")
                    || attribute.starts_with("cfg(all(test,")
                    || name == "test"
                    || name.ends_with("::test");
                false
            }
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            TokenTree::Punct(mark) => mark.as_char() == ';',
            TokenTree::Ident(word) => {
                words.push(word.to_string());
                false
            }
            TokenTree::Literal(_) => false,
        };
        after_hash = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '#');
        if ends_item {
            let path = format!("{module}/{}", words.join(" "));
            if let TokenTree::Group(body) = &token
                && !is_test
                && words.iter().any(|word| word == "mod")
                && module.len() < LONGEST_PATH
            {
                items.extend(items_in(body.stream(), &path));
            }
            // The `;` after `use a::{b}` belongs to the item before.
            match items
                .last_mut()
                .filter(|(_, last)| last.end == span.start && start_of_item == span.start)
            {
                Some((_, last)) => last.end = span.end,
                None => items.extend(is_test.then_some((path, start_of_item..span.end))),
            }
            (start, is_test) = (None, false);
            words.clear();
        }
    }
    items
}

pub fn test_names(source: &str) -> Vec<String> {
    let after_marks = source.split("test]").skip(1);
    let name =
        |rest: &str| Some(rest.split_once("fn ")?.1.split(['(', '<']).next()?.trim().to_owned());
    after_marks.filter_map(name).collect()
}

/// `new` with the tests of `old` in place of its own. `None` if they are the same, or `old` had none.
pub fn with_old_tests(old: &str, new: &str) -> Option<String> {
    let mut theirs = test_items(old);
    if theirs.is_empty() {
        return None;
    }
    // In place, since a gate may check the formatting too.
    let mut restored = new.to_owned();
    for (path, ours) in test_items(new).into_iter().rev() {
        match theirs.iter().rposition(|(other, _)| *other == path) {
            Some(found) => restored.replace_range(ours, &old[theirs.remove(found).1]),
            None => restored.replace_range(new[..ours.start].trim_end().len()..ours.end, ""),
        }
    }
    restored.extend(theirs.into_iter().map(|(_, gone)| format!("\n{}\n", &old[gone])));
    (restored != new).then_some(restored)
}
