//! The certificates that runs trust: the host's, and one of our own.
//!
//! To add a registry's credential, the proxy must read the request. So for those registries alone
//! it ends TLS itself, under an authority whose key exists only in this process.

use std::path::PathBuf;

use anyhow::Result;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType, ExtendedKeyUsagePurpose, IsCa,
    KeyPair, KeyUsagePurpose,
};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::rustls::pki_types::pem::PemObject;
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivatePkcs8KeyDer};

/// The system's, and those in `files`. Only certificates are taken, as a file may hold a key too.
pub fn host_certificates(files: &[PathBuf]) -> Vec<CertificateDer<'static>> {
    let named = files.iter().filter_map(|file| CertificateDer::pem_file_iter(file).ok());
    let mut all = rustls_native_certs::load_native_certs().certs;
    all.extend(named.flatten().flatten());
    all.sort_by(|one, other| one[..].cmp(other));
    all.dedup();
    all
}

pub fn bundle<'a>(certificates: impl Iterator<Item = &'a CertificateDer<'static>>) -> String {
    let block = |der: &CertificateDer<'_>| pem::Pem::new("CERTIFICATE", der.to_vec());
    let style = pem::EncodeConfig::new().set_line_ending(pem::LineEnding::LF);
    pem::encode_many_config(&certificates.map(block).collect::<Vec<_>>(), style)
}

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new() -> Result<Self> {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, "nodgate sandbox proxy");
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        Ok(Self(CertifiedIssuer::self_signed(params, KeyPair::generate()?)?))
    }

    pub fn certificate(&self) -> &CertificateDer<'static> {
        self.0.der()
    }

    pub fn acceptor(&self, name: &str) -> Result<TlsAcceptor> {
        let (mut params, key) = (CertificateParams::new([name.to_owned()])?, KeyPair::generate()?);
        params.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        // Python 3.13 refuses a certificate without it.
        params.use_authority_key_identifier_extension = true;
        let chain = vec![params.signed_by(&key, &self.0)?.der().clone()];
        crate::http::tls_acceptor(chain, PrivatePkcs8KeyDer::from(key.serialize_der()).into())
    }
}
