//! Rust's tests that live in the file that they test.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// Where the top-level items under `#[cfg(test)]` or `#[test]` are.
fn test_items(source: &str) -> Vec<Range<usize>> {
    let tokens = source.contains("test").then(|| source.parse::<TokenStream>().ok()).flatten();
    let (mut items, mut start, mut is_test, mut after_hash) = (Vec::new(), None, false, false);
    for token in tokens.into_iter().flatten() {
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
            TokenTree::Ident(_) | TokenTree::Literal(_) => false,
        };
        after_hash = matches!(&token, TokenTree::Punct(mark) if mark.as_char() == '#');
        if ends_item {
            // The `;` after `use a::{b}` belongs to the item before.
            match items.last_mut().filter(|last: &&mut Range<usize>| {
                last.end == span.start && start_of_item == span.start
            }) {
                Some(last) => last.end = span.end,
                None => items.extend(is_test.then_some(start_of_item..span.end)),
            }
            (start, is_test) = (None, false);
        }
    }
    // The lexer keeps every source that this thread has given it.
    proc_macro2::extra::invalidate_current_thread_spans();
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
    let (theirs, ours) = (test_items(old), test_items(new));
    let texts = |source: &str, items: &[Range<usize>]| {
        items.iter().map(|item| source[item.clone()].to_owned()).collect::<Vec<_>>()
    };
    let before = texts(old, &theirs);
    if before.is_empty() || before == texts(new, &ours) {
        return None;
    }
    let mut restored = new.to_owned();
    ours.into_iter().rev().for_each(|item| restored.replace_range(item, ""));
    Some(format!("{restored}\n{}\n", before.join("\n")))
}
