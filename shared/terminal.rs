#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Terminal {}

impl Terminal {
    pub fn here() -> Self {
        Self {}
    }
}
