//! The service's end of a live run: its reports, its orders and its connections.

use std::future::{pending, poll_fn};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures_util::future::BoxFuture;
use hyper::server::conn::http1;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncReadExt, BufReader};
use tokio::process::Child;
use tokio::sync::{mpsc, watch};
use tokio::task::JoinSet;
use tokio_util::compat::FuturesAsyncReadCompatExt;

use super::link::{self, Stream};
use super::protocol::{
    Ending, Finished, Live, MAX_CHANGED_BYTES, MAX_CHANGED_FILES, MOST_PICTURES, Order, Report, Run,
};
use crate::attachments::read::{MAX_PICTURE, picture_type};
use crate::clip::{self, Ends};
use crate::egress::{Egress, Host, Proxy};
use crate::repo::Change;
use crate::text::Text;

/// How long a stopped run has to hand over its work.
const GRACE: Duration = Duration::from_secs(60);
/// The same, for one that is past a limit.
const SHORT_GRACE: Duration = Duration::from_secs(5);

/// A runner that some isolation has started. Dropping it ends all that runs in there.
pub struct Started {
    pub child: Child,
    /// Ends if the run passes a limit that the kernel does not hold it to.
    pub excess: BoxFuture<'static, Text>,
    /// Turns what it said as it died into a cause and a fix.
    pub diagnose: fn(&str) -> Option<anyhow::Error>,
    pub _guard: Option<Box<dyn Send>>,
}

#[derive(Default)]
pub struct Outcome {
    pub finished: Finished,
    pub changes: Vec<Change>,
    /// By name.
    pub pictures: Vec<(String, Vec<u8>)>,
}

pub enum Happening {
    Live(Live),
    Refused(Host),
    Ended(Box<Outcome>),
}

/// Dropping it kills the run.
pub struct Running {
    live: mpsc::Receiver<Live>,
    refused: mpsc::Receiver<Host>,
    orders: mpsc::UnboundedSender<Order>,
    allowed: watch::Sender<Vec<Host>>,
    task: JoinSet<Result<Outcome>>,
}

impl Running {
    pub(super) fn new(
        started: Started,
        run: Run,
        egress: Arc<Egress>,
        hosts: Vec<Host>,
        gateway: Option<axum::Router>,
    ) -> Self {
        let ((tell_live, live), (tell_refused, refused)) = (mpsc::channel(64), mpsc::channel(16));
        let ((orders, ordered), allowed) = (mpsc::unbounded_channel(), watch::Sender::new(hosts));
        let proxy = Arc::new(Proxy { egress, allowed: allowed.subscribe(), refused: tell_refused });
        let mut task = JoinSet::new();
        task.spawn(supervise(started, run, Outlets { proxy, gateway }, ordered, tell_live));
        Self { live, refused, orders, allowed, task }
    }

    /// Safe to cancel. Nothing comes after [`Happening::Ended`] or an error.
    pub async fn next(&mut self) -> Result<Happening> {
        tokio::select! {
            biased;
            Some(host) = self.refused.recv() => Ok(Happening::Refused(host)),
            live = self.live.recv() => Ok(match live {
                Some(live) => Happening::Live(live),
                None => Happening::Ended(self.task.join_next().await.context("the run has ended")???.into()),
            }),
        }
    }

    pub fn tell(&self, order: Order) {
        let _ = self.orders.send(order);
    }

    pub fn allow(&self, hosts: &[Host]) {
        self.allowed.send_modify(|allowed| {
            allowed.retain(|host| !hosts.contains(host));
            allowed.extend_from_slice(hosts);
        });
    }

    /// For a run that nobody follows. It is stopped after `patience`.
    pub async fn finish(mut self, patience: Duration) -> Result<Finished> {
        let mut deadline =
            std::pin::pin!(futures_util::FutureExt::fuse(tokio::time::sleep(patience)));
        loop {
            tokio::select! {
                happening = self.next() => if let Happening::Ended(outcome) = happening? {
                    return Ok(outcome.finished);
                },
                () = &mut deadline => self.tell(Order::Stop),
            }
        }
    }
}

#[derive(Clone)]
struct Outlets {
    proxy: Arc<Proxy>,
    gateway: Option<axum::Router>,
}

impl Outlets {
    async fn serve(self, mut stream: Stream, control: mpsc::Sender<Stream>) -> Result<()> {
        match (stream.read_u8().await?, self.gateway) {
            (link::CONTROL, _) => drop(control.try_send(stream)),
            (link::TO_PROXY, _) => self.proxy.serve(stream).await?,
            (link::TO_GATEWAY, Some(gateway)) => {
                http1::Builder::new()
                    .serve_connection(TokioIo::new(stream), TowerToHyperService::new(gateway))
                    .await?
            }
            _ => {}
        }
        Ok(())
    }
}

async fn supervise(
    mut started: Started,
    run: Run,
    outlets: Outlets,
    mut orders: mpsc::UnboundedReceiver<Order>,
    live: mpsc::Sender<Live>,
) -> Result<Outcome> {
    let child = &mut started.child;
    let pipes = child.stdout.take().zip(child.stdin.take()).zip(child.stderr.take());
    let ((stdout, stdin), mut stderr) = pipes.context("the pipes were asked for")?;
    let (found_control, mut control) = mpsc::channel(1);
    let mut said = Ends::new(4096);
    let connections = async {
        let (mut link, mut streams) =
            (link::connect(stdout, stdin, yamux::Mode::Server), JoinSet::new());
        let accept = async {
            while let Some(Ok(stream)) = poll_fn(|context| link.poll_next_inbound(context)).await {
                streams.spawn(outlets.clone().serve(stream.compat(), found_control.clone()));
                while streams.try_join_next().is_some() {}
            }
        };
        let mut listen = std::pin::pin!(futures_util::FutureExt::fuse(crate::process::collect(
            &mut stderr,
            &mut said
        )));
        tokio::select! {
            () = accept => {}
            never = async { listen.as_mut().await; pending().await } => never,
        }
        if !futures_util::future::FusedFuture::is_terminated(&*listen) {
            let _ = tokio::time::timeout(SHORT_GRACE, listen).await;
        }
    };

    let mut excess = None;
    let (writer_found, writer) = tokio::sync::oneshot::channel();
    let (pass_on, mut passed_on) = mpsc::unbounded_channel();
    let reports = async {
        let Some(stream) = control.recv().await else { return pending().await };
        let (reader, writer) = tokio::io::split(stream);
        let _ = writer_found.send(writer);
        match read_reports(reader, &live).await {
            Ok(None) => pending().await,
            read => read.map(Option::unwrap_or_default),
        }
    };
    let writing = async {
        let mut writer = writer.await?;
        link::send(&mut writer, &run, &[]).await?;
        while let Some(order) = passed_on.recv().await {
            link::send(&mut writer, &order, &[]).await?;
        }
        anyhow::Ok(())
    };
    // Apart from the writing, so that a runner that reads nothing cannot put off its end.
    let deciding = async {
        let grace = loop {
            tokio::select! {
                Some(order) = orders.recv() => match order {
                    Order::Stop => break GRACE,
                    order => drop(pass_on.send(order)),
                },
                text = &mut started.excess => {
                    excess = Some(text);
                    break SHORT_GRACE;
                }
            }
        };
        let _ = pass_on.send(Order::Stop);
        tokio::time::sleep(grace).await;
    };
    let outcome = tokio::select! {
        read = reports => Some(read.map_err(|error| refusal!(Unavailable, "run-garbled", cause = clip::line(&error.to_string(), 200)))?),
        () = deciding => Some(Outcome::default()),
        () = connections => None,
        never = async { let _ = writing.await; pending().await } => never,
    };
    match (outcome, excess) {
        (outcome, Some(text)) => {
            let mut outcome = outcome.unwrap_or_default();
            outcome.finished.ending = Ending::Failed(text);
            Ok(outcome)
        }
        (Some(outcome), None) => Ok(outcome),
        (None, None) => {
            let said = clip::line(&clip::tail(&said.into_text(), 400), 400);
            Err((started.diagnose)(&said)
                .unwrap_or_else(|| refusal!(Unavailable, "run-vanished", said = said)))
        }
    }
}

/// `None` if the runner went away without a last word.
async fn read_reports(
    reader: impl AsyncRead + Unpin,
    live: &mpsc::Sender<Live>,
) -> Result<Option<Outcome>> {
    let (mut reader, mut outcome, mut total) = (BufReader::new(reader), Outcome::default(), 0usize);
    while let Some(report) = link::receive(&mut reader).await? {
        let mut content = async |size| {
            let mut content = vec![0; size];
            reader.read_exact(&mut content).await.map(|_| content)
        };
        match report {
            Report::Live(news) => drop(live.send(news).await),
            Report::Changed { path, mode, size, is_large } => {
                total = total.saturating_add(size).saturating_add(path.len());
                ensure!(
                    total <= MAX_CHANGED_BYTES && outcome.changes.len() < MAX_CHANGED_FILES,
                    "too many changes"
                );
                outcome.changes.push(Change {
                    path,
                    mode,
                    content: content(size).await?,
                    is_large,
                });
            }
            Report::Picture { name, size } => {
                ensure!(
                    size <= MAX_PICTURE && outcome.pictures.len() < MOST_PICTURES,
                    "too many pictures"
                );
                let content = content(size).await?;
                outcome.pictures.extend(picture_type(&content).map(|_| (name, content)));
            }
            Report::Finished(finished) => return Ok(Some(Outcome { finished, ..outcome })),
        }
    }
    Ok(None)
}
