//! Tokens, pairing codes, sign-in links and browser sessions. Only their hashes are stored.

use anyhow::Result;
use serde_json::json;

use super::{Actor, Role, User};
use crate::clock::{self, DAY, MINUTE};
use crate::secrets;
use crate::store::{Db, Tx, audit};

pub const ONE_TIME_MINUTES: u32 = 15;
pub const SESSION_DAYS: i64 = 30;

const CODE_LENGTH: usize = 12;
/// Crockford's alphabet, which leaves out the letters that look like digits.
const CODE_ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, sqlx::Type)]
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

    fn lifetime(self) -> Option<i64> {
        match self {
            Self::Token => None,
            Self::PairingCode | Self::SignIn => Some(i64::from(ONE_TIME_MINUTES) * MINUTE),
            Self::Session => Some(SESSION_DAYS * DAY),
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

/// Anyone may ask for their own; an admin, for anyone's.
pub async fn issue(tx: &mut Tx, actor: &Actor, name: &str, kind: Kind) -> Result<String> {
    if !actor.user.name.eq_ignore_ascii_case(name) {
        actor.require(Role::Admin)?;
    }
    let user = super::named(tx.db(), name).await?;
    let (secret, now) = (kind.generate(), clock::now());
    sqlx::query("DELETE FROM credentials WHERE expires_at < ?").bind(now).execute(tx.db()).await?;
    sqlx::query("INSERT INTO credentials VALUES (?, ?, ?, ?)")
        .bind(kind.digest(&secret))
        .bind(kind)
        .bind(user.id)
        .bind(kind.lifetime().map(|lifetime| now + lifetime))
        .execute(tx.db())
        .await?;
    let subject = format!("user:{}", user.name);
    audit::record(tx, actor.by(), "credential.issue", subject, None, json!({"kind": kind})).await?;
    Ok(secret)
}

pub async fn holder(db: &mut Db, kind: Kind, secret: &str) -> Result<Option<User>> {
    let query = sqlx::query_as(
        "SELECT users.* FROM credentials JOIN users ON users.id = user_id
         WHERE hash = ? AND kind = ? AND (expires_at IS NULL OR expires_at > ?)",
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
