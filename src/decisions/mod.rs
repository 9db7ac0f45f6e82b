//! Every question put to a person, and its answer.
//!
//! A decision is bound to what was shown. When that changes, the decision is withdrawn and a
//! new one asked, so an old button can never answer for new work. The first answer wins.

mod rule;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::types::Json;

pub use rule::Rule;

use crate::clock::{self, Moment};
use crate::ids::{DecisionId, Subject, UserId};
use crate::notices::Round;
use crate::people::{Actor, Role, User};
use crate::refusal::RefusalKind;
use crate::store::audit::{self, By};
use crate::store::{Db, Topic, Tx};
use crate::text::Text;
use crate::{people, projects, secrets};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, sqlx::Type, utoipa::ToSchema)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
pub enum Kind {
    Approval,
    Plan,
    /// Of plans whose tasks have all settled.
    Summary,
    Stop,
    Admission,
    /// From a running agent, as is a permission.
    Question,
    Permission,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    Serialize,
    Deserialize,
    sqlx::Type,
    clap::ValueEnum,
    utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub enum Choice {
    Approve,
    Reject,
    Run,
    Discard,
    Retry,
    /// A failure that the base has too.
    Accept,
    Raise,
    Cancel,
    AdmitOperator,
    AdmitViewer,
    Deny,
    Allow,
    /// With words.
    Answer,
    Skip,
    /// A summary.
    SignOff,
}

impl Choice {
    pub fn name(self) -> &'static str {
        match self {
            Self::Approve => "approve",
            Self::Reject => "reject",
            Self::Run => "run",
            Self::Discard => "discard",
            Self::Retry => "retry",
            Self::Accept => "accept",
            Self::Raise => "raise",
            Self::Cancel => "cancel",
            Self::AdmitOperator => "admit_operator",
            Self::AdmitViewer => "admit_viewer",
            Self::Deny => "deny",
            Self::Allow => "allow",
            Self::Answer => "answer",
            Self::Skip => "skip",
            Self::SignOff => "sign_off",
        }
    }
}

#[derive(Clone, Debug, Serialize, sqlx::FromRow, utoipa::ToSchema)]
pub struct Decision {
    pub id: DecisionId,
    /// What its buttons carry.
    #[serde(skip)]
    pub handle: String,
    pub kind: Kind,
    /// None for what concerns no project, which only admins see.
    pub project: Option<String>,
    #[sqlx(try_from = "String")]
    #[schema(value_type = String, example = "job:12")]
    pub subject: Subject,
    /// The commit, or the hash of the plan, that it is about.
    pub bound_to: String,
    #[sqlx(json)]
    pub rule: Rule,
    /// Who has approved so far.
    #[sqlx(json)]
    #[schema(value_type = Vec<Vec<Object>>)]
    pub votes: Vec<(UserId, String)>,
    #[sqlx(json)]
    pub options: Vec<Choice>,
    #[sqlx(json)]
    #[serde(serialize_with = "Text::serialize_as_words")]
    #[schema(value_type = String)]
    pub question: Text,
    /// Answers in words, to pick from.
    #[sqlx(json)]
    pub suggestions: Vec<String>,
    pub asked_at: Moment,
    /// Closed without an answer means withdrawn.
    pub closed_at: Option<Moment>,
    pub answer: Option<Choice>,
    pub answered_by: Option<String>,
    pub note: Option<String>,
}

pub struct Question<'a> {
    pub kind: Kind,
    pub project: Option<&'a str>,
    pub subject: Subject,
    pub bound_to: &'a str,
    pub options: &'a [Choice],
    pub text: Text,
    pub rule: Rule,
}

impl Decision {
    pub fn is_open(&self) -> bool {
        self.closed_at.is_none()
    }

    pub fn is_agents(&self) -> bool {
        matches!(self.kind, Kind::Question | Kind::Permission)
    }

    /// The card that has its buttons.
    pub fn card(&self) -> Subject {
        if self.is_agents() { Subject::Question(self.id) } else { self.subject }
    }

    /// Says who decided, or that it no longer applies.
    pub fn outcome(&self) -> Text {
        match self.answer.zip(self.answered_by.as_ref()) {
            Some((choice, name)) => text!("decision-already", choice = choice.name(), name = name),
            None => text!("decision-stale"),
        }
    }

    /// Refuses unless `user` could answer with `choice` right now.
    pub fn permit(&self, user: &User, choice: Choice) -> Result<()> {
        user.require(if choice == Choice::Raise { Role::Admin } else { self.rule.role })?;
        if !self.is_open() {
            return Err(RefusalKind::Conflict.with(self.outcome()));
        }
        if !self.options.contains(&choice) {
            let options: Vec<_> = self.options.iter().map(|option| option.name()).collect();
            refuse!(Conflict, "decision-other-options", options = options.join(", "));
        }
        self.check_rule(user, choice)
    }
}

/// A subject has at most one open decision.
pub async fn ask(tx: &mut Tx, question: Question<'_>) -> Result<DecisionId> {
    let id: DecisionId = sqlx::query_scalar(
        "INSERT INTO decisions (handle, kind, project, subject, bound_to, rule, options, question, asked_at)
         VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
    )
    .bind(secrets::handle())
    .bind(question.kind)
    .bind(question.project)
    .bind(question.subject.to_string())
    .bind(question.bound_to)
    .bind(Json(&question.rule))
    .bind(Json(question.options))
    .bind(Json(&question.text))
    .bind(clock::now())
    .fetch_one(tx.db())
    .await?;
    let detail = json!({"decision": id, "kind": question.kind, "bound_to": question.bound_to});
    audit::record(tx, By::SERVICE, "decision.ask", question.subject, question.project, detail)
        .await?;
    Ok(id)
}

/// Sets when an open decision reminds, and when it escalates, in seconds from now.
pub async fn schedule(
    tx: &mut Tx,
    id: DecisionId,
    remind_after: u32,
    escalate_after: u32,
) -> Result<()> {
    let update = sqlx::query(
        "UPDATE decisions SET remind_at = asked_at + ? * 1000, escalate_at = asked_at + ? * 1000 WHERE id = ?",
    );
    update.bind(remind_after).bind(escalate_after).bind(id).execute(tx.db()).await?;
    tx.wake(Topic::Reminders);
    Ok(())
}

pub async fn suggest(tx: &mut Tx, id: DecisionId, answers: &[String]) -> Result<()> {
    sqlx::query("UPDATE decisions SET suggestions = ? WHERE id = ?")
        .bind(Json(answers))
        .bind(id)
        .execute(tx.db())
        .await?;
    Ok(())
}

/// Has a stop come up for its reminder at `time`, which is when it ends by itself.
pub async fn end_at(tx: &mut Tx, id: DecisionId, time: i64) -> Result<()> {
    sqlx::query("UPDATE decisions SET remind_at = ? WHERE id = ?")
        .bind(time)
        .bind(id)
        .execute(tx.db())
        .await?;
    tx.wake(Topic::Reminders);
    Ok(())
}

/// When the next reminder or escalation is due.
pub async fn next_nudge(db: &mut Db) -> Result<Option<i64>> {
    let query = "SELECT min(coalesce(remind_at, escalate_at)) FROM decisions INDEXED BY decisions_open WHERE closed_at IS NULL";
    Ok(sqlx::query_scalar(query).fetch_one(db).await?)
}

/// Those that are due now, each only once.
pub async fn take_nudges(tx: &mut Tx) -> Result<Vec<(Decision, Round)>> {
    let mut due = Vec::new();
    for (round, sql) in [
        (
            Round::Reminder,
            "UPDATE decisions INDEXED BY decisions_open SET remind_at = NULL WHERE closed_at IS NULL AND remind_at <= ? RETURNING *",
        ),
        (
            Round::Escalation,
            "UPDATE decisions INDEXED BY decisions_open SET escalate_at = NULL WHERE closed_at IS NULL AND escalate_at <= ? RETURNING *",
        ),
    ] {
        due.extend(
            sqlx::query_as(sql)
                .bind(clock::now())
                .fetch_all(tx.db())
                .await?
                .into_iter()
                .map(|decision| (decision, round)),
        );
    }
    Ok(due)
}

/// Returns whether that settles it, as an approval may need more people. `decision` must have
/// been read in `tx`. Acting on the answer is the caller's part.
pub async fn answer(
    tx: &mut Tx,
    actor: &Actor,
    decision: &Decision,
    choice: Choice,
    note: Option<&str>,
) -> Result<bool> {
    decision.permit(&actor.user, choice)?;
    let detail = json!({"decision": decision.id, "kind": decision.kind, "bound_to": decision.bound_to, "note": note});
    audit::record(
        tx,
        actor.by(),
        &format!("decision.{}", choice.name()),
        decision.subject,
        decision.project.as_deref(),
        detail,
    )
    .await?;

    let mut votes = Vec::new();
    for vote in decision.votes.iter().filter(|_| choice == Choice::Approve) {
        // An approval stops counting when the person who gave it no longer could.
        let voter = people::current(tx.db(), vote.0).await?;
        votes.extend(voter.filter(|voter| decision.rule.may_approve(voter)).map(|_| vote.clone()));
    }
    votes.push((actor.user.id, actor.user.name.clone()));
    if choice == Choice::Approve && votes.len() < decision.rule.needed {
        sqlx::query("UPDATE decisions SET votes = ? WHERE id = ?")
            .bind(Json(&votes))
            .bind(decision.id)
            .execute(tx.db())
            .await?;
        return Ok(false);
    }
    let update = sqlx::query(
        "UPDATE decisions SET closed_at = ?, answer = ?, answered_by = ?, note = ? WHERE id = ?",
    );
    update
        .bind(clock::now())
        .bind(choice)
        .bind(names(&votes))
        .bind(note)
        .bind(decision.id)
        .execute(tx.db())
        .await?;
    Ok(true)
}

pub fn names(votes: &[(UserId, String)]) -> String {
    votes.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>().join(", ")
}

pub async fn withdraw(tx: &mut Tx, by: By<'_>, subject: Subject) -> Result<()> {
    let update = sqlx::query_as::<_, Decision>(
        "UPDATE decisions SET closed_at = ? WHERE subject = ? AND closed_at IS NULL RETURNING *",
    );
    let Some(decision) =
        update.bind(clock::now()).bind(subject.to_string()).fetch_optional(tx.db()).await?
    else {
        return Ok(());
    };
    audit::record(
        tx,
        by,
        "decision.withdraw",
        subject,
        decision.project.as_deref(),
        json!({"decision": decision.id}),
    )
    .await
}

/// For the service's own use: it checks nobody's rights.
pub async fn get(db: &mut Db, id: DecisionId) -> Result<Decision> {
    Ok(sqlx::query_as("SELECT * FROM decisions WHERE id = ?").bind(id).fetch_one(db).await?)
}

pub async fn numbered(db: &mut Db, actor: &Actor, id: DecisionId) -> Result<Decision> {
    let found = sqlx::query_as("SELECT * FROM decisions WHERE id = ?")
        .bind(id)
        .fetch_optional(&mut *db)
        .await?;
    visible(db, actor, found).await?.ok_or_else(|| refusal!(NotFound, "decision-unknown"))
}

pub async fn with_handle(db: &mut Db, actor: &Actor, handle: &str) -> Result<Option<Decision>> {
    let found = sqlx::query_as("SELECT * FROM decisions WHERE handle = ?")
        .bind(handle)
        .fetch_optional(&mut *db)
        .await?;
    visible(db, actor, found).await
}

async fn visible(db: &mut Db, actor: &Actor, found: Option<Decision>) -> Result<Option<Decision>> {
    let Some(decision) = found else { return Ok(None) };
    // A newcomer's card may be in a group, where a press by anyone must say that it is for admins.
    let may_see = match &decision.project {
        Some(project) => projects::may_see(db, actor, project).await?,
        None => true,
    };
    Ok(may_see.then_some(decision))
}

/// The newest decision about `subject`, of any kind unless one is named.
pub async fn latest(db: &mut Db, subject: Subject, kind: Option<Kind>) -> Result<Option<Decision>> {
    let query = sqlx::query_as(
        "SELECT * FROM decisions WHERE subject = ?1 AND (?2 IS NULL OR kind = ?2) ORDER BY id DESC LIMIT 1",
    );
    Ok(query.bind(subject.to_string()).bind(kind).fetch_optional(db).await?)
}

/// Who gave the approval that stands now, if one does. Several are joined by commas.
pub async fn approver(db: &mut Db, subject: Subject) -> Result<Option<String>> {
    let approval = latest(db, subject, Some(Kind::Approval)).await?;
    Ok(approval
        .filter(|approval| approval.answer == Some(Choice::Approve))
        .and_then(|approval| approval.answered_by))
}

/// What waits for a person, in the projects that `actor` may see. Oldest first.
pub async fn open(db: &mut Db, actor: &Actor) -> Result<Vec<Decision>> {
    let query = sqlx::query_as(
        "SELECT * FROM decisions INDEXED BY decisions_open
         WHERE closed_at IS NULL AND (project IN (SELECT project FROM access WHERE user_id = ?) OR project IS NULL AND ?)
         ORDER BY id",
    );
    Ok(query.bind(actor.user.id).bind(actor.user.role == Role::Admin).fetch_all(db).await?)
}
