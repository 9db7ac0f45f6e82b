//! Fixed text, through Fluent.
//!
//! A [`Text`] is a key and its arguments. It can be stored, and becomes words only when shown.
//! Backticks in a translation mark code; backticks in an argument are just backticks.

mod bundles;

use std::borrow::Cow;
use std::fmt;

use channels::Span;
use fluent_bundle::{FluentArgs, FluentValue};
use serde::{Deserialize, Serialize};

/// Stands for a translation's backtick while arguments are filled in.
const CODE_MARK: &str = "\u{0}";

/// Each code, and the language's own name for itself. The first is the default.
pub const LANGUAGES: [(&str, &str); 5] = [
    ("en", "English"),
    ("zh-TW", "繁體中文"),
    ("zh-CN", "简体中文"),
    ("ja", "日本語"),
    ("ko", "한국어"),
];

/// `text!("job-unknown", job = id)`
macro_rules! text {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::text::Text::new($key)$(.with(stringify!($name), $value))*
    };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    key: Cow<'static, str>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    args: Vec<(Cow<'static, str>, Arg)>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Arg {
    Number(i64),
    Words(String),
    Text(Text),
}

/// How to speak to one reader.
#[derive(Clone, Copy, Debug)]
pub struct Voice {
    /// What they type before a command's name. Translations call it `$cmd`.
    command_prefix: &'static str,
    pub language: &'static str,
}

impl Voice {
    pub const CLI: Self = Self { command_prefix: "nodgate ", language: "en" };
    pub const WEB: Self = Self { command_prefix: "/", language: "en" };

    pub fn new(command_prefix: &'static str, language: Option<&str>) -> Self {
        Self {
            command_prefix,
            language: language.and_then(language_named).unwrap_or(LANGUAGES[0].0),
        }
    }
}

/// Takes a code as people and browsers write it, or the language's own name.
pub fn language_named(typed: &str) -> Option<&'static str> {
    let typed = typed.trim().to_lowercase().replace('_', "-");
    let code = match typed.split('-').collect::<Vec<_>>()[..] {
        ["zh", "tw" | "hk" | "mo" | "hant", ..] => "zh-TW",
        ["zh", ..] => "zh-CN",
        [first, ..] => first,
        [] => "",
    };
    LANGUAGES
        .iter()
        .find(|(known, name)| *known == code || name.to_lowercase() == typed)
        .map(|(code, _)| *code)
}

impl Text {
    pub fn new(key: impl Into<Cow<'static, str>>) -> Self {
        Self { key: key.into(), args: Vec::new() }
    }

    pub fn with(mut self, name: &'static str, value: impl Into<Arg>) -> Self {
        self.args.push((name.into(), value.into()));
        self
    }

    pub fn key(&self) -> &str {
        &self.key
    }

    /// For places without formatting, where code keeps its backticks.
    pub fn plain(&self, voice: Voice) -> String {
        self.marked(voice).replace(CODE_MARK, "`")
    }

    pub fn spans(&self, voice: Voice) -> Vec<Span> {
        let span =
            |(index, part)| if index % 2 == 1 { Span::code(part) } else { Span::plain(part) };
        self.marked(voice).split(CODE_MARK).enumerate().map(span).collect()
    }

    /// For API fields, which carry words and not keys.
    pub fn serialize_as_words<S: serde::Serializer>(
        &self,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }

    fn marked(&self, voice: Voice) -> String {
        let value = |arg: &Arg| match arg {
            Arg::Number(number) => FluentValue::from(*number),
            Arg::Words(words) => words.replace(CODE_MARK, "").into(),
            Arg::Text(text) => text.marked(voice).into(),
        };
        let mut args: FluentArgs<'_> =
            self.args.iter().map(|(name, arg)| (name.clone(), value(arg))).collect();
        args.set("cmd", voice.command_prefix);
        // A stored text may outlive its translation.
        bundles::words(voice.language, &self.key, &args).unwrap_or_else(|| self.key.to_string())
    }
}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.plain(Voice::CLI))
    }
}

impl From<Text> for Arg {
    fn from(text: Text) -> Self {
        Self::Text(text)
    }
}

impl From<String> for Arg {
    fn from(words: String) -> Self {
        Self::Words(words)
    }
}

impl<T: fmt::Display + ?Sized> From<&T> for Arg {
    fn from(words: &T) -> Self {
        Self::Words(words.to_string())
    }
}

impl From<usize> for Arg {
    fn from(count: usize) -> Self {
        Self::Number(count.try_into().unwrap_or(i64::MAX))
    }
}

impl From<u32> for Arg {
    fn from(count: u32) -> Self {
        Self::Number(count.into())
    }
}

#[cfg(test)]
mod tests;
