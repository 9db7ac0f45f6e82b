//! One set of conversations, held on every platform.

use serde_json::{Value, json};

use crate::journey::colleague;
use crate::support::chat::{Fault, Kind};
use crate::support::{Message, Person, Reply, World, assert_has, samples};

const GROUP: i64 = -100;

macro_rules! on_every_platform {
    ($($conversation:ident),+ $(,)?) => {$(
        mod $conversation {
            on_every_platform!(@on $conversation: telegram Telegram, slack Slack, mattermost Mattermost, discord Discord);
        }
    )+};
    (@on $conversation:ident: $($name:ident $kind:ident),+) => {$(
        #[tokio::test]
        async fn $name() {
            super::$conversation(super::World::on(&[super::Kind::$kind]).await).await;
        }
    )+};
}

on_every_platform!(
    a_plan_in_a_group_runs_in_its_thread_to_a_merge,
    a_job_has_a_thread_and_a_reply_is_a_note,
    only_those_who_may_can_press_and_the_first_wins,
    an_agents_question_is_asked_in_its_jobs_thread,
    a_command_is_not_held_up_by_an_answer_that_is_streaming,
    a_long_answer_arrives_whole_and_a_very_long_one_as_a_file,
    text_is_shown_as_typed_and_notifies_nobody,
    a_chat_that_must_wait_or_refuses_holds_up_no_other,
    a_restart_loses_nothing_and_repeats_nothing,
    a_silent_connection_is_replaced_and_caught_up_on,
    attachments_reach_the_planner_and_follow_the_task,
    an_admin_admits_a_newcomer_with_a_button,
    commands_are_registered_and_mistakes_are_private,
    doctor_names_what_the_set_up_lacks,
);

/// The threads that `person` can see the bot's messages in. Telegram quotes instead.
fn threads(world: &World, person: &Person) -> Option<Vec<Option<i64>>> {
    let mut threads: Vec<_> = person
        .heard()
        .iter()
        .filter(|message| message.only_for.is_none())
        .map(|message| message.thread)
        .collect();
    threads.dedup();
    (world.chat.kind != Kind::Telegram).then_some(threads)
}

fn mentions_only(message: &Message, person: &Person) -> bool {
    message.mentions == [person.id.to_string()] || message.mentions == [person.name.clone()]
}

async fn a_plan_in_a_group_runs_in_its_thread_to_a_merge(world: World) {
    world.model.script(colleague);
    let ana = world.user("ana", "operator").await.in_group(GROUP, None);
    ana.says("Lunch, anyone?");
    let question = ana.says("@nod_bot We need an answer.");
    ana.replies(&ana.hears("2. Explain it").await, "Only the first, please.");
    ana.presses(&ana.hears("Run this task?").await, "Run plan").await;

    let card = ana.gets_button("Approve").await;
    assert_has(&card.text, &["#1 Set the answer", "1 file, +1 −1", "3 tests passed", "into main?"]);
    assert!(mentions_only(&ana.hears("ready for your approval").await, &ana));
    ana.presses(&card, "Diff").await;
    assert_eq!(ana.hears("answer +1 −1").await.code_blocks, ["@@ -1 +1 @@\n-0\n+42"]);
    assert_has(&ana.gets_file().await.document(), &["diff --git a/answer b/answer"]);

    ana.replies(&card, "@nod_bot note #1 Keep it short.");
    ana.hears("Noted for #1").await;
    ana.rejects(&card, "Make it 43.").await;
    let again = ana
        .finds("a new approval", |it| {
            it.button("Approve").is_some() && it.text.contains("reworked twice")
        })
        .await;
    ana.is_refused(&card, "Approve", "ana already rejected this.").await;
    ana.presses(&again, "Approve").await;
    assert!(ana.sees_edit(&card, "Approved by ana · Merged").await.buttons.is_empty());
    assert_eq!(world.git("show main:answer"), "43");
    assert!(threads(&world, &ana).is_none_or(|threads| threads == [Some(question.id)]));
    assert!(world.model.prompts().iter().all(|prompt| !prompt.has("Lunch")));
}

async fn a_job_has_a_thread_and_a_reply_is_a_note(world: World) {
    world.agents("grep -q 'use 7' && echo 7 > answer").await;
    let ana = world.user("ana", "operator").await.in_group(GROUP, None);
    ana.says("/dispatch Set it");
    let card = ana.gets_button("Retry").await;
    // A reply to a reply.
    ana.replies(&ana.hears("has stopped").await, "Just use 7");
    ana.hears("Noted for #1").await;
    ana.presses(&card, "Retry").await;
    ana.hears("ready for your approval").await;
    assert_eq!(
        (world.git("show nodgate/1:answer").as_str(), world.model.prompts().len()),
        ("7", 0)
    );
    assert!(threads(&world, &ana).is_none_or(|threads| threads == [None, Some(card.id)]));

    world.chat.delete(&ana.gets_button("Approve").await);
    world.approve(1, "done").await;
    ana.hears("Merged as").await;
}

async fn only_those_who_may_can_press_and_the_first_wins(world: World) {
    world.agents("echo 1 > answer").await;
    let mut people = Vec::new();
    for (name, role) in
        [("ana", "operator"), ("ben", "operator"), ("vic", "viewer"), ("rem", "operator")]
    {
        people.push(world.user(name, role).await.in_group(GROUP, None));
    }
    let [ana, ben, vic, rem] = &people[..] else { unreachable!() };
    world.run("user remove rem").await;
    ana.says("/dispatch Set it");
    let card = ana.gets_button("Approve").await;

    let eve = world.chat.person("eve").in_group(GROUP, None);
    for (person, expected) in
        [(vic, "needs the operator role"), (rem, "not paired"), (&eve, "not paired")]
    {
        person.is_refused(&card, "Approve", expected).await;
    }
    assert!(
        ben.heard()
            .iter()
            .all(|message| !message.text.contains("role") && !message.text.contains("paired"))
    );
    assert_eq!(world.json("job 1").await["status"], "waiting");

    tokio::join!(
        ana.presses(&card, "Approve"),
        ben.presses(&card, "Approve"),
        ana.presses(&card, "Approve")
    );
    ben.sees_edit(&card, "Merged as").await;
    ben.is_refused(&card, "Reject", "already approved this.").await;
    assert_eq!(
        (
            world.json("audit decision.approve").await.as_array().unwrap().len(),
            world.git("rev-list --count main").as_str()
        ),
        (1, "2")
    );
}

async fn a_command_is_not_held_up_by_an_answer_that_is_streaming(world: World) {
    world.agents("echo 1 > answer").await;
    world.model.script(|_| Reply::says("First this, **then** that.").held());
    let ana = world.user("ana", "operator").await;
    world.dispatch("'Set it'", "waiting").await;

    ana.says("What now?");
    let draft = ana.hears("First").await;
    assert!(!draft.text.contains("that"), "{draft:?}");
    world.chat.until_called(&["typing", "sendChatAction", "reactions.add"]).await;
    ana.asks("/approve #1", "You approved #1").await;
    world.model.release();
    let answer = ana.sees_edit(&draft, "that.").await;
    assert_eq!(
        (answer.text.as_str(), &answer.bold[..]),
        ("First this, then that.", &["then".to_owned()][..])
    );
}

async fn a_long_answer_arrives_whole_and_a_very_long_one_as_a_file(world: World) {
    let answer = format!(
        "{}\n\n```rust\n{}```\n\nThe end.",
        "Words 😀 and m\\*re. ".repeat(330),
        "let crab = '🦀';\n".repeat(380)
    );
    world.model.script(move |prompt| {
        Reply::says(&if prompt.step() == 0 { answer.clone() } else { answer.repeat(3) })
    });
    let ana = world.user("ana", "operator").await;

    ana.asks("Tell me everything", "Words").await;
    world.chat.fail_next_send(ana.chat, Fault::RateLimit(1));
    ana.hears("The end.").await;
    let (text, code): (String, String) =
        ana.heard().iter().map(|part| (part.text.clone(), part.code_blocks.concat())).unzip();
    assert_eq!(
        (
            text.matches('😀').count(),
            text.matches("m*re.").count(),
            code.matches("let crab = '🦀';").count()
        ),
        (330, 330, 380)
    );

    ana.says("And more");
    assert_eq!(ana.gets_file().await.document().matches('🦀').count(), 3 * 380);
}

async fn text_is_shown_as_typed_and_notifies_nobody(world: World) {
    let title = "<b>x</b> @everyone <!channel> _a_ [b](c) <@7> &amp;";
    world.agents(&format!("echo '``` {title}'; exit 1")).await;
    let ana = world.user("ana", "operator").await.in_group(GROUP, None);
    ana.says(&format!("@nod_bot dispatch {title}"));
    let card = ana.gets_button("Retry").await;
    assert_has(&card.text, &[&format!("#1 {title}\n"), &format!("``` {title}")]);
    assert_eq!((card.mentions.len(), card.code_blocks.len()), (0, 1));
}

async fn a_chat_that_must_wait_or_refuses_holds_up_no_other(world: World) {
    let (ana, ben, cem) = (
        world.user("ana", "operator").await,
        world.user("ben", "operator").await,
        world.user("cem", "operator").await,
    );
    for (person, fault) in
        [(&ana, Fault::RateLimit(900)), (&ben, Fault::Refuse), (&cem, Fault::RateLimit(2))]
    {
        world.chat.fail_next_send(person.chat, fault);
        person.says("@nod_bot jobs");
        person.says("@nod_bot status");
    }
    assert!(cem.hears("no jobs yet").await.id < cem.hears("nothing is running").await.id);
    ben.hears("nothing is running").await;
    assert!(
        ana.heard().iter().chain(&ben.heard()).all(|message| !message.text.contains("no jobs yet"))
    );
    assert!(ana.heard().iter().all(|message| !message.text.contains("nothing is running")));
    assert_has(&world.run("doctor").await, &["set aside in the last week: 1 to"]);
}

async fn a_restart_loses_nothing_and_repeats_nothing(mut world: World) {
    world.agents("echo 1 > answer").await;
    let ana = world.user("ana", "operator").await.in_group(GROUP, None);
    world.chat.deliver(&ana.says("@nod_bot dispatch Once"));
    let card = ana.gets_button("Approve").await;
    ana.hears("ready for your approval").await;

    world.kill().await;
    ana.says("@nod_bot jobs");
    ana.replies(&card, "Typed while it was down");
    world.start().await;
    ana.hears("recent jobs").await;
    ana.hears("Noted for #1").await;
    ana.presses(&card, "Approve").await;
    ana.sees_edit(&card, "Merged as").await;
    assert_eq!(world.json("jobs").await.as_array().unwrap().len(), 1);
}

async fn a_silent_connection_is_replaced_and_caught_up_on(world: World) {
    let ana = world.user("ana", "operator").await;
    world.chat.until("a poll that waits", |board| board.outgoing.is_empty().then_some(())).await;
    world.chat.go_silent();
    ana.asks("@nod_bot status", "nothing is running").await;
}

async fn attachments_reach_the_planner_and_follow_the_task(world: World) {
    world.model.script(|prompt| match prompt.has("propose_plan") {
        true => Reply::calls(
            "propose_plan",
            json!({"tasks": [{"title": "Match it", "brief": "As shown."}]}),
        ),
        false => Reply::says("Looks right.\nVERDICT: PASS"),
    });
    world.agent("engineer", "cat > brief; cp /attachments/*.png /pictures/after.png; ln -s /attachments/*.png /pictures/link.png; echo x > /pictures/no.png").await;
    let ana = world.user("ana", "operator").await;
    let (notes, pdf) = (
        "\u{feff}Notes in UTF-16".encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(),
        samples::pdf("Words in a PDF"),
    );
    ana.attaches(
        "Like this",
        &[("../shot one.png", samples::PNG), ("notes.txt", &notes), ("spec.pdf", &pdf)],
    );
    ana.presses(&ana.gets_button("Run plan").await, "Run plan").await;

    assert_eq!(ana.gets_file().await.file.unwrap(), samples::PNG);
    ana.hears("ready for your approval").await;
    assert_eq!(ana.heard().iter().filter(|message| message.file.is_some()).count(), 1);
    assert_has(
        &world.git("show nodgate/1:brief"),
        &["Notes in UTF-16", "Words in a PDF", "/attachments/1-.._shot_one.png"],
    );
    let pictures = |content: &Value| {
        content
            .as_array()
            .unwrap()
            .iter()
            .filter(|block| block["source"]["media_type"] == "image/png")
            .count()
    };
    let [planner, reviewer] = &world.model.prompts()[..] else { panic!("two calls") };
    assert!(planner.has("Notes in UTF-16") && planner.has("Words in a PDF"));
    assert_eq!(
        [planner, reviewer].map(|prompt| pictures(&prompt.body["messages"][0]["content"])),
        [1, 2]
    );

    ana.attaches("@nod_bot dispatch And this", &[("broken.pdf", b"%PDF-1.4 and no more")]);
    assert_has(
        world.expect_new(2, "blocked").await["reason"].as_str().unwrap(),
        &["broken.pdf cannot be read", "damaged"],
    );
    world.run("retry 2").await;
    assert!(!world.settled(2).await.to_string().contains("broken.pdf"));
}

async fn an_admin_admits_a_newcomer_with_a_button(world: World) {
    let (root, ana) = (
        world.user("root", "admin").await,
        world.user("ana", "operator").await.in_group(GROUP, None),
    );
    // She has the name of someone who exists, and must not become them.
    let newcomer = world.chat.person("Root").in_group(GROUP, None);
    newcomer.asks("@nod_bot hello", "asked the admins").await;
    let (in_group, in_private) =
        (ana.gets_button("Admit as operator").await, root.gets_button("Admit as operator").await);
    ana.is_refused(&in_group, "Admit as operator", "needs the admin role").await;
    newcomer.is_refused(&in_group, "Admit as operator", "not paired").await;

    root.presses(&in_private, "Admit as operator").await;
    ana.sees_edit(&in_group, "root admitted them as an operator").await;
    newcomer.asks("/dispatch Something", "shop · Root-2").await;
}

async fn commands_are_registered_and_mistakes_are_private(world: World) {
    let (ana, ben) = (
        world.user("ana", "operator").await.in_group(GROUP, None),
        world.chat.person("ben").in_group(GROUP, None),
    );
    let registered = match world.chat.kind {
        Kind::Slack => channels::slack::MANIFEST.to_owned(),
        _ => world
            .chat
            .until_called(&["setMyCommands", "PUT commands", "POST commands"])
            .await
            .to_string(),
    };
    assert_has(&registered, &["plan", "approve"]);

    let prefix = if world.chat.kind == Kind::Telegram { "/" } else { "/nod " };
    ana.asks("/aprove 1", &format!("Did you mean {prefix}approve?")).await;
    assert_eq!(ben.heard().len(), usize::from(world.chat.kind == Kind::Telegram));
    ana.asks("/help", &format!("{prefix}reject N REASON")).await;
    ana.asks("/language 日本語", "日本語").await;
    assert!(ana.asks("@nod_bot status", "shop").await.text.contains("ありません"));
    ana.in_group(ana.id, None).asks("/status", "nothing is running").await;
}

async fn doctor_names_what_the_set_up_lacks(mut world: World) {
    assert!(!world.run("doctor").await.contains("warn"));
    world.chat.change(|board| board.is_misconfigured = true);
    let (status, variable, expected) = match world.chat.kind {
        Kind::Telegram => (0, "TELEGRAM_BOT_TOKEN", &["privacy mode"][..]),
        Kind::Slack => (1, "SLACK_APP_TOKEN", &["lacks the scopes files:write"][..]),
        Kind::Mattermost => (0, "MATTERMOST_TOKEN", &["may not manage slash commands"][..]),
        Kind::Discord => (
            1,
            "DISCORD_TOKEN",
            &["Message Content intent", "Create Public Threads", "permissions=309237763072"][..],
        ),
    };
    let (exit, report, _) = world.attempt("doctor").await;
    assert_has(&report, expected);
    assert_eq!(exit, status);

    world.home.env.push((variable, "1:wrong".into()));
    let (exit, report, _) = world.attempt("doctor").await;
    assert!(exit == 1 && report.contains(variable), "{report}");
}

async fn an_agents_question_is_asked_in_its_jobs_thread(world: World) {
    crate::steering::with_acp_engineer(&world, "colour").await;
    let ana = world.user("ana", "operator").await.in_group(GROUP, None);
    ana.says("/dispatch Paint it");
    let (card, question) = (ana.hears("#1 Paint it").await, ana.gets_button("Teal").await);
    assert!(
        question.thread.is_some() || question.params.to_string().contains(&card.id.to_string())
    );
    assert_eq!(question.mentions.len(), 1);
    ana.presses(&question, "Teal").await;
    ana.sees_edit(&question, "ana answered: Teal").await;
    world.expect(1, "waiting").await;
    assert_has(&world.git("show nodgate/1:heard"), &[r#""c":"Teal""#]);
}
