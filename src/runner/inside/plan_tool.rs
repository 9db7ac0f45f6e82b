//! The MCP server that gives a planning agent `propose_plan`.

use anyhow::Result;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use crate::plans::{self, PROPOSE};
use crate::prompts;
use crate::runner::protocol::PLAN;

struct PlanTool;

pub async fn serve() -> Result<()> {
    PlanTool.serve(rmcp::transport::stdio()).await?.waiting().await?;
    Ok(())
}

impl ServerHandler for PlanTool {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let spec = prompts::tool(PROPOSE);
        let schema = spec.parameters.as_object().cloned().unwrap_or_default();
        Ok(ListToolsResult::with_all_items(vec![Tool::new(
            PROPOSE,
            spec.description.clone(),
            schema,
        )]))
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let plan = Value::from(call.arguments.unwrap_or_default());
        let save = |_| std::fs::write(PLAN, plan.to_string()).map_err(|error| error.to_string());
        let result = match plans::read(plan.clone()).and_then(save) {
            Ok(()) => CallToolResult::success(vec![ContentBlock::text(prompt!("plan_taken"))]),
            Err(cause) => CallToolResult::error(vec![ContentBlock::text(prompt!(
                "bad_arguments",
                cause = cause
            ))]),
        };
        Ok(result.into())
    }
}
