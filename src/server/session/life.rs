//! A session from its greeting to its goodbye. It has one task, which lends the client to each
//! match.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::between_matches::BetweenMatches;
use super::booking::{Booking, book};
use super::client::{Client, Style};
use super::destination::Destination;
use super::person::help::hello;
use super::seat::{Aftermath, RemoteSeat};
use crate::config::Speaks;
use crate::lobby::Request;
use crate::net::Link;
use crate::server::coordinator::Handover;
use crate::server::services::Services;

pub fn open(services: &Arc<Services>, link: Link, speaks: Speaks) {
    let style = if let Speaks::Raw(_) = speaks {
        Style::Raw
    } else {
        Style::Undecided
    };
    services.goodbyes.spawn(live(
        Box::new(Client::new(services.clone(), link, style)),
        speaks,
    ));
}

/// The stretches between matches are boxed, so that the task is small while its client is in a
/// match.
async fn live(mut client: Box<Client>, speaks: Speaks) {
    let mut call = Box::pin(greet(&mut client, speaks)).await;
    while let Some((booking, handover)) = call {
        let (give_back, given_back) = oneshot::channel();
        // A match that has failed drops the seat, and with it the connection.
        let _ = handover.send(Box::new(RemoteSeat::new(client, booking, give_back)));
        let Ok((returned, aftermath)) = given_back.await else {
            return;
        };
        client = returned;
        call = Box::pin(carry_on(&mut client, aftermath)).await;
    }
    client.close();
}

async fn greet(client: &mut Client, speaks: Speaks) -> Option<(Booking, Handover)> {
    if let Speaks::Raw(game) = speaks {
        let public_queue = Destination::Lobby(Request::Public(game));
        let booking = book(client, game, public_queue).await.ok()?;
        return BetweenMatches::waiting(client, booking).run().await;
    }
    client.tell(&hello());
    BetweenMatches::newcomer(client).run().await
}

async fn carry_on(client: &mut Client, aftermath: Aftermath) -> Option<(Booking, Handover)> {
    let session = match aftermath {
        Aftermath::CalledOff(booking) => BetweenMatches::waiting(client, *booking),
        Aftermath::Played { .. }
            if client.style() == Style::Raw || client.services.coordinator.is_closing() =>
        {
            return None;
        }
        Aftermath::Played { typed_ahead } => BetweenMatches::after_match(client, typed_ahead),
    };
    session.run().await
}
