//! Writes the brief for a stage's agent.

use anyhow::Result;
use serde_json::json;

use super::driver::Driver;
use crate::attachments::{self, Owner, Stored};
use crate::catalog::agents::{ENGINEER, REVIEWER};
use crate::catalog::role_prompts;
use crate::clip;
use crate::jobs::{self, notes, runs};
use crate::runner::{ATTACHMENTS, PICTURES};
use crate::workflow::{FailureKind, Gate, Status};

const MAX_DIFF: usize = 160 * 1024;
const MAX_FILES: usize = 100 * 1024;
const MAX_INPUT: usize = 32 * 1024;

impl Driver<'_> {
    /// What came with the task or a note and, for a reviewer, the pictures that were left for it.
    pub async fn files(&self) -> Result<Vec<Stored>> {
        let mut db = self.app.store.read().await?;
        let mut files = attachments::of(&mut db, Owner::Job(self.job.id)).await?;
        if self.job.stage().gate == Gate::AgentReview {
            for id in attachments::pictures(&mut db, self.job.id).await? {
                files.push(attachments::get(&mut db, id).await?);
            }
        }
        Ok(files)
    }

    /// And the number of the last note in it.
    pub async fn brief(
        &mut self,
        files: &[Stored],
        precheck: Option<String>,
    ) -> Result<(String, i64)> {
        let (base, head) = self.range();
        // From the base, so that an agent cannot write its reviewer's instructions.
        if self.instructions.0 != base {
            let base = base.clone();
            self.instructions = self
                .source
                .run(move |source| Ok((base.clone(), source.instructions(&base)?)))
                .await?;
        }
        let (job, stage, instructions) = (&self.job, self.job.stage(), &self.instructions.1);
        let (review, has_work) = (stage.gate == Gate::AgentReview, base != head);
        let mut diff = String::new();
        if review && has_work {
            let patch = self.source.run(move |source| source.patch(&base, &head, false)).await?;
            diff = clip::middle(&String::from_utf8_lossy(&patch), MAX_DIFF);
        }

        let mut db = self.app.store.read().await?;
        let mut inputs = Vec::new();
        for name in stage.inputs.iter().map(|index| &job.template.stages[*index].name) {
            let answer = runs::answer(&mut db, job.id, name).await?;
            inputs.push(json!({"stage": name, "answer": clip::middle(&answer, MAX_INPUT)}));
        }
        let mut earlier = Vec::new();
        for id in &job.builds_on {
            let other = jobs::get(&mut db, *id).await?;
            if other.status() == Status::Done {
                let answers =
                    runs::answers(&mut db, *id, MAX_INPUT / 4 / job.builds_on.len()).await?;
                earlier.push(json!({"job": id, "title": other.title, "answers": answers}));
            }
        }
        let failure =
            job.progress.fixing.as_ref().map(|(_, failure)| failure).filter(|_| stage.writes());
        let (kind, rejected_by) = match failure.map(|failure| &failure.kind) {
            None => ("", ""),
            Some(FailureKind::Tests) => ("tests", ""),
            Some(FailureKind::Metric) => ("metric", ""),
            Some(FailureKind::Guard) => ("guard", ""),
            Some(FailureKind::Setup) => ("setup", ""),
            Some(FailureKind::Review) => ("review", ""),
            Some(FailureKind::Conflict) => ("conflict", ""),
            Some(FailureKind::Rejected { by }) => ("rejected", by.as_str()),
            Some(FailureKind::Checks) => ("checks", ""),
            Some(FailureKind::Comments { by }) => ("comments", by.as_str()),
        };
        let feedback = failure.map(|failure| failure.output.as_str());
        let mut notes = notes::after(&mut db, job.id, 0).await?;
        let last_note = notes.last().map_or(0, |note| note.id);
        notes.retain(|note| review || Some(note.text.as_str()) != feedback);
        let room = MAX_FILES / files.len().max(1);
        let described = |file: &Stored| json!({"path": format!("{ATTACHMENTS}/{}", file.file_name()), "text": file.text.as_ref().map(|text| clip::middle(text, room))});
        let files: Vec<_> = files.iter().map(described).collect();
        let role = stage.role.as_deref().unwrap_or(if review { REVIEWER } else { ENGINEER });
        let manner = role_prompts::of(&mut db, &job.project, role).await?;
        let disputed: Vec<_> =
            job.progress.disputes.iter().flat_map(|(_, failure)| &failure.changed_checks).collect();
        let task = jobs::brief(&mut db, job.id).await?;
        let brief = prompt!(
            "brief",
            job = job.id,
            project = job.project,
            title = job.title,
            description = self.project.description,
            task = task,
            notes = notes,
            files = files,
            pictures = PICTURES,
            inputs = inputs,
            earlier = earlier,
            stage = stage.name,
            desc = stage.desc,
            read_only = stage.read_only,
            review = review,
            diff = diff.trim_end(),
            base = job.progress.base,
            has_work = has_work,
            test_command = stage.command,
            failure = kind,
            on_base = failure.and_then(|failure| failure.on_base),
            manner = manner,
            precheck = precheck,
            disputed = disputed,
            metric = stage.metric.map(|metric| metric.to_string()),
            rejected_by = rejected_by,
            feedback = feedback.map(str::trim_end),
            instructions = instructions,
        );
        Ok((brief, last_note))
    }
}
