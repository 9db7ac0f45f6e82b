//! Tells what a file is by its content, and gets the text out of it.

use std::io::{Read, Write};
use std::time::Duration;

use rustix::process::{Resource, Rlimit, setrlimit};
use tokio::process::Command;

use crate::clip::{self, Ends};
use crate::process;
use crate::text::Text;

/// Anthropic takes 5 MB of a picture in base64.
pub const MAX_PICTURE: usize = 3_900_000;
/// Of a document's text. A job also gets the file itself.
const MAX_TEXT: usize = 100 * 1024;
const PDF_DEADLINE: Duration = Duration::from_secs(20);
const PDF_MEMORY: u64 = 1 << 30;

/// The kinds that models take.
pub fn picture_type(content: &[u8]) -> Option<&'static str> {
    infer::get(content)
        .map(|kind| kind.mime_type())
        .filter(|kind| ["image/png", "image/jpeg", "image/gif", "image/webp"].contains(kind))
}

/// `None` for a picture. The error says why it is neither.
pub async fn text_of(content: &[u8]) -> Result<Option<String>, Text> {
    if picture_type(content).is_some() {
        return if content.len() > MAX_PICTURE {
            Err(text!("attachment-picture-large"))
        } else {
            Ok(None)
        };
    }
    if infer::archive::is_pdf(content) {
        return pdf_text(content).await.map(Some);
    }
    match encoding_rs::UTF_8.decode(content) {
        (text, _, false) if !text.contains('\0') => Ok(Some(clip::middle(&text, MAX_TEXT))),
        _ => Err(text!("attachment-unsupported")),
    }
}

/// In a process of its own, since a PDF can make a parser crash, hang or fill the memory.
async fn pdf_text(content: &[u8]) -> Result<String, Text> {
    let mut command = Command::new("/proc/self/exe");
    command.arg("pdf-text").env_clear();
    let (mut text, mut errors) = (Ends::new(MAX_TEXT), Ends::new(0));
    match tokio::time::timeout(
        PDF_DEADLINE,
        process::run(command, content, &mut text, Some(&mut errors)),
    )
    .await
    {
        Ok(Ok(0)) => Some(text.into_text().trim().to_owned())
            .filter(|text| !text.is_empty())
            .ok_or(text!("attachment-pdf-scanned")),
        _ => Err(text!("attachment-pdf-broken")),
    }
}

/// That process: a PDF on standard input, its text on standard output.
pub fn pdf_main() -> anyhow::Result<()> {
    setrlimit(Resource::As, Rlimit { current: Some(PDF_MEMORY), maximum: Some(PDF_MEMORY) })?;
    let mut pdf = Vec::new();
    std::io::stdin().read_to_end(&mut pdf)?;
    Ok(std::io::stdout().write_all(pdf_extract::extract_text_from_mem(&pdf)?.as_bytes())?)
}
