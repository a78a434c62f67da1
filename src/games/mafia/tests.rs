//! Tests of Mafia's rules, sentences and house bots, and that no secret can be seen.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::lines::{Announcement, Wording};
use super::roles::{Cast, Role};
use crate::games::test_matches::{mail, play_house_bots, players, rules, table, try_rules};
use crate::games::{Audience, Fault, Level, Mistake, Random, Table, Verdict};

const ROLES: &str = "roles=mafia,mafia,cop,doctor,villager,villager rounds=1";

/// Answers one wake-up: the given seats as told, and the rest with nothing. Returns the next lines.
fn wake(table: &mut Table, answers: &[(usize, &str)]) -> Vec<String> {
    mail(table, 6);
    let asked: Vec<_> = (0..6).filter(|&seat| table.is_asked(seat)).collect();
    for seat in asked {
        let answer = answers.iter().find(|(own, _)| *own == seat);
        let line = answer.map_or("", |(_, line)| line);
        let _ = table.reply(seat, line, 0);
    }
    mail(table, 6)
}

fn first_night(settings: &str) -> Table {
    let mut table = table("mafia", &format!("{ROLES} {settings}"), 0);
    wake(&mut table, &[]);
    wake(&mut table, &[]);
    table
}

#[test]
fn the_first_blocks_give_names_and_roles() {
    let lines = mail(&mut table("mafia", ROLES, 0), 6);
    assert!(
        lines[4].starts_with("p4\np0\np1\np2\np3\np4\np5\n\nRise and shine!")
            && lines[4].ends_with("strike.\n\n")
    );
    assert!(lines[0].ends_with("You are a member of the mafia.\nYour allies are:\np1\n\n"));
    assert!(lines[2].ends_with("You are the cop\n\n"));
}

#[test]
fn a_night_kills_investigates_and_saves() {
    let night = [(0, "P4"), (1, "p4"), (2, "p0")];
    let lines = wake(&mut first_night(""), &night);
    let dawn = "Dawn of day 1.\n\
                Last night, p4 was killed.\n\
                Investigations showed that p0 is mafia-aligned.\n\
                These players are still alive: p0, p1, p2, p3, p5\n\n";
    assert_eq!([&lines[2], &lines[4]], [dawn, ""]);
    let lines = wake(&mut first_night("wording=controller"), &night);
    assert_eq!(
        lines[5],
        "Dawn of day 1.\nLast night, p4 was killed. They were a villager.\n\n"
    );
    let lines = wake(
        &mut first_night("wording=controller"),
        &[(0, "p4"), (1, "p4"), (3, "p4")],
    );
    assert_eq!(lines[4], "Dawn of day 1.\n\n");
}

#[test]
fn those_who_do_not_vote_count_for_no_one() {
    let verdict = |votes: &[(usize, &str)]| {
        let mut table = first_night("");
        wake(&mut table, &[]);
        wake(&mut table, votes).remove(5)
    };
    assert!(
        verdict(&[(2, "vote p0"), (3, "vote p0")])
            .starts_with("The town opted to lynch no one today.\n")
    );
    let four = [2, 3, 4, 5].map(|seat| (seat, "vote p0"));
    assert!(verdict(&four).starts_with("The town has killed p0!\nThey were a mafioso\np"));
}

#[test]
fn a_seat_that_drops_loses_even_if_its_side_wins() {
    let mut table = first_night("");
    table.forfeit(1, Fault::Disconnect, &"left".into(), 0);
    while table.outcome().is_none() {
        let night = table.is_asked(0) && !table.is_asked(5);
        let victim = if table.is_out(4) { "p3" } else { "p4" };
        let lines = wake(&mut table, &[(0, if night { victim } else { "" })]);
        assert_eq!(lines[1], "");
    }
    let outcome = table.outcome().unwrap();
    assert_eq!(outcome.reason, "mafia-win");
    assert_eq!(outcome.placings[0].result, Verdict::Win);
    assert_eq!(outcome.placings[1].result, Verdict::Loss);
}

#[test]
fn each_kind_of_slip_has_its_own_warning() {
    let kind = |table: &mut Table, line| match table.check_reply(0, line) {
        Err(Mistake::Slip { kind, .. }) => kind,
        other => other.map(|()| "fine").unwrap(),
    };
    let day = [
        "SAY 5 P1 p2",
        "say 17",
        "say 5",
        "say 0 zed",
        "say 0 p1 p2",
        "vote p1",
        "hello",
    ];
    assert_eq!(
        day.map(|line| kind(&mut table("mafia", ROLES, 0), line)),
        [
            "fine",
            "unknown-message",
            "missing-subject",
            "unknown-player",
            "extra-words",
            "vote-on-day-0",
            "unknown-answer"
        ]
    );
    let night = ["no one", "vote p4", "zed"].map(|line| kind(&mut first_night(""), line));
    assert_eq!(night, ["fine", "night-syntax", "unknown-target"]);
}

#[test]
fn roles_must_fit_the_seats() {
    let error = try_rules("mafia", "roles=mafia,cop,doctor,villager,villager,villager")
        .err()
        .unwrap();
    assert!(error.to_string().contains("with seats=6 there are 2 mafia"));
}

#[test]
fn news_reads_back_whatever_the_players_are_called() {
    for (wording, name) in [(Wording::Published, "Last"), (Wording::Controller, "No.")] {
        for announcement in [
            Announcement::Day(12),
            Announcement::Dealt {
                role: Role::Mafia,
                allies: vec![name, "b"],
            },
            Announcement::Said {
                speaker: name,
                message: 0,
                subject: None,
                recipient: Some(name),
            },
            Announcement::Said {
                speaker: name,
                message: 14,
                subject: Some(name),
                recipient: None,
            },
            Announcement::Voted {
                voter: name,
                target: Some(name),
            },
            Announcement::Voted {
                voter: name,
                target: None,
            },
            Announcement::Lynched {
                name,
                role: Role::Doctor,
            },
            Announcement::Killed { name, role: None },
            Announcement::Investigated {
                suspect: name,
                is_mafia: true,
            },
            Announcement::Night(Role::Cop),
        ] {
            assert_eq!(
                Announcement::read(&announcement.text(wording)),
                [announcement]
            );
        }
    }
}

#[test]
fn the_strong_bot_wins_clearly_more_often_in_the_same_seat() {
    const MATCHES: u64 = 1500;
    let rules = rules("mafia", "");
    for others in [Level::Random, Level::Strong] {
        let [random, strong] = [Level::Random, Level::Strong].map(|own| {
            let wins = |&seed: &u64| {
                let levels = [own, others, others, others, others, others];
                play_house_bots(&rules, &levels, seed).placings[0].result == Verdict::Win
            };
            (0..MATCHES).filter(wins).count() as f64 / MATCHES as f64
        });
        println!(
            "among {others:?} bots the random one wins {random:.3} and the strong one {strong:.3}"
        );
        // Three standard errors of the difference.
        assert!(
            strong > random + 0.055,
            "among {others:?}: {random} and {strong}"
        );
    }
}

#[test]
fn strong_bots_lynch_even_in_a_day_of_one_round() {
    let rules = rules("mafia", "rounds=1");
    assert!(
        (0..40)
            .any(|seed| play_house_bots(&rules, &[Level::Strong; 6], seed).reason == "village-win")
    );
}

/// Plays a match, and returns everything that seat 0 and a spectator see of it.
///
/// What is said by day depends only on `seed`, and on day 1 the last living seat is lynched. By
/// night the mafia agrees on the last living seat, and the other powers are used at random. In the
/// last night, one player with a hidden power drops out.
fn view(roles: &[Role], wording: &str, seed: u64, night_seed: u64) -> Vec<String> {
    let seats = roles.len();
    let mut view = Vec::new();
    let cast = Cast(roles.into());
    let settings = format!("seats={seats} rounds=3 days=3 {wording} roles={cast}");
    let rules = rules("mafia", &settings);
    let mut table = Table::narrated(&rules, &players(seats), seed, Audience::Public);
    let mut by_day = Random::new(seed, "day");
    let mut by_night = Random::new(night_seed, "night");
    while table.outcome().is_none() {
        let mut lines = vec![String::new(); seats];
        table.deliver(|seat, mail| {
            lines[seat] += mail.lines;
            if seat == 0 {
                view.push(format!(
                    "{} {} {:?}",
                    mail.lines, mail.prompted, mail.eliminated
                ));
            }
        });
        let victim = (0..seats).rev().find(|&seat| !table.is_out(seat)).unwrap();
        let asked: Vec<_> = (0..seats).filter(|&seat| table.is_asked(seat)).collect();
        let dropper = asked
            .iter()
            .copied()
            .rfind(|_| table.story().ends_with("Night 2.\n"));
        if let Some(seat) = dropper {
            table.forfeit(seat, Fault::Timeout, &"ran out of time".into(), 0);
        }
        view.push(table.story().into());
        for seat in asked.into_iter().filter(|&seat| Some(seat) != dropper) {
            let line = match roles[seat] {
                _ if lines[seat].starts_with("Dawn of day 1") => format!("vote p{victim}"),
                _ if !lines[seat].starts_with("It is night") => {
                    let [id, subject] = [20, seats + 1].map(|count| by_day.below(count));
                    if id == 0 {
                        format!("vote p{subject}x")
                    } else {
                        format!("say {id} p{subject}")
                    }
                }
                Role::Mafia => format!("p{victim}"),
                _ if seat == 0 => "p1".into(),
                _ => format!("p{}", by_night.below(seats - SEATS_THAT_DIE)),
            };
            let judged = table.reply(seat, &line, 0);
            if seat == 0 {
                view.push(format!("{judged:?}"));
            }
        }
    }
    view
}

/// How many seats, counted from the last, can die in a [`view`].
const SEATS_THAT_DIE: usize = 4;

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(5),
        ..Default::default()
    })]

    #[test]
    fn matches_that_differ_only_in_secrets_look_the_same(
        seats in 11..=24usize,
        seed: u64,
        controller: bool
    ) {
        let wording = if controller { "wording=controller" } else { "" };
        // Those who will die are villagers, whose roles may become known.
        let mut roles = Cast::draw(seats, seed).0;
        for last in seats - SEATS_THAT_DIE..seats {
            let villager = roles.iter().position(|&role| role == Role::Villager).unwrap();
            roles.swap(villager, last);
        }
        // Seat 0 may know its own role, its allies, and the side of the one whom it investigates.
        let may_know = |seat: usize| {
            let is_ally = roles[0] == Role::Mafia && roles[seat] == Role::Mafia;
            let is_investigated = roles[0] == Role::Cop && seat == 1;
            seat == 0 || is_ally || is_investigated
        };
        let hidden: Vec<_> = (0..seats - SEATS_THAT_DIE).filter(|&seat| !may_know(seat)).collect();
        let mut shuffled = hidden.clone();
        let mut other_roles = roles.clone();
        Random::new(seed, "other world").shuffle(&mut shuffled);
        for (&seat, from) in hidden.iter().zip(shuffled) {
            other_roles[seat] = roles[from];
        }
        let seen = view(&roles, wording, seed, 1);
        prop_assert!(seen.concat().contains("was killed"));
        prop_assert_eq!(seen, view(&other_roles, wording, seed, 2));
    }

    #[test]
    fn every_match_ends_and_repeats_from_its_seed(seats in 6..=24usize, seed: u64) {
        let rules = rules("mafia", &format!("seats={seats} rounds=5"));
        let level = |n: usize| if (seed >> n) & 1 == 0 { Level::Random } else { Level::Strong };
        let levels: Vec<_> = (0..seats).map(level).collect();
        let play = || play_house_bots(&rules, &levels, seed);
        prop_assert_eq!(play(), play());
    }
}
