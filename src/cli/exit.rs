//! Errors that set the exit status and need no message.

#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

#[derive(Debug, thiserror::Error)]
#[error("the error has been told")]
pub struct Reported;
