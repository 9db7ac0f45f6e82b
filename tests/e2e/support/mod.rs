pub mod model;
pub mod service;
pub mod telegram;

use std::time::Duration;

use tokio::net::TcpListener;

pub use model::{Model, Prompt, Reply};
pub use service::{Home, World};
pub use telegram::{Message, Person, Telegram};

/// Only a test that is failing ever waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub async fn within<T>(what: impl Fn() -> String, future: impl Future<Output = T>) -> T {
    let outcome = tokio::time::timeout(PATIENCE, future).await;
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

/// Serves on a free loopback port until the test ends, and returns the origin.
pub async fn serve(router: axum::Router) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let router = router.layer(axum::extract::DefaultBodyLimit::disable());
    tokio::spawn(axum::serve(listener, router).into_future());
    origin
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
