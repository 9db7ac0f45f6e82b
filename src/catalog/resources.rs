//! Model endpoints, and where their keys are.

use std::num::NonZeroU32;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use url::Url;

use super::policy::Policy;
use crate::people::{Actor, Role};
use crate::secrets::SecretRef;
use crate::store::{Db, Topic, Tx, audit};
use crate::{http, ids, spelling};

/// The API that an endpoint speaks.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Hash,
    Serialize,
    Deserialize,
    sqlx::Type,
    clap::ValueEnum,
    utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
pub enum Flavor {
    Anthropic,
    Openai,
    Gemini,
}

impl Flavor {
    /// The path of the built-in agent's calls, below the API's version.
    pub fn call_path(self) -> &'static str {
        match self {
            Self::Anthropic => "messages",
            Self::Openai | Self::Gemini => "chat/completions",
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, clap::Args, sqlx::FromRow, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Resource {
    pub id: String,
    /// As the provider's SDK takes it, with or without /v1
    #[arg(long, value_name = "URL")]
    pub endpoint: String,
    #[arg(long, ignore_case = true)]
    pub flavor: Flavor,
    /// Where the provider's key is: env:NAME or file:PATH
    #[arg(long, value_name = "REF")]
    pub secret_ref: Option<String>,
    /// Requests beyond this many wait their turn
    #[arg(long, value_name = "N")]
    #[schema(value_type = Option<u32>)]
    pub max_concurrency: Option<NonZeroU32>,
    #[command(flatten)]
    #[serde(flatten)]
    #[sqlx(json)]
    pub policy: Policy,
}

impl Resource {
    /// The address that API paths are appended to, with its version and a closing slash.
    pub fn base(&self) -> Result<Url> {
        let mut url = http::web_url(&self.endpoint)
            .map_err(|cause| refusal!(Invalid, "endpoint-invalid", cause = cause))?;
        let path = url.path().trim_end_matches('/');
        let path = path.strip_suffix(self.flavor.call_path()).unwrap_or(path).trim_end_matches('/');
        // Some providers keep their OpenAI-compatible API under /v4 or /v1beta/openai.
        let is_version = |part: &str| {
            part.strip_prefix('v')
                .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        let version = match self.flavor {
            Flavor::Anthropic if path.ends_with("/v1") => "",
            Flavor::Openai | Flavor::Gemini if path.split('/').any(is_version) => "",
            Flavor::Anthropic | Flavor::Openai => "/v1",
            Flavor::Gemini => "/v1beta",
        };
        url.set_path(&format!("{path}{version}/"));
        Ok(url)
    }

    pub fn secret(&self) -> Result<Option<SecretRef>> {
        let parsed = self.secret_ref.as_deref().map(str::parse::<SecretRef>).transpose();
        parsed.map_err(|cause| refusal!(Invalid, "secret-ref-invalid", cause = cause))
    }
}

/// Adds a resource, or replaces the one with that id.
pub async fn put(tx: &mut Tx, actor: &Actor, mut resource: Resource) -> Result<Resource> {
    actor.require(Role::Admin)?;
    ids::check_name(&resource.id)?;
    resource.base()?;
    let Policy { models, allow, fallback_model, .. } = &mut resource.policy;
    for name in models.iter_mut().chain(allow).chain(fallback_model) {
        *name = spelling::unquoted(name).to_owned();
    }
    let relies = |other: &Resource| {
        other.policy.fallback.as_ref().is_some_and(|id| id.eq_ignore_ascii_case(&resource.id))
    };
    if let Some(other) = list(tx.db(), actor)
        .await?
        .into_iter()
        .find(|other| relies(other) && other.flavor != resource.flavor)
    {
        refuse!(Conflict, "fallback-in-use", resource = other.id);
    }
    if let Some(name) = &mut resource.policy.fallback {
        let other = named(tx.db(), name).await?;
        if other.flavor != resource.flavor || other.id.eq_ignore_ascii_case(&resource.id) {
            refuse!(Invalid, "fallback-unfit", resource = other.id);
        }
        *name = other.id;
    }
    let saved: Resource = sqlx::query_as(
        "INSERT INTO resources VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE
         SET endpoint = ?2, flavor = ?3, secret_ref = ?4, max_concurrency = ?5, policy = ?6 RETURNING *",
    )
    .bind(&resource.id)
    .bind(resource.endpoint.trim())
    .bind(resource.flavor)
    .bind(resource.secret()?.map(String::from))
    .bind(resource.max_concurrency).bind(sqlx::types::Json(&resource.policy))
    .fetch_one(tx.db())
    .await?;
    tx.wake(Topic::Catalog);
    audit::record(tx, actor.by(), "resource.add", format!("resource:{}", saved.id), None, &saved)
        .await?;
    Ok(saved)
}

pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Resource>> {
    actor.require(Role::Admin)?;
    all(db).await
}

pub async fn named(db: &mut Db, id: &str) -> Result<Resource> {
    spelling::pick(
        all(db).await?,
        |resource| &resource.id,
        id,
        text!("noun-resource"),
        text!("how-resource"),
    )
}

/// For a person who wants to look at a resource, or try it.
pub async fn inspect(db: &mut Db, actor: &Actor, id: &str) -> Result<Resource> {
    actor.require(Role::Admin)?;
    named(db, id).await
}

/// The stored spelling of an optional resource's id.
pub async fn resolve(db: &mut Db, id: Option<&str>) -> Result<Option<String>> {
    Ok(match id {
        Some(id) => Some(named(db, id).await?.id),
        None => None,
    })
}

async fn all(db: &mut Db) -> Result<Vec<Resource>> {
    Ok(sqlx::query_as("SELECT * FROM resources ORDER BY id").fetch_all(db).await?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endpoint_means_the_same_with_or_without_its_version() {
        for (endpoint, flavor, base) in [
            ("https://a.test", Flavor::Anthropic, "https://a.test/v1/"),
            ("https://a.test/v1/", Flavor::Anthropic, "https://a.test/v1/"),
            ("https://a.test/anthropic", Flavor::Anthropic, "https://a.test/anthropic/v1/"),
            ("http://a.test:1/v1/chat/completions", Flavor::Openai, "http://a.test:1/v1/"),
            ("https://a.test", Flavor::Gemini, "https://a.test/v1beta/"),
            ("https://a.test/v1beta/openai/", Flavor::Openai, "https://a.test/v1beta/openai/"),
        ] {
            let resource = Resource {
                id: "r".into(),
                endpoint: endpoint.into(),
                flavor,
                secret_ref: None,
                max_concurrency: None,
                policy: Default::default(),
            };
            assert_eq!(resource.base().unwrap().as_str(), base);
        }
    }
}
