//! The invariants of `docs/tournaments.md`, for every format, under random trouble.

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use matchline_protocol::Name;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::completeness::{can_pair, check_complete};
use super::mock_server::{
    FORMATS, decide_one, fixture_of, name, plan, referee_failure, restored, ticket, ticket_id,
};
use crate::games::{Outcome, Random, Settings};
use crate::lobby::Pairing;
use crate::tournament::event::{Mark, Matchup};
use crate::tournament::fixture::FixtureState;
use crate::tournament::state::Phase;
use crate::tournament::*;

/// This entrant never leaves or withdraws, since a tournament waits while nobody at all is
/// connected. In a gauntlet it is a baseline.
const ALWAYS_ONLINE: usize = 0;

#[derive(Clone, Copy, Debug)]
enum Incident {
    FinishMatch(usize),
    SetAside(usize),
    Decide(usize),
    Leave(usize),
    Return(usize),
    Withdraw(usize),
    Reinstate(usize),
    Void(usize),
    EnterLate,
    PauseOrResume,
    Wait,
    Restart,
}

fn incident() -> impl Strategy<Value = Incident> {
    prop_oneof![
        10 => (0..99usize).prop_map(Incident::FinishMatch),
        2 => (0..99usize).prop_map(Incident::SetAside),
        1 => (0..99usize).prop_map(Incident::Decide),
        3 => (0..99usize).prop_map(Incident::Leave),
        2 => (0..99usize).prop_map(Incident::Return),
        1 => (0..99usize).prop_map(Incident::Withdraw),
        1 => (0..99usize).prop_map(Incident::Reinstate),
        1 => (0..99usize).prop_map(Incident::Void),
        1 => Just(Incident::EnterLate),
        1 => Just(Incident::PauseOrResume),
        3 => Just(Incident::Wait),
        1 => Just(Incident::Restart),
    ]
}

/// A server with its players. Entrants are named by their numbers.
struct Simulation {
    tournament: Tournament,
    now: Instant,
    random: Random,
    log: Vec<Event>,
    playing: Vec<Pairing>,
    matches: u64,
    online: Vec<bool>,
    /// The entrants who have been online at some time since the start.
    appeared: HashSet<usize>,
    /// The entrants who are withdrawn, according to the log so far.
    withdrawn: HashSet<usize>,
    /// The entrants who have forfeited or sat out, and have not been online since.
    missing: HashSet<usize>,
    /// The first and second seat of each match that counts.
    seats: HashMap<u64, [Name; 2]>,
    /// Whether a restart only cuts the connections, and the server keeps its memory.
    keeps_state: bool,
}

impl Simulation {
    fn start(plan: Plan, mut online: Vec<bool>, seed: u64, keeps_state: bool) -> Self {
        let now = Instant::now();
        let mut tournament = Tournament::create(plan, &Default::default(), now).unwrap();
        online[ALWAYS_ONLINE] = true;
        for entrant in 0..online.len() {
            tournament.enter_on_arrival(&name(entrant), now).unwrap();
        }
        let mut simulation = Self {
            tournament,
            now,
            random: Random::new(seed, "results"),
            log: Vec::new(),
            playing: Vec::new(),
            matches: 0,
            online,
            appeared: HashSet::new(),
            withdrawn: HashSet::new(),
            missing: HashSet::new(),
            seats: HashMap::new(),
            keeps_state,
        };
        simulation.reconnect();
        simulation.tournament.start(|_| 0.0, seed, now).unwrap();
        simulation.settle();
        simulation
    }

    fn number(&self, player: usize) -> usize {
        self.tournament.by_name[&name(player)]
    }

    /// Each entrant who is online, and neither waits nor plays, asks for a match as an adapter
    /// does.
    fn reconnect(&mut self) {
        for player in 0..self.online.len() {
            let entrant = &self.tournament.entrants[self.number(player)];
            if self.online[player] && !entrant.is_connected() && !entrant.withdrawn {
                let ticket = ticket(player, self.now);
                self.tournament.arrive(ticket, self.now).unwrap();
                self.appeared.insert(self.number(player));
                self.missing.remove(&self.number(player));
            }
        }
    }

    fn settle(&mut self) {
        self.reconnect();
        self.tournament.tick(self.now);
        while let Some(action) = self.tournament.poll_action() {
            match action {
                Action::Log(event) => {
                    self.check_event(&event);
                    self.log.push(event);
                }
                Action::Play(pairing) => {
                    for ticket in pairing.tickets() {
                        let entrant = self.tournament.by_name[&ticket.name];
                        assert!(!self.withdrawn.contains(&entrant), "the withdrawn play");
                    }
                    self.playing.push(pairing);
                }
                Action::Dismiss { .. } => {}
            }
        }
        self.check_walkovers();
        let waiting = self
            .tournament
            .entrants
            .iter()
            .filter(|entrant| entrant.is_connected() && entrant.is_free());
        assert_eq!(self.tournament.waiting_count(), waiting.count());
    }

    /// Nobody who has come waits for an opponent that is withdrawn.
    fn check_walkovers(&self) {
        if self.tournament.phase != Phase::Running || self.tournament.plan.format.has_tables() {
            return;
        }
        for fixture in &self.tournament.fixtures {
            if fixture.state != FixtureState::Pending {
                continue;
            }
            let (withdrawn, rest): (Vec<usize>, Vec<usize>) = fixture
                .matchup
                .players
                .iter()
                .partition(|player| self.withdrawn.contains(player));
            assert!(
                withdrawn.is_empty() || rest.iter().any(|player| !self.appeared.contains(player)),
                "a late walkover"
            );
        }
    }

    fn is_online(&self, entrant: usize) -> bool {
        let name = &self.tournament.entrants[entrant].name;
        let player: usize = name.as_str().parse().unwrap();
        self.online[player]
    }

    /// A Swiss pairs a known absentee only if the others cannot make a round.
    fn check_swiss_round(&mut self, matchups: &[Matchup]) {
        let paired: HashSet<_> = matchups
            .iter()
            .filter(|matchup| !matchup.sits_out)
            .flat_map(|matchup| &matchup.players)
            .collect();
        let (missing, rest): (Vec<usize>, Vec<usize>) = paired
            .into_iter()
            .partition(|&player| self.missing.contains(player));
        if !missing.is_empty() && rest.iter().all(|&player| self.is_online(player)) {
            assert!(
                !can_pair(&self.tournament, &rest, matchups[0].round),
                "{missing:?} should sit out"
            );
        }
        for matchup in matchups.iter().filter(|matchup| matchup.sits_out) {
            self.missing.insert(matchup.players[0]);
        }
    }

    /// In a Swiss or a knockout, a pairing begins with the player who has moved first less often,
    /// and its seats then alternate.
    fn check_seats(&self, matchups: &[Matchup]) {
        let lead = |player: usize| {
            let own = &self.tournament.entrants[player].name;
            self.seats
                .values()
                .map(|[first, second]| i32::from(first == own) - i32::from(second == own))
                .sum::<i32>()
        };
        for matchup in matchups.iter().filter(|matchup| matchup.players.len() == 2) {
            let fixtures = self
                .tournament
                .fixtures
                .iter()
                .filter(|fixture| fixture.state != FixtureState::Cancelled);
            let pairing: Vec<_> = fixtures
                .map(|fixture| &fixture.matchup)
                .filter(|other| (other.round, other.table) == (matchup.round, matchup.table))
                .map(|other| &other.players)
                .collect();
            assert!(
                pairing.windows(2).all(|games| games[0][0] == games[1][1]),
                "{pairing:?}"
            );
            let is_new = pairing.len() == self.tournament.plan.games as usize;
            assert!(
                !is_new || lead(pairing[0][0]) <= lead(pairing[0][1]),
                "{matchup:?} has the wrong first mover"
            );
        }
    }

    /// No bye or walkover goes to one who is withdrawn or has never come, and no bye to one who is
    /// away.
    fn check_event(&mut self, event: &Event) {
        match event {
            Event::Withdrawn { entrant } => assert!(self.withdrawn.insert(*entrant)),
            Event::Reinstated { entrant } => {
                self.withdrawn.remove(entrant);
                self.missing.remove(entrant);
                if self.tournament.phase == Phase::Finished {
                    check_complete(&self.tournament);
                }
            }
            Event::Finished => check_complete(&self.tournament),
            Event::Voided { matches, .. } => self.seats.retain(|id, _| !matches.contains(id)),
            Event::Scheduled { matchups } if self.tournament.plan.format == Format::Swiss => {
                self.check_swiss_round(matchups);
                self.check_seats(matchups);
            }
            Event::Scheduled { matchups } if self.tournament.plan.format == Format::Knockout => {
                self.check_seats(matchups)
            }
            Event::Forfeited { fixture, absent } => {
                for &player in self.tournament.players(*fixture) {
                    let entrant = &self.tournament.entrants[player];
                    if absent.contains(&entrant.name) {
                        assert!(
                            entrant.name != name(ALWAYS_ONLINE),
                            "one who is there forfeits"
                        );
                        self.missing.insert(player);
                    } else if !self.tournament.is_baseline(player) {
                        assert!(
                            self.appeared.contains(&player) && !self.withdrawn.contains(&player),
                            "{event:?}"
                        );
                        assert!(!absent.is_empty() || self.is_online(player));
                    }
                }
            }
            _ => {}
        }
    }

    fn apply(&mut self, incident: Incident) {
        let now = self.now;
        let others = self.online.len() - 1;
        let other = |pick: usize| 1 + pick % others;
        match incident {
            Incident::FinishMatch(pick) if !self.playing.is_empty() => {
                self.finish_match(pick % self.playing.len())
            }
            Incident::SetAside(pick) if !self.playing.is_empty() => {
                self.set_aside(pick % self.playing.len())
            }
            Incident::FinishMatch(_) | Incident::SetAside(_) => {}
            Incident::Decide(pick) => self.decide(pick),
            Incident::Leave(pick) => {
                let player = other(pick);
                self.online[player] = false;
                self.tournament
                    .depart(&name(player), ticket_id(player), now);
            }
            Incident::Return(pick) => self.online[other(pick)] = true,
            Incident::Withdraw(pick) if self.withdrawn.contains(&self.number(other(pick))) => {}
            Incident::Withdraw(pick) => self.tournament.withdraw(&name(other(pick)), now).unwrap(),
            // These three may be refused, which must change nothing either.
            Incident::Reinstate(pick) => drop(self.tournament.reinstate(&name(other(pick)), now)),
            Incident::Void(pick) => {
                let id = 1 + pick as u64 % self.matches.max(1);
                drop(self.tournament.void(id, now));
            }
            Incident::EnterLate => {
                let newcomer = name(self.online.len());
                if self.tournament.enter(&[newcomer], now).is_ok() {
                    self.online.push(true);
                }
            }
            Incident::PauseOrResume if self.tournament.phase == Phase::Running => {
                self.tournament.pause(now).unwrap()
            }
            Incident::PauseOrResume => self.resume_or_release(),
            Incident::Wait => self.now += Duration::from_secs(40),
            Incident::Restart if self.keeps_state => self.cut_connections(),
            Incident::Restart => self.restart(),
        }
        self.settle();
    }

    fn finish_match(&mut self, index: usize) {
        let pairing = self.playing.swap_remove(index);
        let fixture = fixture_of(&pairing);
        let names = pairing.names();
        let scores: Vec<_> = pairing.seats.iter().map(|_| self.random.below(3)).collect();
        let outcome = Outcome::ranked("", String::new(), &scores);
        self.matches += 1;
        self.seats
            .insert(self.matches, [names[0].clone(), names[1].clone()]);
        let event = Event::played(fixture, self.matches, &names, &outcome);
        // The store has the match's event before anything that follows from it.
        self.log.extend(event.clone());
        self.tournament.match_ended(fixture, event, self.now);
    }

    fn set_aside(&mut self, index: usize) {
        let pairing = self.playing.swap_remove(index);
        self.matches += 1;
        let event = referee_failure(&pairing, self.matches);
        self.log.push(event.clone());
        self.tournament
            .match_ended(fixture_of(&pairing), Some(event), self.now);
    }

    fn decide(&mut self, pick: usize) {
        if let Some(SetAside { id, players, .. }) = decide_one(&mut self.tournament, pick, self.now)
        {
            self.seats
                .insert(id, [players[0].clone(), players[1].clone()]);
        }
    }

    fn resume_or_release(&mut self) {
        if self.tournament.phase == Phase::Paused {
            self.tournament.start(|_| 0.0, 0, self.now).unwrap();
        } else if self.tournament.held_round().is_some() {
            self.tournament.release_round(self.now).unwrap();
        }
    }

    /// Does to the players what a restart does: all must connect again, their matches are off, and
    /// the wait starts afresh.
    fn cut_connections(&mut self) {
        for player in 0..self.online.len() {
            self.tournament
                .depart(&name(player), ticket_id(player), self.now);
        }
        for pairing in std::mem::take(&mut self.playing) {
            let fixture = fixture_of(&pairing);
            self.tournament.match_ended(fixture, None, self.now);
        }
        self.tournament.restart_waits(self.now);
    }

    /// A restart changes nothing that is shown.
    fn restart(&mut self) {
        let shown = |tournament: &Tournament| {
            serde_json::json!([tournament.headline(), tournament.standings()])
        };
        let restored = restored(&self.log, self.now);
        assert_eq!(shown(&restored), shown(&self.tournament));
        self.tournament = restored;
        self.tournament.load_rules(&Default::default());
        self.playing.clear();
    }

    /// Every tournament ends.
    fn finish(&mut self) {
        for _ in 0..2000 {
            if self.tournament.phase == Phase::Finished {
                return;
            }
            self.resume_or_release();
            self.settle();
            self.apply(Incident::Decide(0));
            self.apply(if self.playing.is_empty() {
                Incident::Wait
            } else {
                Incident::FinishMatch(0)
            });
        }
        panic!("it does not end: {:?}", self.tournament.headline());
    }

    /// Points add up, each match counts once, and those who never played come last.
    fn check_standings(&self) {
        let tournament = &self.tournament;
        let standings = tournament.standings();
        let mut counted = HashSet::new();
        let mut awarded = 0.0;
        for fixture in &tournament.fixtures {
            let scores: f64 = fixture.marks().map(|(_, mark)| mark.score()).sum();
            let has_forfeit = fixture.marks().any(|(_, mark)| *mark == Mark::Forfeit);
            if let Some(id) = fixture.played_as() {
                assert!(counted.insert(id));
                let is_full = fixture.matchup.players.len() == tournament.seats() && !has_forfeit;
                assert!(!is_full || (scores - tournament.seats() as f64 / 2.0).abs() < 1e-9);
            } else {
                assert!(scores <= 1.0);
            }
            let ranked = fixture
                .marks()
                .filter(|&(player, _)| !tournament.is_baseline(player));
            awarded += ranked.map(|(_, mark)| mark.score()).sum::<f64>();
        }
        assert!((standings.iter().map(|row| row.points).sum::<f64>() - awarded).abs() < 0.01);
        let lowest_who_played = standings
            .iter()
            .rposition(|row| row.played > 0)
            .map_or(0, |place| place + 1);
        for (place, row) in standings.iter().enumerate() {
            assert_eq!(row.rank, place + 1);
            if !self.appeared.contains(&tournament.by_name[&row.name]) {
                assert_eq!((row.points, row.rounds_won), (0.0, 0));
            }
            assert!(
                row.played > 0 || row.forfeits == 0 || place >= lowest_who_played,
                "{standings:?}"
            );
        }
    }

    /// In a format that is scheduled ahead, first moves even out. `check_seats` covers the other
    /// formats, pairing by pairing.
    fn check_first_moves(&self) {
        let tournament = &self.tournament;
        let view = tournament.view();
        let is_even = tournament.plan.games.is_multiple_of(2);
        let late_entrants = (tournament.seeding.len() - tournament.starter_count) as i32;
        let first_moves = view.first_moves(|_| true);
        let most = match tournament.plan.format {
            Format::Tables | Format::SwissTables | Format::Swiss | Format::Knockout => return,
            Format::RoundRobin | Format::Gauntlet if is_even => 0,
            Format::RoundRobin => 1 + late_entrants.min(1),
            Format::Gauntlet => 1,
        };
        for &entrant in &tournament.seeding {
            assert!(first_moves[entrant].abs() <= most, "{first_moves:?}");
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(12),
        ..Default::default()
    })]

    #[test]
    fn the_invariants_hold_in_every_format_under_any_trouble(
        format in prop::sample::select(&FORMATS[..]),
        games in 1..=2u32,
        round_at_a_time in prop::bool::weighted(0.25),
        online in prop::collection::vec(prop::bool::weighted(0.75), 2..11),
        incidents in prop::collection::vec(incident(), 0..60),
        seed in any::<u64>(),
    ) {
        let mut plan = Plan { round_at_a_time, ..plan("tankode", format, games, None) };
        if format.has_tables() {
            plan.settings = Settings::parse(["seats=3"]).unwrap();
            plan.rounds = Some(3);
        } else if format == Format::Gauntlet {
            plan.baselines = vec![name(ALWAYS_ONLINE), "house-random".parse().unwrap()];
        }
        let run = |keeps_state| {
            let mut simulation = Simulation::start(plan.clone(), online.clone(), seed, keeps_state);
            for &incident in &incidents {
                simulation.apply(incident);
            }
            simulation.finish();
            simulation
        };
        let mut simulation = run(false);
        let twin = run(true);
        assert_eq!(simulation.log, twin.log, "a restart changed what happened after it");
        simulation.restart();
        simulation.check_standings();
        simulation.check_first_moves();
    }
}
