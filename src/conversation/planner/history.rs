//! What a model is shown of a conversation: its latest turns, and a recap of those before them.

use anyhow::Result;

use super::setting::Scope;
use super::turns::Pending;
use crate::attachments::{self, Owner};
use crate::clip;
use crate::ids::ChatId;
use crate::lite::Turn;
use crate::store::{Db, Tx};

/// Past either, the older turns are folded into the recap, until a third is left.
const MOST_TURNS: usize = 60;
const MAX_HISTORY: usize = 64 * 1024;
pub const MAX_RECAP: usize = 8 * 1024;
/// Earlier turns' files are left out once there are this many.
const MOST_FILES: usize = 4;
/// For a job that is handed the conversation.
const MOST_TURNS_HANDED: u32 = 2000;
const MAX_HANDED: usize = 256 * 1024;

#[derive(sqlx::FromRow)]
struct Row {
    id: i64,
    /// The person's turn that it is, or that it answers.
    exchange: i64,
    name: Option<String>,
    text: String,
    wants_plan: bool,
    has_files: bool,
}

impl Row {
    fn words(&self) -> String {
        let text = clip::middle(&self.text, MAX_HISTORY);
        match &self.name {
            Some(name) if self.wants_plan => prompt!("plan_now", name = name, text = text),
            Some(name) => prompt!("said_by", name = name, text = text),
            None => text,
        }
    }

    fn turn(&self) -> Turn {
        if self.name.is_some() { Turn::User(self.words()) } else { Turn::Assistant(self.words()) }
    }
}

pub struct History {
    pub recap: Option<String>,
    /// Since the recap, newest first.
    rows: Vec<Row>,
}

/// How many of `rows` fit in these bounds: one at least.
fn fitting(rows: &[Row], most: usize, max: usize) -> usize {
    let sizes = rows.iter().scan(0, |size, row| {
        *size += row.text.len();
        Some(*size)
    });
    sizes.take(most).take_while(|size| *size <= max).count().max(rows.len().min(1))
}

async fn recap(db: &mut Db, chat: ChatId, scope: &Scope) -> Result<Option<(i64, String)>> {
    let query = sqlx::query_as("SELECT up_to, text FROM recaps WHERE chat_id = ? AND scope = ?");
    Ok(query.bind(chat).bind(scope.to_string()).fetch_optional(db).await?)
}

/// Newest first, from the exchanges after the first number and up to the second.
async fn rows(
    db: &mut Db,
    chat: ChatId,
    scope: &Scope,
    (after, last): (i64, i64),
    limit: u32,
) -> Result<Vec<Row>> {
    let query = sqlx::query_as(
        "SELECT id, exchange, (SELECT name FROM users WHERE id = user_id) AS name, text, wants_plan,
                EXISTS (SELECT 1 FROM attached WHERE owner = 'turn:' || id) AS has_files
         FROM (SELECT *, coalesce(answers, id) AS exchange FROM turns
               WHERE chat_id = ?1 AND scope = ?2 AND NOT forgotten AND id > ?3 AND exchange > ?3 AND exchange <= ?4 ORDER BY id DESC LIMIT ?5)
         ORDER BY exchange DESC, id DESC",
    );
    Ok(query
        .bind(chat)
        .bind(scope.to_string())
        .bind(after)
        .bind(last)
        .bind(limit)
        .fetch_all(db)
        .await?)
}

impl History {
    /// It ends with `turn`.
    pub async fn up_to(db: &mut Db, turn: &Pending) -> Result<Self> {
        let (after, recap) = recap(db, turn.chat_id, &turn.scope).await?.unzip();
        let rows = rows(
            db,
            turn.chat_id,
            &turn.scope,
            (after.unwrap_or(0), turn.id),
            2 * MOST_TURNS as u32,
        )
        .await?;
        Ok(Self { recap, rows })
    }

    /// The turns that are due for the recap, oldest first, and the last exchange among them.
    pub fn overflow(&self) -> Option<(Vec<Turn>, i64)> {
        let rows = &self.rows;
        if fitting(rows, MOST_TURNS, MAX_HISTORY) == rows.len() {
            return None;
        }
        let last = rows.get(fitting(rows, MOST_TURNS / 3, MAX_HISTORY / 3))?.exchange;
        let older = rows.iter().rev().take_while(|row| row.exchange <= last);
        Some((older.skip_while(|row| row.name.is_none()).map(Row::turn).collect(), last))
    }

    pub async fn fold(
        &mut self,
        tx: &mut Tx,
        turn: &Pending,
        up_to: i64,
        recap: String,
    ) -> Result<()> {
        // Not if the conversation was started afresh meanwhile.
        let insert = sqlx::query(
            "INSERT OR REPLACE INTO recaps SELECT chat_id, scope, ?, ? FROM turns WHERE id = ? AND pending",
        );
        insert.bind(up_to).bind(&recap).bind(turn.id).execute(tx.db()).await?;
        self.rows.retain(|row| row.exchange > up_to);
        self.recap = Some(recap);
        Ok(())
    }

    /// As many as fit, oldest first, with their files.
    pub async fn turns(&self, db: &mut Db) -> Result<Vec<Turn>> {
        let (mut turns, mut files) = (Vec::new(), 0);
        for row in &self.rows[..fitting(&self.rows, MOST_TURNS, MAX_HISTORY)] {
            // A file that the model failed on, such as a picture for one without sight, must not fail every later turn.
            let was_taken = matches!(turns.last(), None | Some(Turn::Assistant(_)));
            turns.push(row.turn());
            if row.has_files && was_taken && files < MOST_FILES {
                for file in attachments::of(db, Owner::Turn(row.id)).await?.iter().rev() {
                    files += 1;
                    turns.push(match &file.text {
                        Some(text) => {
                            Turn::User(prompt!("sent_file", name = file.file_name(), text = text))
                        }
                        None => Turn::picture(&file.content),
                    });
                }
            }
        }
        Ok(turns.into_iter().rev().skip_while(|turn| matches!(turn, Turn::Assistant(_))).collect())
    }
}

/// The conversation's first line, and all of it in words for an agent. The recap stands for what does not fit.
pub async fn whole(db: &mut Db, chat: ChatId, scope: &Scope) -> Result<Option<(String, String)>> {
    let rows = rows(db, chat, scope, (0, i64::MAX), MOST_TURNS_HANDED).await?;
    let Some(opening) = rows.iter().rev().find_map(|row| row.text.trim().lines().next()) else {
        return Ok(None);
    };
    let kept = &rows[..fitting(&rows, rows.len(), MAX_HANDED)];
    let recap =
        recap(db, chat, scope).await?.filter(|_| kept.len() < rows.len()).map(|(_, recap)| recap);
    let said = |row: &Row| {
        prompt!(
            "said_by",
            name = row.name.as_deref().unwrap_or("planner"),
            text = clip::middle(&row.text, MAX_HANDED)
        )
    };
    let turns: Vec<_> = kept.iter().rev().map(said).collect();
    Ok(Some((opening.to_owned(), prompt!("handoff", recap = recap, turns = turns))))
}
