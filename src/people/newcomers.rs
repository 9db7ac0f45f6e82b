//! People who spoke to the bot without being paired, and whom an admin can admit with a button.

use anyhow::Result;
use channels::Person;

use super::{Actor, NewUser, Role, accounts};
use crate::ids::{self, ChatId, NewcomerId};
use crate::store::{Db, Tx};

/// Anyone can write to a bot, so admins are asked about only this many at a time.
const MOST_WAITING: u32 = 10;

#[derive(sqlx::FromRow)]
pub struct Newcomer {
    pub channel: String,
    pub person: String,
    pub name: String,
    /// Where they spoke.
    pub chat_id: ChatId,
}

/// `None` if admins have been asked about them before, or about too many others.
pub async fn note(
    tx: &mut Tx,
    channel: &str,
    person: &Person,
    chat: ChatId,
) -> Result<Option<NewcomerId>> {
    let insert = sqlx::query_scalar(
        "INSERT OR IGNORE INTO newcomers (channel, person, name, chat_id) SELECT ?, ?, ?, ?
         WHERE (SELECT count(*) FROM decisions WHERE closed_at IS NULL AND kind = 'admission') < ? RETURNING id",
    );
    let insert =
        insert.bind(channel).bind(&person.id).bind(crate::clip::line(&person.name, 40)).bind(chat);
    Ok(insert.bind(MOST_WAITING).fetch_optional(tx.db()).await?)
}

pub async fn find(db: &mut Db, channel: &str, person: &Person) -> Result<Option<NewcomerId>> {
    let query = sqlx::query_scalar("SELECT id FROM newcomers WHERE channel = ? AND person = ?");
    Ok(query.bind(channel).bind(&person.id).fetch_optional(db).await?)
}

pub async fn get(db: &mut Db, id: NewcomerId) -> Result<Newcomer> {
    Ok(sqlx::query_as("SELECT * FROM newcomers WHERE id = ?").bind(id).fetch_one(db).await?)
}

/// Always a new user. They chose their own name, so it must not make them anyone who exists or
/// once did, nor anyone whom a template names as an approver.
pub async fn admit(tx: &mut Tx, admin: &Actor, newcomer: &Newcomer, role: Role) -> Result<Actor> {
    let taken = sqlx::query_scalar(
        "SELECT name FROM users UNION SELECT value FROM templates, json_tree(definition) WHERE path LIKE '%.approvers'",
    );
    let taken: Vec<String> = taken.fetch_all(tx.db()).await?;
    let name = ids::unused(&ids::name_from(&newcomer.name, "user"), &taken);
    let admitted =
        super::add(tx, admin, NewUser { name, role, sso: None }).await?.via(&newcomer.channel);
    accounts::link(
        tx,
        &admitted,
        &Person { id: newcomer.person.clone(), name: newcomer.name.clone() },
    )
    .await?;
    Ok(admitted)
}
