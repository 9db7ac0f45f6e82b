//! A reverse proxy that has signed the person in, as by Kerberos or SAML, and says who they are in a header.

use anyhow::Result;
use axum::http::HeaderMap;
use secrecy::ExposeSecret;
use serde::Deserialize;

use crate::people::identities::Identity;
use crate::secrets::{self, SecretRef};

/// An address would not do: any program on the proxy's machine has the same one.
const SECRET_HEADER: &str = "x-nodgate-proxy-secret";

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    pub(super) secret: SecretRef,
    pub(super) user_header: Option<String>,
    /// Off by default, since a proxy that does not set it passes on what the browser sent.
    pub(super) groups_header: Option<String>,
}

/// `None` unless the proxy vouches for someone.
pub fn identify(all: &super::Settings, headers: &HeaderMap) -> Result<Option<Identity>> {
    let Some(settings) = &all.proxy else { return Ok(None) };
    // Of two, one is the browser's own.
    let only = |name: &str| match headers.get_all(name).iter().collect::<Vec<_>>()[..] {
        [value] => {
            str::from_utf8(value.as_bytes()).ok().map(str::trim).filter(|text| !text.is_empty())
        }
        _ => None,
    };
    let user = only(settings.user_header.as_deref().unwrap_or("x-forwarded-user"));
    let Some((user, secret)) = user.zip(only(SECRET_HEADER)) else { return Ok(None) };
    if secrets::digest(secret) != secrets::digest(settings.secret.read()?.expose_secret()) {
        return Ok(None);
    }
    let groups: Vec<_> = settings
        .groups_header
        .as_deref()
        .and_then(only)
        .unwrap_or_default()
        .split([',', ';'])
        .map(String::from)
        .collect();
    Ok(Some(Identity {
        provider: "proxy",
        subject: user.to_lowercase(),
        name: user.to_owned(),
        address: Some(user.to_owned()),
        role: all.role_of(&groups),
    }))
}
