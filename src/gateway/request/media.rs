//! Counts the pictures and documents in a message's content, at any depth.

use serde::de::{self, MapAccess, SeqAccess, Visitor};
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

    fn count(&mut self, block: Block) {
        match (block.r#type.as_deref(), block.inline_data) {
            (Some("image" | "image_url" | "input_image" | "computer_screenshot"), _) => {
                self.images += 1
            }
            (None, Some(File::Typed { mime_type })) if mime_type.starts_with("image/") => {
                self.images += 1
            }
            (Some("document" | "file" | "input_file" | "input_audio" | "video_url"), _)
            | (_, Some(_)) => self.documents += 1,
            _ => {
                self.add(block.content.unwrap_or_default());
                block.function_response.into_iter().for_each(|response| self.count(*response));
            }
        }
    }
}

/// A content block or, in Gemini's words, a part.
#[derive(Deserialize)]
struct Block {
    r#type: Option<String>,
    #[serde(alias = "parts")]
    content: Option<Media>,
    #[serde(alias = "inlineData", alias = "fileData", alias = "file_data")]
    inline_data: Option<File>,
    #[serde(alias = "functionResponse")]
    function_response: Option<Box<Block>>,
}

/// In a Responses block, `file_data` is the file's own bytes.
#[derive(Deserialize)]
#[serde(untagged)]
enum File {
    Typed {
        #[serde(alias = "mimeType")]
        mime_type: String,
    },
    Other(de::IgnoredAny),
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
        while let Some(block) = blocks.next_element()? {
            self.count(block);
        }
        Ok(self)
    }

    /// Gemini takes one block in place of a list.
    fn visit_map<A: MapAccess<'de>>(mut self, block: A) -> Result<Self, A::Error> {
        self.count(Block::deserialize(de::value::MapAccessDeserializer::new(block))?);
        Ok(self)
    }
}
