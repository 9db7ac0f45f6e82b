//! The way from the sandbox to the gateway, which is a socket file there.

use anyhow::Result;
use axum::body::Body;
use axum::http::{Response, header};
use tokio::net::{TcpListener, UnixStream};

use crate::lite::Model;
use crate::runner::protocol::{GATEWAY_SOCKET, ModelAccess};

/// For programs that want a URL. Returns one on the sandbox's own loopback.
pub async fn start() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let origin = format!("http://{}", listener.local_addr()?);
    tokio::spawn(async move {
        while let Ok((mut client, _)) = listener.accept().await {
            tokio::spawn(async move {
                client.set_nodelay(true)?;
                tokio::io::copy_bidirectional(
                    &mut client,
                    &mut UnixStream::connect(GATEWAY_SOCKET).await?,
                )
                .await
            });
        }
    });
    Ok(origin)
}

pub struct Client<'a> {
    http: reqwest::Client,
    access: &'a ModelAccess,
}

impl<'a> Client<'a> {
    pub fn new(access: &'a ModelAccess) -> Result<Self> {
        Ok(Self { http: crate::http::socket_client(GATEWAY_SOCKET.as_ref())?, access })
    }
}

impl Model for Client<'_> {
    async fn post(&self, body: Vec<u8>) -> Result<Response<Body>> {
        let request =
            self.http.post(format!("http://gateway/v1/{}", self.access.flavor.call_path()));
        let answer = request
            .bearer_auth(&self.access.token)
            .header(header::CONTENT_TYPE, "application/json")
            .body(body)
            .send()
            .await?;
        Ok(Response::from(answer).map(Body::new))
    }
}
