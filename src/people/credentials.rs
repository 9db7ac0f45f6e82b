//! Tokens, pairing codes, sign-in links and browser sessions. Only their hashes are stored.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Actor, NewUser, Role, User};
use crate::clock::{self, DAY, MINUTE, Moment};
use crate::config::Config;
use crate::secrets;
use crate::sign_in::SignUp;
use crate::store::{Db, Topic, Tx, audit};

pub const ONE_TIME_MINUTES: u32 = 15;
const TOKEN_DAYS: u32 = 90;
const MOST_TOKEN_DAYS: u32 = 3650;

const CODE_LENGTH: usize = 12;
/// Crockford's alphabet, which leaves out the letters that look like digits.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Kind {
    Token,
    PairingCode,
    SignIn,
    Session,
}

impl Kind {
    fn generate(self) -> String {
        match self {
            Self::Token => secrets::token("nod"),
            Self::SignIn => secrets::token("link"),
            Self::Session => secrets::token("web"),
            // 60 bits: guessing one through a chat platform in its lifetime is hopeless.
            Self::PairingCode => {
                let letters = secrets::random::<CODE_LENGTH>()
                    .map(|byte| CODE_ALPHABET[usize::from(byte % 32)]);
                letters.chunks(4).map(String::from_utf8_lossy).collect::<Vec<_>>().join("-")
            }
        }
    }

    fn digest(self, typed: &str) -> String {
        if self != Self::PairingCode {
            return secrets::digest(typed.trim());
        }
        let letters: String = typed.chars().filter(char::is_ascii_alphanumeric).collect();
        secrets::digest(&letters.to_uppercase().replace('O', "0").replace(['I', 'L'], "1"))
    }
}

pub fn is_like_pairing_code(typed: &str) -> bool {
    typed.chars().filter(char::is_ascii_alphanumeric).count() == CODE_LENGTH
}

/// All that is known of one, but the secret.
#[derive(Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Credential {
    pub id: i64,
    pub user: String,
    #[schema(value_type = String)]
    pub kind: Kind,
    pub created_at: Moment,
    pub expires_at: Moment,
}

pub struct Issued {
    pub id: i64,
    pub secret: String,
    pub expires_at: Moment,
}

/// For a code or a link, which is used once and soon.
pub async fn issue(tx: &mut Tx, actor: &Actor, name: &str, kind: Kind) -> Result<String> {
    Ok(issue_for(tx, actor, name, kind, i64::from(ONE_TIME_MINUTES) * MINUTE).await?.secret)
}

pub async fn token(tx: &mut Tx, actor: &Actor, name: &str, days: Option<u32>) -> Result<Issued> {
    let days = days.unwrap_or(TOKEN_DAYS);
    if !(1..=MOST_TOKEN_DAYS).contains(&days) {
        refuse!(Invalid, "token-days", most = MOST_TOKEN_DAYS);
    }
    issue_for(tx, actor, name, Kind::Token, i64::from(days) * DAY).await
}

pub async fn link(tx: &mut Tx, actor: &Actor, name: &str, config: &Config) -> Result<String> {
    Ok(link_with(config, &issue(tx, actor, name, Kind::SignIn).await?))
}

/// Adds a user, and returns a link that signs them in once, within a week.
pub async fn invite(tx: &mut Tx, actor: &Actor, new: NewUser, config: &Config) -> Result<String> {
    let user = super::add(tx, actor, new).await?;
    if config.sign_in.sign_up == SignUp::Closed {
        refuse!(Conflict, "sign-up-closed");
    }
    Ok(link_with(config, &issue_for(tx, actor, &user.name, Kind::SignIn, 7 * DAY).await?.secret))
}

fn link_with(config: &Config, code: &str) -> String {
    format!("{}/signin?code={code}", config.origin())
}

/// Anyone may ask for their own; an admin, for anyone's. `lifetime` is in milliseconds.
pub async fn issue_for(
    tx: &mut Tx,
    actor: &Actor,
    name: &str,
    kind: Kind,
    lifetime: i64,
) -> Result<Issued> {
    if !actor.user.name.eq_ignore_ascii_case(name) {
        actor.require(Role::Admin)?;
    }
    let user = super::named(tx.db(), name).await?;
    let (secret, now) = (kind.generate(), clock::now());
    let expires_at = Moment(now + lifetime);
    sqlx::query("DELETE FROM credentials WHERE expires_at < ?").bind(now).execute(tx.db()).await?;
    let insert =
        sqlx::query_scalar("INSERT INTO credentials VALUES (NULL, ?, ?, ?, ?, ?) RETURNING id");
    let id = insert
        .bind(kind.digest(&secret))
        .bind(kind)
        .bind(user.id)
        .bind(now)
        .bind(expires_at)
        .fetch_one(tx.db())
        .await?;
    let detail = json!({"id": id, "kind": kind, "expires_at": expires_at});
    audit::record(tx, actor.by(), "credential.issue", format!("user:{}", user.name), None, detail)
        .await?;
    Ok(Issued { id, secret, expires_at })
}

/// Those that still work: everyone's for an admin, and otherwise one's own.
pub async fn list(db: &mut Db, actor: &Actor) -> Result<Vec<Credential>> {
    let query = sqlx::query_as(
        "SELECT credentials.*, name AS user FROM credentials JOIN users ON users.id = user_id
         WHERE expires_at > ? AND (? OR user_id = ?) ORDER BY name, credentials.id",
    );
    Ok(query
        .bind(clock::now())
        .bind(actor.user.role == Role::Admin)
        .bind(actor.user.id)
        .fetch_all(db)
        .await?)
}

pub async fn revoke(tx: &mut Tx, actor: &Actor, id: i64) -> Result<Credential> {
    let found = list(tx.db(), actor).await?.into_iter().find(|credential| credential.id == id);
    let credential = found.ok_or_else(|| refusal!(NotFound, "token-unknown", id = &id))?;
    sqlx::query("DELETE FROM credentials WHERE id = ?").bind(id).execute(tx.db()).await?;
    tx.wake(Topic::WebChat);
    audit::record(
        tx,
        actor.by(),
        "credential.revoke",
        format!("user:{}", credential.user),
        None,
        &credential,
    )
    .await?;
    Ok(credential)
}

pub async fn holder(db: &mut Db, kind: Kind, secret: &str) -> Result<Option<User>> {
    let query = sqlx::query_as(
        "SELECT users.* FROM credentials JOIN users ON users.id = user_id
         WHERE hash = ? AND kind = ? AND expires_at > ?",
    );
    Ok(query.bind(kind.digest(secret)).bind(kind).bind(clock::now()).fetch_optional(db).await?)
}

/// Returns the holder, and makes the secret useless from now on.
pub async fn use_up(tx: &mut Tx, kind: Kind, secret: &str) -> Result<Option<User>> {
    let user = holder(tx.db(), kind, secret).await?;
    let delete = sqlx::query("DELETE FROM credentials WHERE hash = ? AND kind = ?");
    delete.bind(kind.digest(secret)).bind(kind).execute(tx.db()).await?;
    Ok(user)
}
