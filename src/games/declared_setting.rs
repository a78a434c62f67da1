//! A setting of a folder's game, as the site describes it.

#[derive(serde::Serialize)]
pub struct DeclaredSetting {
    pub key: String,
    pub help: String,
    /// Its values, in words.
    pub allowed: String,
    /// Its values, if they are few.
    pub choices: Vec<String>,
    pub secret: bool,
}
