//! Keeps known secrets out of what a run leaves on record.

/// Local servers take placeholder keys such as "none", which are also ordinary words.
const SHORTEST: usize = 8;

#[derive(Clone, Default)]
pub struct Mask(Vec<String>);

impl Mask {
    pub fn add(&mut self, secret: String) {
        if secret.len() >= SHORTEST && !self.0.contains(&secret) {
            self.0.push(secret);
        }
    }

    pub fn is_in(&self, content: &[u8]) -> bool {
        self.0.iter().any(|secret| memchr::memmem::find(content, secret.as_bytes()).is_some())
    }

    pub fn apply(&self, text: &mut String) {
        if self.is_in(text.as_bytes()) {
            *text = self
                .0
                .iter()
                .fold(std::mem::take(text), |text, secret| text.replace(secret, "[secret]"));
        }
    }

    /// How many bytes at the end of `text` may be the start of a secret.
    pub fn unfinished(&self, text: &str) -> usize {
        let overlap = |secret: &String| {
            (1..secret.len())
                .rev()
                .find(|end| secret.get(..*end).is_some_and(|start| text.ends_with(start)))
        };
        self.0.iter().filter_map(overlap).max().unwrap_or(0)
    }

    /// `value` with its secrets masked, if it has any.
    pub fn within<T: serde::Serialize + serde::de::DeserializeOwned>(
        &self,
        value: &T,
    ) -> Option<T> {
        let mut text =
            serde_json::to_string(value).ok().filter(|text| self.is_in(text.as_bytes()))?;
        self.apply(&mut text);
        serde_json::from_str(&text).ok()
    }
}
