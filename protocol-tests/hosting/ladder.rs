//! What new versions do to the ladder, in a game whose results are known: the higher number wins.

use matchline_protocol_tests::{BotFolder, GameFolder, Server, eventually, json, run};
use serde_json::Value;

/// Tells each seat its opponent's name, and asks for a number.
const REFEREE: &str = "
players = opening['players']
say(send={0: [players[1]], 1: [players[0]]}, ask={0: {}, 1: {}})
while True:
    numbers = {seat: reply['lines'][0] for seat, reply in hear().items()}
    mistakes = {seat: 'not a number' for seat, line in numbers.items() if not line.isdigit()}
    if not mistakes:
        break
    say(reject=mistakes)
say(end={'scores': [int(numbers[seat]) for seat in '01'], 'reason': 'higher'})
";

/// How often the ladder has two versions meet, if one of them stays uncertain.
const MEETINGS: u64 = 30;

struct Ladder {
    server: Server,
    hand_ins: u32,
    _game: GameFolder,
}

impl Ladder {
    /// Each bot beats all those after it. Returns once the first and the last have met everyone.
    fn of(names: &[&str]) -> Self {
        let game = GameFolder::duel("seats = 2", REFEREE);
        let mut ladder = Self {
            server: Server::start(&format!("--slots 2 --game {}", game.shown())),
            hand_ins: 0,
            _game: game,
        };
        for (place, name) in names.iter().enumerate() {
            ladder.hand_in(name, &format!("echo {}", names.len() - place));
        }
        for name in [names[0], names[names.len() - 1]] {
            ladder.await_played(name, MEETINGS * (names.len() as u64 - 1));
        }
        assert_eq!(ladder.order(), names);
        ladder
    }

    /// Makes a new version, which runs `answer` in the shell for each match.
    fn hand_in(&mut self, name: &str, answer: &str) {
        self.hand_ins += 1;
        let script = format!(
            "# {}\nwhile read -r opponent; do {answer}; done\n",
            self.hand_ins
        );
        let folder = BotFolder::new(&[("bot.sh", &script)]);
        run(&format!(
            "matchline submission add duel {name} {} --data {} -- sh bot.sh",
            folder.path("").display(),
            self.server.path("data").display()
        ))
        .success();
    }

    fn rows(&self) -> Vec<Value> {
        let page = json(&self.server, "/api/ratings/duel");
        page["ratings"].as_array().unwrap().clone()
    }

    fn order(&self) -> Vec<String> {
        let name = |row: &Value| row["name"].as_str().unwrap().to_owned();
        self.rows().iter().map(name).collect()
    }

    /// A figure of the player's row, or 0 if it has none.
    fn figure(&self, name: &str, key: &str) -> f64 {
        let row = self.rows().into_iter().find(|row| row["name"] == name);
        row.map_or(0.0, |row| row[key].as_f64().unwrap())
    }

    fn played(&self, name: &str) -> u64 {
        self.figure(name, "played") as u64
    }

    fn matches(&self) -> u64 {
        let played = |row: &Value| row["played"].as_u64().unwrap();
        self.rows().iter().map(played).sum::<u64>() / 2
    }

    /// Waits for one match at a time, so that a slow machine is not taken for a ladder at rest.
    #[track_caller]
    fn await_until(&self, has_happened: impl Fn() -> bool) {
        loop {
            let matches = self.matches();
            if has_happened() {
                return;
            }
            eventually("the ladder goes on", || self.matches() > matches);
        }
    }

    #[track_caller]
    fn await_played(&self, name: &str, matches: u64) {
        self.await_until(|| self.played(name) >= matches);
    }

    /// Hands in a version that stays uncertain, and checks that it takes this place within 100
    /// matches and has it after its last.
    #[track_caller]
    fn assert_takes_place(&mut self, name: &str, answer: &str, place: usize) {
        let [matches, played] = [self.matches(), self.played(name)];
        self.hand_in(name, answer);
        self.await_until(|| self.played(name) > played && self.order()[place] == name);
        let needed = self.matches() - matches;
        println!("{name} took its place after {needed} matches");
        assert!(needed <= 100, "{needed}");
        self.await_played(name, played + 3 * MEETINGS);
        assert_eq!(self.order()[place], name, "{:?}", self.rows());
    }
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_last_hands_in_a_version_that_beats_all_and_is_first() {
    let mut ladder = Ladder::of(&["ann", "bob", "cy", "di"]);
    ladder.assert_takes_place("di", "echo 9", 0);
    assert_eq!(ladder.order(), ["di", "ann", "bob", "cy"]);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn the_first_hands_in_a_version_that_is_broken_in_play_and_is_last() {
    let mut ladder = Ladder::of(&["ann", "bob", "cy", "di"]);
    let passes_only_its_trial = "case $opponent in bob | cy | di) echo oops ;; *) echo 9 ;; esac";
    ladder.assert_takes_place("ann", passes_only_its_trial, 3);
    assert_eq!(ladder.order(), ["bob", "cy", "di", "ann"]);
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn handing_in_the_same_bot_again_and_again_gains_it_nothing() {
    let mut ladder = Ladder::of(&["ann", "bob"]);
    let first = ladder.figure("ann", "rating");
    let mut ratings = Vec::new();
    for version in 2..=6 {
        ladder.hand_in("ann", "echo 2");
        ladder.await_played("ann", version * MEETINGS);
        ratings.push(ladder.figure("ann", "rating"));
    }
    println!("the first version has {first:.0}, and the later ones {ratings:.0?}");
    assert!(ratings.iter().all(|&rating| rating <= first), "{ratings:?}");
}

#[test]
#[ignore = "needs bubblewrap; .ci/run runs it"]
fn handing_in_a_loser_again_and_again_gives_a_friend_no_more_than_one_opponent_may() {
    let mut ladder = Ladder::of(&["ann", "bob"]);
    let figures = |ladder: &Ladder| ["rating", "uncertainty"].map(|key| ladder.figure("ann", key));
    let [rating, uncertainty] = figures(&ladder);
    for version in 2..=6 {
        ladder.hand_in("bob", "echo 0");
        ladder.await_played("bob", version * MEETINGS);
    }
    let [farmed_rating, farmed_uncertainty] = figures(&ladder);
    let gain = farmed_rating - rating;
    println!("150 more wins gain {gain:.1}");
    assert!(gain < 35.001, "{gain}");
    assert!((farmed_uncertainty - uncertainty).abs() < 1e-6);
}
