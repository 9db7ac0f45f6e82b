//! Which user someone is whom the organisation's own sign-in has vouched for.
//!
//! A name is never enough, since people choose theirs. They are the user whose address an admin has
//! given, or the one that was made for them when their groups first gave them a role.

use anyhow::Result;
use serde_json::json;

use super::{Actor, NewUser, OWNER, Role, User};
use crate::store::{Db, Tx, audit};
use crate::{ids, spelling};

/// In place of a provider, for what an admin has said.
const NAMED: &str = "admin";

#[derive(Debug)]
pub struct Identity {
    pub provider: &'static str,
    /// It never changes, and is nobody else's.
    pub subject: String,
    pub name: String,
    /// What an admin knows them by, and the provider stands behind.
    pub address: Option<String>,
    /// From their groups.
    pub role: Option<Role>,
}

#[derive(serde::Serialize, sqlx::FromRow, utoipa::ToSchema)]
#[schema(as = ListedUser)]
pub struct Listed {
    #[serde(flatten)]
    #[sqlx(flatten)]
    user: User,
    /// The address that an admin has given for them.
    sso: Option<String>,
}

pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Listed>> {
    actor.require(Role::Admin)?;
    let query = sqlx::query_as(
        "SELECT users.*, subject AS sso FROM users LEFT JOIN identities ON user_id = id AND provider = ?
         WHERE removed_at IS NULL ORDER BY name",
    );
    Ok(query.bind(NAMED).fetch_all(db).await?)
}

/// Whoever signs in as `address` is this user. An empty one ends that.
pub async fn name(tx: &mut Tx, actor: &Actor, user: &str, address: &str) -> Result<User> {
    actor.require(Role::Admin)?;
    let (user, address) =
        (super::named(tx.db(), user).await?, spelling::unquoted(address).to_lowercase());
    let is_other =
        |other: &Listed| other.user.id != user.id && other.sso.as_ref() == Some(&address);
    if let Some(other) = list(tx.db(), actor).await?.into_iter().find(is_other) {
        refuse!(Conflict, "sso-taken", name = other.user.name);
    }
    sqlx::query("DELETE FROM identities WHERE user_id = ?").bind(user.id).execute(tx.db()).await?;
    if !address.is_empty() {
        link(tx, NAMED, &address, &user).await?;
    }
    audit::record(
        tx,
        actor.by(),
        "user.sso",
        format!("user:{}", user.name),
        None,
        json!({"address": address}),
    )
    .await?;
    Ok(user)
}

async fn link(tx: &mut Tx, provider: &str, subject: &str, user: &User) -> Result<()> {
    let insert = sqlx::query("INSERT OR REPLACE INTO identities VALUES (?, ?, ?)");
    Ok(insert.bind(provider).bind(subject).bind(user.id).execute(tx.db()).await.map(drop)?)
}

#[derive(sqlx::FromRow)]
pub struct Known {
    #[sqlx(flatten)]
    pub user: User,
    is_removed: bool,
    is_named: bool,
}

pub async fn find(db: &mut Db, identity: &Identity) -> Result<Option<Known>> {
    let query = sqlx::query_as(
        "SELECT users.*, removed_at IS NOT NULL AS is_removed, provider = ?1 AS is_named FROM identities JOIN users ON users.id = user_id
         WHERE provider = ?1 AND subject = ?2 OR provider = ?3 AND subject = ?4 ORDER BY is_removed, is_named DESC",
    );
    let query = query.bind(NAMED).bind(identity.address.as_deref().map(str::to_lowercase));
    Ok(query.bind(identity.provider).bind(&identity.subject).fetch_optional(db).await?)
}

/// Someone who is here by their groups has the role that those give now. Someone whom an admin has removed stays out.
pub async fn admit(tx: &mut Tx, identity: &Identity) -> Result<User> {
    let provider = Actor {
        user: User { name: format!("({})", identity.provider), ..Actor::owner().user },
        via: identity.provider.to_owned(),
    };
    match (find(tx.db(), identity).await?, identity.role) {
        (Some(Known { user, is_removed: false, is_named: true }), _) => Ok(user),
        (Some(Known { user, is_removed: false, .. }), Some(role))
            if user.role == role || user.id == OWNER =>
        {
            Ok(user)
        }
        (Some(Known { user, is_removed: false, .. }), Some(role)) => {
            super::set_role(tx, &provider, &user.name, role).await
        }
        (None, Some(role)) => {
            let taken: Vec<_> =
                super::everyone(tx.db()).await?.into_iter().map(|user| user.name).collect();
            let name = ids::unused(
                &ids::name_from(identity.name.split('@').next().unwrap_or_default(), "user"),
                &taken,
            );
            let user = super::add(tx, &provider, NewUser { name, role, sso: None }).await?;
            link(tx, identity.provider, &identity.subject, &user).await.map(|()| user)
        }
        (Some(_), _) | (None, None) => refuse!(
            Denied,
            "sign-in-unknown",
            address = identity.address.as_deref().unwrap_or_default()
        ),
    }
}
