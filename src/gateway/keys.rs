//! Keys that let an outside tool use the gateway. Only their hashes are stored.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::budget::{Payer, Scope, grants};
use crate::catalog::resources;
use crate::people::{Actor, Role};
use crate::secrets;
use crate::store::{Db, Topic, Tx, audit};

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewKey {
    pub resource: String,
    /// Who pays: project:ID, team:ID, user:NAME or agent:ID
    pub scope: String,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Key {
    pub id: i64,
    pub resource: String,
    pub scope: String,
    /// Shown once, when the key is made.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[sqlx(skip)]
    pub key: Option<String>,
}

pub async fn add(tx: &mut Tx, actor: &Actor, new: NewKey) -> Result<Key> {
    actor.require(Role::Admin)?;
    let resource = resources::named(tx.db(), &new.resource).await?.id;
    let scope = Scope::resolve(tx.db(), actor, &new.scope).await?;
    grants::for_payer(tx.db(), &Payer::for_scope(resource.clone(), scope.clone())).await?;
    let secret = secrets::token("gate");
    let insert = sqlx::query_as(
        "INSERT INTO gateway_keys (hash, resource, scope) VALUES (?, ?, ?) RETURNING *",
    );
    let key: Key = insert
        .bind(secrets::digest(&secret))
        .bind(resource)
        .bind(scope.to_string())
        .fetch_one(tx.db())
        .await?;
    audit::record(tx, actor.by(), "key.add", format!("key:{}", key.id), scope.project(), &key)
        .await?;
    Ok(Key { key: Some(secret), ..key })
}

pub async fn revoke(tx: &mut Tx, actor: &Actor, id: i64) -> Result<Key> {
    actor.require(Role::Admin)?;
    let delete = sqlx::query_as::<_, Key>("DELETE FROM gateway_keys WHERE id = ? RETURNING *");
    let Some(key) = delete.bind(id).fetch_optional(tx.db()).await? else {
        refuse!(NotFound, "key-unknown", id = &id);
    };
    tx.wake(Topic::Catalog);
    audit::record(tx, actor.by(), "key.revoke", format!("key:{id}"), None, &key).await?;
    Ok(key)
}

pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Key>> {
    actor.require(Role::Admin)?;
    Ok(sqlx::query_as("SELECT * FROM gateway_keys ORDER BY id").fetch_all(db).await?)
}

pub(super) async fn payer(db: &mut Db, digest: &str) -> Result<Payer> {
    let query = sqlx::query_as::<_, Key>("SELECT * FROM gateway_keys WHERE hash = ?");
    let Some(key) = query.bind(digest).fetch_optional(db).await? else {
        refuse!(Unauthenticated, "gateway-key-wrong");
    };
    Ok(Payer::for_scope(key.resource, Scope::parse(&key.scope)?))
}
