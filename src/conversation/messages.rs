//! Turns a notice that is not a card into a message.

use anyhow::Result;
use channels::{Block, File, Message, Person, Span, markdown};

use super::{Line, cards};
use crate::app::App;
use crate::chats::Chat;
use crate::decisions::{self, Kind};
use crate::ids::{DecisionId, Subject};
use crate::notices::Notice;
use crate::people::accounts;
use crate::text::Text;
use crate::{jobs, plans, projects};

/// Under every platform's limit for an upload.
const MAX_FILE: usize = 9 << 20;

pub struct Writer<'a> {
    pub app: &'a App,
    pub line: &'a Line,
    pub chat: &'a Chat,
}

impl Writer<'_> {
    /// `None` when there is nothing to say any more.
    pub async fn write(&self, notice: &Notice) -> Result<Option<Message>> {
        let read = || self.app.store.read();
        Ok(Some(match notice {
            Notice::Card(_) => return Ok(None),
            Notice::Attention { decision, .. } => return self.attention(*decision).await,
            Notice::Lines(lines) => self.lines(lines),
            Notice::Answer(answer) => {
                let rendered = Message::new(markdown::parse(answer));
                // Some text, such as a lone link definition, is nothing at all as Markdown.
                if rendered.text().trim().is_empty() {
                    Message::new(vec![Block::Line(vec![Span::plain(answer)])])
                } else {
                    rendered
                }
            }
            Notice::AskReason { person, job } => Message {
                wants_reply: true,
                ..self.addressed(Some(person.clone()), &text!("ask-reason", job = job))
            },
            Notice::WholePlan(plan) => cards::plan::whole(
                &plans::get(&mut *read().await?, *plan).await?,
                self.line.channel.capabilities(),
            ),
            Notice::Output(id) => match jobs::get(&mut *read().await?, *id).await?.output() {
                Some(output) => self.file(
                    &text!("output-caption", job = id),
                    format!("job-{id}-output.txt"),
                    output.into(),
                ),
                None => self.lines(&[text!("output-gone", job = id)]),
            },
            Notice::Diff { job, base, head } => {
                let job = jobs::get(&mut *read().await?, *job).await?;
                let source = projects::get(&mut *read().await?, &job.project)
                    .await?
                    .source(&self.app.config.data);
                let range = (base.clone(), head.clone());
                let patch =
                    source.run(move |source| source.patch(&range.0, &range.1, true)).await?;
                if patch.len() > MAX_FILE {
                    refuse!(Invalid, "diff-too-large", job = &job.id, branch = job.branch);
                }
                let caption = text!("diff-caption", job = &job.id, commit = head.short());
                self.file(&caption, format!("job-{}-{}.patch", job.id, head.short()), patch)
            }
        }))
    }

    pub fn lines(&self, lines: &[Text]) -> Message {
        Message::new(lines.iter().map(|line| Block::Line(line.spans(self.line.voice()))).collect())
    }

    fn file(&self, caption: &Text, name: String, content: Vec<u8>) -> Message {
        Message { file: Some(File { name, content }), ..self.lines(std::slice::from_ref(caption)) }
    }

    /// In a direct chat the message itself notifies, so nobody is mentioned.
    fn addressed(&self, person: Option<Person>, text: &Text) -> Message {
        let mention = person
            .filter(|_| !self.chat.direct)
            .map(|person| [Span::mention(person.name, person.id), Span::plain(": ")]);
        Message::new(vec![Block::Line(
            mention.into_iter().flatten().chain(text.spans(self.line.voice())).collect(),
        )])
    }

    async fn attention(&self, id: DecisionId) -> Result<Option<Message>> {
        let mut db = self.app.store.read().await?;
        let decision = decisions::get(&mut db, id).await?;
        let (Subject::Job(job), true) = (decision.subject, decision.is_open()) else {
            return Ok(None);
        };
        let requester = jobs::get(&mut db, job).await?.requester;
        let text = if decision.kind == Kind::Approval {
            text!("attention-approval", job = &job)
        } else {
            text!("attention-stop", job = &job)
        };
        Ok(Some(self.addressed(accounts::of(&mut db, &self.chat.channel, requester).await?, &text)))
    }
}
