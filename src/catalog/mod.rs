//! What work is done with: model resources, agents and workflow templates.

pub mod agents;
pub mod policy;
pub mod resources;
pub mod rests;
pub mod role_prompts;
pub mod templates;
