//! A job's card.

use anyhow::Result;
use channels::{Block, Button, Span, Target, Tone};

use super::Card;
use crate::clip;
use crate::conversation::buttons::{Action, fingerprint};
use crate::decisions::{self, Choice, Decision};
use crate::egress::Host;
use crate::ids::{JobId, Subject};
use crate::jobs::{self, Job};
use crate::projects;
use crate::store::Db;
use crate::text::Text;
use crate::workflow::{FailureKind, Status, Step};

const STOP_OUTPUT: usize = 900;
const REWORK_OUTPUT: usize = 400;
const MAX_HOST: usize = 50;

pub async fn write(db: &mut Db, id: JobId, card: &mut Card) -> Result<()> {
    // One snapshot, or buttons could be those of a newer commit than the text describes.
    let mut snapshot = sqlx::Connection::begin(db).await?;
    let job = jobs::get(&mut snapshot, id).await?;
    let asking = decisions::latest(&mut snapshot, Subject::Job(id), None)
        .await?
        .filter(|decision| decision.is_open() && !decision.is_agents());
    let mut refused = job.facts.refused.clone();
    if !refused.is_empty() {
        let project = projects::get(&mut snapshot, &job.project).await?;
        refused.retain(|host| !project.environment.allows(host));
    }
    let approver = decisions::approver(&mut snapshot, Subject::Job(id)).await?;
    let mut others = Vec::new();
    if matches!(&job.progress.step, Step::Blocked { resume, .. } if **resume == Step::Work)
        && asking.as_ref().is_some_and(|it| it.options.contains(&Choice::Retry))
    {
        others = jobs::runs::other_agents(&mut snapshot, id).await?;
    }
    snapshot.commit().await?;
    let (status, diff) = (job.status(), job.facts.diff);

    card.heading(&text!("card-job", job = &id, title = &job.title));
    card.block(Block::Line(vec![Span::plain(trail(&job))]));
    let reworks =
        (job.progress.reworks > 0).then(|| text!("card-reworks", count = job.progress.reworks));
    let cost = text!("card-cost", cost = &job.cost, cap = &job.cap);
    card.line(
        [text!("card-origin", project = &job.project, name = &job.requester_name)]
            .into_iter()
            .chain(reworks)
            .chain([cost]),
    );
    let size = (diff.files > 0).then(|| {
        text!("card-diff", files = diff.files, added = diff.added, removed = diff.removed)
    });
    card.line(size.into_iter().chain(job.checks()));

    job.warnings().into_iter().for_each(|warning| card.line([warning]));
    card.line(job.fixing());
    let doing = asking.as_ref().map_or_else(|| job.doing(), |decision| decision.question.clone());
    if status == Status::Blocked {
        card.line([doing.clone()]);
    }
    let mut is_clipped = false;
    if let Some(output) = job.output() {
        let room = if status == Status::Running { REWORK_OUTPUT } else { STOP_OUTPUT };
        is_clipped = output.trim_end().len() > room;
        let is_prose = job.progress.fixing.as_ref().is_some_and(|(_, failure)| {
            failure.output == output
                && (failure.kind == FailureKind::Review || failure.kind.is_persons())
        });
        // Prose has its point at the start, a program's output at the end.
        card.block(if is_prose {
            Block::Quote(vec![Span::plain(clip::head(output, room))])
        } else {
            Block::code(clip::tail(output, room))
        });
    }
    if status != Status::Blocked {
        let approved =
            approver.filter(|_| job.progress.fixing.is_none() && status != Status::Cancelled);
        card.line(
            approved.map(|name| text!("card-approved", name = name)).into_iter().chain([doing]),
        );
    }

    if let Some(pull) = &job.pull {
        let name = text!("pull-number", number = pull.number).plain(card.voice);
        let target = crate::http::web_url(&pull.url).ok().map(|url| Target::Link(url.into()));
        let mut line = vec![Span { target, ..Span::plain(name) }];
        if let Some(note) = &pull.note {
            line.extend([vec![Span::plain(" · ")], note.spans(card.voice)].concat());
        }
        card.block(Block::Line(line));
    }
    if !refused.is_empty() {
        let hosts = refused.iter().map(Host::to_string).collect::<Vec<_>>().join(", ");
        card.line([text!("card-refused", hosts = hosts)]);
    }
    // An address in a private network is more than a press should open.
    let has_button = |host: &Host| host.is_name() && card.capabilities.buttons;
    let (pressed, typed): (Vec<_>, Vec<_>) = refused.into_iter().partition(has_button);
    card.line(
        typed.first().map(|host| text!("card-how-to-allow", project = &job.project, host = host)),
    );

    match &asking {
        Some(decision) => {
            card.line(who_approves(decision, &job));
            card.offer(decision);
            for agent in others.iter().filter(|_| card.capabilities.buttons) {
                let label = text!("retry-with", agent = agent).plain(card.voice);
                card.message.buttons.push(Button {
                    id: Action::HandTo(fingerprint(agent)).id(&decision.handle),
                    label,
                    tone: Tone::Plain,
                });
            }
        }
        None if !status.has_ended() => card.button(Action::Stop, &job.handle),
        None => {}
    }
    if diff.files > 0 && asking.is_some() {
        card.button(Action::Diff, &job.handle);
    }
    if diff.files > 0 && asking.is_some() && !card.capabilities.buttons {
        card.line([text!("typed-choice", choice = "diff", job = &id)]);
    }
    if is_clipped {
        card.button(Action::Output, &job.handle);
    }
    for host in pressed {
        // The end of a name says whose it is.
        let name = host.to_string();
        let shown = name.get(name.len().saturating_sub(MAX_HOST)..).unwrap_or(&name);
        let label =
            text!("allow-host", host = format!("{}{shown}", if shown == name { "" } else { "…" }))
                .plain(card.voice);
        card.message.buttons.push(Button {
            id: Action::Host(fingerprint(&host)).id(&job.handle),
            label,
            tone: Tone::Plain,
        });
    }
    Ok(())
}

/// Nothing where any one operator will do.
fn who_approves(decision: &Decision, job: &Job) -> Vec<Text> {
    let rule = &decision.rule;
    let parts = [
        (rule.needed > 1)
            .then(|| text!("card-approvals", given = decision.votes.len(), needed = rule.needed)),
        (!decision.votes.is_empty())
            .then(|| text!("card-approved", name = decisions::names(&decision.votes))),
        (!rule.approvers.is_empty())
            .then(|| text!("card-approvers", names = rule.approvers.join(", "))),
        rule.not_requester.then(|| text!("card-not-requester", name = &job.requester_name)),
    ];
    parts.into_iter().flatten().collect()
}

/// `✅ implement → ⏳ review → ▫️ merge`
fn trail(job: &Job) -> String {
    let mark = |index: usize| match (index.cmp(&job.progress.stage), job.status()) {
        (_, Status::Done) | (std::cmp::Ordering::Less, _) => "✅",
        (std::cmp::Ordering::Greater, _) | (_, Status::Queued) => "▫️",
        (_, Status::Running | Status::Waiting) => "⏳",
        (_, Status::Blocked) if job.paused_until().is_some() => "⏸️",
        (_, Status::Blocked) => "⛔",
        (_, Status::Cancelled) => "✖️",
    };
    let stages = job
        .template
        .stages
        .iter()
        .enumerate()
        .map(|(index, stage)| format!("{} {}", mark(index), stage.name));
    stages.collect::<Vec<_>>().join(" → ")
}
