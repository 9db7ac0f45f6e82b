//! Turns a notice that is not a card into messages.

use anyhow::Result;
use channels::{Block, File, Message, Person, Span, markdown};

use super::buttons::Action;
use super::{Line, cards};
use crate::app::App;
use crate::chats::Chat;
use crate::decisions::{self, Kind};
use crate::ids::{DecisionId, JobId, Subject};
use crate::notices::{Notice, Round};
use crate::people::{self, accounts};
use crate::repo::Source;
use crate::text::{Text, Voice};
use crate::workflow::CommitId;
use crate::{attachments, clip, jobs, plans, projects};

/// Under every platform's limit for an upload.
const MAX_FILE: usize = 9 << 20;
/// In characters. A longer answer would fill several screens, so it goes as its start and a file.
const LONGEST_ANSWER: usize = 16_000;
const START_OF_ANSWER: usize = 1500;
const MOST_FILES_LISTED: usize = 15;
/// About what a phone shows in a few swipes.
const MAX_HUNKS: usize = 2500;

pub struct Writer<'a> {
    pub app: &'a App,
    pub line: &'a Line,
    pub chat: &'a Chat,
    pub voice: Voice,
}

impl Writer<'_> {
    /// None when there is nothing to say any more.
    pub async fn write(&self, notice: &Notice) -> Result<Vec<Message>> {
        let read = || self.app.store.read();
        Ok(vec![match notice {
            Notice::Card(_) | Notice::CardUnder { .. } => return Ok(Vec::new()),
            Notice::Attention { decision, round, .. } => {
                return Ok(Vec::from_iter(self.attention(*decision, *round).await?));
            }
            Notice::Diff { job, base, head } => {
                return self.diff(*job, base.clone(), head.clone()).await;
            }
            Notice::Offer { text, button, .. } => {
                let offered =
                    Action::parse(button).filter(|_| self.line.channel.capabilities().buttons);
                let buttons = Vec::from_iter(
                    offered.map(|(handle, action)| action.button(handle, self.voice)),
                );
                Message { buttons, ..Message::new(vec![self.line(text)]) }
            }
            Notice::Offered { job, .. } => {
                let mut db = read().await?;
                let job = jobs::get(&mut db, *job).await?;
                let requester = accounts::of(&mut db, &self.chat.channel, job.requester).await?;
                self.addressed(Vec::from_iter(requester), &text!("attention-pull", job = &job.id))
            }
            Notice::Usage { project, content } => self.file(
                &text!("usage-caption", project = project),
                format!("{project}-usage.csv"),
                content.clone().into(),
            ),
            Notice::Lines(lines) => self.lines(lines),
            Notice::Answer(answer) if answer.chars().nth(LONGEST_ANSWER).is_some() => {
                let whole = self.file(
                    &text!("answer-caption"),
                    "answer.md".to_owned(),
                    answer.as_bytes().into(),
                );
                return Ok(vec![from_markdown(&clip::head(answer, START_OF_ANSWER)), whole]);
            }
            Notice::Answer(answer) => from_markdown(answer),
            Notice::Draft(draft) => self
                .line
                .channel
                .split(from_markdown(&format!("{} …", draft.trim_end())))
                .swap_remove(0),
            Notice::AskReason { person, job } => Message {
                wants_reply: true,
                ..self.addressed(vec![person.clone()], &text!("ask-reason", job = job))
            },
            Notice::WholePlan(plan) => cards::plan::whole(
                &plans::get(&mut *read().await?, *plan).await?,
                self.line,
                self.voice,
            ),
            Notice::Output(id) => match jobs::get(&mut *read().await?, *id).await?.output() {
                Some(output) => self.file(
                    &text!("output-caption", job = id),
                    format!("job-{id}-output.txt"),
                    output.into(),
                ),
                None => self.lines(&[text!("output-gone", job = id)]),
            },
            Notice::Picture { job, picture, .. } => {
                let picture = attachments::get(&mut *read().await?, *picture).await?;
                self.file(
                    &text!("picture-caption", job = job),
                    picture.file_name(),
                    picture.content,
                )
            }
        }])
    }

    pub fn lines(&self, lines: &[Text]) -> Message {
        Message::new(lines.iter().map(|line| self.line(line)).collect())
    }

    fn line(&self, text: &Text) -> Block {
        Block::Line(text.spans(self.voice))
    }

    fn file(&self, caption: &Text, name: String, content: Vec<u8>) -> Message {
        Message { file: Some(File { name, content }), ..Message::new(vec![self.line(caption)]) }
    }

    /// In a direct chat the message itself notifies, so nobody is mentioned.
    fn addressed(&self, people: Vec<Person>, text: &Text) -> Message {
        let mentions = people
            .into_iter()
            .filter(|_| !self.chat.direct)
            .flat_map(|person| [Span::mention(person.name, person.id), Span::plain(" ")]);
        Message::new(vec![Block::Line(mentions.chain(text.spans(self.voice)).collect())])
    }

    async fn attention(&self, id: DecisionId, round: Round) -> Result<Option<Message>> {
        let mut db = self.app.store.read().await?;
        let decision = decisions::get(&mut db, id).await?;
        // In a direct chat, a summary's card has just notified by itself.
        if !decision.is_open() || decision.kind == Kind::Summary && self.chat.direct {
            return Ok(None);
        }
        let called = decision.who_must_act(&mut db, round).await?;
        // A direct chat is disturbed only if its person can do something about it.
        if let Some(id) = self.chat.user_id.filter(|user| !called.contains(user)) {
            let can_act = people::current(&mut db, id).await?.is_some_and(|user| {
                decision.waits_for(&user)
                    || decision.kind == Kind::Stop && decision.rule.requester == Some(id)
            });
            if !can_act || round == Round::Escalation {
                return Ok(None);
            }
        }
        let mut people = Vec::new();
        for user in called {
            people.extend(accounts::of(&mut db, &self.chat.channel, user).await?);
        }
        let Subject::Job(job) = decision.subject else {
            return Ok(Some(self.addressed(people, &text!("attention-summary"))));
        };
        let text = match (decision.kind, round) {
            (Kind::Approval, Round::First) => text!("attention-approval", job = &job),
            (Kind::Approval, Round::Reminder) => text!("attention-reminder", job = &job),
            (Kind::Approval, Round::Escalation) => text!("attention-escalation", job = &job),
            _ if jobs::get(&mut db, job).await?.paused_until().is_some() => {
                decision.question.clone()
            }
            _ => text!("attention-stop", job = &job),
        };
        Ok(Some(self.addressed(people, &text)))
    }

    /// A summary by file and the hunks that fit, then the whole patch.
    async fn diff(&self, id: JobId, base: CommitId, head: CommitId) -> Result<Vec<Message>> {
        let mut db = self.app.store.read().await?;
        let job = jobs::get(&mut db, id).await?;
        let source = projects::get(&mut db, &job.project).await?.source(&self.app.config.data);
        drop(db);
        let commit = head.short().to_owned();
        let read = move |source: &Source| {
            Ok((
                source.files(&base, &head, MOST_FILES_LISTED, MAX_HUNKS)?,
                source.patch(&base, &head, true)?,
            ))
        };
        let ((files, total), patch) = source.run(read).await?;

        let mut blocks = vec![Block::Line(vec![Span::bold(
            text!("diff-heading", job = &id, commit = &commit).plain(self.voice),
        )])];
        blocks.extend(files.iter().map(|file| {
            self.line(&text!(
                "diff-file",
                path = clip::line(&file.path, 100),
                added = file.added,
                removed = file.removed
            ))
        }));
        blocks.extend(
            (total > files.len())
                .then(|| self.line(&text!("diff-more-files", count = total - files.len()))),
        );
        for file in files.into_iter().filter(|file| !file.hunks.is_empty()) {
            let hunks = Block::Code {
                language: Some("diff".to_owned()),
                text: file.hunks.trim_end().to_owned(),
            };
            blocks.extend([
                Block::BLANK,
                Block::Line(vec![Span::code(clip::line(&file.path, 100))]),
                hunks,
            ]);
        }
        let whole = match patch.len() {
            ..=MAX_FILE => self.file(
                &text!("diff-caption", job = &id, commit = &commit),
                format!("job-{id}-{commit}.patch"),
                patch,
            ),
            _ => self.lines(&[text!("diff-too-large", job = &id, branch = job.branch)]),
        };
        Ok(vec![Message::new(blocks), whole])
    }
}

fn from_markdown(source: &str) -> Message {
    let rendered = Message::new(markdown::parse(source));
    // Some text, such as a lone link definition, is nothing at all as Markdown.
    if rendered.text().trim().is_empty() { Message::plain(source) } else { rendered }
}
