use std::collections::HashSet;
use std::time::Duration;

use super::*;
use crate::games::{Outcome, Placing, Settings, Verdict};
use crate::lobby::Venue;

/// A tournament whose entrants are named by their seeds, with what a server would have stored and be playing.
struct Hall {
    tournament: Tournament,
    now: Instant,
    log: Vec<Event>,
    playing: VecDeque<Pairing>,
    /// The tables that were played, in order, which numbers them from 1.
    tables: Vec<Vec<usize>>,
    dismissed: usize,
}

fn plan(game: &str, format: Format, games: u32, rounds: Option<u32>) -> Plan {
    Plan {
        name: "cup".parse().unwrap(),
        game: game.into(),
        format,
        games,
        rounds,
        settings: Settings::default(),
        wait_ms: 60_000,
    }
}

fn name(seed: usize) -> Name {
    seed.to_string().parse().unwrap()
}

fn by_seed(table: &[usize]) -> Outcome {
    Outcome::ranked("", String::new(), &table.iter().map(|&seed| -(seed as i64)).collect::<Vec<_>>())
}

fn by_lot(table: &[usize]) -> Outcome {
    let mut random = crate::games::Random::new(table[0] as u64, &table[1].to_string());
    Outcome::ranked("", String::new(), &[random.below(3), random.below(3)])
}

impl Hall {
    fn start(plan: Plan, entrants: usize, absent: &[usize]) -> Self {
        let now = Instant::now();
        let tournament = Tournament::create(plan, now).unwrap();
        let mut hall =
            Self { tournament, now, log: Vec::new(), playing: VecDeque::new(), tables: Vec::new(), dismissed: 0 };
        (0..entrants).rev().for_each(|seed| hall.arrive(seed));
        absent.iter().for_each(|&seed| {
            hall.tournament.depart(&name(seed), TicketId { connection: seed as u64, number: 0 }, now)
        });
        hall.tournament.start(|name| -name.as_str().parse::<f64>().unwrap(), 1, now).unwrap();
        hall
    }

    fn arrive(&mut self, seed: usize) {
        let id = TicketId { connection: seed as u64, number: 0 };
        self.tournament.arrive(Ticket { id, name: name(seed), rating: 0.0, since: self.now }, self.now).unwrap();
    }

    /// Plays up to `most` matches, or until nothing more can start.
    fn play(&mut self, most: usize, result: impl Fn(&[usize]) -> Outcome) {
        for played in 0.. {
            if self.playing.is_empty() {
                self.tournament.tick(self.now);
            }
            while let Some(output) = self.tournament.poll_output() {
                match output {
                    Output::Log(event) => self.log.push(event),
                    Output::Play(pairing) => self.playing.push_back(pairing),
                    Output::Dismiss(..) => self.dismissed += 1,
                }
            }
            let Some(pairing) = self.playing.pop_front_if(|_| played < most) else { return };
            let Venue::Tournament { fixture, .. } = pairing.venue else { panic!() };
            let table: Vec<_> = pairing.names().iter().map(|name| name.as_str().parse().unwrap_or(9999)).collect();
            let event = Event::played(fixture, self.tables.len() as u64 + 1, &pairing.names(), &result(&table));
            self.log.extend(event.clone());
            self.tournament.match_ended(fixture, event, self.now);
            table.iter().filter(|&&seed| seed != 9999).for_each(|&seed| self.arrive(seed));
            self.tables.push(table);
        }
    }

    fn finish(&mut self, result: impl Fn(&[usize]) -> Outcome) -> Vec<Standing> {
        self.play(usize::MAX, result);
        assert_eq!(self.tournament.stage, Stage::Finished);
        self.tournament.standings()
    }

    fn crash(&mut self) {
        let stored = serde_json::to_string(&self.log).unwrap();
        self.tournament = Tournament::restore(serde_json::from_str::<Vec<Event>>(&stored).unwrap(), self.now).unwrap();
        self.playing.clear();
        (0..self.tournament.entrants.len()).for_each(|seed| self.arrive(seed));
    }

    fn meetings(&self, a: usize, b: usize) -> usize {
        self.tables.iter().filter(|table| table.contains(&a) && table.contains(&b)).count()
    }
}

fn points(standings: &[Standing]) -> Vec<(&str, f64)> {
    standings.iter().map(|row| (row.name.as_str(), row.points)).collect()
}

#[test]
fn a_round_robin_has_each_pair_in_both_seats_once_despite_crashes() {
    for entrants in 2..10 {
        let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 2, None), entrants, &[]);
        for _ in 0..3 {
            hall.play(entrants / 2, by_seed);
            hall.crash();
        }
        let standings = hall.finish(by_seed);
        assert_eq!(
            (hall.tables.len(), hall.tables.iter().collect::<HashSet<_>>().len()),
            (entrants * (entrants - 1), entrants * (entrants - 1))
        );
        assert!(
            standings
                .iter()
                .all(|row| row.name == name(row.rank - 1) && row.points == 2.0 * (entrants - row.rank) as f64)
        );
    }
}

#[test]
fn single_games_share_the_first_move_evenly() {
    for entrants in [7, 8] {
        let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), entrants, &[]);
        hall.finish(by_seed);
        let firsts = |seed| hall.tables.iter().filter(|table| table[0] == seed).count();
        assert!((0..entrants).all(|seed| (3..=entrants / 2).contains(&firsts(seed))));
        assert_eq!(hall.dismissed, entrants);
    }
}

#[test]
fn a_swiss_has_no_rematch_and_no_second_bye() {
    for (entrants, rounds) in [(33, 6), (5, 5), (8, 5), (101, 20)] {
        let mut hall = Hall::start(plan("pentago", Format::Swiss, 1, Some(rounds)), entrants, &[]);
        hall.play(7, by_lot);
        hall.crash();
        let standings = hall.finish(by_lot);
        assert!(hall.tables.iter().all(|table| hall.meetings(table[0], table[1]) == 1));
        assert!(
            standings.iter().all(|row| row.walkovers <= 1 && row.played + row.walkovers == rounds),
            "{standings:?}"
        );
    }
}

#[test]
fn a_swiss_pairs_halves_first_gives_the_last_seed_the_bye_and_finds_the_best() {
    let mut hall = Hall::start(plan("pentago", Format::Swiss, 1, None), 9, &[]);
    hall.play(4, by_seed);
    assert!((0..4).all(|seed| hall.meetings(seed, seed + 4) == 1), "{:?}", hall.tables);
    assert_eq!(points(&hall.finish(by_seed))[0], ("0", 4.0));
}

#[test]
fn a_knockout_gives_byes_to_the_top_seeds_who_meet_last() {
    let mut hall = Hall::start(plan("pentago", Format::Knockout, 1, None), 6, &[]);
    let standings = hall.finish(by_seed);
    assert_eq!(
        hall.tables.iter().collect::<HashSet<_>>(),
        [vec![3, 4], vec![2, 5], vec![0, 3], vec![1, 2], vec![0, 1]].iter().collect()
    );
    assert_eq!(points(&standings)[..2], [("0", 2.0), ("1", 1.0)]);
}

#[test]
fn a_level_tie_has_two_more_games_and_then_goes_to_the_higher_seed() {
    let mut hall = Hall::start(plan("pentago", Format::Knockout, 1, None), 2, &[]);
    assert_eq!(points(&hall.finish(|_| by_seed(&[0, 0]))), [("0", 1.5), ("1", 1.5)]);
    assert_eq!(hall.tables, [[0, 1], [1, 0], [0, 1]]);
}

#[test]
fn voiding_a_knockout_match_replays_what_followed_from_it() {
    let mut hall = Hall::start(plan("pentago", Format::Knockout, 1, None), 4, &[]);
    hall.finish(by_seed);
    let semifinal = hall.tables.iter().position(|table| *table == [0, 3]).unwrap() as u64 + 1;
    assert_eq!(hall.tournament.void(semifinal, hall.now).unwrap(), [semifinal, 3]);
    assert!(hall.tournament.void(semifinal, hall.now).is_err());
    hall.play(0, by_seed);
    hall.crash();
    hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
    let standings = hall.finish(|table| by_seed(&[table[1], table[0]]));
    assert_eq!((&hall.tables[3..], points(&standings)[0]), (&[vec![0, 3], vec![1, 3]][..], ("3", 2.0)));
}

#[test]
fn the_absent_forfeit_after_the_wait_and_lose_nothing_if_back_in_time() {
    let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), 4, &[0, 1]);
    hall.now += Duration::from_secs(59);
    hall.play(9, by_seed);
    hall.arrive(1);
    hall.now += Duration::from_secs(1);
    let standings = hall.finish(by_seed);
    assert_eq!(points(&standings), [("1", 3.0), ("2", 2.0), ("3", 1.0), ("0", 0.0)]);
    assert_eq!((standings[0].played, standings[0].walkovers, standings[3].forfeits), (2, 1, 3));
}

#[test]
fn nothing_starts_or_is_forfeited_in_a_pause_or_an_empty_hall() {
    let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), 3, &[0, 1, 2]);
    hall.now += Duration::from_secs(999);
    hall.play(9, by_seed);
    hall.tournament.pause(hall.now).unwrap();
    (0..3).for_each(|seed| hall.arrive(seed));
    hall.tournament.withdraw(&name(0), hall.now).unwrap();
    hall.play(9, by_seed);
    assert_eq!((hall.tournament.open, hall.dismissed), (3, 1));
    hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
    assert_eq!(points(&hall.finish(by_seed)), [("1", 2.0), ("2", 1.0), ("0", 0.0)]);
}

#[test]
fn the_wait_begins_when_the_first_comes_back_and_forfeits_can_be_taken_back() {
    let mut hall = Hall::start(plan("pentago", Format::RoundRobin, 1, None), 2, &[0, 1]);
    hall.now += Duration::from_secs(999);
    hall.play(9, by_seed);
    hall.arrive(1);
    hall.play(9, by_seed);
    assert_eq!(hall.tournament.open, 1);
    hall.now += Duration::from_secs(60);
    assert_eq!(points(&hall.finish(by_seed)), [("1", 1.0), ("0", 0.0)]);
    hall.tournament.reinstate(&name(0), hall.now).unwrap();
    (0..2).for_each(|seed| hall.arrive(seed));
    hall.tournament.start(|_| 0.0, 0, hall.now).unwrap();
    assert_eq!(points(&hall.finish(by_seed)), [("0", 1.0), ("1", 0.0)]);
}

/// The first two seats are the mafia, which always wins.
fn mafia_wins(_: &[usize]) -> Outcome {
    let placing = |seat| match seat {
        0 | 1 => Placing { side: Some("mafia".into()), ..Placing::new(Verdict::Win, 0) },
        _ => Placing { side: Some("village".into()), ..Placing::new(Verdict::Loss, 2) },
    };
    Outcome { reason: String::new(), text: String::new(), placings: (0..6).map(placing).collect() }
}

#[test]
fn tables_mix_evenly_and_the_luck_of_the_side_scores_nothing() {
    for entrants in [12, 13, 4] {
        let mut hall = Hall::start(plan("mafia", Format::Tables, 1, Some(22)), entrants, &[]);
        let standings = hall.finish(mafia_wins);
        assert!(standings.iter().all(|row| row.played == 22 && row.points == 0.0), "{standings:?}");
        let meetings: Vec<_> =
            (0..entrants).flat_map(|a| (0..a).map(move |b| (a, b))).map(|(a, b)| hall.meetings(a, b)).collect();
        assert!(meetings.iter().max().unwrap() - meetings.iter().min().unwrap() <= 4, "{meetings:?}");
    }
}

#[test]
fn a_house_bot_sits_in_for_an_absent_player_at_the_tables() {
    let mut hall = Hall::start(plan("mafia", Format::Tables, 1, Some(2)), 6, &[0]);
    hall.now += Duration::from_secs(60);
    assert_eq!(points(&hall.finish(mafia_wins))[5], ("0", -2.0));
    assert!(hall.tables.iter().all(|table| table.contains(&9999)));
}

#[test]
fn plans_that_cannot_be_fair_are_refused() {
    let refusal = |plan: Plan| Tournament::create(plan, Instant::now()).err().unwrap().to_string();
    assert!(refusal(plan("mafia", Format::Swiss, 1, None)).contains("--format tables"));
    let settings = Settings::parse(["seed=1"]).unwrap();
    assert!(refusal(Plan { settings, ..plan("pentago", Format::Swiss, 1, None) }).contains("leave out `seed`"));
}
