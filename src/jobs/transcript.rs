//! What happened in a run, in order, stored while it goes on.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sqlx::types::Json;

use crate::ids::RunId;
use crate::mask::Mask;
use crate::store::{Db, Topic, Tx};

pub const MAX_BYTES: usize = 2 << 20;
/// Of a tool call's input, and of its result.
pub const MAX_RESULT: usize = 4 * 1024;
/// What an entry counts for beyond its text.
const OVERHEAD: usize = 32;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, sqlx::Type, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
#[sqlx(rename_all = "lowercase")]
#[schema(as = EntryKind)]
pub enum Kind {
    Agent,
    Thought,
    Tool,
    Result,
    /// A program's, on either stream.
    Output,
    Setup,
    Question,
    Person,
    /// From nodgate itself.
    Notice,
}

impl Kind {
    /// Neighbours of such a kind are pieces of one text.
    pub fn is_streamed(self) -> bool {
        matches!(self, Self::Agent | Self::Thought | Self::Output | Self::Setup)
    }
}

#[derive(Debug, Serialize, Deserialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Entry {
    pub kind: Kind,
    pub text: String,
}

/// Entries on their way to the database.
#[derive(Default)]
pub struct Recorder {
    waiting: Vec<Entry>,
    size: usize,
}

impl Recorder {
    pub fn add(&mut self, kind: Kind, text: &str) {
        let is_piece =
            kind.is_streamed() && self.waiting.last().is_some_and(|last| last.kind == kind);
        let room = MAX_BYTES.checked_sub(self.size);
        self.size += text.len() + if is_piece { 0 } else { OVERHEAD };
        let Some(room) = room else { return };
        let text = &text[..text.floor_char_boundary(room)];
        match self.waiting.last_mut().filter(|_| is_piece) {
            Some(last) => last.text += text,
            None => self.waiting.push(Entry { kind, text: text.to_owned() }),
        }
        if self.size > MAX_BYTES {
            self.waiting.push(Entry { kind: Kind::Notice, text: prompt!("transcript_full") });
        }
    }

    /// Until `is_last`, it keeps back what may be the first half of a secret.
    pub fn take(&mut self, mask: &Mask, is_last: bool) -> Vec<Entry> {
        let mut ready = std::mem::take(&mut self.waiting);
        ready.iter_mut().for_each(|entry| mask.apply(&mut entry.text));
        if let Some(last) = ready.last_mut().filter(|last| !is_last && last.kind.is_streamed()) {
            let text = last.text.split_off(last.text.len() - mask.unfinished(&last.text));
            self.waiting.push(Entry { kind: last.kind, text });
        }
        ready.retain(|entry| !entry.text.is_empty());
        ready
    }
}

pub async fn append(tx: &mut Tx, run: RunId, entries: &[Entry]) -> Result<()> {
    tx.wake(Topic::Transcripts);
    if !entries.is_empty() {
        let insert = sqlx::query(
            "INSERT INTO entries (run_id, kind, text) SELECT ?, value ->> 'kind', value ->> 'text' FROM json_each(?)",
        );
        insert.bind(run).bind(Json(entries)).execute(tx.db()).await?;
    }
    Ok(())
}

/// The entries after the one numbered `after`, with pieces joined, and the number of the last.
pub async fn read(db: &mut Db, run: RunId, after: i64) -> Result<(Vec<Entry>, i64)> {
    let query = sqlx::query_as::<_, (i64, Kind, String)>(
        "SELECT id, kind, text FROM entries WHERE run_id = ? AND id > ? ORDER BY id",
    );
    let (mut entries, mut last) = (Vec::<Entry>::new(), after);
    for (id, kind, text) in query.bind(run).bind(after).fetch_all(db).await? {
        match entries.last_mut().filter(|before| before.kind == kind && kind.is_streamed()) {
            Some(before) => before.text += &text,
            None => entries.push(Entry { kind, text }),
        }
        last = id;
    }
    Ok((entries, last))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_secret_is_masked_however_it_is_cut(size in 1..40usize) {
            let (mut mask, mut recorder, mut stored) = (Mask::default(), Recorder::default(), Vec::new());
            mask.add("run_0123run_4567".to_owned());
            for piece in "key=run_0123run_4567; run_01".as_bytes().chunks(size) {
                recorder.add(Kind::Output, str::from_utf8(piece).unwrap());
                stored.extend(recorder.take(&mask, false));
            }
            stored.extend(recorder.take(&mask, true));
            prop_assert_eq!(stored.into_iter().map(|entry| entry.text).collect::<String>(), "key=[secret]; run_01");
        }
    }
}
