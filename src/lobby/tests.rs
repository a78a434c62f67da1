//! The lobby's queues, rooms and challenges, in virtual time.

use std::collections::HashSet;

use super::*;
use crate::games::{BUILT_IN, Random, Settings, built_in};

struct TestLobby {
    lobby: Lobby,
    now: Instant,
    tickets: u64,
}

impl TestLobby {
    fn new() -> Self {
        let public = BUILT_IN
            .iter()
            .map(|game| Arc::new(Rules::new(game, Settings::default()).unwrap()));
        let policy = Policy {
            house_after: Some(Duration::from_secs(30)),
            most_rooms: 2,
            most_house_matches: 1,
        };
        Self {
            lobby: Lobby::new(public, policy),
            now: Instant::now(),
            tickets: 0,
        }
    }

    fn join(&mut self, name: &str, request: Request) -> Result<TicketId, Refusal> {
        self.tickets += 1;
        let id = TicketId {
            connection: self.tickets,
            number: 0,
        };
        let ticket = Ticket {
            id,
            name: name.parse().unwrap(),
            is_registered: false,
            since: self.now,
        };
        self.lobby.join(ticket, request, self.now).map(|()| id)
    }

    fn queue(&mut self, name: &str) -> TicketId {
        self.join(name, Request::Public(built_in("pentago").unwrap()))
            .unwrap()
    }

    fn room(&mut self, name: &str, room: &str, settings: &str) -> Result<TicketId, Refusal> {
        let settings = Settings::parse(settings.split_whitespace()).unwrap();
        let request = RoomRequest::new(room.parse().unwrap(), BUILT_IN[0], settings, None);
        self.join(name, Request::Room(request))
    }

    fn after(&mut self, ms: u64) -> Vec<Pairing> {
        self.now += Duration::from_millis(ms);
        self.lobby.tick(self.now);
        let mut pairings = Vec::new();
        while let Some(decision) = self.lobby.poll_decision() {
            if let LobbyDecision::Paired(pairing) = decision {
                pairings.push(pairing);
            }
        }
        pairings
    }

    fn tables_after(&mut self, ms: u64) -> Vec<String> {
        self.after(ms).iter().map(table).collect()
    }
}

fn table(pairing: &Pairing) -> String {
    let names: Vec<_> = pairing.names().iter().map(Name::to_string).collect();
    names.join(" ")
}

#[test]
fn who_leaves_is_not_paired_and_a_name_never_meets_itself() {
    let mut test = TestLobby::new();
    let ann = test.queue("ann");
    test.lobby.leave(ann);
    test.queue("bob");
    test.queue("BOB");
    assert!(test.after(9000).is_empty());
    test.queue("cat");
    assert_eq!(test.tables_after(0), ["bob cat"]);
}

#[test]
fn two_players_alone_meet_again_at_once_and_take_turns_to_start() {
    let mut test = TestLobby::new();
    for expected in ["ann bob", "bob ann", "ann bob", "bob ann"] {
        test.queue("ann");
        test.queue("bob");
        let pairing = test.after(0).remove(0);
        assert_eq!(table(&pairing), expected);
        test.lobby.finished(&pairing, test.now);
    }
}

#[test]
fn a_rematch_waits_while_another_opponent_may_come() {
    let mut test = TestLobby::new();
    for name in ["x", "y", "ann", "bob"] {
        test.queue(name);
    }
    let pairings = test.after(0);
    test.lobby.finished(&pairings[1], test.now);
    test.queue("ann");
    test.queue("bob");
    assert!(test.after(4900).is_empty());
    assert_eq!(test.tables_after(100), ["bob ann"]);
}

#[test]
fn eight_bots_each_meet_five_others_in_fifty_games() {
    for longest_match_ms in [10, 400, 20_000] {
        let mut test = TestLobby::new();
        let mut random = Random::new(1, "test");
        let mut playing = Vec::<(Instant, Pairing)>::new();
        let mut met = HashMap::<Name, Vec<Name>>::new();
        for bot in 0..8 {
            let name = bot.to_string();
            test.queue(&name);
        }
        while met.len() < 8 || met.values().any(|opponents| opponents.len() < 50) {
            for pairing in test.after(20) {
                let names = pairing.names();
                for seat in 0..2 {
                    let opponents = met.entry(names[seat].clone()).or_default();
                    opponents.push(names[1 - seat].clone());
                }
                let length = Duration::from_millis(random.below(longest_match_ms) as u64);
                playing.push((test.now + length, pairing));
            }
            let now = test.now;
            for (_, pairing) in playing.extract_if(.., |(ends, _)| *ends <= now) {
                test.lobby.finished(&pairing, now);
                for name in pairing.names() {
                    test.queue(name.as_str());
                }
            }
        }
        let fewest = met
            .values()
            .map(|opponents| opponents[..50].iter().collect::<HashSet<_>>().len())
            .min();
        assert!(
            fewest >= Some(5),
            "{fewest:?} with matches of up to {longest_match_ms} ms"
        );
    }
}

#[test]
fn house_bots_fill_a_queue_after_the_wait_and_within_their_limit() {
    let mut test = TestLobby::new();
    test.queue("ann");
    assert!(test.after(29_999).is_empty());
    let first = test.after(1).remove(0);
    assert_eq!(table(&first), "ann house-strong");
    test.queue("bob");
    assert!(test.after(60_000).is_empty());
    test.lobby.finished(&first, test.now);
    assert_eq!(test.tables_after(0), ["bob house-strong"]);
}

#[test]
fn the_first_in_a_room_fixes_its_settings() {
    let mut test = TestLobby::new();
    test.room("ann", "den", "time=5 seed=1").unwrap();
    assert_eq!(
        test.room("bob", "DEN", "time=6").unwrap_err().code(),
        "room-mismatch"
    );
    assert_eq!(
        test.room("bob", "den", "tmie=5").unwrap_err().code(),
        "bad-setting"
    );
    assert_eq!(
        test.room("Ann", "den", "").unwrap_err().code(),
        "already-seated"
    );
    test.room("bob", "den", "seed=2").unwrap();
    let pairing = test.after(0).remove(0);
    assert_eq!(table(&pairing), "ann bob");
    assert_eq!(pairing.rules.seed, Some(1));
    assert_eq!(pairing.rules.clock.time_ms, 5);
    test.room("cat", "den", "time=6").unwrap();
    test.room("dan", "hall", "").unwrap();
    assert_eq!(
        test.room("eve", "attic", "").unwrap_err().code(),
        "server-full"
    );
}

#[test]
fn a_match_that_falls_through_puts_the_others_back() {
    let mut test = TestLobby::new();
    test.room("ann", "den", "time=5").unwrap();
    let bob = test.room("bob", "den", "").unwrap();
    let pairing = test.after(0).remove(0);
    assert_eq!(test.lobby.fell_through(&pairing, &[bob], test.now), []);
    test.room("cat", "den", "time=5").unwrap();
    assert_eq!(test.tables_after(0), ["bob cat"]);
}

#[test]
fn challenges_to_one_name_are_bounded_and_lapse() {
    let mut test = TestLobby::new();
    let rules = Arc::new(Rules::new(BUILT_IN[0], Settings::default()).unwrap());
    let terms = ChallengeTerms {
        opponent: "bob".parse().unwrap(),
        rules,
        yields_first_seat: false,
    };
    let taken = (0..40).filter(|n| {
        test.join(&format!("c{n}"), Request::Challenge(terms.clone()))
            .is_ok()
    });
    assert_eq!(taken.count(), 32);
    for (waited, lapsed) in [(CHALLENGE_TIME / 2, 0), (CHALLENGE_TIME, 32)] {
        test.lobby
            .end_lapsed_challenges(|_| true, test.now + waited);
        let decisions = std::iter::from_fn(|| test.lobby.poll_decision());
        let unanswered = decisions.filter(|decision| match decision {
            LobbyDecision::Dismissed { reason, .. } => *reason == Dismissal::Unanswered,
            _ => false,
        });
        assert_eq!(unanswered.count(), lapsed);
    }
    assert!(test.lobby.places.is_empty());
    assert!(test.lobby.challenges().to(&terms.opponent).is_empty());
}
