//! The coordinator's state, and the requests that concern the whole server.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use matchline_protocol::Name;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::accounts::Accounts;
use super::mailbox::Message;
use super::match_numbers::MatchNumbers;
use super::roster::Roster;
use super::sign_ins::SignIns;
use super::slot_shares::SlotShares;
use super::suspects::Suspects;
use super::tournament_handle::{HostedTournaments, MOST_FINISHED, TournamentHandle};
use super::tournament_loader::TournamentLoader;
use crate::config::Config;
use crate::games::Rules;
use crate::lobby::{Lobby, LobbyDecision, Pairing, Participant, Policy, Venue};
use crate::runner::Abort;
use crate::secret::{bot_seed, fresh_seed};
use crate::server::hosting::Versions;
use crate::server::hosting::slots::{HostedSeat, SeatAssignment, Slot, SlotPool, SlotUse};
use crate::server::player::Player;
use crate::spectate::LiveMatch;
use crate::store::{Reader, SignIn, Writer};
use crate::tournament::Dealer;
use crate::tournament::Phase;
use crate::uptime::Uptime;

/// How long a visitor, in a challenge or the public queue, may keep a hosted bot's slot.
const LONGEST_VISIT: Duration = Duration::from_secs(20 * 60);

pub struct Coordinator {
    state: Mutex<CoordinatorState>,
    pub(super) store: Arc<Writer>,
    pub(super) uptime: Uptime,
    pub match_numbers: MatchNumbers,
    /// The rules of each game's public queue.
    pub(super) public_rules: Vec<Arc<Rules>>,
    pub(super) slot_pool: Arc<SlotPool>,
    pub(super) versions: Arc<Versions>,
    /// Its lock is never held together with the state's.
    pub(super) dealer: Mutex<Dealer>,
    pub(super) tournament_loader: TournamentLoader,
    calls: mpsc::UnboundedSender<Call>,
    /// Counts each match from its pairing until its places are given back.
    matches: TaskTracker,
}

pub(super) struct CoordinatorState {
    pub roster: Roster,
    pub accounts: Accounts,
    pub sign_ins: SignIns,
    /// The link that makes the first organiser's account. It is not stored.
    pub first_link: Option<SignIn>,
    pub suspects: Suspects,
    pub lobby: Lobby,
    pub slot_shares: SlotShares,
    /// In order of creation.
    pub tournaments: Vec<TournamentHandle>,
    /// The index of each in `tournaments`.
    pub tournaments_by_name: HashMap<Name, usize>,
    pub running: BTreeMap<u64, RunningEntry>,
    pub shutdown: Shutdown,
}

pub(super) struct RunningEntry {
    pub live: Arc<LiveMatch>,
    /// Absent once the match has been told to abort.
    pub abort: Option<oneshot::Sender<Abort>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shutdown {
    NotAsked,
    /// Running matches finish, and no other starts.
    Draining,
    Aborting,
}

/// A pairing whose players have been called, with where each of them will arrive.
pub(super) struct Call {
    pub pairing: Pairing,
    pub seed: u64,
    pub arrivals: Vec<oneshot::Receiver<Box<dyn Player>>>,
    pub counted: TaskTrackerToken,
}

impl Coordinator {
    pub(super) fn new(
        config: &Config,
        reader: &Reader,
        store: Arc<Writer>,
        uptime: Uptime,
        slot_pool: Arc<SlotPool>,
        versions: Arc<Versions>,
    ) -> anyhow::Result<(Arc<Self>, mpsc::UnboundedReceiver<Call>)> {
        let policy = Policy {
            house_after: config.house.after.duration(),
            most_rooms: config.limits.rooms,
            most_house_matches: config.limits.house_matches,
        };
        let public_rules = config.public_rules()?;
        let state = CoordinatorState {
            roster: Roster::default(),
            accounts: Accounts::load(reader, store.clone())?,
            sign_ins: SignIns::new(reader.sign_ins()?, store.clone()),
            first_link: None,
            suspects: Suspects::new(reader.suspects()?),
            lobby: Lobby::new(public_rules.clone(), policy),
            slot_shares: SlotShares::default(),
            tournaments: Vec::new(),
            tournaments_by_name: HashMap::new(),
            running: BTreeMap::new(),
            shutdown: Shutdown::NotAsked,
        };
        let (calls, receiver) = mpsc::unbounded_channel();
        let coordinator = Self {
            state: Mutex::new(state),
            match_numbers: MatchNumbers::after(reader.last_match()?, store.clone()),
            store,
            slot_pool,
            versions,
            dealer: Mutex::new(Dealer::new(reader.server_secret()?)),
            tournament_loader: TournamentLoader::new(config),
            uptime,
            public_rules,
            calls,
            matches: TaskTracker::new(),
        };
        Ok((Arc::new(coordinator), receiver))
    }

    pub(super) fn state(&self) -> MutexGuard<'_, CoordinatorState> {
        self.state.lock()
    }

    /// Lets the queues pair those who have waited. Call it several times a second.
    pub fn tick(&self) {
        let mut state = self.state();
        let CoordinatorState { lobby, roster, .. } = &mut *state;
        lobby.tick(self.uptime.now());
        lobby.end_lapsed_challenges(|name| roster.is_held(name), self.uptime.now());
        self.apply_lobby_decisions(&mut state);
    }

    /// Carries out what the lobby has decided. Call it after each change to the lobby.
    pub(super) fn apply_lobby_decisions(&self, state: &mut CoordinatorState) {
        while let Some(decision) = state.lobby.poll_decision() {
            match decision {
                LobbyDecision::Count {
                    ticket,
                    game,
                    waiting,
                    seats,
                } => {
                    let queued = Message::Queued {
                        ticket,
                        game,
                        waiting,
                        seats,
                    };
                    state.roster.send(ticket.connection, queued);
                }
                LobbyDecision::ChallengesChanged(name) => {
                    for connection in state.roster.named(&name) {
                        if connection.availability.is_person {
                            connection.send(Message::ChallengesChanged);
                        }
                    }
                }
                LobbyDecision::Dismissed { ticket, reason } => state.roster.dismiss(ticket, reason),
                LobbyDecision::Paired(pairing) => self.call_players(state, pairing, Vec::new()),
            }
        }
    }

    /// Calls each connected player to the match, and starts each hosted bot. `slots` has one for
    /// each hosted bot.
    pub(super) fn call_players(
        &self,
        state: &CoordinatorState,
        pairing: Pairing,
        mut slots: Vec<Slot>,
    ) {
        let seed = pairing
            .seed
            .or(pairing.rules.seed)
            .unwrap_or_else(fresh_seed);
        let mut arrivals = Vec::with_capacity(pairing.seats.len());
        for (seat, participant) in pairing.seats.iter().enumerate() {
            if let Participant::House(_) = participant {
                continue;
            }
            let (handover, arrival) = oneshot::channel();
            arrivals.push(arrival);
            if let Participant::Player(ticket) = participant {
                let seated = Message::Seated(ticket.id, handover);
                state.roster.send(ticket.id.connection, seated);
            } else if let Participant::Hosted { name, version } = participant
                && let Some(slot) = slots.pop()
            {
                slot.note_use(SlotUse::Bot(name.clone()));
                let assignment =
                    self.seat_assignment(&pairing, name, *version, bot_seed(seed, seat));
                let starting = HostedSeat::start_bot(
                    slot,
                    assignment,
                    self.store.clone(),
                    self.uptime.clone(),
                );
                tokio::spawn(async move {
                    let _ = handover.send(Box::new(starting.await));
                });
            }
        }
        // The receiver is dropped only when the runtime shuts down.
        let _ = self.calls.send(Call {
            pairing,
            seed,
            arrivals,
            counted: self.matches.token(),
        });
    }

    fn seat_assignment(
        &self,
        pairing: &Pairing,
        name: &Name,
        version: u32,
        bot_seed: u64,
    ) -> SeatAssignment {
        let version = self.versions.get(pairing.rules.game.name, name, version);
        let built = version.and_then(|version| version.built);
        SeatAssignment {
            name: name.clone(),
            digest: built.unwrap_or_default(),
            bot_seed,
            is_in_tournament: matches!(pairing.venue, Venue::Tournament { .. }),
            time_limit: matches!(pairing.venue, Venue::Challenge | Venue::Public)
                .then_some(LONGEST_VISIT),
        }
    }

    pub fn all_public_rules(&self) -> &[Arc<Rules>] {
        &self.public_rules
    }

    /// The rules of the game's public queue.
    pub fn public_rules(&self, game: &str) -> Option<Arc<Rules>> {
        self.public_rules
            .iter()
            .find(|rules| rules.game.name == game)
            .cloned()
    }

    pub fn tournament(&self, name: &Name) -> anyhow::Result<TournamentHandle> {
        self.state()
            .tournament(name)
            .cloned()
            .with_context(|| format!("there is no tournament {name}; check the name"))
    }

    /// In order of creation.
    pub fn tournaments(&self) -> Vec<TournamentHandle> {
        self.state().tournaments.clone()
    }

    /// The game's hosted tournaments that were not cancelled, the newest first.
    pub fn hosted_tournaments(&self, game: &str) -> HostedTournaments {
        let mut found = HostedTournaments::default();
        let mut finished = 0;
        for handle in self.tournaments().into_iter().rev() {
            let headline = handle.headline();
            if !headline.plan.hosted || headline.plan.game != game {
                continue;
            }
            finished += usize::from(headline.state == Phase::Finished);
            match headline.state {
                Phase::Cancelled => {}
                Phase::Finished if finished > MOST_FINISHED => found.earlier.push(handle.name),
                _ => found.current.push(handle),
            }
        }
        found
    }

    pub fn is_closing(&self) -> bool {
        self.state().shutdown != Shutdown::NotAsked
    }

    /// Sends away all who are not in a match. Returns how many matches are still running.
    pub fn stop_pairing(&self) -> usize {
        let mut state = self.state();
        state.shutdown = Shutdown::Draining;
        state.announce_closing();
        self.matches.close();
        state.running.len()
    }

    pub fn abort_all(&self) {
        let mut state = self.state();
        state.shutdown = Shutdown::Aborting;
        state.announce_closing();
        for running in state.running.values_mut() {
            running.abort(Abort::Shutdown);
        }
    }

    /// Ready once pairing has stopped and the last match is over.
    pub async fn matches_over(&self) {
        self.matches.wait().await;
    }
}

impl CoordinatorState {
    pub fn tournament(&self, name: &Name) -> Option<&TournamentHandle> {
        Some(&self.tournaments[*self.tournaments_by_name.get(name)?])
    }

    fn announce_closing(&self) {
        for connection in self.roster.connections() {
            connection.send(Message::Closing);
        }
    }
}

impl RunningEntry {
    pub fn abort(&mut self, why: Abort) {
        if let Some(abort) = self.abort.take() {
            // A match that is already over no longer listens.
            let _ = abort.send(why);
        }
    }
}
