//! Counts the pictures and documents in a message's content, at any depth.

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

#[derive(Default)]
pub struct Media {
    pub images: u64,
    pub documents: u64,
}

impl Media {
    pub fn add(&mut self, other: Self) {
        self.images += other.images;
        self.documents += other.documents;
    }
}

impl<'de> Deserialize<'de> for Media {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Media {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("text or a list of content blocks")
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut blocks: A) -> Result<Self, A::Error> {
        #[derive(Deserialize)]
        struct Block {
            r#type: Option<String>,
            content: Option<Media>,
        }
        while let Some(block) = blocks.next_element::<Block>()? {
            match block.r#type.as_deref() {
                Some("image" | "image_url") => self.images += 1,
                Some("document" | "file" | "input_audio" | "video_url") => self.documents += 1,
                _ => self.add(block.content.unwrap_or_default()),
            }
        }
        Ok(self)
    }
}
