//! Starts a bot with no input, to find out whether it can start at all.

use std::future::poll_fn;
use std::path::Path;
use std::time::Duration;

use anyhow::bail;
use matchline_protocol::quote;
use matchline_protocol::running_time::timeout;

use crate::bot::Bot;
use crate::diagnosis;
use crate::launch::Launch;

impl Launch {
    /// Fails if the bot cannot start. Returns its first line, if one comes within `time_limit`.
    ///
    /// A first line that is not a greeting may be the start of an error, so the bot then gets time
    /// to exit.
    pub async fn probe(
        &self,
        time_limit: Duration,
        is_greeting: impl Fn(&str) -> bool,
    ) -> anyhow::Result<Option<String>> {
        let mut bot = Bot::start_player(self, None)?;
        let reading = poll_fn(|cx| bot.poll_line(cx));
        let first_line = timeout(time_limit, reading).await.unwrap_or(None);
        let exit = match &first_line {
            Some(line) if is_greeting(line) => {
                bot.stop().await;
                return Ok(first_line);
            }
            Some(_) => bot.stop_after_bad_reply().await,
            None => bot.stop().await,
        };
        let (program, shown) = match self {
            Self::Shell(line) => {
                let first_word = line.split_whitespace().next().unwrap_or_default();
                (Path::new(first_word), quote(line))
            }
            Self::Program { path, .. } => (Path::new(path), quote(&path.to_string_lossy())),
            Self::InFolder { .. } | Self::Directory { .. } | Self::Elsewhere(_) => {
                return Ok(first_line);
            }
        };
        if exit.failed() {
            if first_line.is_none() && program.is_file() {
                diagnosis::check_script(program)?;
            }
            bail!("cannot start {shown}: before any input, it {exit}");
        }
        Ok(first_line)
    }
}
