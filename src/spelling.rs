//! Finds what a person meant to type.

use anyhow::Result;

use crate::text::Text;

const MOST_LISTED: usize = 12;

pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = crate::clip::head(typed, 64).to_lowercase();
    let distance =
        |word: &&str| (!word.starts_with(&typed), strsim::damerau_levenshtein(&typed, word));
    known.into_iter().min_by_key(distance)
}

/// The item called `typed`, in any letter case. Otherwise a refusal that lists what there is,
/// and says `how` to add one.
pub fn pick<T>(
    mut items: Vec<T>,
    name: fn(&T) -> &str,
    typed: &str,
    what: Text,
    how: Text,
) -> Result<T> {
    if let Some(index) = items.iter().position(|item| name(item).eq_ignore_ascii_case(typed)) {
        return Ok(items.swap_remove(index));
    }
    let known = items.iter().take(MOST_LISTED).map(name).collect::<Vec<_>>().join(", ");
    let typed = crate::clip::line(typed, 64);
    refuse!(
        NotFound,
        "name-unknown",
        what = what,
        name = typed,
        count = items.len(),
        known = known,
        how = how
    )
}

pub fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.trim().split_once(char::is_whitespace).unwrap_or((text.trim(), ""));
    (word, rest.trim_start())
}

/// A shell removes straight quotes, but not the curly ones of a pasted command.
pub fn unquoted(typed: &str) -> &str {
    typed.trim_matches(|c: char| c.is_whitespace() || "“”‘’".contains(c))
}

/// Phones add curly quotes, and people add a full stop or copy the backticks of a hint.
pub fn bare(word: &str) -> &str {
    word.trim_matches(|c: char| "\"'`“”‘’<>.,:;!。".contains(c))
}
