//! Kimi's requests, each of which opens a box.

use serde_json::Value;

use crate::agents::box_queue::Request;
use crate::agents::kimi::boxes;
use crate::agents::subjects;
use crate::status::Ask;

/// `request` has the same fields in a hook and in the wire file.
pub fn approval(id: Option<&str>, agent: Option<&str>, request: &Value) -> Request {
    let is_plan =
        request["display"]["kind"] == "plan_review" || request["tool_name"] == "ExitPlanMode";
    let ask = if is_plan { Ask::Plan } else { Ask::Permission };
    Request::new(id, agent, ask, &request["action"]).about(boxes::approval(request))
}

pub fn question(id: Option<&str>, agent: Option<&str>, request: &Value) -> Request {
    let text = &request["questions"][0]["question"];
    Request::new(id, agent, Ask::Question, text).about(subjects::questions(request))
}
