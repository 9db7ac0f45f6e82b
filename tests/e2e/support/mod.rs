pub mod agents;
pub mod chat;
pub mod forge;
pub mod model;
mod replies;
pub mod samples;
pub mod service;

use std::time::Duration;

use tokio::net::TcpListener;

pub use chat::{Chat, Message, Person};
pub use model::{Model, Prompt, Reply};
pub use service::{Home, World};

pub async fn within<T>(what: impl Fn() -> String, future: impl Future<Output = T>) -> T {
    // Only a test that is failing ever waits this long. Lower it to see failures sooner.
    let seconds = std::env::var("NODGATE_TEST_PATIENCE").map_or(90, |it| it.parse().unwrap());
    let outcome = tokio::time::timeout(Duration::from_secs(seconds), future).await;
    outcome.unwrap_or_else(|_| panic!("gave up waiting for {}", what()))
}

/// For what sends no event, such as a process ending.
pub async fn until(what: &str, holds: impl AsyncFn() -> bool) {
    let looking = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    within(|| what.to_owned(), looking).await;
}

/// A free loopback port, and its origin.
async fn listen() -> (TcpListener, String) {
    listen_at("127.0.0.1").await
}

pub async fn listen_at(address: &str) -> (TcpListener, String) {
    let listener = TcpListener::bind((address, 0)).await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    (listener, origin)
}

/// Until the test ends.
pub fn serve_on(listener: TcpListener, router: axum::Router) {
    let listener =
        axum::serve::ListenerExt::tap_io(listener, |stream| stream.set_nodelay(true).unwrap());
    tokio::spawn(
        axum::serve(listener, router.layer(axum::extract::DefaultBodyLimit::disable()))
            .into_future(),
    );
}

pub fn http() -> reqwest::Client {
    let builder = reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false);
    builder.redirect(reqwest::redirect::Policy::none()).build().unwrap()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

/// How many processes have `marker` in their command line.
pub fn processes_with(marker: &str) -> usize {
    let commands = std::fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| std::fs::read(entry.path().join("cmdline")).ok());
    commands.filter(|command| String::from_utf8_lossy(command).contains(marker)).count()
}
