//! Who may answer a decision, how many must, and who is called on.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Choice, Decision, Kind};
use crate::ids::UserId;
use crate::notices::{self, Round};
use crate::people::{self, Role, User};
use crate::projects;
use crate::store::Db;
use crate::workflow::Approval;

#[derive(Clone, Debug, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Rule {
    /// The least role that may answer.
    pub role: Role,
    /// How many different people must approve.
    pub needed: usize,
    /// If any are named, only they may approve.
    pub approvers: Vec<String>,
    /// Whoever asked for the work.
    pub requester: Option<UserId>,
    pub not_requester: bool,
}

impl Rule {
    pub fn for_role(role: Role) -> Self {
        Self { role, needed: 1, approvers: Vec::new(), requester: None, not_requester: false }
    }

    pub fn for_approval(approval: &Approval, requester: UserId) -> Self {
        let Approval { needed, not_requester, .. } = *approval;
        Self {
            role: Role::Operator,
            needed,
            approvers: approval.approvers.clone(),
            requester: Some(requester),
            not_requester,
        }
    }

    fn names(&self, user: &User) -> bool {
        self.approvers.is_empty()
            || self.approvers.iter().any(|name| name.eq_ignore_ascii_case(&user.name))
    }

    pub fn may_approve(&self, user: &User) -> bool {
        user.role >= self.role
            && self.names(user)
            && !(self.not_requester && self.requester == Some(user.id))
    }
}

impl Decision {
    /// An admin cannot stand in for a named approver, but anyone involved can say no.
    pub(super) fn check_rule(&self, user: &User, choice: Choice) -> Result<()> {
        let rule = &self.rule;
        let is_involved = user.role == Role::Admin || rule.requester == Some(user.id);
        match choice {
            Choice::Approve | Choice::Reject
                if !rule.names(user) && (choice == Choice::Approve || !is_involved) =>
            {
                refuse!(Denied, "approval-named", names = rule.approvers.join(", "))
            }
            Choice::Approve if !rule.may_approve(user) => refuse!(Denied, "approval-own"),
            Choice::Approve if self.has_vote_of(user) => refuse!(Conflict, "approval-twice"),
            _ => Ok(()),
        }
    }

    fn has_vote_of(&self, user: &User) -> bool {
        self.votes.iter().any(|(voter, _)| *voter == user.id)
    }

    /// Whether it waits for `user`, who could give its first option.
    pub fn waits_for(&self, user: &User) -> bool {
        self.options.first().is_some_and(|choice| self.permit(user, *choice).is_ok())
    }

    /// The people to mention: those who are named, or else the requester. If they are too few,
    /// it is everyone who could approve, unless a group has just been shown the card.
    pub async fn who_must_act(&self, db: &mut Db, round: Round) -> Result<Vec<UserId>> {
        if round == Round::Escalation || self.options.contains(&Choice::Raise) {
            return people::with_role(db, Role::Admin).await;
        }
        let mut able = projects::members(db, self.project.as_deref().unwrap_or_default()).await?;
        able.retain(|user| self.waits_for(user));
        let is_meant =
            |user: &User| !self.rule.approvers.is_empty() || self.rule.requester == Some(user.id);
        let are_too_few = self.kind == Kind::Approval
            && able.iter().filter(|user| is_meant(user)).count() + self.votes.len()
                < self.rule.needed;
        let calls_all = are_too_few
            && (round == Round::Reminder || !notices::is_in_a_group(db, self.subject).await?);
        Ok(able.iter().filter(|user| calls_all || is_meant(user)).map(|user| user.id).collect())
    }
}
