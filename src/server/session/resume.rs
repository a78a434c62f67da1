//! `resumable` and `resume`: a session that outlives its connection.

use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use matchline_protocol::Control;

use super::client::Client;
use super::command::Command;
use super::person::help::hello;
use crate::net::{GateFull, Link, RoundTrip};
use crate::server::coordinator::Coordinator;
use crate::server::services::Services;

/// How long a full server waits for `resume`.
pub const RESUME_TIME: Duration = Duration::from_secs(2);

/// Sends its own answer, because the counting of lines begins right after that answer.
pub fn become_resumable(client: &mut Client) {
    if client.link.resume_state().is_some() {
        let why = "this session is resumable already";
        client.tell(&Control::error("bad-command", why));
        return;
    }
    let grace = client.services.config.limits.grace;
    let round_trip = RoundTrip::default();
    let secret = client.presence.allow_resuming(round_trip.clone());
    let answer = Control::new("ok")
        .with("secret", secret)
        .with("grace", grace.as_millis());
    client.tell(&answer);
    let now = client.services.uptime.now();
    client.link.make_resumable(grace, round_trip, now);
}

/// Gives the link's connection to the session whose secret it has. That session answers.
pub fn resume(
    link: &mut Link,
    coordinator: &Coordinator,
    secret: &str,
    got: u64,
) -> Result<(), Control> {
    if link.resume_state().is_none()
        && let Some(owner) = coordinator.find_resumable(secret)
        && let Some(resumption) = link.hand_over(got)
    {
        coordinator.resume(owner, resumption);
        return Ok(());
    }
    let advice = "there is no such session any more; log in and play afresh";
    Err(Control::error("no-session", advice))
}

/// Greets a connection for which a full server has no room, and refuses it unless its first line is
/// `resume`.
pub async fn resume_or_refuse(services: Arc<Services>, mut link: Link, why: GateFull) {
    link.send(&format!("{}\n", hello(services.config.accounts.private)));
    let first_line = poll_fn(|cx| {
        let now = services.uptime.now();
        link.flush(cx, now);
        link.poll_line(cx, now)
    });
    let mut refusal = Control::error("server-full", why);
    if let Some(Some(Ok(line))) = services.uptime.timeout(RESUME_TIME, first_line).await
        && let Ok(Command::Resume { secret, got }) = Command::parse(&line)
    {
        match resume(&mut link, &services.coordinator, &secret, got) {
            Ok(()) => return,
            Err(error) => refusal = error,
        }
    }
    refuse(link, refusal).await;
}

pub async fn refuse(mut link: Link, refusal: Control) {
    link.send(&format!("{refusal}\n@bye\n"));
    if let Some(closing) = link.close() {
        closing.await;
    }
}
