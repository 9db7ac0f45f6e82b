//! Agents that have met a rate limit or a quota, and are left alone until it has passed.

use anyhow::Result;
use serde_json::json;

use super::agents::Agent;
use crate::clock::{self, Moment};
use crate::store::audit::{self, By};
use crate::store::{Db, Tx};
use crate::text::Text;

/// Keeps a limit that is stated to have passed already from becoming a busy loop.
const SHORTEST: i64 = 1000;
/// A stated time is believed this often in a row, if the limit is met again within `AT_ONCE` of it.
const BELIEVED: u32 = 3;
const AT_ONCE: i64 = 10 * clock::MINUTE;

#[derive(sqlx::FromRow)]
pub struct Rest {
    pub agent: String,
    pub until: i64,
    said: String,
}

impl Rest {
    pub fn text(&self) -> Text {
        text!(
            "agent-resting",
            agent = &self.agent,
            time = Moment(self.until).to_minute(),
            said = &self.said
        )
    }
}

/// A limit is an account's, so it holds for every agent on that account and model.
fn account(agent: &Agent) -> String {
    match (&agent.resource, &agent.login) {
        (Some(resource), _) => {
            format!("resource:{resource}/{}", agent.model.as_deref().unwrap_or_default())
        }
        (None, Some(login)) => format!(
            "login:{login}/{}/{}",
            agent.executor,
            agent.model.as_deref().unwrap_or_default()
        ),
        (None, None) => format!("agent:{}", agent.id),
    }
}

pub async fn begin(
    tx: &mut Tx,
    agent: &Agent,
    project: Option<&str>,
    until: i64,
    said: &str,
) -> Result<()> {
    let (account, now) = (account(agent), clock::now());
    let before = sqlx::query_scalar::<_, u32>(
        "SELECT repeats + 1 FROM rests WHERE account = ? AND until BETWEEN ? AND ?",
    );
    let repeats = before
        .bind(&account)
        .bind(now - AT_ONCE)
        .bind(now)
        .fetch_optional(tx.db())
        .await?
        .unwrap_or(0);
    // A request that is too large for the account is refused every time, and each attempt pays for the turns before it.
    let least = repeats
        .checked_sub(BELIEVED)
        .map_or(SHORTEST, |beyond| (30 * clock::MINUTE) << beyond.min(4));
    let until = until.max(now + least);
    let insert = sqlx::query(
        "INSERT INTO rests VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET until = max(until, ?2), repeats = iif(until > ?5, repeats, ?3), said = ?4",
    );
    insert.bind(account).bind(until).bind(repeats).bind(said).bind(now).execute(tx.db()).await?;
    let detail = json!({"until": Moment(until), "said": said});
    audit::record(tx, By::SERVICE, "agent.limit", format!("agent:{}", agent.id), project, detail)
        .await
}

/// For a person who knows better. It ends the rest that would have ended at `until`.
pub async fn cut_short(tx: &mut Tx, until: i64) -> Result<()> {
    sqlx::query("DELETE FROM rests WHERE until = ?").bind(until).execute(tx.db()).await?;
    Ok(())
}

/// The first of `agents` that can work now, or else the rest that ends soonest.
pub async fn first_free(db: &mut Db, agents: Vec<Agent>) -> Result<Result<Agent, Rest>> {
    let mut rests = Vec::new();
    for agent in agents {
        let query = sqlx::query_as::<_, Rest>(
            "SELECT ? AS agent, until, said FROM rests WHERE account = ? AND until > ?",
        );
        match query
            .bind(&agent.id)
            .bind(account(&agent))
            .bind(clock::now())
            .fetch_optional(&mut *db)
            .await?
        {
            Some(rest) => rests.push(rest),
            None => return Ok(Ok(agent)),
        }
    }
    Ok(Err(anyhow::Context::context(
        rests.into_iter().min_by_key(|rest| rest.until),
        "a role is never emptied",
    )?))
}
