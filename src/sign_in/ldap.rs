//! Checks a name and a password against an LDAP directory.

use std::time::Duration;

use anyhow::Result;
use ldap3::{LdapConnAsync, LdapConnSettings, LdapError, Scope, SearchEntry, ldap_escape};
use secrecy::ExposeSecret;
use serde::Deserialize;
use url::Url;

use crate::http;
use crate::people::identities::Identity;
use crate::secrets::SecretRef;

const PATIENCE: Duration = Duration::from_secs(15);
const INVALID_CREDENTIALS: u32 = 49;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    url: Url,
    base_dn: String,
    /// The account that looks people up. Without one it is done anonymously.
    bind_dn: Option<String>,
    pub(super) bind_password: Option<SecretRef>,
    name_attribute: Option<String>,
}

/// `None` for a wrong name and for a wrong password alike.
pub async fn identify(
    all: &super::Settings,
    name: &str,
    password: &str,
) -> Result<Option<Identity>> {
    // A bind with no password is an anonymous one, and succeeds.
    let Some(settings) = all.ldap.as_ref().filter(|_| !password.is_empty()) else {
        return Ok(None);
    };
    let own_password = settings.bind_password.as_ref().map(SecretRef::read).transpose()?;
    let asked = settings.ask(
        own_password.as_ref().map_or("", ExposeSecret::expose_secret),
        name.trim(),
        password,
    );
    let unavailable = |cause: String| refusal!(Unavailable, "sign-in-unavailable", cause = cause);
    let found = tokio::time::timeout(PATIENCE, asked)
        .await
        .map_err(|late| unavailable(late.to_string()))?;
    let found = found.map_err(|error| unavailable(error.to_string()))?;
    Ok(found.map(|(subject, name, groups)| Identity {
        provider: "ldap",
        subject,
        address: Some(name.clone()),
        name,
        role: all.role_of(&groups),
    }))
}

impl Settings {
    /// Their lasting id, their name and their groups.
    async fn ask(
        &self,
        own_password: &str,
        name: &str,
        password: &str,
    ) -> Result<Option<(String, String, Vec<String>)>, LdapError> {
        // A password never crosses a network in the clear.
        let is_here = self
            .url
            .as_str()
            .replacen("ldap", "http", 1)
            .parse()
            .is_ok_and(|url| http::is_loopback(&url));
        let options = LdapConnSettings::new().set_starttls(self.url.scheme() == "ldap" && !is_here);
        let (connection, mut ldap) =
            LdapConnAsync::from_url_with_settings(options, &self.url).await?;
        ldap3::drive!(connection);
        if let Some(own) = &self.bind_dn {
            ldap.simple_bind(own, own_password).await?.success()?;
        }
        let attribute = self.name_attribute.as_deref().unwrap_or("uid");
        let filter = format!("({attribute}={})", ldap_escape(name));
        let (people, _) = ldap
            .search(&self.base_dn, Scope::Subtree, &filter, [attribute, "entryUUID"])
            .await?
            .success()?;
        let Ok([person]) = <[_; 1]>::try_from(people) else { return Ok(None) };
        let person = SearchEntry::construct(person);
        let first = |wanted: &str| {
            person
                .attrs
                .iter()
                .find(|(key, _)| key.eq_ignore_ascii_case(wanted))
                .and_then(|(_, values)| values.first().cloned())
        };
        let name = first(attribute).unwrap_or(name.to_owned());

        let filter = format!(
            "(|(member={0})(uniqueMember={0})(memberUid={1}))",
            ldap_escape(&person.dn),
            ldap_escape(&name)
        );
        let (groups, _) =
            ldap.search(&self.base_dn, Scope::Subtree, &filter, ["cn"]).await?.success()?;
        let names = |group: SearchEntry| group.attrs.into_values().flatten().chain([group.dn]);
        let groups = groups.into_iter().map(SearchEntry::construct).flat_map(names).collect();

        let bound = ldap.simple_bind(&person.dn, password).await?;
        if bound.rc == INVALID_CREDENTIALS {
            return Ok(None);
        }
        bound.success()?;
        Ok(Some((first("entryUUID").unwrap_or(person.dn.to_lowercase()), name, groups)))
    }
}
