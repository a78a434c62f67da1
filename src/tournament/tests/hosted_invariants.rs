//! The invariants of hosted tournaments, for every format, under random extensions and trouble.

use std::collections::HashMap;
use std::time::Instant;

use matchline_protocol::Name;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::completeness::check_complete;
use super::mock_server::{FORMATS, decide_one, fixture_of, name, plan, referee_failure, restored};
use crate::games::{Outcome, Random};
use crate::lobby::{Pairing, Participant};
use crate::tournament::*;

const BASELINE: usize = 0;
const SLOTS: usize = 6;

/// Each `usize` picks a match or a student, and each `i64` is a time from now, in ms.
#[derive(Clone, Copy, Debug)]
enum Incident {
    FinishMatch(usize),
    SetAside(usize),
    Decide(usize),
    HandIn(usize),
    Extend(usize, i64),
    Withdraw(usize),
    Reinstate(usize),
    Void(usize),
    EnterLate,
    PauseOrResume,
    /// The server is killed, and started again after that time.
    Restart(i64),
    /// As `Restart`, but some of the events that ended an extension just before were not stored.
    RestartMidway(usize),
}

fn incident() -> impl Strategy<Value = Incident> {
    let pick = || 0..99usize;
    prop_oneof![
        12 => pick().prop_map(Incident::FinishMatch),
        1 => pick().prop_map(Incident::SetAside),
        1 => pick().prop_map(Incident::Decide),
        5 => pick().prop_map(Incident::HandIn),
        4 => (pick(), 0..12i64).prop_map(|(pick, time)| Incident::Extend(pick, time)),
        1 => pick().prop_map(Incident::Withdraw),
        1 => pick().prop_map(Incident::Reinstate),
        1 => pick().prop_map(Incident::Void),
        1 => Just(Incident::EnterLate),
        2 => Just(Incident::PauseOrResume),
        1 => (0..9i64).prop_map(Incident::Restart),
        1 => pick().prop_map(Incident::RestartMidway),
    ]
}

/// A server with its hosted bots, which are named by their numbers. Each incident takes 1 ms.
struct Simulation {
    tournament: Tournament,
    dealer: Dealer,
    now: Instant,
    unix_ms: i64,
    random: Random,
    log: Vec<Event>,
    /// How many events at the end of the log ended an extension, with nothing stored after them.
    unconfirmed: usize,
    /// For each bot, when its versions were handed in.
    hand_ins: Vec<Vec<i64>>,
    playing: Vec<Pairing>,
    /// The first is match 1.
    ended: Vec<Pairing>,
    /// When anyone could first have seen each seed.
    disclosed_ms: HashMap<u64, i64>,
    /// Each student's latest extension.
    granted_ms: HashMap<Name, i64>,
}

impl Simulation {
    /// `extended` have an extension from before the start.
    fn start(plan: Plan, has_version: &[bool], extended: &[(usize, i64)], seed: u64) -> Self {
        let now = Instant::now();
        let mut hand_ins = vec![vec![0]];
        hand_ins.extend(
            has_version
                .iter()
                .map(|&has| Vec::from_iter(has.then_some(0))),
        );
        let mut simulation = Self {
            tournament: Tournament::create(plan, &Default::default(), now).unwrap(),
            dealer: Dealer::new(0),
            now,
            unix_ms: 1,
            random: Random::new(seed, "results"),
            log: Vec::new(),
            unconfirmed: 0,
            hand_ins,
            playing: Vec::new(),
            ended: Vec::new(),
            disclosed_ms: HashMap::new(),
            granted_ms: HashMap::new(),
        };
        let students: Vec<_> = (1..=has_version.len()).map(name).collect();
        simulation.tournament.enter(&students, now).unwrap();
        for &(pick, time) in extended {
            simulation.apply(Incident::Extend(pick, time));
        }
        let eligible = eligible(&simulation.hand_ins, simulation.unix_ms);
        let tournament = &mut simulation.tournament;
        tournament.enter_hosted_bots(&eligible, now).unwrap();
        tournament.deal(
            &mut simulation.dealer,
            seed,
            &eligible,
            simulation.unix_ms,
            now,
        );
        tournament.start(|_| 0.0, seed, now).unwrap();
        simulation.settle();
        simulation
    }

    fn apply(&mut self, incident: Incident) {
        self.unix_ms += 1;
        let now = self.now;
        let students = self.hand_ins.len() - 1;
        let student = |pick: usize| 1 + pick % students;
        match incident {
            Incident::FinishMatch(pick) => self.end_match(pick, false),
            Incident::SetAside(pick) => self.end_match(pick, true),
            Incident::Decide(pick) => drop(decide_one(&mut self.tournament, pick, now)),
            Incident::HandIn(pick) => self.hand_ins[student(pick)].push(self.unix_ms),
            Incident::Extend(pick, time) => self.extend(name(student(pick)), self.unix_ms + time),
            // These may be refused.
            Incident::Withdraw(pick) => drop(self.tournament.withdraw(&name(student(pick)), now)),
            Incident::Reinstate(pick) => drop(self.tournament.reinstate(&name(student(pick)), now)),
            Incident::Void(pick) => {
                let id = 1 + pick % self.ended.len().max(1);
                drop(self.tournament.void(id as u64, now));
            }
            Incident::EnterLate => self.enter_late(),
            Incident::PauseOrResume if self.tournament.phase == Phase::Running => {
                self.tournament.pause(now).unwrap()
            }
            Incident::PauseOrResume => drop(self.tournament.start(|_| 0.0, 0, now)),
            Incident::Restart(time) => self.restart(time),
            Incident::RestartMidway(pick) => {
                self.log
                    .truncate(self.log.len() - pick % (self.unconfirmed + 1));
                self.restart(0);
            }
        }
        self.settle();
    }

    fn end_match(&mut self, pick: usize, has_referee_failed: bool) {
        let Some(index) = pick.checked_rem(self.playing.len()) else {
            return;
        };
        let pairing = self.playing.swap_remove(index);
        let (fixture, id) = (fixture_of(&pairing), self.ended.len() as u64 + 1);
        let event = if has_referee_failed {
            Some(referee_failure(&pairing, id))
        } else {
            let scores = [self.random.below(3), self.random.below(3)];
            let outcome = Outcome::ranked("", String::new(), &scores);
            Event::played(fixture, id, &pairing.names(), &outcome)
        };
        self.log.extend(event.clone());
        self.tournament.match_ended(fixture, event, self.now);
        self.ended.push(pairing);
    }

    /// An extension strikes out just what its preview shows, or is refused as that is.
    fn extend(&mut self, name: Name, until_ms: i64) {
        let counted = |tournament: &Tournament| {
            let fixtures = tournament.fixtures.iter();
            Vec::from_iter(fixtures.filter_map(|fixture| fixture.played_as()))
        };
        let mut struck = counted(&self.tournament);
        let preview = self.tournament.preview(&Reopening::Extend {
            name: name.clone(),
            until_ms,
        });
        let extended = self.tournament.extend(&name, until_ms, self.now);
        assert_eq!(extended.is_ok(), preview.is_ok());
        let remaining = counted(&self.tournament);
        struck.retain(|id| !remaining.contains(id));
        struck.sort_unstable();
        let played = preview
            .iter()
            .flatten()
            .filter(|struck| !struck.scores.is_empty());
        assert!(played.filter_map(|struck| struck.id).eq(struck));
        if extended.is_ok() {
            self.granted_ms.insert(name, until_ms);
        }
    }

    fn enter_late(&mut self) {
        let newcomer = [name(self.hand_ins.len())];
        if self.tournament.enter(&newcomer, self.now).is_ok() {
            self.hand_ins.push(vec![self.unix_ms]);
            let eligible = eligible(&self.hand_ins, self.unix_ms);
            self.tournament.pin(&newcomer, &eligible, self.now);
        }
    }

    fn restart(&mut self, downtime_ms: i64) {
        self.tournament = restored(&self.log, self.now);
        self.tournament.load_rules(&Default::default());
        self.dealer = Dealer::new(0);
        self.dealer.learn_from(&self.tournament.summary());
        self.playing.clear();
        self.unix_ms += downtime_ms;
        self.tournament.miss_deadlines(self.unix_ms, self.now);
    }

    /// Does what a director does after each request.
    fn settle(&mut self) {
        self.carry_out();
        let (unix_ms, now) = (self.unix_ms, self.now);
        self.tournament.pass_deadlines(unix_ms, now);
        self.tournament
            .unseal_if_due(&mut self.dealer, unix_ms, now);
        self.carry_out();
        let confirmed = self.log.len();
        let eligible_under =
            |plan: &Plan, _: &Name| Some(eligible(&self.hand_ins, plan.deadline_ms?));
        self.tournament.end_extensions(eligible_under, now);
        self.carry_out();
        let after_extensions = self.log.len();
        self.tournament.tick(now);
        while self.playing.len() < SLOTS / 2 && self.tournament.slots_wanted().is_some() {
            self.tournament.begin_hosted(SLOTS);
            self.carry_out();
        }
        self.carry_out();
        self.unconfirmed = if self.log.len() == after_extensions {
            after_extensions - confirmed
        } else {
            0
        };
        if !self.tournament.is_sealed() {
            for pairing in self.ended.iter().chain(&self.playing) {
                let seed = pairing.seed.unwrap();
                self.disclosed_ms.entry(seed).or_insert(unix_ms);
            }
        }
    }

    fn carry_out(&mut self) {
        while let Some(action) = self.tournament.poll_action() {
            match action {
                Action::Log(event) => self.log.push(event),
                Action::Play(pairing) => {
                    self.check_pairing(&pairing);
                    self.playing.push(pairing);
                }
                Action::Dismiss { .. } => {}
            }
        }
    }

    /// Nobody plays before their own deadline, and no version meets a seed that was disclosed
    /// before it was handed in.
    fn check_pairing(&self, pairing: &Pairing) {
        let disclosed_ms = self.disclosed_ms.get(&pairing.seed.unwrap());
        for (name, version) in versions_in(pairing) {
            assert!(!self.tournament.has_extension(name));
            let submitted_ms = self.hand_ins[number(name)][version as usize - 1];
            assert!(
                disclosed_ms.is_none_or(|&disclosed_ms| submitted_ms <= disclosed_ms),
                "{name}@{version} could know its deal"
            );
        }
    }

    /// Every tournament ends, once its organiser has dealt with what waits.
    fn finish(&mut self) {
        for _ in 0..2000 {
            match self.tournament.phase {
                Phase::Finished => return,
                Phase::Paused => self.apply(Incident::PauseOrResume),
                _ => {}
            }
            for extension in self.tournament.extensions() {
                if extension.state == ExtensionState::Missed {
                    self.apply(Incident::Extend(number(&extension.name) - 1, 0));
                }
            }
            self.apply(Incident::Decide(0));
            self.apply(Incident::FinishMatch(0));
        }
        panic!("it does not end: {:?}", self.tournament.headline());
    }

    /// All of a student's matches that count were played by one version: after an extension, the
    /// latest as of its end.
    fn check_versions(&self) {
        let tournament = &self.tournament;
        for id in tournament
            .fixtures
            .iter()
            .filter_map(|fixture| fixture.played_as())
        {
            for (name, version) in versions_in(&self.ended[id as usize - 1]) {
                assert_eq!(tournament.versions.get(name), Some(&version));
            }
        }
        let was_withdrawn = |name: &Name| {
            let entrant = tournament.by_name[name];
            self.log.contains(&Event::Withdrawn { entrant })
        };
        for (name, &until_ms) in self
            .granted_ms
            .iter()
            .filter(|(name, _)| !was_withdrawn(name))
        {
            let in_time = self.hand_ins[number(name)].partition_point(|&time| time <= until_ms);
            let version = tournament.versions.get(name).copied().unwrap_or(0);
            assert_eq!(version as usize, in_time, "{name}");
        }
    }

    /// In a gauntlet, all whose marks do not say otherwise had the same deal in the same game.
    fn check_equal_deals(&self) {
        let tournament = &self.tournament;
        let mut deals = HashMap::new();
        for (index, fixture) in tournament.fixtures.iter().enumerate() {
            let Some(id) = fixture.played_as() else {
                continue;
            };
            let pairing = &self.ended[id as usize - 1];
            if !versions_in(pairing).any(|(name, _)| tournament.late.contains(name)) {
                let deal = (fixture.matchup.round, tournament.games_before[index] / 2);
                assert_eq!(*deals.entry(deal).or_insert(pairing.seed), pairing.seed);
            }
        }
    }
}

fn number(name: &Name) -> usize {
    name.as_str().parse().unwrap()
}

fn versions_in(pairing: &Pairing) -> impl Iterator<Item = (&Name, u32)> {
    pairing.seats.iter().filter_map(|seat| match seat {
        Participant::Hosted { name, version } => Some((name, *version)),
        _ => None,
    })
}

fn eligible(hand_ins: &[Vec<i64>], as_of_ms: i64) -> EligibleBots {
    let latest = |(bot, times): (usize, &Vec<i64>)| {
        let version = times.partition_point(|&time| time <= as_of_ms);
        Some(HostedEntry {
            name: name(bot),
            version: version as u32,
            submitted_ms: times[version.checked_sub(1)?],
            is_baseline: bot == BASELINE,
        })
    };
    EligibleBots {
        as_of_ms,
        bots: hand_ins.iter().enumerate().filter_map(latest).collect(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1500,
        rng_seed: RngSeed::Fixed(21),
        ..Default::default()
    })]

    #[test]
    fn no_version_meets_a_disclosed_seed_and_every_extension_is_kept(
        format in prop::sample::select(&FORMATS[..]),
        games in 1..=3u32,
        has_version in prop::collection::vec(prop::bool::weighted(0.75), 2..7),
        extended in prop::collection::vec((0..99usize, 0..30i64), 0..3),
        incidents in prop::collection::vec(incident(), 0..60),
        seed in any::<u64>(),
    ) {
        let mut plan = Plan { hosted: true, ..plan("pentago", format, games, None) };
        if format == Format::Gauntlet {
            plan.baselines = vec![name(BASELINE), "house-random".parse().unwrap()];
        }
        if format == Format::SwissTables {
            plan.game = "tankode".into();
            plan.settings = crate::games::Settings::parse(["seats=3"]).unwrap();
        }
        let mut simulation = Simulation::start(plan, &has_version, &extended, seed);
        for &incident in &incidents {
            simulation.apply(incident);
        }
        simulation.finish();
        let standings = simulation.tournament.standings();
        simulation.apply(Incident::Restart(0));
        assert_eq!(simulation.tournament.standings(), standings);
        assert_eq!(simulation.tournament.extensions(), []);
        assert!(!simulation.tournament.is_sealed());
        check_complete(&simulation.tournament);
        simulation.check_versions();
        if format == Format::Gauntlet {
            simulation.check_equal_deals();
        }
    }
}
