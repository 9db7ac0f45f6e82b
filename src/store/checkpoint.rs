//! Signs the audit chain's head with a key kept outside the database.
//!
//! A chain alone shows an edit. Only a signed head shows a cut tail or a recomputed chain.

use std::io::ErrorKind;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use hmac::{Hmac, KeyInit, Mac};
use serde::{Deserialize, Serialize};
use sha2::Sha256;

use super::{Db, Store, Topic, audit};
use crate::data_dir::{self, DataDir};
use crate::{secrets, workers};

/// A burst of entries is signed once.
const SETTLE: Duration = Duration::from_millis(200);

#[derive(Serialize, Deserialize)]
struct Head {
    seq: i64,
    hash: String,
    signature: String,
}

#[derive(Debug, Serialize, utoipa::ToSchema)]
pub struct Verified {
    pub ok: bool,
    pub entries: i64,
    /// The last entry that is signed.
    pub signed: i64,
    pub problem: Option<String>,
}

/// The head, for keeping somewhere that is out of this machine's reach. It needs no key to check.
pub async fn portable(db: &mut Db) -> Result<String> {
    let (seq, hash) = audit::head(db).await?.unwrap_or_default();
    Ok(format!("checkpoint:{seq}:{hash}"))
}

#[derive(Clone)]
pub struct Signer {
    key: Vec<u8>,
    path: PathBuf,
}

impl Signer {
    /// Makes a key and signs the empty chain, unless the log has begun.
    pub async fn open(data: &DataDir, store: &Store) -> Result<Self> {
        let key_path = data.key("audit");
        if !data.audit_head().exists() && audit::head(&mut *store.read().await?).await?.is_none() {
            let signer = Self { key: secrets::random::<32>().into(), path: data.audit_head() };
            data_dir::write_private(&key_path, &signer.key)?;
            signer.write(0, String::new())?;
        }
        Self::existing(data)
    }

    pub fn existing(data: &DataDir) -> Result<Self> {
        let path = data.key("audit");
        let key = std::fs::read(&path).with_context(|| {
            format!("cannot read the audit key {}; restore it from a backup", path.display())
        })?;
        Ok(Self { key, path: data.audit_head() })
    }

    pub async fn keep_signed(self, store: Store) {
        let mut wakeups = store.wakeups(Topic::Audit);
        let mut reported = false;
        loop {
            tokio::time::sleep(SETTLE).await;
            let signed = self.sign(&store).await;
            if let (Err(error), false) = (&signed, reported) {
                tracing::error!("the audit log is not being signed: {error:#}");
            }
            reported = signed.is_err();
            wakeups.next().await;
        }
    }

    /// Refuses when the log no longer holds what was signed last: a new signature would hide that.
    pub async fn sign(&self, store: &Store) -> Result<()> {
        let mut db = store.read().await?;
        let signed = self.signed_so_far(&mut db).await?;
        if let Some((seq, hash)) = audit::head(&mut db).await?.filter(|(seq, _)| *seq > signed) {
            let signer = self.clone();
            workers::blocking(move || signer.write(seq, hash)).await?;
        }
        Ok(())
    }

    /// Checks the whole log, and returns how many entries it has and how many are signed.
    pub async fn verify(&self, db: &mut Db) -> Result<(i64, i64)> {
        // The head is read first: a running service only ever adds entries after it.
        let signed = self.signed_so_far(db).await;
        match audit::walk(db).await? {
            Ok(entries) => Ok((entries, signed?)),
            Err(seq) => bail!(
                "the chain breaks at entry {seq}, which was edited, moved, inserted or removed"
            ),
        }
    }

    /// As [`Signer::verify`], and against each [`portable`] checkpoint in `pasted`.
    pub async fn verdict(&self, db: &mut Db, pasted: Option<&str>) -> Result<Verified> {
        let text = pasted.unwrap_or_default().to_lowercase().replace(char::is_whitespace, "");
        let pattern = regex::Regex::new("checkpoint:([0-9]{1,18}):([0-9a-f]{64})")?;
        if pasted.is_some() && !pattern.is_match(&text) {
            refuse!(Invalid, "checkpoint-missing");
        }
        let checked = async {
            let counts = self.verify(db).await?;
            for found in pattern.captures_iter(&text) {
                require_entry(db, found[1].parse()?, &found[2], "posted").await?;
            }
            anyhow::Ok(counts)
        };
        let checked = checked.await;
        let (entries, signed) = checked.as_ref().copied().unwrap_or_default();
        Ok(Verified {
            ok: checked.is_ok(),
            entries,
            signed,
            problem: checked.err().map(|error| error.to_string()),
        })
    }

    async fn signed_so_far(&self, db: &mut Db) -> Result<i64> {
        let path = self.path.display();
        let stored = match std::fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                bail!("the signed head {path} is missing; restore it from a backup")
            }
            read => read?,
        };
        let genuine = |head: &Head| head.signature == self.signature(head.seq, &head.hash);
        let Some(head) = serde_json::from_slice(&stored).ok().filter(genuine) else {
            bail!("{path} was not signed with this installation's audit key");
        };
        if head.seq > 0 {
            require_entry(db, head.seq, &head.hash, "signed").await?;
        }
        Ok(head.seq)
    }

    fn write(&self, seq: i64, hash: String) -> Result<()> {
        let head = Head { signature: self.signature(seq, &hash), seq, hash };
        data_dir::write_private(&self.path, &serde_json::to_vec(&head)?)
    }

    fn signature(&self, seq: i64, hash: &str) -> String {
        let mac = Hmac::<Sha256>::new_from_slice(&self.key).expect("HMAC takes any key length");
        hex::encode(mac.chain_update(seq.to_be_bytes()).chain_update(hash).finalize().into_bytes())
    }
}

async fn require_entry(db: &mut Db, seq: i64, hash: &str, how: &str) -> Result<()> {
    match audit::hash_at(db, seq).await? {
        Some(found) if found == hash => Ok(()),
        Some(_) => bail!("entry {seq} is not the one that was {how}: the chain was rewritten"),
        None => bail!("entry {seq} was {how} but is gone: the log was cut short"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::audit::By;

    async fn add(store: &Store, action: &str) {
        let change = async |tx: &mut _| audit::record(tx, By::SERVICE, action, "x", None, ()).await;
        store.change(change).await.unwrap();
    }

    /// Signs three entries, runs `sql`, adds `more` entries and lets the service sign again.
    async fn verdict_after(sql: &'static str, more: usize) -> Result<(i64, i64), String> {
        let (store, data, _folder) = Store::temporary().await;
        let signer = Signer::open(&data, &store).await.unwrap();
        for _ in 0..3 {
            add(&store, "real").await;
        }
        signer.sign(&store).await.unwrap();
        store.change(async |tx| Ok(sqlx::query(sql).execute(tx.db()).await?)).await.unwrap();
        for _ in 0..more {
            add(&store, "later").await;
        }
        let _ = signer.sign(&store).await;
        signer.verify(&mut store.read().await.unwrap()).await.map_err(|error| error.to_string())
    }

    #[tokio::test]
    async fn every_kind_of_tampering_shows() {
        assert_eq!(verdict_after("SELECT 1", 1).await, Ok((4, 4)));
        for (sql, more, expected) in [
            ("UPDATE audit SET actor = 'eve' WHERE seq = 2", 0, "breaks at entry 2"),
            ("DELETE FROM audit WHERE seq = 2", 0, "breaks at entry 2"),
            ("UPDATE audit SET seq = 0 WHERE seq = 3", 0, "breaks at entry 3"),
            (
                "INSERT INTO audit SELECT 9, at, actor, via, action, subject, project, detail, hash FROM audit LIMIT 1",
                0,
                "breaks at entry 4",
            ),
            (
                "UPDATE audit SET seq = -seq WHERE seq > 1; UPDATE audit SET seq = 5 + seq WHERE seq < 0",
                0,
                "breaks at entry 2",
            ),
            ("UPDATE audit SET detail = CAST(x'ff' AS TEXT) WHERE seq = 1", 0, "breaks at entry 1"),
            ("DELETE FROM audit WHERE seq = 3", 0, "cut short"),
            ("DELETE FROM audit", 5, "rewritten"),
        ] {
            let error = verdict_after(sql, more).await.unwrap_err();
            assert!(error.contains(expected), "{sql}: {error}");
        }
    }
}
