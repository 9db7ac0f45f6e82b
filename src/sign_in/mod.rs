//! Finds out from the organisation's own systems who someone is: OIDC, LDAP or a reverse proxy.

pub mod ldap;
pub mod oidc;
pub mod proxy;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use axum::http::HeaderName;
use serde::Deserialize;

use crate::people::Role;

/// `[sign_in]` in the configuration file.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub sign_up: SignUp,
    /// The role that each of the provider's groups gives.
    pub groups: BTreeMap<String, Role>,
    pub oidc: Option<oidc::Settings>,
    pub ldap: Option<ldap::Settings>,
    pub proxy: Option<proxy::Settings>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SignUp {
    /// Admins are also asked about newcomers in chat, and can send invitations.
    #[default]
    Invitation,
    Closed,
}

impl Settings {
    pub fn has_provider(&self) -> bool {
        self.oidc.is_some() || self.ldap.is_some() || self.proxy.is_some()
    }

    /// What would otherwise show only when someone signs in.
    pub fn check(&self) -> Result<()> {
        let secrets = [
            self.oidc.as_ref().and_then(|oidc| oidc.client_secret.as_ref()),
            self.ldap.as_ref().and_then(|ldap| ldap.bind_password.as_ref()),
            self.proxy.as_ref().map(|proxy| &proxy.secret),
        ];
        for secret in secrets.into_iter().flatten() {
            secret.read()?;
        }
        for name in
            self.proxy.iter().flat_map(|proxy| [&proxy.user_header, &proxy.groups_header]).flatten()
        {
            ensure!(
                name.parse::<HeaderName>().is_ok(),
                "`{name}` is no header name. Write it as in x-forwarded-user."
            );
        }
        Ok(())
    }

    /// The highest that any of `groups` gives.
    fn role_of(&self, groups: &[String]) -> Option<Role> {
        // Keycloak writes a group as a path.
        let is_same = |one: &str, other: &str| {
            one.trim().trim_start_matches('/').eq_ignore_ascii_case(other.trim_start_matches('/'))
        };
        self.groups
            .iter()
            .filter(|(name, _)| groups.iter().any(|group| is_same(group, name)))
            .map(|(_, role)| *role)
            .max()
    }
}
