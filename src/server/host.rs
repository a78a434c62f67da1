//! Sees one match through, from calling its players to sending them back.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures::FutureExt;
use matchline_protocol::{Control, Name};
use tokio::sync::oneshot;

use super::hub::Hub;
use super::roster::Activity;
use super::seat::RemoteSeat;
use super::session::{Session, Stage};
use crate::games::{Outcome, Rules, Table};
use crate::lobby::{Entrant, Pairing};
use crate::runner::{self, HouseSeat, Journal, Occupant};
use crate::secret::fresh_seed;

pub async fn host(hub: Arc<Hub>, pairing: Pairing, arrivals: Vec<oneshot::Receiver<Box<Session>>>) {
    let mut sessions = Vec::with_capacity(arrivals.len());
    for arrival in arrivals {
        sessions.extend(arrival.await);
    }
    if sessions.len() < pairing.tickets().count() {
        return call_off(&hub, &pairing, sessions);
    }
    let (rules, players) = (&*pairing.rules, pairing.names());
    let seed = rules.seed.unwrap_or_else(fresh_seed);
    let id = {
        let mut state = hub.state();
        state.last_match += 1;
        let id = state.last_match;
        state.running.insert(id, (rules.game.name, players.clone()));
        sessions.iter().for_each(|session| state.roster.set_activity(session.id, Activity::Playing));
        id
    };
    let mut sessions = sessions.into_iter();
    let seat = |(seat, entrant): (usize, &Entrant)| match *entrant {
        Entrant::House(level) => {
            Some(Occupant::House(HouseSeat::new(rules.game, level, &players[seat], seed, hub.thinkers.clone())))
        }
        Entrant::Player(_) => sessions.next().map(|mut session| {
            session.tell(&start_line(id, rules, &players, seat));
            Occupant::Guest(RemoteSeat::new(session, rules))
        }),
    };
    let mut occupants: Vec<_> = pairing.seats.iter().enumerate().filter_map(seat).collect();

    let (mut table, journal) = (None, Journal::default());
    let playing = async {
        let table = table.insert(Table::new(rules, &players, seed));
        runner::play(table, rules.clock, Occupant::seats(&mut occupants), &journal).await.outcome
    };
    let outcome = AssertUnwindSafe(playing).catch_unwind().await.unwrap_or_else(|_| {
        Outcome::aborted("server-error", "the server failed in this match; its log says how", players.len())
    });
    let table = table.filter(|_| !outcome.is_aborted());

    tracing::info!(id, game = rules.game.name, players = list(&players), reason = outcome.reason, "{}", outcome.text);
    hub.state().running.remove(&id);
    hub.with_lobby(|lobby, now| lobby.finished(&pairing, now));
    for (seat, occupant) in occupants.into_iter().enumerate() {
        if let Occupant::Guest(remote) = occupant {
            remote.dismiss(&end_line(id, seed, &outcome, seat), || {
                table.as_ref().map(Table::epilogue).unwrap_or_default()
            });
        }
    }
}

/// Someone left between being paired and being seated.
fn call_off(hub: &Arc<Hub>, pairing: &Pairing, sessions: impl IntoIterator<Item = Box<Session>>) {
    let sessions: Vec<_> = sessions.into_iter().collect();
    let present = pairing.tickets().map(|ticket| ticket.id);
    let present: Vec<_> =
        present.filter(|&id| sessions.iter().any(|session| session.stage == Stage::Waiting(id))).collect();
    let stranded = hub.with_lobby(|lobby, now| lobby.fell_through(pairing, &present, now));
    for mut session in sessions {
        if stranded.iter().any(|ticket| ticket.connection == session.id) {
            session.unqueue("room-changed");
        }
        session.enter_foyer();
    }
}

fn list(players: &[Name]) -> String {
    players.iter().map(Name::as_str).collect::<Vec<_>>().join(",")
}

fn start_line(id: u64, rules: &Rules, players: &[Name], seat: usize) -> Control {
    let line = Control::new("start").with("match", id).with("game", rules.game.name).with("seat", seat);
    let line =
        rules.public.iter().fold(line.with("players", list(players)), |line, (key, value)| line.with(key, value));
    let mut preset: Vec<_> = rules.secret.iter().map(|(key, _)| key).collect();
    preset.sort_by_key(|&key| key != "seed");
    if preset.is_empty() { line } else { line.with("preset", preset.join(",")) }
}

fn end_line(id: u64, seed: u64, outcome: &Outcome, seat: usize) -> Control {
    let placing = &outcome.placings[seat];
    let line =
        Control::new("end").with("match", id).with("result", placing.result.word()).with("reason", &outcome.reason);
    let line = placing.fault.iter().fold(line, |line, fault| line.with("fault", fault.word())).with("seed", seed);
    match placing.detail.as_ref().filter(|&detail| !outcome.text.contains(detail)) {
        Some(detail) => line.text(format_args!("{}; you {detail}", outcome.text)),
        None => line.text(&outcome.text),
    }
}
