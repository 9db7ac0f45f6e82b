//! One run's HTTP proxy. It connects only to an address that it has checked.

use std::net::{IpAddr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::body::Body;
use axum::http::{Method, Request, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::client::legacy::connect::proxy::Tunnel;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::{mpsc, watch};
use tower::ServiceExt;
use url::Url;

use super::hosts::is_public;
use super::{Egress, Host};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const OWN_HEADERS: [&str; 6] =
    ["host", "connection", "proxy-connection", "proxy-authorization", "upgrade", "te"];

pub struct Proxy {
    pub egress: Arc<Egress>,
    /// Beyond the registries and the host's mirrors.
    pub allowed: watch::Receiver<Vec<Host>>,
    pub refused: mpsc::Sender<Host>,
}

#[derive(Debug, thiserror::Error)]
#[error("{0} is not allowed")]
struct Refused(Host);

enum Onward {
    Tunnel(TcpStream),
    /// To a registry that we hold a credential for.
    Opened(Url),
}

impl Proxy {
    /// Serves one connection from the sandbox.
    pub async fn serve(
        &self,
        client: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    ) -> Result<()> {
        let upgrade = Mutex::new(None);
        let answer = |request| self.answer(request, &upgrade);
        http1::Builder::new()
            .serve_connection(TokioIo::new(client), service_fn(answer))
            .with_upgrades()
            .await?;
        let Some((client, onward)) = upgrade.into_inner() else { return Ok(()) };
        let mut client = TokioIo::new(client.await?);
        match onward {
            Onward::Tunnel(mut server) => {
                _ = tokio::io::copy_bidirectional(&mut client, &mut server).await?
            }
            Onward::Opened(origin) => {
                let authority =
                    self.egress.authority.as_ref().context("a credential has an authority")?;
                let client = authority.acceptor(name_of(&origin))?.accept(client).await?;
                let answer = async |request: Request<Incoming>| {
                    let path = request.uri().path_and_query().map_or("/", |path| path.as_str());
                    let url = format!(
                        "{}/{}",
                        origin.origin().ascii_serialization(),
                        path.trim_start_matches('/')
                    );
                    let url = url.parse()?;
                    self.explained(self.forward(&self.egress.mirror_client, url, request).await)
                };
                http1::Builder::new()
                    .serve_connection(TokioIo::new(client), service_fn(&answer))
                    .await?;
            }
        }
        Ok(())
    }

    async fn answer(
        &self,
        mut request: Request<Incoming>,
        upgrade: &Mutex<Option<(OnUpgrade, Onward)>>,
    ) -> Result<Response> {
        let outcome = async {
            let is_tunnel = request.method() == Method::CONNECT;
            let start = match request.headers().get(header::HOST) {
                _ if is_tunnel => "https://".to_owned(),
                // The client takes us for a mirror on its own loopback.
                Some(host) if request.uri().authority().is_none() => {
                    format!("http://{}", host.to_str()?)
                }
                _ => String::new(),
            };
            let url: Url = format!("{start}{}", request.uri()).parse()?;
            anyhow::ensure!(is_tunnel || url.scheme() == "http", "use CONNECT");
            let addresses = self.check(&url).await?;
            if !is_tunnel {
                let client =
                    crate::http::client_for(&url).resolve_to_addrs(name_of(&url), &addresses);
                return self.forward(&client.build()?, url, request).await;
            }
            let mut credentials = self.egress.mirrors.credentials.iter();
            let onward = match credentials
                .any(|credential| credential.scope.origin() == url.origin())
            {
                true => Onward::Opened(url),
                false => Onward::Tunnel(
                    tokio::time::timeout(CONNECT_TIMEOUT, self.dial(&url, &addresses)).await??,
                ),
            };
            *upgrade.lock() = Some((hyper::upgrade::on(&mut request), onward));
            Ok(StatusCode::OK.into_response())
        };
        self.explained(outcome.await)
    }

    fn explained(&self, outcome: Result<Response>) -> Result<Response> {
        Ok(match outcome.map_err(anyhow::Error::downcast) {
            Ok(response) => response,
            Err(Ok(Refused(host))) => {
                let said = prompt!("host_refused", host = host);
                let _ = self.refused.try_send(host);
                (StatusCode::FORBIDDEN, said).into_response()
            }
            Err(Err(error)) => {
                (StatusCode::BAD_GATEWAY, error.root_cause().to_string()).into_response()
            }
        })
    }

    /// The addresses that may be used. There are none where only the host's own proxy can resolve the name.
    async fn check(&self, url: &Url) -> Result<Vec<SocketAddr>> {
        let (name, port) = (name_of(url), url.port_or_known_default().unwrap_or_default());
        let asked = Host::exactly(name, port).context("that is no host name")?;
        let is_named = |host: &Host| self.allowed.borrow().iter().any(|rule| rule.covers(host));
        // Whoever configured the machine named its mirrors, wherever they are.
        let is_mirror = self.egress.mirror_hosts.contains(&asked);
        // Before any look-up, since a name can carry data too.
        if !is_mirror
            && !is_named(&asked)
            && !self.egress.registries.iter().any(|rule| rule.covers(&asked))
        {
            return Err(Refused(asked.without_web_port()).into());
        }
        let found: Vec<_> = match tokio::net::lookup_host((name, port)).await {
            Err(_) if self.egress.hosts_proxy(url).is_some() => return Ok(Vec::new()),
            found => found?.collect(),
        };
        let may_use = |address: &SocketAddr| {
            let is_ours = is_this_machine(address.ip());
            !(is_ours && port == self.egress.admin_port)
                && (is_mirror
                    || is_named(&Host::at(address.ip(), port))
                    || is_public(address.ip()) && !is_ours)
        };
        let (usable, refused): (Vec<_>, Vec<_>) = found.into_iter().partition(may_use);
        match refused.first().filter(|_| usable.is_empty()) {
            Some(address) => Err(Refused(Host::at(address.ip(), port).without_web_port()).into()),
            None => Ok(usable),
        }
    }

    async fn dial(&self, url: &Url, addresses: &[SocketAddr]) -> Result<TcpStream> {
        let Some(proxy) = self.egress.hosts_proxy(url) else {
            let attempts = addresses.iter().map(|address| Box::pin(TcpStream::connect(*address)));
            anyhow::ensure!(!addresses.is_empty(), "the name has no address");
            // All at once, so that a network with broken IPv6 costs no wait.
            let (stream, _) = futures_util::future::select_ok(attempts).await?;
            stream.set_nodelay(true)?;
            return Ok(stream);
        };
        let mut tunnel = Tunnel::new(proxy.uri().clone(), HttpConnector::new());
        if let Some(credential) = proxy.basic_auth() {
            tunnel = tunnel.with_auth(credential.clone());
        }
        Ok(tunnel.oneshot(url.as_str().parse::<Uri>()?).await?.into_inner())
    }

    /// A credential goes only with a read, so a run can install a package but not publish one.
    async fn forward(
        &self,
        client: &reqwest::Client,
        url: Url,
        request: Request<Incoming>,
    ) -> Result<Response> {
        let (mut head, body) = request.into_parts();
        for name in OWN_HEADERS {
            head.headers.remove(name);
        }
        let is_read = matches!(head.method, Method::GET | Method::HEAD);
        let credentials = self
            .egress
            .mirrors
            .credentials
            .iter()
            .filter(|credential| is_read && credential.applies_to(&url));
        let credential = credentials.max_by_key(|credential| credential.scope.as_str().len());
        if let Some(credential) = credential {
            // Such a header would turn the read into something else.
            head.headers.remove("x-http-method-override");
            head.headers.insert(header::AUTHORIZATION, credential.header.clone());
        }
        let request = client.request(head.method, url).headers(head.headers);
        let request = if is_read { request } else { request.body(reqwest::Body::wrap(body)) };
        let mut response = axum::http::Response::from(request.send().await?).map(Body::new);
        *response.version_mut() = head.version;
        // A session would be as good as the credential.
        if credential.is_some() {
            response.headers_mut().remove(header::SET_COOKIE);
        }
        Ok(response)
    }
}

fn name_of(url: &Url) -> &str {
    url.host_str().unwrap_or_default().trim_matches(['[', ']'])
}

fn is_this_machine(address: IpAddr) -> bool {
    address.to_canonical().is_loopback() || UdpSocket::bind((address, 0)).is_ok()
}
