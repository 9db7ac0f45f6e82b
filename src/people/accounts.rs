//! Which chat account is which user.

use anyhow::Result;
use channels::Person;
use serde_json::json;

use super::credentials::{self, Kind};
use super::{Actor, User};
use crate::ids::UserId;
use crate::store::{Db, Tx, audit};

pub async fn pair(tx: &mut Tx, channel: &str, person: &Person, code: &str) -> Result<Actor> {
    let Some(user) = credentials::use_up(tx, Kind::PairingCode, code).await? else {
        refuse!(Unauthenticated, "pair-wrong", minutes = credentials::ONE_TIME_MINUTES);
    };
    let actor = user.via(channel);
    link(tx, &actor, person).await?;
    Ok(actor)
}

/// Records that `person`, on the channel that `actor` came through, is that user.
pub async fn link(tx: &mut Tx, actor: &Actor, person: &Person) -> Result<()> {
    sqlx::query("INSERT OR REPLACE INTO accounts VALUES (?, ?, ?, ?)")
        .bind(&actor.via)
        .bind(&person.id)
        .bind(&person.name)
        .bind(actor.user.id)
        .execute(tx.db())
        .await?;
    let subject = format!("user:{}", actor.user.name);
    audit::record(tx, actor.by(), "user.pair", subject, None, json!({"account": person})).await
}

/// Who `person` is right now, with the role they hold right now.
pub async fn identify(db: &mut Db, channel: &str, person: &Person) -> Result<Option<Actor>> {
    let query = sqlx::query_as::<_, User>(
        "SELECT users.* FROM accounts JOIN users ON users.id = user_id WHERE channel = ? AND person = ?",
    );
    Ok(query.bind(channel).bind(&person.id).fetch_optional(db).await?.map(|user| user.via(channel)))
}

pub async fn of(db: &mut Db, channel: &str, user: UserId) -> Result<Option<Person>> {
    let query = sqlx::query_as(
        "SELECT person, name FROM accounts WHERE user_id = ? AND channel = ? ORDER BY rowid DESC",
    );
    Ok(query
        .bind(user)
        .bind(channel)
        .fetch_optional(db)
        .await?
        .map(|(id, name)| Person { id, name }))
}
