//! The only way out of a sandbox: a proxy with a list of allowed hosts.
//!
//! It goes through the host's own proxy, knows the host's package mirrors and certificates, and
//! adds their credentials itself.

mod hosts;
mod mirrors;
mod proxy;
mod trust;

use anyhow::Result;
use hyper_util::client::proxy::matcher::{Intercept, Matcher};
use url::Url;

pub use hosts::Host;
use mirrors::Mirrors;
pub use mirrors::SYSTEM_NPMRC;
pub use proxy::Proxy;
use trust::Authority;

/// Each names a file of trusted certificates, for some program.
pub const CERTIFICATE_VARIABLES: [&str; 8] = [
    "SSL_CERT_FILE",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "PIP_CERT",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "CARGO_HTTP_CAINFO",
    "npm_config_cafile",
];

fn host_mirrors() -> Mirrors {
    let variable = |name: &str| std::env::var(name).ok().filter(|value| !value.is_empty());
    Mirrors::read(&variable, &std::env::home_dir().unwrap_or_default())
}

/// What this machine and its package managers trust, as PEM. It blocks.
pub fn host_certificates() -> String {
    trust::bundle(trust::host_certificates(&host_mirrors().certificate_files).iter())
}

/// What all runs' proxies share.
pub struct Egress {
    pub mirrors: Mirrors,
    mirror_hosts: Vec<Host>,
    registries: Vec<Host>,
    mirror_client: reqwest::Client,
    authority: Option<Authority>,
    hosts_proxies: Matcher,
    /// Out of reach on this machine, whatever is allowed.
    admin_port: u16,
}

impl Egress {
    /// Blocks. Returns the certificates that runs are to trust too, as PEM.
    pub fn of_this_host(admin_port: u16) -> Result<(Self, String)> {
        let mirrors = host_mirrors();
        let certificates = trust::host_certificates(&mirrors.certificate_files);
        let authority = (!mirrors.credentials.is_empty()).then(Authority::new).transpose()?;
        let bundle = trust::bundle(
            certificates.iter().chain(authority.as_ref().map(Authority::certificate)),
        );

        let mut client = crate::http::bare_client();
        for certificate in certificates.iter().filter(|_| authority.is_some()) {
            client = client.add_root_certificate(reqwest::Certificate::from_der(certificate)?);
        }
        let host = |url: &Url| Host::exactly(url.host_str()?, url.port_or_known_default()?);
        let scopes = mirrors.credentials.iter().map(|credential| &credential.scope);
        let egress = Self {
            mirror_hosts: mirrors.addresses.iter().chain(scopes).filter_map(host).collect(),
            registries: hosts::REGISTRIES.iter().filter_map(|name| name.parse().ok()).collect(),
            mirror_client: client.build()?,
            hosts_proxies: Matcher::from_env(),
            mirrors,
            authority,
            admin_port,
        };
        Ok((egress, bundle))
    }

    fn hosts_proxy(&self, url: &Url) -> Option<Intercept> {
        self.hosts_proxies
            .intercept(&url.as_str().parse().ok()?)
            .filter(|_| !crate::http::is_loopback(url))
    }
}
