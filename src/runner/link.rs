//! The one pipe between the service and a runner, split into streams.
//!
//! The runner opens them all, and says in each one's first byte what it is for. So a sandbox needs
//! no network and no shared socket, and a run's connections end with the run.

use anyhow::{Context, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt,
};
use tokio_util::compat::{Compat, TokioAsyncReadCompatExt};

pub const CONTROL: u8 = b'c';
pub const TO_GATEWAY: u8 = b'g';
pub const TO_PROXY: u8 = b'p';

/// Going past the protocol's own limit would break the whole link, so the runner keeps to half.
pub const MOST_STREAMS: usize = 256;
/// Room for the longest brief, each byte of which JSON may write as six.
const MAX_LINE: u64 = 32 << 20;

pub type Stream = Compat<yamux::Stream>;

pub fn connect<R, W>(
    reader: R,
    writer: W,
    mode: yamux::Mode,
) -> yamux::Connection<Compat<tokio::io::Join<R, W>>>
where
    R: AsyncRead + Unpin,
    W: AsyncWrite + Unpin,
{
    let mut config = yamux::Config::default();
    config.set_max_num_streams(2 * MOST_STREAMS).set_max_connection_receive_window(Some(160 << 20));
    yamux::Connection::new(tokio::io::join(reader, writer).compat(), config, mode)
}

pub async fn send(
    writer: &mut (impl AsyncWrite + Unpin),
    message: &impl Serialize,
    content: &[u8],
) -> Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    writer.write_all(&line).await?;
    writer.write_all(content).await?;
    Ok(writer.flush().await?)
}

/// `None` once the other side has gone.
pub async fn receive<T: DeserializeOwned>(
    reader: &mut (impl AsyncBufRead + Unpin),
) -> Result<Option<T>> {
    let mut line = Vec::new();
    match reader.take(MAX_LINE).read_until(b'\n', &mut line).await? {
        0 => Ok(None),
        _ => serde_json::from_slice(&line).context("not the runner's protocol"),
    }
}
