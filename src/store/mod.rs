//! The database: one writer, a few readers, and wake-ups for workers.
//!
//! State, audit entry and outbox rows commit in one [`Tx`]. Never hold one across network I/O.

pub mod audit;
pub mod checkpoint;
pub mod search;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use sqlx::migrate::MigrateError;
use sqlx::pool::PoolConnection;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions};
use sqlx::{Sqlite, SqliteConnection, SqlitePool, Transaction};
use tokio::sync::watch;

pub type Db = SqliteConnection;

const READERS: u32 = 4;
static MIGRATIONS: sqlx::migrate::Migrator = sqlx::migrate!();

/// What a commit may have made work for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Inbox,
    Attachments,
    Planner,
    Reminders,
    Outbox,
    Jobs,
    JobChanged,
    JobEnded,
    Pulls,
    /// A note, an answer or an allowed host, for a run that is under way.
    Steering,
    Transcripts,
    /// Anything that decides where a model call goes or what it may cost.
    Catalog,
    Audit,
    WebChat,
}

const TOPICS: usize = Topic::WebChat as usize + 1;

#[derive(Clone)]
pub struct Store {
    writer: SqlitePool,
    readers: SqlitePool,
    signals: Arc<[watch::Sender<u64>; TOPICS]>,
}

impl Store {
    /// Opens or creates the database, and brings its schema up to date.
    pub async fn open(path: &Path) -> Result<Self> {
        let options = SqliteConnectOptions::new().filename(path).create_if_missing(true);
        let writer = pool(1, options.journal_mode(SqliteJournalMode::Wal));
        match MIGRATIONS.run(&writer).await {
            Err(MigrateError::VersionMissing(_) | MigrateError::VersionMismatch(_)) => bail!(
                "{} was written by another release of nodgate. Run that release or a newer one.",
                path.display()
            ),
            migrated => migrated.with_context(|| format!("cannot open {}", path.display()))?,
        }
        Ok(Self { writer, ..Self::read_only(path) })
    }

    /// For looking on while a service may be running.
    pub fn read_only(path: &Path) -> Self {
        let readers = pool(READERS, SqliteConnectOptions::new().filename(path).read_only(true));
        let signals = Arc::new(std::array::from_fn(|_| watch::Sender::new(0)));
        Self { writer: readers.clone(), readers, signals }
    }

    /// Fails if SQLite finds the file damaged, or its schema is not this release's.
    pub async fn check(&self) -> Result<()> {
        let mut db = self.read().await?;
        let said: String = sqlx::query_scalar("PRAGMA quick_check(1)").fetch_one(&mut *db).await?;
        ensure!(said == "ok", "it is damaged ({said}). Restore it from a backup.");
        let applied: Vec<Vec<u8>> =
            sqlx::query_scalar("SELECT checksum FROM _sqlx_migrations ORDER BY version")
                .fetch_all(&mut *db)
                .await?;
        let is_ours = applied.iter().eq(MIGRATIONS.iter().map(|migration| &*migration.checksum));
        ensure!(
            is_ours,
            "it is from another release of nodgate. `nodgate serve` brings an older one up to date."
        );
        Ok(())
    }

    pub async fn read(&self) -> Result<PoolConnection<Sqlite>> {
        Ok(self.readers.acquire().await?)
    }

    /// A transaction that survives a power cut once committed.
    pub async fn write(&self) -> Result<Tx> {
        self.begin("PRAGMA synchronous = FULL; BEGIN IMMEDIATE").await
    }

    /// A transaction that survives the process being killed. For money and bookkeeping.
    pub async fn write_quickly(&self) -> Result<Tx> {
        self.begin("PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE").await
    }

    /// Runs `change` in a [`Store::write`], and commits if it succeeds.
    pub async fn change<T>(&self, change: impl AsyncFnOnce(&mut Tx) -> Result<T>) -> Result<T> {
        let mut tx = self.write().await?;
        let value = change(&mut tx).await?;
        tx.commit().await?;
        Ok(value)
    }

    async fn begin(&self, statement: &'static str) -> Result<Tx> {
        let inner = self.writer.begin_with(statement).await?;
        Ok(Tx { inner, signals: self.signals.clone(), woken: [false; TOPICS] })
    }

    pub fn wakeups(&self, topic: Topic) -> Wakeups {
        Wakeups(self.signals[topic as usize].subscribe())
    }

    /// For what frees a worker without changing anything that is stored.
    pub fn wake(&self, topic: Topic) {
        self.signals[topic as usize].send_modify(|revision| *revision += 1);
    }

    /// Rises with each commit that touches `topic`.
    pub fn revision(&self, topic: Topic) -> u64 {
        *self.signals[topic as usize].borrow()
    }

    pub async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}

fn pool(size: u32, options: SqliteConnectOptions) -> SqlitePool {
    let pool = SqlitePoolOptions::new().max_connections(size).test_before_acquire(false);
    let pool = pool.idle_timeout(None).max_lifetime(None).acquire_timeout(Duration::from_secs(120));
    pool.connect_lazy_with(options.statement_cache_capacity(256))
}

/// Rolls back when dropped.
pub struct Tx {
    inner: Transaction<'static, Sqlite>,
    signals: Arc<[watch::Sender<u64>; TOPICS]>,
    woken: [bool; TOPICS],
}

impl Tx {
    pub fn db(&mut self) -> &mut Db {
        &mut self.inner
    }

    /// Wakes `topic`'s workers after the commit.
    pub fn wake(&mut self, topic: Topic) {
        self.woken[topic as usize] = true;
    }

    /// Runs `part`, and undoes it alone if it fails. The outer error is the database's own.
    pub async fn attempt<T>(
        &mut self,
        part: impl AsyncFnOnce(&mut Tx) -> Result<T>,
    ) -> Result<Result<T>> {
        sqlx::query("SAVEPOINT attempt").execute(self.db()).await?;
        let outcome = part(self).await;
        let end = if outcome.is_ok() {
            "RELEASE attempt"
        } else {
            "ROLLBACK TO attempt; RELEASE attempt"
        };
        sqlx::query(end).execute(self.db()).await?;
        Ok(outcome)
    }

    pub async fn commit(self) -> Result<()> {
        // SQLite finishes a commit even if the caller is dropped meanwhile, so the wake-ups must too.
        let commit = async move {
            self.inner.commit().await?;
            for (signal, _) in self.signals.iter().zip(self.woken).filter(|(_, woken)| *woken) {
                signal.send_modify(|revision| *revision += 1);
            }
            Ok(())
        };
        tokio::spawn(commit).await?
    }
}

/// Remembers a wake-up that comes while its holder is busy.
pub struct Wakeups(watch::Receiver<u64>);

impl Wakeups {
    pub async fn next(&mut self) {
        if self.0.changed().await.is_err() {
            std::future::pending().await
        }
    }
}

#[cfg(test)]
impl Store {
    pub async fn temporary() -> (Self, crate::data_dir::DataDir, tempfile::TempDir) {
        let folder = tempfile::tempdir().unwrap();
        let data = crate::data_dir::DataDir::new(folder.path().to_owned());
        (Self::open(&data.database()).await.unwrap(), data, folder)
    }
}
