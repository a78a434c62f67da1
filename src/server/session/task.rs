//! The task of one session, from its greeting to its goodbye. It lends the client to each match.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::between_matches::{BetweenMatches, SeatCall};
use super::booking::book;
use super::client::{Client, Style};
use super::destination::Destination;
use super::person::help::hello;
use super::seat::{Aftermath, RemoteSeat};
use crate::config::Speaks;
use crate::lobby::Request;
use crate::net::Link;
use crate::server::services::Services;

pub fn open(services: &Arc<Services>, link: Link, speaks: Speaks) {
    let style = match speaks {
        Speaks::Raw(_) => Style::Raw,
        _ => Style::Undecided,
    };
    let client = Box::new(Client::new(services.clone(), link, style));
    services.goodbyes.spawn(live(client, speaks));
}

/// The stretches between matches are boxed, so that the task is small while its client is in a
/// match.
async fn live(mut client: Box<Client>, speaks: Speaks) {
    let mut call = Box::pin(greet(&mut client, speaks)).await;
    while let Some(SeatCall { booking, handover }) = call {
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

async fn greet(client: &mut Client, speaks: Speaks) -> Option<SeatCall> {
    if let Speaks::Raw(game) = speaks {
        let public_queue = Destination::Lobby(Request::Public(game));
        let booking = book(client, game, public_queue).await.ok()?;
        return BetweenMatches::waiting(client, booking).run().await;
    }
    client.tell(&hello());
    BetweenMatches::newcomer(client).run().await
}

async fn carry_on(client: &mut Client, aftermath: Aftermath) -> Option<SeatCall> {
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
