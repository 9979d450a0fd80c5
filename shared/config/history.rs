#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct History {}
