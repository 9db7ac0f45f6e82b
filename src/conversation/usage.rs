//! Answers `usage`, for the chat's project.

use anyhow::Result;

use super::receive::Exchange;
use crate::budget::report::{self, Filter, Row};
use crate::budget::{budgets, scorecard};
use crate::notices::Notice;
use crate::projects::Project;
use crate::store::{Db, Tx};
use crate::text::Text;

const MOST_ROWS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Budgets,
    By(report::Dimension),
    Scores,
    Csv,
}

impl View {
    pub fn parse(typed: &str) -> Option<Self> {
        let typed = typed.to_lowercase();
        Some(match crate::spelling::bare(typed.trim_start_matches("by ").trim()) {
            "" => Self::Budgets,
            "score" | "scores" | "scorecard" => Self::Scores,
            "csv" => Self::Csv,
            word => Self::By(report::Dimension::named(word)?),
        })
    }
}

impl Exchange<'_> {
    pub async fn show_usage(&self, tx: &mut Tx, view: View) -> Result<()> {
        let (actor, project) = (&self.actor, self.chat.project(tx.db(), &self.actor).await?);
        let month = jiff::Timestamp::now().strftime("%Y-%m").to_string();
        let filter = |by: &str| Filter {
            by: Some(by.to_owned()),
            project: Some(project.id.clone()),
            from: Some(format!("{month}-01")),
            to: None,
        };
        let lines = match view {
            View::Budgets => self.budgets(tx.db(), &project).await?,
            View::Csv => {
                let filter = filter("day,job,agent,person,resource,model");
                let content =
                    report::of(tx.db(), actor, &filter).await?.export(tx, actor, &filter).await?;
                return self.say(tx, Notice::Usage { project: project.id, content }).await;
            }
            View::Scores => {
                let line = |score: scorecard::Score| {
                    let each =
                        score.cost_per_merged_usd.map_or("–".to_owned(), |cost| cost.to_string());
                    text!(
                        "score-line",
                        agent = score.agent,
                        percent = score.first_time_percent,
                        jobs = score.jobs,
                        merged = score.merged,
                        cost = each
                    )
                };
                let scores = scorecard::of(tx.db(), actor, Some(&project.id)).await?;
                [text!("score-heading", project = &project.id, count = scores.len())]
                    .into_iter()
                    .chain(scores.into_iter().map(line))
                    .collect()
            }
            View::By(dimension) => {
                let mut report = report::of(tx.db(), actor, &filter(&dimension.name())).await?;
                report.rows.sort_by_key(|row| std::cmp::Reverse((row.day.clone(), row.cost_usd)));
                let more = (report.rows.len() > MOST_ROWS).then(|| text!("usage-more"));
                let heading = text!(
                    "usage-heading",
                    project = &project.id,
                    month = &month,
                    cost = &report.total_usd
                );
                [heading]
                    .into_iter()
                    .chain(report.rows.into_iter().take(MOST_ROWS).map(line))
                    .chain(more)
                    .collect()
            }
        };
        self.say(tx, Notice::Lines(lines)).await
    }

    async fn budgets(&self, db: &mut Db, project: &Project) -> Result<Vec<Text>> {
        let team = project.team.as_deref().unwrap_or_default();
        let scopes = [
            "installation".to_owned(),
            format!("project:{}", project.id),
            format!("team:{team}"),
            format!("user:{}", self.actor.user.name),
        ];
        let mut budgets = budgets::list(db, &self.actor).await?;
        budgets.retain(|budget| scopes.contains(&budget.scope));
        let last = if budgets.is_empty() {
            text!("usage-none", project = &project.id)
        } else {
            text!("usage-how")
        };
        Ok(budgets.iter().flat_map(|budget| budget.standing()).chain([last]).collect())
    }
}

fn line(row: Row) -> Text {
    let name = row
        .day
        .or(row.project)
        .or(row.job.map(|job| format!("#{job}")))
        .or(row.agent)
        .or(row.person)
        .or(row.resource)
        .or(row.model);
    let precision =
        text!("usage-precision", precision = format!("{:?}", row.precision).to_lowercase());
    text!(
        "usage-line",
        name = name.unwrap_or("–".to_owned()),
        cost = &row.cost_usd,
        requests = usize::try_from(row.requests).unwrap_or(0),
        precision = precision
    )
}
