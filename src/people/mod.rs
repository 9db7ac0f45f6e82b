//! Users and their roles.

pub mod accounts;
pub mod credentials;
pub mod identities;
pub mod newcomers;
pub mod teams;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::ids::{self, UserId};
use crate::store::audit::{self, By};
use crate::store::{Db, Topic, Tx};
use crate::text::Text;
use crate::{clock, spelling};

/// Whoever can open `data_dir`. The first migration creates this user.
pub const OWNER: UserId = UserId(1);

/// Each role can do all that the one before it can.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    sqlx::Type,
    clap::ValueEnum,
    utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
pub enum Role {
    /// Reads jobs, diffs and usage
    Viewer,
    /// Also plans, dispatches and approves
    Operator,
    /// Also sets things up and raises budgets
    Admin,
}

impl Role {
    pub fn text(self) -> Text {
        match self {
            Self::Viewer => text!("role-viewer"),
            Self::Operator => text!("role-operator"),
            Self::Admin => text!("role-admin"),
        }
    }
}

#[derive(Clone, Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct User {
    pub id: UserId,
    pub name: String,
    pub role: Role,
    pub language: Option<String>,
}

/// A user at the moment of a request, and the front end that it came through.
#[derive(Clone, Debug)]
pub struct Actor {
    pub user: User,
    pub via: String,
}

impl Actor {
    pub fn owner() -> Self {
        User { id: OWNER, name: "owner".to_owned(), role: Role::Admin, language: None }.via("cli")
    }

    pub fn require(&self, role: Role) -> Result<()> {
        self.user.require(role)
    }

    pub fn by(&self) -> By<'_> {
        By { actor: &self.user.name, via: &self.via }
    }
}

impl User {
    pub fn require(&self, role: Role) -> Result<()> {
        if self.role < role {
            refuse!(Denied, "role-too-low", needed = role.text(), held = self.role.text());
        }
        Ok(())
    }

    pub fn via(self, via: &str) -> Actor {
        Actor { user: self, via: via.to_owned() }
    }
}

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: String,
    #[arg(long, ignore_case = true)]
    pub role: Role,
    /// Who they are at your single sign-on: a verified email address or a subject for OIDC, or else their login name
    #[arg(long, value_name = "ADDRESS")]
    pub sso: Option<String>,
}

pub async fn add(tx: &mut Tx, actor: &Actor, new: NewUser) -> Result<User> {
    actor.require(Role::Admin)?;
    ids::check_name(&new.name)?;
    let insert = sqlx::query_as(
        "INSERT INTO users (name, role) VALUES (?, ?) ON CONFLICT DO NOTHING RETURNING *",
    );
    let Some(user) = insert.bind(&new.name).bind(new.role).fetch_optional(tx.db()).await? else {
        refuse!(Conflict, "user-exists", name = new.name);
    };
    audit::record(tx, actor.by(), "user.add", format!("user:{}", new.name), None, &new).await?;
    match &new.sso {
        Some(address) => identities::name(tx, actor, &new.name, address).await,
        None => Ok(user),
    }
}

pub async fn set_role(tx: &mut Tx, actor: &Actor, name: &str, role: Role) -> Result<User> {
    let user = changeable(tx.db(), actor, name).await?;
    sqlx::query("UPDATE users SET role = ? WHERE id = ?")
        .bind(role)
        .bind(user.id)
        .execute(tx.db())
        .await?;
    let detail = json!({"from": user.role, "to": role});
    audit::record(tx, actor.by(), "user.role", format!("user:{}", user.name), None, detail).await?;
    Ok(User { role, ..user })
}

/// Ends their tokens, sign-ins and chat access at once. The row stays, for the jobs that name it.
pub async fn remove(tx: &mut Tx, actor: &Actor, name: &str) -> Result<User> {
    let user = changeable(tx.db(), actor, name).await?;
    let mark = sqlx::query("UPDATE users SET removed_at = ? WHERE id = ?");
    mark.bind(clock::now()).bind(user.id).execute(tx.db()).await?;
    for forget in [
        "DELETE FROM credentials WHERE user_id = ?",
        "DELETE FROM accounts WHERE user_id = ?",
        "DELETE FROM members WHERE user_id = ?",
    ] {
        sqlx::query(forget).bind(user.id).execute(tx.db()).await?;
    }
    // The name may be given to someone else, who must not inherit what it could spend.
    for forget in
        ["DELETE FROM gateway_keys WHERE scope = ?", "DELETE FROM budgets WHERE scope = ?"]
    {
        sqlx::query(forget).bind(format!("user:{}", user.name)).execute(tx.db()).await?;
    }
    tx.wake(Topic::Catalog);
    tx.wake(Topic::WebChat);
    audit::record(tx, actor.by(), "user.remove", format!("user:{}", user.name), None, json!({}))
        .await?;
    Ok(user)
}

async fn changeable(db: &mut Db, actor: &Actor, name: &str) -> Result<User> {
    actor.require(Role::Admin)?;
    let user = named(db, name).await?;
    if user.id == OWNER {
        refuse!(Conflict, "owner-stays");
    }
    Ok(user)
}

pub async fn everyone(db: &mut Db) -> Result<Vec<User>> {
    Ok(sqlx::query_as("SELECT * FROM users WHERE removed_at IS NULL ORDER BY name")
        .fetch_all(db)
        .await?)
}

pub async fn with_role(db: &mut Db, role: Role) -> Result<Vec<UserId>> {
    Ok(sqlx::query_scalar("SELECT id FROM users WHERE role = ? AND removed_at IS NULL")
        .bind(role)
        .fetch_all(db)
        .await?)
}

/// `None` once they have been removed.
pub async fn current(db: &mut Db, id: UserId) -> Result<Option<User>> {
    let query = sqlx::query_as("SELECT * FROM users WHERE id = ? AND removed_at IS NULL");
    Ok(query.bind(id).fetch_optional(db).await?)
}

pub async fn named(db: &mut Db, name: &str) -> Result<User> {
    let name = name.trim_start_matches('@');
    spelling::pick(
        everyone(db).await?,
        |user| &user.name,
        name,
        text!("noun-user"),
        text!("how-user"),
    )
}
