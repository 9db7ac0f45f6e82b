//! The gateway's connections. A client that stalls or vanishes loses its own, and whatever it held.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, HttpBody};
use bytes::{Bytes, BytesMut};
use futures_util::StreamExt;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::TcpListener;

use super::{Gateway, server};
use crate::workers;

pub const MAX_BODY: usize = 32 << 20;
/// A client that sends or reads nothing for this long, in the middle of a call, counts as gone.
pub const SLOWEST_CLIENT: Duration = Duration::from_secs(60);
/// Longer than clients keep an idle connection, so that none is closed as it is being reused.
const LONGEST_IDLE: Duration = Duration::from_secs(300);
/// A connection keeps its read buffer for as long as its stream lasts. It bounds the headers too.
const READ_BUFFER: usize = 16 * 1024;

pub async fn serve(listener: TcpListener, gateway: Arc<Gateway>) {
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                workers::pause("the gateway", &error.into()).await;
                continue;
            }
        };
        let (socket, gateway) = (socket2::SockRef::from(&stream), gateway.clone());
        let _ = socket
            .set_tcp_nodelay(true)
            .and(socket.set_tcp_keepalive(&socket2::TcpKeepalive::new().with_time(SLOWEST_CLIENT)));
        #[cfg(target_os = "linux")]
        let _ = socket.set_tcp_user_timeout(Some(2 * SLOWEST_CLIENT));
        let answer = hyper::service::service_fn(move |request: hyper::Request<_>| {
            let gateway = gateway.clone();
            // Or the connection would keep room for it while the answer streams.
            Box::pin(async move {
                Ok::<_, std::convert::Infallible>(
                    server::handle(&gateway, request.map(Body::new)).await,
                )
            })
        });
        let mut connection = http1::Builder::new();
        connection
            .timer(TokioTimer::new())
            .header_read_timeout(LONGEST_IDLE)
            .max_buf_size(READ_BUFFER);
        tokio::spawn(connection.serve_connection(TokioIo::new(stream), answer));
    }
}

/// `None` if it is too large, which a stated length shows at once, or if it stalls or breaks off.
pub async fn read(body: Body) -> Option<Bytes> {
    let stated =
        usize::try_from(body.size_hint().lower()).ok().filter(|length| *length <= MAX_BODY)?;
    let (mut whole, mut chunks) = (BytesMut::with_capacity(stated), body.into_data_stream());
    while let Some(chunk) = tokio::time::timeout(SLOWEST_CLIENT, chunks.next()).await.ok()? {
        whole.extend_from_slice(&chunk.ok().filter(|chunk| whole.len() + chunk.len() <= MAX_BODY)?);
    }
    Some(whole.freeze())
}

#[cfg(test)]
mod tests {
    use futures_util::stream;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_body_that_stalls_or_never_ends_is_given_up() {
        let chunks =
            |count| stream::repeat_with(|| std::io::Result::Ok(vec![0; 1 << 20])).take(count);
        assert_eq!(
            read(Body::from_stream(chunks(32))).await.map(|body| body.len()),
            Some(MAX_BODY)
        );
        assert_eq!(read(Body::from_stream(chunks(usize::MAX))).await, None);
        assert_eq!(read(Body::from_stream(chunks(1).chain(stream::pending()))).await, None);
    }
}
