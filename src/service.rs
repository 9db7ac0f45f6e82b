//! Starts and stops the whole service.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use axum::serve::ListenerExt;
use channels::Channel;
use rustix::process::{Resource, getrlimit, setrlimit};
use tokio::net::{TcpListener, TcpSocket, UnixListener};
use tokio::task::JoinSet;

use crate::app::App;
use crate::budget::Bank;
use crate::config::Config;
use crate::data_dir::Lock;
use crate::gateway::{self, Gateway};
use crate::runner::{Sandbox, Scratch};
use crate::store::Store;
use crate::store::checkpoint::Signer;
use crate::{admin, conversation, housekeeping, orchestrator, reminders};

/// How long model calls in flight get to end. After that their holds are charged in full.
const LAST_CALLS: Duration = Duration::from_secs(5);
const MOST_FILES: u64 = 1 << 16;

/// The database, with the lock that makes this process its only user.
pub struct Storage {
    pub store: Store,
    signer: Signer,
    _lock: Lock,
}

impl Storage {
    /// `None` while a service has it.
    pub async fn open(config: &Config) -> Result<Option<Self>> {
        let Some(lock) = config.data.lock()? else { return Ok(None) };
        let store = Store::open(&config.data.database()).await?;
        Ok(Some(Self { signer: Signer::open(&config.data, &store).await?, store, _lock: lock }))
    }

    pub async fn close(self) {
        if let Err(error) = self.signer.sign(&self.store).await {
            tracing::error!("the audit log was not signed: {error:#}");
        }
        self.store.close().await;
    }
}

pub struct Service {
    pub app: Arc<App>,
    storage: Storage,
    workers: JoinSet<()>,
    bank: JoinSet<()>,
}

impl Service {
    /// Every socket is listening by the time that `/healthz` answers.
    pub async fn start(mut config: Config, mut channels: Vec<Arc<dyn Channel>>) -> Result<Self> {
        let data = config.data.clone();
        let storage = Storage::open(&config).await?.with_context(|| {
            format!(
                "another nodgate is already using {}. Stop it, or set another data_dir.",
                data.root().display()
            )
        })?;
        let store = storage.store.clone();
        let (admin_port, gateway_port) =
            (bind(config.admin, "admin", &config)?, bind(config.gateway, "gateway", &config)?);
        (config.admin, config.gateway) = (admin_port.local_addr()?, gateway_port.local_addr()?);
        let tls = config
            .tls
            .as_ref()
            .map(|(certificate, key)| admin::load_tls(certificate, key))
            .transpose()?;
        let control_socket = bind_socket(&data.control_socket())?;
        Scratch::clear(&data);
        allow_more_files();

        let (bank, teller) = Bank::open(store.clone()).await?;
        let gateway = Arc::new(Gateway::new(store.clone(), bank.clone()));
        let app = Arc::new(App {
            sandbox: Sandbox::new(&config)?,
            config,
            store: store.clone(),
            bank,
            throttle: Default::default(),
            gateway,
        });
        let web_chat = Arc::new(admin::WebChat::new(store.clone()));
        channels.push(web_chat.clone());
        for platform in &app.config.platforms {
            match platform.channel() {
                Ok(channel) => channels.push(channel),
                Err(error) => tracing::warn!("{} is off: {error:#}", platform.name()),
            }
        }

        let (mut workers, mut bank) = (JoinSet::new(), JoinSet::new());
        bank.spawn(teller);
        workers.spawn(reminders::run(store.clone()));
        workers.spawn(storage.signer.clone().keep_signed(store));
        workers.spawn(housekeeping::run(app.clone()));
        workers.spawn(orchestrator::run(app.clone()));
        workers.spawn({
            let app = app.clone();
            async move { app.sandbox.keep_trying().await }
        });
        conversation::spawn(&app, &channels, &mut workers);
        let (pages, control) = admin::routers(&app, web_chat, &channels);
        workers.spawn(gateway::listener::serve(gateway_port, app.gateway.clone()));
        workers.spawn(until_fault(axum::serve(control_socket, control)));
        let pages = pages.into_make_service_with_connect_info::<SocketAddr>();
        match tls {
            Some(tls) => workers.spawn(until_fault(axum::serve(
                admin::TlsListener::new(admin_port, tls)
                    .tap_io(|stream| no_delay(stream.get_mut().0)),
                pages,
            ))),
            None => workers.spawn(until_fault(axum::serve(admin_port.tap_io(no_delay), pages))),
        };
        Ok(Self { app, storage, workers, bank })
    }

    /// Runs end here, and their stages start again with the next service.
    pub async fn stop(mut self) {
        self.workers.shutdown().await;
        let _ = tokio::time::timeout(LAST_CALLS, self.app.bank.drain()).await;
        self.bank.shutdown().await;
        let _ = std::fs::remove_file(self.app.config.data.control_socket());
        self.storage.close().await;
    }
}

fn bind(address: SocketAddr, section: &str, config: &Config) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true).and(socket.bind(address))?;
        // The usual queue of 128 drops part of a burst, which then waits a second to try again.
        socket.listen(4096)
    };
    listen().map_err(|error| {
        let cause = match error.kind() {
            ErrorKind::AddrInUse => "another program is using that port. Stop it, or".to_owned(),
            _ => format!("{error}. To use another address,"),
        };
        anyhow!(
            "cannot listen on {address}: {cause} set `listen` under [{section}] in {}.",
            config.path.display()
        )
    })
}

fn bind_socket(path: &Path) -> Result<UnixListener> {
    // We hold the folder's lock, so a socket file is a leftover.
    let _ = std::fs::remove_file(path);
    UnixListener::bind(path).with_context(|| {
        format!("cannot create {}. A socket's path may have 107 bytes; if it is longer, set a shorter data_dir", path.display())
    })
}

/// A call in flight has two sockets, and the usual soft limit is 1,024.
fn allow_more_files() {
    let mut limit = getrlimit(Resource::Nofile);
    limit.current =
        limit.current.map(|soft| soft.max(limit.maximum.unwrap_or(u64::MAX).min(MOST_FILES)));
    let _ = setrlimit(Resource::Nofile, limit);
}

fn no_delay(stream: &mut tokio::net::TcpStream) {
    let _ = stream.set_nodelay(true);
}

async fn until_fault(serving: impl IntoFuture<Output = std::io::Result<()>>) {
    if let Err(error) = serving.await {
        tracing::error!("a listener stopped: {error}");
    }
}
