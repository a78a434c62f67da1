//! Errors that set the exit status and need no message.

/// A signal stopped the command. The exit status is 130.
#[derive(Debug, thiserror::Error)]
#[error("interrupted")]
pub struct Interrupted;

/// The command failed, and has already said why. The exit status is 1.
#[derive(Debug, thiserror::Error)]
#[error("the error has been told")]
pub struct Reported;
