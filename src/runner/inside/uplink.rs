//! The runner's end of its pipe to the service.

use std::future::poll_fn;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::os::fd::AsFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Poll, ready};

use anyhow::{Context, Result};
use tokio::io::{AsyncWriteExt, BufReader};
use tokio::net::TcpListener;
use tokio::net::unix::pipe;
use tokio::sync::{Semaphore, mpsc, oneshot};
use tokio_util::compat::FuturesAsyncReadCompatExt;
use tokio_util::sync::CancellationToken;

use super::home::Login;
use crate::clip;
use crate::jobs::transcript::{self, Entry, Kind};
use crate::runner::link::{self, Stream};
use crate::runner::protocol::{GATEWAY, Live, Order, PROXY, Question, Report, Run};

#[derive(Clone)]
pub struct Reporter {
    reports: mpsc::UnboundedSender<(Report, Vec<u8>)>,
    transcribed: Arc<AtomicUsize>,
}

impl Reporter {
    pub fn report(&self, report: Report, content: Vec<u8>) {
        let _ = self.reports.send((report, content));
    }

    pub fn tell(&self, news: Live) {
        self.report(Report::Live(news), Vec::new());
    }

    pub fn doing(&self, what: &str) {
        self.tell(Live::Activity(clip::line(what, 400)));
    }

    /// It stops a little past what the service keeps, so that the service sees the cut.
    pub fn write(&self, kind: Kind, text: impl Into<String>) {
        let entry = Entry { kind, text: text.into() };
        if !entry.text.is_empty()
            && self.transcribed.fetch_add(entry.text.len(), Ordering::Relaxed)
                <= transcript::MAX_BYTES
        {
            self.tell(Live::Entry(entry));
        }
    }
}

pub struct Uplink {
    pub reporter: Reporter,
    pub notes: mpsc::UnboundedReceiver<String>,
    answers: mpsc::UnboundedReceiver<Option<String>>,
    pub stop: CancellationToken,
    pub login: Arc<Login>,
}

impl Uplink {
    /// From here on, the process ends as soon as the service hangs up.
    pub async fn open() -> Result<(Run, Self)> {
        let opener = Opener::start()?;
        let (reader, mut writer) = tokio::io::split(opener.open(link::CONTROL).await?);
        let streams = Arc::new(Semaphore::new(link::MOST_STREAMS));
        for (origin, purpose) in [(GATEWAY, link::TO_GATEWAY), (PROXY, link::TO_PROXY)] {
            let address: SocketAddr = origin.trim_start_matches("http://").parse()?;
            tokio::spawn(opener.clone().relay(
                TcpListener::bind(address).await?,
                purpose,
                streams.clone(),
            ));
        }
        let (reports, mut waiting) = mpsc::unbounded_channel::<(Report, Vec<u8>)>();
        tokio::spawn(async move {
            while let Some((report, content)) = waiting.recv().await {
                link::send(&mut writer, &report, &content).await?;
            }
            anyhow::Ok(())
        });

        let mut reader = BufReader::new(reader);
        let run: Run = link::receive(&mut reader).await?.context("the service sends a run")?;
        for port in &run.mirror_ports {
            // It may be listed twice.
            if let Ok(listener) = TcpListener::bind((Ipv4Addr::LOCALHOST, *port)).await {
                tokio::spawn(opener.clone().relay(listener, link::TO_PROXY, streams.clone()));
            }
        }
        let ((note, notes), (answer, answers)) =
            (mpsc::unbounded_channel(), mpsc::unbounded_channel());
        let reporter = Reporter { reports, transcribed: Arc::default() };
        let uplink = Self {
            reporter,
            notes,
            answers,
            stop: CancellationToken::new(),
            login: Arc::default(),
        };
        let (stop, login, reporter) =
            (uplink.stop.clone(), uplink.login.clone(), uplink.reporter.clone());
        tokio::spawn(async move {
            while let Ok(Some(order)) = link::receive(&mut reader).await {
                match order {
                    Order::Note(text) => {
                        let _ = note.send(text.clone());
                        reporter.write(Kind::Person, text);
                    }
                    Order::Answer(text) => drop(answer.send(text)),
                    Order::Login(files) => drop(login.put(files)),
                    Order::Stop => stop.cancel(),
                }
            }
        });
        Ok((run, uplink))
    }

    pub async fn ask(&mut self, question: Question) -> Option<String> {
        self.reporter.tell(Live::Asked(question));
        self.answers.recv().await.flatten()
    }
}

#[derive(Clone)]
struct Opener(mpsc::UnboundedSender<oneshot::Sender<yamux::Stream>>);

impl Opener {
    fn start() -> Result<Self> {
        let reader = pipe::Receiver::from_owned_fd(io::stdin().as_fd().try_clone_to_owned()?)?;
        let writer = pipe::Sender::from_owned_fd(io::stdout().as_fd().try_clone_to_owned()?)?;
        let mut connection = link::connect(reader, writer, yamux::Mode::Client);
        let (opener, mut wanted) = mpsc::unbounded_channel::<oneshot::Sender<_>>();
        let mut next = None;
        let drive = poll_fn(move |context| {
            while let Some(asker) = next.take().or_else(|| match wanted.poll_recv(context) {
                Poll::Ready(asker) => asker,
                Poll::Pending => None,
            }) {
                match connection.poll_new_outbound(context) {
                    Poll::Ready(stream) => drop(stream.map(|stream| asker.send(stream))),
                    Poll::Pending => {
                        next = Some(asker);
                        break;
                    }
                }
            }
            // The service opens no streams, so only the end comes this way.
            drop(ready!(connection.poll_next_inbound(context)));
            Poll::Ready(())
        });
        tokio::spawn(async {
            drive.await;
            std::process::exit(0)
        });
        Ok(Self(opener))
    }

    async fn open(&self, purpose: u8) -> Result<Stream> {
        let (asker, stream) = oneshot::channel();
        let _ = self.0.send(asker);
        let mut stream = stream.await?.compat();
        stream.write_u8(purpose).await?;
        Ok(stream)
    }

    async fn relay(
        self,
        listener: TcpListener,
        purpose: u8,
        streams: Arc<Semaphore>,
    ) -> Result<()> {
        loop {
            let Ok((mut client, _)) = listener.accept().await else { continue };
            let (opener, turn) = (self.clone(), streams.clone().acquire_owned().await?);
            tokio::spawn(async move {
                client.set_nodelay(true)?;
                tokio::io::copy_bidirectional_with_sizes(
                    &mut client,
                    &mut opener.open(purpose).await?,
                    1 << 16,
                    1 << 16,
                )
                .await?;
                drop(turn);
                anyhow::Ok(())
            });
        }
    }
}
