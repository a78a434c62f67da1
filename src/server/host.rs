//! Sees one match through: calls its players, has it played, stores it, and only then tells them the result.

use std::future::poll_fn;
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures::FutureExt;
use matchline_protocol::{Control, Name};
use tokio::sync::oneshot;

use super::hub::Hub;
use super::roster::Activity;
use super::seat::RemoteSeat;
use super::session::{Session, Stage};
use crate::games::{Outcome, Table};
use crate::lobby::{Entrant, Pairing, Venue};
use crate::runner::{self, HouseSeat, Journal, Occupant, Played, Record, Seat, VenueKind};
use crate::secret::fresh_seed;
use crate::spectate::LiveMatch;
use crate::store::{Change, Finished};
use crate::tournament::Event;

/// The most that distance adds to `delay`.
const MOST_LAG: Duration = Duration::from_millis(250);

struct Match {
    hub: Arc<Hub>,
    pairing: Pairing,
    live: Arc<LiveMatch>,
    occupants: Vec<Occupant<RemoteSeat>>,
}

pub async fn host(hub: Arc<Hub>, pairing: Pairing, arrivals: Vec<oneshot::Receiver<Box<Session>>>) {
    let mut sessions = Vec::with_capacity(arrivals.len());
    for arrival in arrivals {
        sessions.extend(arrival.await);
    }
    if sessions.len() < pairing.tickets().count() {
        return call_off(&hub, &pairing, sessions);
    }
    let mut game = Match::begin(hub, pairing, sessions);
    let (played, epilogue) = game.play().await;
    let finished = game.write_up(played);
    let (ends, event) = (game.end_lines(&finished.record.outcome), finished.event.clone());
    game.store(finished).await;
    game.disband(event, &ends, &epilogue);
}

impl Match {
    fn begin(hub: Arc<Hub>, pairing: Pairing, sessions: impl IntoIterator<Item = Box<Session>>) -> Self {
        let mut sessions: Vec<_> = sessions.into_iter().collect();
        // House bots have the last seats.
        let mut round_trips: Vec<_> =
            sessions.iter_mut().map(|session| *session.link.lifeline()?.round_trip.lock()).collect();
        round_trips.resize(pairing.seats.len(), None);
        // Every seat gets the longest round trip free, so distance costs nobody time and feigning it gains nothing.
        let lag = round_trips.iter().flatten().max().map_or(Duration::ZERO, |&longest| longest.min(MOST_LAG));
        let mut live = LiveMatch {
            id: 0,
            rules: pairing.rules.clone(),
            venue: kind(&pairing.venue),
            tournament: if let Venue::Tournament { name, .. } = &pairing.venue { Some(name.clone()) } else { None },
            players: pairing.names(),
            clock: pairing.rules.clock.with_more_delay(lag.as_millis() as u64),
            round_trips,
            seed: pairing.rules.seed.unwrap_or_else(fresh_seed),
            started: (jiff::Timestamp::now(), Instant::now()),
            journal: Journal::default(),
            ending: Default::default(),
            followers: Default::default(),
        };
        let live = {
            let mut state = hub.state();
            state.last_match += 1;
            live.id = state.last_match;
            pairing.tickets().for_each(|ticket| state.roster.set_activity(ticket.id.connection, Activity::Playing));
            state.running.entry(live.id).or_insert(live.into()).clone()
        };
        hub.store.submit(Change::Begun(live.id));
        let LiveMatch { seed, ref rules, ref players, .. } = *live;
        let mut sessions = sessions.into_iter();
        let occupy = |(seat, entrant): (usize, &Entrant)| match *entrant {
            Entrant::House(level) => {
                Some(Occupant::House(HouseSeat::new(rules.game, level, &players[seat], seed, hub.thinkers.clone())))
            }
            Entrant::Player(_) => {
                Some(Occupant::Player(RemoteSeat::new(sessions.next()?, rules, start_line(&live, seat))))
            }
        };
        let occupants = pairing.seats.iter().enumerate().filter_map(occupy).collect();
        Self { hub, pairing, live, occupants }
    }

    /// Also returns what people who played by hand are shown. A panic aborts this match, and no other.
    async fn play(&mut self) -> (Played, String) {
        let (rules, seats) = (&*self.pairing.rules, self.live.players.len());
        let has_people =
            self.occupants.iter().any(|occupant| matches!(occupant, Occupant::Player(seat) if seat.session.manual));
        let playing = async {
            let mut table = Table::new(rules, &self.live.players, self.live.seed);
            let played =
                runner::play(&mut table, self.live.clock, Occupant::seats(&mut self.occupants), &self.live.journal)
                    .await;
            (played, if has_people { table.epilogue() } else { String::new() })
        };
        AssertUnwindSafe(playing).catch_unwind().await.unwrap_or_else(|_| {
            let outcome = Outcome::aborted("server-error", "the server failed in this match; its log says how", seats);
            (Played { outcome, used: vec![Default::default(); seats] }, String::new())
        })
    }

    fn write_up(&self, Played { outcome, used }: Played) -> Finished {
        let rules = &self.pairing.rules;
        let is_registered =
            |occupant: &Occupant<RemoteSeat>| matches!(occupant, Occupant::Player(seat) if seat.session.is_registered);
        let registered: Vec<_> = self.occupants.iter().map(is_registered).collect();
        let event = match self.pairing.venue {
            Venue::Tournament { fixture, .. } => Event::played(fixture, self.live.id, &self.live.players, &outcome),
            _ => None,
        };
        let record = Record {
            id: self.live.id,
            game: rules.game.name.into(),
            rules_version: rules.game.rules_version,
            venue: self.live.venue,
            tournament: self.live.tournament.clone(),
            rated: self.pairing.venue == Venue::Public && !registered.contains(&false) && !outcome.is_aborted(),
            started_ms: self.live.started.0.as_millisecond(),
            duration_ms: self.live.started.1.elapsed().as_millis() as u64,
            settings: self.live.public_settings().overlaid(&rules.secret),
            seed: self.live.seed,
            players: self.live.players.clone(),
            outcome,
            used_ms: used.iter().map(|used| used.as_millis() as u64).collect(),
            void: false,
        };
        Finished { record, journal: self.live.journal.text().clone(), registered, event }
    }

    async fn store(&mut self, finished: Finished) {
        let (game, outcome) = (self.pairing.rules.game.name, &finished.record.outcome);
        tracing::info!(
            id = self.live.id,
            game,
            players = list(&self.live.players),
            reason = outcome.reason,
            "{}",
            outcome.story()
        );
        for (occupant, name) in self.occupants.iter_mut().zip(&self.live.players) {
            if let Some(ms @ 1..) = occupant.player().map(|seat| seat.excused(Instant::now()).as_millis()) {
                tracing::info!(id = self.live.id, name = name.as_str(), ms, "outages were not charged");
            }
        }
        self.hub.metrics.count(game, outcome);
        let ending = outcome.text.clone();
        let mut receipt = self.hub.store.submit(Change::Match(Box::new(finished)));
        let ratings = match receipt.stored_or_stuck().await {
            Ok(ratings) => ratings,
            Err(why) => {
                let mut seats: Vec<_> = self.occupants.iter_mut().filter_map(Occupant::player).collect();
                let news = format!("The match is over, but its result must wait: {why}");
                seats.iter_mut().for_each(|seat| seat.session.explain(&news));
                // Pings and resuming go on, or adapters would give the server up.
                let mut stored = pin!(receipt.stored());
                poll_fn(|cx| {
                    seats.iter_mut().for_each(|seat| _ = seat.poll(cx, false));
                    stored.as_mut().poll(cx)
                })
                .await
            }
        };
        self.live.ending.get_or_init(|| ending);
        let mut state = self.hub.state();
        state.running.remove(&self.live.id);
        self.live
            .players
            .iter()
            .zip(ratings)
            .for_each(|(name, rating)| state.accounts.set_rating(name.clone(), game, rating.rating));
    }

    fn end_lines(&self, outcome: &Outcome) -> Vec<Control> {
        let line = |placing: &crate::games::Placing| {
            let line = Control::new("end")
                .with("match", self.live.id)
                .with("result", placing.result.word())
                .with("reason", &outcome.reason);
            let line = placing
                .fault
                .iter()
                .fold(line, |line, fault| line.with("fault", fault.word()))
                .with("seed", self.live.seed);
            match placing.detail.as_ref().filter(|&detail| !outcome.text.contains(detail)) {
                Some(detail) => line.text(format_args!("{}; you {detail}", outcome.text)),
                None => line.text(&outcome.text),
            }
        };
        outcome.placings.iter().map(line).collect()
    }

    fn disband(mut self, event: Option<Event>, ends: &[Control], epilogue: &str) {
        match self.pairing.venue.clone() {
            Venue::Tournament { name, fixture } => {
                self.hub.director.tell(name, move |tournament, now| tournament.match_ended(fixture, event, now))
            }
            _ => self.hub.with_lobby(|lobby, now| lobby.finished(&self.pairing, now)),
        }
        for (occupant, end) in self.occupants.drain(..).zip(ends) {
            if let Occupant::Player(seat) = occupant {
                seat.dismiss(end, epilogue);
            }
        }
    }
}

/// Someone left between being paired and being seated. The others go back to waiting.
fn call_off(hub: &Arc<Hub>, pairing: &Pairing, sessions: impl IntoIterator<Item = Box<Session>>) {
    let sessions: Vec<_> = sessions.into_iter().collect();
    let present =
        pairing.tickets().filter(|ticket| sessions.iter().any(|session| session.stage == Stage::Waiting(ticket.id)));
    let (present, mut stranded): (Vec<_>, _) = (present.cloned().collect(), Vec::new());
    match pairing.venue.clone() {
        Venue::Tournament { name, fixture } => hub.director.tell(name, move |tournament, now| {
            tournament.match_ended(fixture, None, now);
            present.into_iter().for_each(|ticket| _ = tournament.arrive(ticket, now));
        }),
        _ => {
            let present: Vec<_> = present.iter().map(|ticket| ticket.id).collect();
            stranded = hub.with_lobby(|lobby, now| lobby.fell_through(pairing, &present, now));
        }
    }
    for mut session in sessions {
        if stranded.iter().any(|ticket| ticket.connection == session.id) {
            session.unqueue("room-changed");
        }
        session.enter_foyer();
    }
}

fn kind(venue: &Venue) -> VenueKind {
    match venue {
        Venue::Public => VenueKind::Public,
        Venue::Room(_) => VenueKind::Room,
        Venue::House => VenueKind::House,
        Venue::Tournament { .. } => VenueKind::Tournament,
    }
}

fn list(players: &[Name]) -> String {
    players.iter().map(Name::as_str).collect::<Vec<_>>().join(",")
}

fn start_line(live: &LiveMatch, seat: usize) -> Control {
    let LiveMatch { id, rules, players, .. } = live;
    let line = Control::new("start").with("match", id).with("game", rules.game.name).with("seat", seat);
    let line = live
        .public_settings()
        .iter()
        .fold(line.with("players", list(players)), |line, (key, value)| line.with(key, value));
    let mut preset: Vec<_> = rules.secret.iter().map(|(key, _)| key).collect();
    preset.sort_by_key(|&key| key != "seed");
    if preset.is_empty() { line } else { line.with("preset", preset.join(",")) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Config;
    use crate::games::{GAMES, Guide, Level, Referee, Rules, Settings, Setup};
    use crate::store::{Folder, Reader};

    struct Broken;

    impl Setup for Broken {
        fn referee(&self, _: &[Name], _: u64) -> Box<dyn Referee> {
            panic!("a bug in a game")
        }

        fn guide(&self) -> Box<dyn Guide> {
            panic!("a bug in a game")
        }
    }

    #[tokio::test]
    async fn a_panic_aborts_its_own_match_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let hub = Hub::open(Config::default(), &Folder::claim(folder.path()).unwrap(), Default::default()).unwrap();
        let rules = || Rules::new(GAMES[0], Settings::default()).unwrap();
        let play = |rules: Rules| {
            host(
                hub.clone(),
                Pairing::new(
                    rules.into(),
                    Venue::Tournament { name: "cup".parse().unwrap(), fixture: 0 },
                    Vec::new(),
                    Level::Random,
                ),
                Vec::new(),
            )
        };
        futures::future::join_all([play(rules()), play(Rules { setup: Box::new(Broken), ..rules() })]).await;
        let outcome = |id| Reader::open(folder.path()).unwrap().record(id).unwrap().unwrap().outcome;
        assert!(!outcome(1).is_aborted() && outcome(2).is_aborted() && outcome(2).reason == "server-error");
    }
}
