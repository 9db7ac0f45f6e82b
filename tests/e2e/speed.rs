//! `make bench`: figures that the documentation quotes. Times are printed, never asserted.

use std::time::{Duration, Instant};

use futures_util::future::join_all;

use crate::support::chat::Kind;
use crate::support::{Reply, World};

const PLATFORMS: [Kind; 4] = [Kind::Telegram, Kind::Slack, Kind::Mattermost, Kind::Discord];
const PEOPLE: usize = 200;
/// One person speaks and one presses at each beat, so that everyone speaks every ten seconds.
const BEAT: Duration = Duration::from_millis(50);

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a measurement"]
async fn presses_among_200_conversations() {
    let world = World::on(&PLATFORMS).await;
    world.agents("true").await;
    world.model.script(|_| Reply::says("Here is a short answer."));
    println!("idle, on four platforms: {:.1} MB", world.resident_kb() / 1024.0);

    let mut people = Vec::new();
    for number in 0..PEOPLE {
        let chat = &world.chats[number % PLATFORMS.len()];
        people.push(world.user_on(chat, &format!("p{number}"), "operator").await);
    }
    world.template("ask", "{name: work}, {name: ask, gate: human-approve}").await;
    for _ in &people {
        world.dispatch("Work --template ask", "waiting").await;
    }
    let cards = people.iter().zip(1..).map(|(person, job)| {
        person.says(&format!("/job {job}"));
        person.gets_button("Approve")
    });
    let cards = join_all(cards).await;

    let (mut beat, mut presses) = (tokio::time::interval(BEAT), Vec::new());
    for number in 0..2 * PEOPLE {
        beat.tick().await;
        people[(number + 1) % PEOPLE].says("What does this project do?");
        // The first round only gets every conversation going.
        if let Some(number) = number.checked_sub(PEOPLE) {
            let (start, answer) =
                (Instant::now(), people[number].presses(&cards[number], "Approve"));
            presses.push(tokio::spawn(async move { (answer.await, start.elapsed()).1 }));
        }
    }
    let mut times: Vec<_> = join_all(presses).await.into_iter().map(Result::unwrap).collect();
    times.sort();
    let (median, p99) = (times[PEOPLE / 2], times[PEOPLE * 99 / 100 - 1]);
    println!("a press: p50 {median:.1?}, p99 {p99:.1?}, worst {:.1?}", times[PEOPLE - 1]);
    println!("under load: {:.1} MB", world.resident_kb() / 1024.0);
    world.expect(PEOPLE as u32, "done").await;
}
