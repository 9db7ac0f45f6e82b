//! Shortens text to a bound, always saying that it did.

use std::collections::VecDeque;

/// The start of `text` on one line, in at most `max` characters.
pub fn line(text: &str, max: usize) -> String {
    let words: Vec<_> = text
        .split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .take(max)
        .collect();
    head(&words.join(" "), max)
}

/// `text` without its first line, if that is `title`.
pub fn below<'a>(text: &'a str, title: &str) -> &'a str {
    text.strip_prefix(title)
        .filter(|rest| rest.is_empty() || rest.starts_with(['\r', '\n']))
        .unwrap_or(text)
        .trim()
}

/// The first `max` characters at most.
pub fn head(text: &str, max: usize) -> String {
    if text.chars().nth(max).is_none() {
        return text.to_owned();
    }
    text.chars().take(max.saturating_sub(1)).chain(['…']).collect()
}

/// The last whole lines that fit in `max` bytes.
pub fn tail(text: &str, max: usize) -> String {
    let text = text.trim_end();
    if text.len() <= max {
        return text.to_owned();
    }
    let end = &text[text.ceil_char_boundary(text.len() - max)..];
    let whole_lines =
        end.split_once('\n').map(|(_, rest)| rest).filter(|rest| rest.len() > max / 2);
    format!("…\n{}", whole_lines.unwrap_or(end))
}

/// Both ends of `text`, in about `max` bytes.
pub fn middle(text: &str, max: usize) -> String {
    let mut ends = Ends::new(max);
    ends.push(text.as_bytes());
    ends.into_text()
}

/// Keeps the two ends of a stream of any length. Failures show at the end, so that gets more.
pub struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    max: usize,
    dropped: usize,
}

impl Ends {
    const GAP: &str = " bytes left out …]\n";

    pub fn new(max: usize) -> Self {
        Self { head: Vec::new(), tail: VecDeque::new(), max, dropped: 0 }
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(self.max / 4 - self.head.len()));
        self.head.extend(head);
        self.tail.extend(tail);
        let excess = self.tail.len().saturating_sub(self.max - self.max / 4);
        self.tail.drain(..excess);
        self.dropped += excess;
    }

    pub fn into_text(mut self) -> String {
        if self.dropped > 0 {
            self.head.extend(format!("\n[… {}{}", self.dropped, Self::GAP).bytes());
        }
        self.head.extend(self.tail);
        String::from_utf8_lossy(&self.head).into_owned()
    }

    pub fn was_clipped(text: &str) -> bool {
        text.contains(Self::GAP)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_text_is_untouched_and_long_text_says_so() {
        assert_eq!(line(" a\r\n b\x1b ", 3), "a b");
        assert_eq!(head("日本語です", 3), "日本…");
        assert_eq!(tail("one\ntwo\nthree\n", 11), "…\ntwo\nthree");
        assert_eq!(middle("日本語", 9), "日本語");
        assert_eq!(middle("0123456789ab", 8), "01\n[… 4 bytes left out …]\n6789ab");
    }
}
