//! Telegram's own ways, and conversations that are the same on every platform.

use serde_json::json;

use crate::support::chat::telegram::{error, upgrade};
use crate::support::{Reply, World, assert_has};

const GROUP: i64 = -1_000_000_000_100;

#[tokio::test]
async fn a_group_topic_gets_its_own_answers_and_cards() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.model.script(|prompt| Reply::says(&format!("Heard {} turns.", prompt.step() + 1)));
    let ana = world.user("ana", "operator").await.in_group(GROUP, Some(7));

    ana.says("Lunch, anyone?");
    ana.says("/status@other_bot");
    let answer = ana.asks("@nod_bot stop using Redis", "Heard 1 turns").await;
    assert_eq!(answer.params["message_thread_id"], 7);
    ana.replies(&answer, "And Kafka.");
    ana.hears("Heard 2 turns").await;
    ana.in_group(GROUP, Some(8)).asks("@nod_bot hello", "Heard 1 turns").await;
    assert!(world.model.prompts().iter().all(|prompt| !prompt.has("Lunch")));
    assert_eq!(ana.heard().len(), 3);

    let title = "<b>x</b> @everyone <!channel> _a_ [b](c)";
    let card = ana.asks(&format!("/dispatch@nod_bot {title}"), title).await;
    let entities = card.params["entities"].as_array().unwrap();
    assert!(
        entities.contains(&json!({"type": "code", "offset": 12, "length": 9}))
            && card.params["parse_mode"].is_null(),
        "{card:?}"
    );
    let call = ana.hears("ana #1 is ready").await;
    assert_eq!(
        (&call.params["message_thread_id"], &call.params["entities"][0]["url"]),
        (&json!(7), &json!(format!("tg://user?id={}", ana.id)))
    );

    // The reason needs no mention, and nobody else's message is taken for it.
    let ben = world.user("ben", "operator").await.in_group(GROUP, Some(7));
    ana.presses(&ana.gets_button("Reject").await, "Reject").await;
    ben.says("Looks fine to me");
    ana.asks("Too terse", "You rejected #1").await;
    world.expect(1, "waiting").await;
    assert_has(
        world.runs_by(1, "engineer").await[1]["brief"].as_str().unwrap(),
        &["ana rejected the change", "Too terse"],
    );
}

#[tokio::test]
async fn two_people_press_at_once_and_every_copy_updates() {
    let world = World::with_engineer("echo 1 > answer").await;
    let (ana, ben) = (world.user("ana", "operator").await, world.user("ben", "operator").await);
    ben.asks("/use SHOP", "now about shop").await;
    ana.says("/dispatch Set it");
    let (hers, his) = (ana.gets_button("Approve").await, ben.gets_button("Approve").await);

    let told = tokio::join!(
        ana.presses(&hers, "Approve"),
        ben.presses(&his, "Approve"),
        ana.presses(&hers, "Reject")
    );
    assert_eq!(
        told,
        (String::new(), "ana already approved this.".into(), "ana already approved this.".into())
    );
    ben.sees_edit(&his, "Approved by ana · Merged").await;
    assert_eq!(world.git("rev-list --count main"), "2");
}

#[tokio::test]
async fn a_command_does_not_wait_behind_a_slow_model_and_talk_stays_in_order() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.model.script(|prompt| Reply::says(&format!("Answer{}", prompt.step() + 1)).held());
    let ana = world.user("ana", "operator").await;
    world.dispatch("'Set it'", "waiting").await;

    ana.says("First question");
    ana.says("Second question");
    world.model.until_asked(1).await;
    ana.asks("/Approve #1", "You approved #1").await;
    world.expect(1, "done").await;
    world.model.release();
    assert!(ana.hears("Answer1").await.id < ana.hears("Answer2").await.id);
    assert!(world.model.prompts()[1].last().contains("Second question"));

    ana.asks("/new", "new conversation").await;
    ana.asks("Third question", "Answer1").await;
}

#[tokio::test]
async fn fifty_chats_are_with_the_model_at_once() {
    let world = World::new().await;
    world.model.script(|_| Reply::says("marzipan").held());
    let mut crowd = Vec::new();
    for number in 0..50 {
        crowd.push(world.user(&format!("user{number}"), "operator").await);
    }
    crowd.iter().for_each(|person| drop(person.says("What next?")));
    world.model.until_asked(50).await;
    world.model.release();
    for person in crowd {
        person.hears("marzipan").await;
    }
}

#[tokio::test]
async fn every_command_gets_a_reply() {
    let world = World::with_engineer("echo 1 > answer").await;
    world.dispatch("'Set it'", "waiting").await;
    let exchanges = [
        ("/aprove 1", "Did you mean /approve?"),
        ("/approve", "Write that as /approve N."),
        ("/approve 9", "There is no job #9"),
        ("/retry 1", "nothing to retry"),
        ("/use shoe", "Choose from: shop"),
        ("/run", "No plan is waiting"),
        ("/help", "/reject N REASON"),
        ("/status", "#1 Set it · waiting for approval"),
        ("/jobs", "shop: recent jobs"),
        ("/job #1", "into main?"),
        ("/inbox", "into main?"),
        ("/diff 1", "#1 at"),
        ("/usage", "$0.00 of its monthly budget of $100.00"),
        ("/plan a login page", "ok"),
        ("/cancel 1", "#1 is cancelled"),
        ("/cancel 1", "it is cancelled"),
    ];
    // Each has a chat of its own, so that none waits for another's rate limit.
    for (number, (typed, expected)) in exchanges.into_iter().enumerate() {
        world.user(&format!("user{number}"), "operator").await.asks(typed, expected).await;
    }
    let ana = world.user("ana", "operator").await;
    ana.attaches("Fix this", &[("song.mp3", b"\xff\xfb\x90\0")]);
    ana.hears("song.mp3 cannot be read. I can read PNG").await;
}

#[tokio::test]
async fn polling_recovers_and_reports_a_rival_once() {
    let world = World::new().await;
    let ana = world.user("ana", "operator").await;
    let conflict = error(
        409,
        "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running",
    );
    for fault in [json!("<html>502 Bad Gateway</html>"), conflict.clone(), conflict] {
        world.chat.change(|board| board.poll_faults.push(fault));
    }
    ana.asks("/status", "nothing is running").await;
    let log = world.read("log");
    assert_eq!(
        (
            log.matches("another program is polling").count(),
            log.matches("bot-token-marker").count()
        ),
        (1, 0),
        "{log}"
    );
}

#[tokio::test]
async fn a_card_outlives_its_deletion_and_its_groups_upgrade() {
    let world = World::with_engineer("echo 1 > answer").await;
    let ana = world.user("ana", "operator").await.in_group(-100, None);
    ana.says("/dispatch Set it");
    ana.hears("is ready").await;

    upgrade(&world.chat, &ana.draft(""), GROUP);
    let ana = ana.in_group(GROUP, None);
    world.chat.delete(&ana.gets_button("Approve").await);
    world.approve(1, "done").await;
    ana.hears("Merged as").await;
}

#[tokio::test]
async fn a_plans_tasks_start_from_those_they_follow() {
    let world = World::with_engineer("echo $(($(cat answer) + 1)) > answer").await;
    let task = |title, after: &[u8]| json!({"title": title, "brief": "Add one. ".repeat(200), "after": after});
    let (wrong, right) = (
        json!({"tasks": [task("One", &[0])]}),
        json!({"tasks": [task("One", &[]), task("Two", &[0]), task("Three", &[1])]}),
    );
    world.model.script(move |prompt| {
        Reply::calls(
            "propose_plan",
            if prompt.has("in a circle") { right.clone() } else { wrong.clone() },
        )
    });
    let ana = world.user("ana", "operator").await;
    let plan = ana.asks("Count to three", "2. Two (after 1)").await;
    ana.presses(&plan, "Details").await;
    ana.hears(&"Add one. ".repeat(199)).await;
    ana.asks("/run", "#1 One").await;

    world.expect(1, "waiting").await;
    assert_eq!(world.json("job 2").await["doing"], "Starts after #1");
    world.approve(1, "done").await;
    world.expect(2, "waiting").await;
    assert_eq!(world.git("show nodgate/2:answer"), "2");
    world.run("cancel 2").await;
    assert_has(
        world.expect(3, "blocked").await["reason"].as_str().unwrap(),
        &["#2", "was cancelled"],
    );
}
