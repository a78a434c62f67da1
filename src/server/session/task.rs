//! The task of one session, from its greeting to its goodbye. It lends the client to each match.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::between_matches::{BetweenMatches, SeatCall};
use super::booking::book;
use super::client::{Client, ClientKind};
use super::destination::Destination;
use super::person::help::hello;
use super::seat::{RemoteSeat, SeatOutcome};
use crate::config::ListenerKind;
use crate::lobby::Request;
use crate::net::Link;
use crate::secret::Credential;
use crate::server::services::Services;

pub fn open(
    services: &Arc<Services>,
    link: Link,
    listener_kind: ListenerKind,
    credential: Option<Credential>,
) {
    let kind = match listener_kind {
        ListenerKind::Raw(_) => ClientKind::Raw,
        _ => ClientKind::Undecided,
    };
    let mut client = Box::new(Client::new(services.clone(), link, kind));
    if let Some(credential) = credential {
        client.presence.login_with(credential);
    }
    services
        .session_tasks
        .spawn(run_session(client, listener_kind));
}

/// The stretches between matches are boxed, so that the task is small while its client is in a
/// match.
async fn run_session(mut client: Box<Client>, listener_kind: ListenerKind) {
    let mut call = Box::pin(greet(&mut client, listener_kind)).await;
    while let Some(given_back) = lend_or_close(client, call) {
        let Ok((returned, outcome)) = given_back.await else {
            return;
        };
        client = returned;
        call = Box::pin(continue_after_seat(&mut client, outcome)).await;
    }
}

/// Lends the client to the match that has called it. With no call, the session is over.
fn lend_or_close(
    mut client: Box<Client>,
    call: Option<SeatCall>,
) -> Option<oneshot::Receiver<(Box<Client>, SeatOutcome)>> {
    let Some(SeatCall { booking, handover }) = call else {
        client.close();
        return None;
    };
    let (give_back, given_back) = oneshot::channel();
    // A match that has failed drops the seat, and with it the connection.
    let _ = handover.send(Box::new(RemoteSeat::new(client, booking, give_back)));
    Some(given_back)
}

async fn greet(client: &mut Client, listener_kind: ListenerKind) -> Option<SeatCall> {
    if let ListenerKind::Raw(game) = listener_kind {
        let public_queue = Destination::Lobby(Request::Public(game));
        let booking = book(client, game, public_queue).await.ok()?;
        return BetweenMatches::waiting(client, booking).run().await;
    }
    client.tell(&hello(!client.is_admitted()));
    BetweenMatches::newcomer(client).run().await
}

async fn continue_after_seat(client: &mut Client, outcome: SeatOutcome) -> Option<SeatCall> {
    let session = match outcome {
        SeatOutcome::CalledOff(booking) => BetweenMatches::waiting(client, *booking),
        SeatOutcome::Played { .. }
            if client.kind() == ClientKind::Raw || client.services.coordinator.is_closing() =>
        {
            return None;
        }
        SeatOutcome::Played { typed_ahead } => BetweenMatches::after_match(client, typed_ahead),
    };
    session.run().await
}
