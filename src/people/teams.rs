//! Teams, which decide who sees a project.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Actor, Role};
use crate::store::{Db, Tx, audit};
use crate::{ids, spelling};

#[derive(Debug, Serialize, Deserialize, clap::Args, utoipa::ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewTeam {
    pub id: String,
    pub name: Option<String>,
}

#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Team {
    pub id: String,
    pub name: String,
    #[sqlx(json)]
    pub members: Vec<String>,
}

pub async fn add(tx: &mut Tx, actor: &Actor, new: NewTeam) -> Result<Team> {
    actor.require(Role::Admin)?;
    ids::check_name(&new.id)?;
    sqlx::query("INSERT INTO teams VALUES (?, ?) ON CONFLICT DO UPDATE SET name = excluded.name")
        .bind(&new.id)
        .bind(new.name.as_ref().unwrap_or(&new.id))
        .execute(tx.db())
        .await?;
    audit::record(tx, actor.by(), "team.add", format!("team:{}", new.id), None, &new).await?;
    named(tx.db(), &new.id).await
}

pub async fn set_member(
    tx: &mut Tx,
    actor: &Actor,
    team: &str,
    user: &str,
    member: bool,
) -> Result<Team> {
    actor.require(Role::Admin)?;
    let (team, user) = (named(tx.db(), team).await?.id, super::named(tx.db(), user).await?);
    let (action, sql) = if member {
        ("team.join", "INSERT OR IGNORE INTO members VALUES (?, ?)")
    } else {
        ("team.leave", "DELETE FROM members WHERE team = ? AND user_id = ?")
    };
    sqlx::query(sql).bind(&team).bind(user.id).execute(tx.db()).await?;
    audit::record(tx, actor.by(), action, format!("team:{team}"), None, json!({"user": user.name}))
        .await?;
    named(tx.db(), &team).await
}

pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Team>> {
    actor.require(Role::Admin)?;
    all(db).await
}

pub async fn named(db: &mut Db, id: &str) -> Result<Team> {
    spelling::pick(all(db).await?, |team| &team.id, id, text!("noun-team"), text!("how-team"))
}

async fn all(db: &mut Db) -> Result<Vec<Team>> {
    let query = sqlx::query_as(
        "SELECT *, (SELECT json_group_array(users.name) FROM members JOIN users ON users.id = user_id
                    WHERE team = teams.id) AS members
         FROM teams ORDER BY id",
    );
    Ok(query.fetch_all(db).await?)
}
