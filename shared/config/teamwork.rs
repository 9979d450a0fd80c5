#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Teamwork {}

#[derive(Clone, Debug, Default, serde::Deserialize)]
#[serde(default)]
pub struct Board {}
