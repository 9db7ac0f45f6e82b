//! What stands between the network and the admin routes: TLS, and the check of the name that we were reached by.

use std::io;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::extract::{Request, State};
use axum::http::header;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::server::TlsStream;
use url::{Host, Url};

use crate::app::App;
use crate::http;

const HANDSHAKE: Duration = Duration::from_secs(10);

/// A key that is too weak, such as RSA below 2,048 bits, is refused.
pub fn load_tls(certificate: &Path, key: &Path) -> Result<TlsAcceptor> {
    let chain = CertificateDer::pem_file_iter(certificate).and_then(Iterator::collect);
    let chain = chain
        .with_context(|| format!("cannot read tls_cert, {}, as PEM", certificate.display()))?;
    let read = PrivateKeyDer::from_pem_file(key)
        .with_context(|| format!("cannot read tls_key, {}, as PEM", key.display()))?;
    http::tls_acceptor(chain, read).context(
        "tls_key must be the certificate's, and be ECDSA, Ed25519, or RSA of 2,048 bits or more",
    )
}

pub struct TlsListener {
    tcp: TcpListener,
    acceptor: TlsAcceptor,
    /// Side by side, so that a client that stalls holds up no other.
    handshakes: JoinSet<Option<(TlsStream<TcpStream>, SocketAddr)>>,
}

impl TlsListener {
    pub fn new(tcp: TcpListener, acceptor: TlsAcceptor) -> Self {
        Self { tcp, acceptor, handshakes: JoinSet::new() }
    }
}

impl Listener for TlsListener {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            tokio::select! {
                (stream, peer) = Listener::accept(&mut self.tcp) => {
                    let handshake = tokio::time::timeout(HANDSHAKE, self.acceptor.accept(stream));
                    self.handshakes.spawn(async move { Some((handshake.await.ok()?.ok()?, peer)) });
                }
                Some(done) = self.handshakes.join_next() => if let Ok(Some(connection)) = done { return connection },
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        self.tcp.local_addr()
    }
}

/// Another site can point a name of its own at this machine, and a browser would then let its pages read ours.
pub async fn check_host(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let named = request
        .headers()
        .get(header::HOST)
        .and_then(|host| Url::parse(&format!("http://{}", host.to_str().ok()?)).ok());
    let is_ours = match named.as_ref().and_then(Url::host) {
        Some(Host::Domain(name)) => {
            name == "localhost"
                || app.config.public_url.as_ref().and_then(Url::host_str) == Some(name)
        }
        Some(Host::Ipv4(_) | Host::Ipv6(_)) => true,
        None => false,
    };
    if is_ours {
        next.run(request).await
    } else {
        super::api::Failure::from(refusal!(Denied, "host-unknown")).into_response()
    }
}
