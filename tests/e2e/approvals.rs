//! One person and one approval across platforms, and stages that ask for more than one press.

use crate::support::chat::{Kind, Post};
use crate::support::{World, assert_has};

const ALL: [Kind; 4] = [Kind::Telegram, Kind::Slack, Kind::Mattermost, Kind::Discord];

async fn with_rule(rule: &str) -> World {
    let world = World::with_engineer("echo 1 > answer").await;
    world.template("t", &format!("{{name: a}}, {{name: b, gate: human-approve, deliver: merge, gate_config: {{{rule}}}}}")).await;
    world.run("project set shop --template t").await;
    world
}

#[tokio::test]
async fn one_person_on_four_platforms_decides_once() {
    let mut world = World::on(&ALL).await;
    world.agents("echo 1 > answer").await;
    let mut accounts = vec![world.user("ana", "operator").await];
    for chat in &world.chats[1..] {
        let offer = accounts[0].asks("/pair", "To pair another account").await.text;
        let account = chat.person("anna");
        account
            .asks(
                &format!(
                    "@nod_bot pair {}",
                    &offer.split_once("pair ").unwrap().1.split_once("pair ").unwrap().1[..14]
                ),
                "paired as ana",
            )
            .await;
        accounts.push(account);
    }
    for account in &accounts {
        account.asks("/use shop", "now about shop").await;
    }
    world.dispatch("'Set it'", "waiting").await;
    let cards = futures_util::future::join_all(
        accounts.iter().map(|account| account.gets_button("Approve")),
    )
    .await;
    assert_has(&world.run("inbox").await, &["job:1"]);

    accounts[2].presses(&cards[2], "Approve").await;
    for (account, card) in accounts.iter().zip(&cards) {
        account.sees_edit(card, "Approved by ana · Merged").await;
        account.is_refused(card, "Approve", "ana already approved this.").await;
    }
    assert_has(&world.run("audit decision.approve").await, &["ana", "mattermost"]);

    world.stop().await;
    world.home.env.extend([
        ("SLACK_BOT_TOKEN", "wrong".into()),
        ("MATTERMOST_TOKEN", String::new()),
        ("DISCORD_TOKEN", "wrong".into()),
    ]);
    world.launch().await;
    accounts[0].asks("/jobs", "#1 Set it").await;
    for cause in ["Slack refused the bot token", "mattermost is off", "Discord refused the token"] {
        world.logs(cause).await;
    }
    assert!(!world.read("log").contains("token-marker"));
}

#[tokio::test]
async fn two_named_people_other_than_the_requester_must_approve() {
    let world = with_rule("approvals: 2, approvers: [ana, Ben, '@cem'], not_requester: true").await;
    let (ana, ben, root) = (
        world.user("ana", "operator").await,
        world.user("ben", "operator").await,
        world.user("root", "admin").await,
    );
    ana.asks("/dispatch Set it", "needs 2 approvals").await;
    let cem = world.user("cem", "operator").await;

    let group = |person: &crate::support::Person| person.in_group(-100, None);
    group(&ana).says("/dispatch Set it");
    let card = group(&ana).gets_button("Approve").await;
    assert_has(&card.text, &["0 of 2 approvals", "ana cannot approve"]);
    assert_eq!(
        group(&ana).hears("ready for your approval").await.mentions,
        [ben.id.to_string(), cem.id.to_string()]
    );
    group(&ana).is_refused(&card, "Approve", "someone else must approve").await;
    group(&root).is_refused(&card, "Approve", "Only these people").await;
    ana.asks("/inbox", "Nothing waits for you").await;

    // Those who are named get the card without following the project.
    ben.presses(&ben.gets_button("Approve").await, "Approve").await;
    group(&ben).is_refused(&card, "Approve", "approved this already").await;
    group(&ben).sees_edit(&card, "1 of 2 approvals · Approved by ben").await;
    assert_eq!(world.json("job 1").await["status"], "waiting");
    cem.asks("/inbox", "One decision waits").await;
    cem.asks("/approve 1", "You approved #1").await;
    group(&ana).sees_edit(&card, "Approved by ben, cem · Merged").await;
}

#[tokio::test]
async fn an_approval_stops_counting_when_its_giver_is_removed() {
    let world = with_rule("approvals: 2").await;
    let (ana, ben) = (world.user("ana", "operator").await, world.user("ben", "operator").await);
    world.dispatch("x", "waiting").await;
    ana.asks("/approve 1", "You approved").await;
    world.run("user remove ana").await;
    world.approve(1, "waiting").await;
    ben.asks("/approve 1", "You approved").await;
    world.expect(1, "done").await;
}

#[tokio::test]
async fn an_approval_that_waits_reminds_once_then_escalates_and_never_approves_itself() {
    let mut world = with_rule("remind_after_s: 2, escalate_after_s: 5").await;
    let (ana, root) = (world.user("ana", "operator").await, world.user("root", "admin").await);
    ana.says("/dispatch Set it");
    ana.hears("still waiting for your approval").await;
    world.crash_and_restart().await;
    root.hears("has waited a long time").await;
    root.gets_button("Approve").await;
    assert_eq!(world.json("audit decision.remind").await.as_array().unwrap().len(), 1);
    assert_eq!(world.json("job 1").await["status"], "waiting");
    assert!(ana.heard().iter().all(|message| !message.text.contains("Admins")));
}

#[tokio::test]
async fn a_reason_goes_to_the_job_whose_question_it_answers() {
    let world = World::with_engineer("echo 1 > answer").await;
    let ana = world.user("ana", "operator").await;
    for job in 1..=2 {
        world.dispatch("x", "waiting").await;
        ana.asks(&format!("/reject {job}"), "Why are you rejecting").await;
    }
    ana.replies(&ana.hears("rejecting #1").await, "For the first");
    ana.hears("You rejected #1").await;
    ana.asks("For the second", "You rejected #2").await;
}

#[tokio::test]
async fn an_approval_typed_before_the_question_does_not_count() {
    let world = with_rule("approvals: 1").await;
    let ana = world.user("ana", "operator").await;
    world.dispatch("x", "waiting").await;
    world.chat.deliver(&Post { is_late: true, ..ana.draft("/approve 1") });
    ana.hears("does not count").await;
    world.expect(1, "waiting").await;
}

#[tokio::test]
async fn colleagues_are_called_when_the_requester_may_not_approve_and_no_group_sees_it() {
    let world = with_rule("not_requester: true").await;
    let (ana, ben) = (world.user("ana", "operator").await, world.user("ben", "operator").await);
    ana.says("/dispatch Set it");
    ben.hears("ready for your approval").await;
    ben.presses(&ben.gets_button("Approve").await, "Approve").await;
    world.expect(1, "done").await;
}
