//! HTTP plumbing that clients and servers share.

use std::time::Duration;

use reqwest::{Client, ClientBuilder, redirect};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer};
use tokio_rustls::rustls::{ServerConfig, crypto};
use url::{Host, Url};

use crate::clock;

/// It trusts no certificate yet. It follows no redirect, which could carry a credential elsewhere.
pub fn bare_client() -> ClientBuilder {
    Client::builder()
        .user_agent(concat!("nodgate/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .connect_timeout(Duration::from_secs(15))
        .tls_built_in_root_certs(false)
}

/// A client for `url`'s origin.
pub fn client_for(url: &Url) -> ClientBuilder {
    // Reading the system's certificates takes longer than all the rest of start-up.
    let builder = bare_client().tls_built_in_root_certs(url.scheme() == "https");
    if is_loopback(url) { builder.no_proxy() } else { builder }
}

pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Domain(name)) => name == "localhost",
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    }
}

pub fn web_url(typed: &str) -> Result<Url, &'static str> {
    let url = Url::parse(typed.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or("write a whole address that starts with http:// or https://")?;
    if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
        return Err("leave credentials and queries out of the address");
    }
    Ok(url)
}

/// A `Retry-After`, which is seconds or a date, as milliseconds from now. At least a second, at most a month.
pub fn wait(stated: &str) -> Option<i64> {
    let date = || {
        Some(
            jiff::fmt::rfc2822::DateTimeParser::new()
                .parse_timestamp(stated)
                .ok()?
                .as_millisecond()
                - clock::now(),
        )
    };
    let seconds = stated.trim().parse::<f64>().ok().map(|seconds| (seconds * 1000.0) as i64);
    Some(seconds.or_else(date)?.clamp(1000, 31 * clock::DAY))
}

/// The token of an `Authorization: Bearer` header.
pub fn bearer(headers: &reqwest::header::HeaderMap) -> Option<&str> {
    let (scheme, token) =
        headers.get(reqwest::header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim())
}

/// A client whose every request goes to the Unix socket at `path`, whatever host it names.
pub fn socket_client(path: &std::path::Path) -> reqwest::Result<Client> {
    Client::builder().unix_socket(path).tls_built_in_root_certs(false).no_proxy().build()
}

/// An answer's whole body, unless it has more than `max` bytes.
pub async fn read_body(answer: reqwest::Response, max: usize) -> Result<bytes::Bytes, axum::Error> {
    axum::body::to_bytes(axum::body::Body::new(reqwest::Body::from(answer)), max).await
}

pub fn tls_acceptor(
    chain: Vec<CertificateDer<'static>>,
    key: PrivateKeyDer<'static>,
) -> anyhow::Result<tokio_rustls::TlsAcceptor> {
    #[expect(
        deprecated,
        reason = "it lacks post-quantum ciphers, but every other crate here is on it"
    )]
    let provider = crypto::ring::default_provider();
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?;
    Ok(std::sync::Arc::new(config.with_no_client_auth().with_single_cert(chain, key)?).into())
}
