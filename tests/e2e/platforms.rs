//! What only Slack or Mattermost has.

use serde_json::json;

use crate::support::chat::{Kind, mattermost, slack};
use crate::support::{World, assert_has, http};

#[tokio::test]
async fn slack_answers_a_command_where_the_bot_is_no_member() {
    let world = World::on(&[Kind::Slack]).await;
    let ana = world.user("ana", "operator").await.in_group(slack::CLOSED_GROUP, None);
    let eve = world.chat.person("eve").in_group(slack::CLOSED_GROUP, None);
    assert_eq!(eve.asks("/status", "not paired").await.only_for, Some(eve.id));
    ana.asks("/status", "Add me to this channel").await;
    assert!(eve.heard().iter().all(|message| !message.text.contains("shop")));
}

#[tokio::test]
async fn a_slash_command_whose_answer_is_refused_says_so() {
    let world = World::on(&[Kind::Mattermost, Kind::Discord]).await;
    for (chat, name) in world.chats.iter().zip(["ana", "ben"]) {
        let person = world.user_on(chat, name, "operator").await.in_group(-100, None);
        chat.fail_next_send(-100, crate::support::chat::Fault::Refuse);
        assert_eq!(
            person.asks("/status", "Add me to this channel").await.only_for,
            Some(person.id)
        );
    }
}

#[tokio::test]
async fn mattermost_without_a_callback_address_spells_out_what_to_type() {
    let mut world = World::on(&[Kind::Mattermost]).await;
    world.agents("grep -q Bigger && echo 2 > answer || echo 1 > answer").await;
    let ana = world.user("ana", "admin").await.in_group(-100, None);
    world.write(
        ".config/nodgate/config.toml",
        &world.read(".config/nodgate/config.toml").replace(mattermost::CALLBACK_LINE, ""),
    );
    world.crash_and_restart().await;

    ana.says("@nod_bot dispatch Set it");
    let card = ana.hears("into main?").await;
    assert_has(&card.text, &["@nod_bot approve 1", "@nod_bot reject 1", "@nod_bot diff 1"]);
    assert!(card.buttons.is_empty());
    ana.replies(&card, "@nod_bot reject 1");
    ana.replies(&ana.hears("Why are you rejecting").await, "Bigger");
    ana.finds("a new approval", |card| {
        card.text.contains("reworked once") && card.text.contains("into main?")
    })
    .await;
    ana.asks("@nod_bot approve 1", "You approved").await;
    ana.sees_edit(&card, "Merged as").await;
    assert_eq!(world.git("show main:answer"), "2");

    world.chat.person("ben").in_group(-100, None).says("@nod_bot hello");
    ana.hears("@nod_bot admit 1 viewer").await;
    ana.asks("@nod_bot admit 1 viewer", "Welcome, ben").await;
}

#[tokio::test]
async fn mattermost_callbacks_that_are_not_genuine_are_refused() {
    let world = World::on(&[Kind::Mattermost]).await;
    world.agents("echo 1 > answer").await;
    let ana = world.user("ana", "operator").await;
    ana.says("/dispatch Set it");
    let card = ana.gets_button("Approve").await;
    let sealed = card.button("Diff").unwrap()["integration"]["context"]["sealed"].as_str().unwrap();

    let call =
        |name: &str| http().post(world.url("admin", &format!("/channels/mattermost/{name}")));
    let from_ana = |context: &str, chat| {
        json!({"user_id": mattermost::id(ana.id), "channel_id": mattermost::id(chat), "post_id": mattermost::id(card.id), "trigger_id": "1",
               "context": {"sealed": context}, "state": context, "submission": {"reason": "x"}})
    };
    let command = [
        ("token", "guess"),
        ("text", "approve 1"),
        ("trigger_id", "2"),
        ("user_name", "ana"),
        ("user_id", &mattermost::id(ana.id)),
        ("channel_id", "c"),
    ];
    for forged in [
        call("press").json(&from_ana(&sealed.replace(".diff", ".approve"), ana.chat)),
        call("press").json(&from_ana(sealed, -5)),
        call("dialog").json(&from_ana(sealed, ana.chat)),
        call("command").form(&command),
    ] {
        assert_eq!(forged.send().await.unwrap().status(), 403);
    }
    assert_eq!(call("press").json(&from_ana(sealed, ana.chat)).send().await.unwrap().status(), 200);
    assert_eq!(world.json("job 1").await["status"], "waiting");
}
