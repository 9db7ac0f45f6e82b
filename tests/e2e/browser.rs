//! The web chat, in Chromium. Set `NODGATE_SCREENSHOTS` to a folder to keep pictures of it.

use std::process::Stdio;

use fantoccini::elements::Element;
use fantoccini::key::Key;
use fantoccini::{Client, ClientBuilder, Locator};
use hyper_util::client::legacy::connect::HttpConnector;
use rustix::process::{Pid, Signal};
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

use crate::journey::colleague;
use crate::support::{Reply, World, assert_has, until};

struct Browser {
    page: Client,
    driver: Child,
}

impl Browser {
    async fn open(world: &World) -> Self {
        let mut command = Command::new("chromedriver");
        command
            .arg("--port=0")
            .env("TMPDIR", world.path(""))
            .stdout(Stdio::piped())
            .process_group(0);
        let mut driver = command.spawn().expect("chromedriver, which `make test` installs");
        let mut lines = BufReader::new(driver.stdout.as_mut().unwrap()).lines();
        let port = loop {
            if let Some((_, port)) =
                lines.next_line().await.unwrap().unwrap().split_once("successfully on port ")
            {
                break port.trim_end_matches('.').to_owned();
            }
        };
        let flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --window-size=900,900";
        let as_root = rustix::process::geteuid().is_root().then_some("--no-sandbox");
        let wanted = json!({"goog:chromeOptions": {"args": flags.split_whitespace().chain(as_root).collect::<Vec<_>>()}});
        let mut builder = ClientBuilder::new(HttpConnector::new());
        let page = builder
            .capabilities(wanted.as_object().unwrap().clone())
            .connect(&format!("http://127.0.0.1:{port}"))
            .await
            .unwrap();
        page.goto(world.started["link"].as_str().unwrap()).await.unwrap();
        Self { page, driver }
    }

    async fn find(&self, xpath: &str) -> Element {
        let waiting = self.page.wait().at_most(std::time::Duration::from_secs(90));
        waiting
            .for_element(Locator::XPath(xpath))
            .await
            .unwrap_or_else(|error| panic!("{xpath}: {error}"))
    }

    async fn types(&self, text: &str) {
        let input = self.find("//textarea").await;
        until("an empty box", async || {
            input.prop("value").await.unwrap().unwrap_or_default().is_empty()
        })
        .await;
        input.send_keys(&format!("{text}{}", Key::Enter)).await.unwrap();
    }

    async fn sees(&self, text: &str) -> Element {
        self.find(&format!("//article[@class='bot'][contains(., '{text}')]")).await
    }

    /// A card is replaced whole when it changes, so a click may meet one that has just gone.
    async fn presses(&self, card: &str, label: &str) {
        let button = format!("//article[contains(., '{card}')]//button[. = '{label}']");
        until(label, async || self.find(&button).await.click().await.is_ok()).await;
    }

    async fn photograph(&self, name: &str) {
        if let Some(folder) = std::env::var_os("NODGATE_SCREENSHOTS") {
            std::fs::write(
                std::path::Path::new(&folder).join(name),
                self.page.screenshot().await.unwrap(),
            )
            .unwrap();
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let group = Pid::from_raw(self.driver.id().unwrap().cast_signed()).unwrap();
        let _ = rustix::process::kill_process_group(group, Signal::KILL);
    }
}

#[tokio::test]
async fn from_the_web_chat_to_a_merged_change() {
    let mut world = World::new().await;
    world.model.script(colleague);
    let browser = Browser::open(&world).await;
    browser.photograph("empty.png").await;

    browser.types("We need an answer.").await;
    browser.sees("2. Explain it").await;
    browser.types("Only the first, please.").await;
    browser.presses("Run this task?", "Run plan").await;
    browser.presses("3 tests passed", "Diff").await;
    let patch =
        browser.find("//a[contains(., '.patch')]").await.attr("href").await.unwrap().unwrap();
    let fetched = browser
        .page
        .execute("return fetch(arguments[0]).then((answer) => answer.text())", vec![patch.into()])
        .await
        .unwrap();
    assert_has(fetched.as_str().unwrap(), &["+42"]);
    browser.photograph("approval.png").await;

    // The open page finds its way back by itself.
    world.listen_on(world.url("admin", "").trim_start_matches("http://"));
    world.crash_and_restart().await;
    browser.presses("into main?", "Reject").await;
    browser.sees("Why are you rejecting #1?").await;
    browser.types("Make it 43.").await;
    browser.presses("reworked twice", "Approve").await;
    browser.sees("Merged as").await;
    assert_eq!(world.git("show main:answer"), "43");

    world.model.script(|_| Reply::says("**Bold** <img src=x onerror=alert(1)> [link](javascript:alert(1))\n\n```\n<script>\n```"));
    browser.types("<i>Hello</i>").await;
    browser.sees("Bold").await;
    browser.page.set_window_size(390, 800).await.unwrap();
    browser.page.refresh().await.unwrap();
    assert_has(
        &browser.sees("Bold").await.html(true).await.unwrap(),
        &["<strong>Bold</strong> &lt;img src=x", "<code>&lt;script&gt;</code>"],
    );
    assert!(
        browser
            .page
            .find_all(Locator::Css("article img, article i, article a[href^=java]"))
            .await
            .unwrap()
            .is_empty()
    );
    browser.photograph("phone.png").await;

    browser.find("//button[. = 'Sign out']").await.click().await.unwrap();
    browser.find("//p[contains(., 'To sign in')]").await;
    browser.photograph("signed-out.png").await;
}
