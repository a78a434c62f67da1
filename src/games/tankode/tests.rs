//! Tests of Tankode's lines, physics, settings, arenas and house bots.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::appearance::{Appearance, BadAppearance};
use super::arena::{ARENAS, Arena};
use super::battle::Battle;
use super::lines::BadOrder;
use super::setup::TankodeDraft;
use super::tank::TankOrder;
use super::units::TURN;
use crate::games::test_matches::{mail, rules, strong_wins, table, try_rules};
use crate::games::{Fault, Random, Settings, SettingsReader, Table, Verdict};

const FIRST_LINE: &str = "duck red red red red red red";

fn battle(seats: usize, settings: &str, seed: u64) -> Battle {
    let mut reader = SettingsReader::new(
        Settings::parse(settings.split_whitespace()).unwrap(),
        super::GAME.rules_version,
    );
    TankodeDraft::read(&mut reader, seats)
        .unwrap()
        .lay_out(&reader)
        .unwrap()
        .battle(seed)
}

/// Repeats one order for each seat until the first seat's life changes or the battle ends. Returns
/// the last lines.
fn fight(settings: &str, orders: &[&str]) -> (Vec<String>, Table) {
    let settings = format!("seats={} field=9x9 {settings}", orders.len());
    let mut table = table("tankode", &settings, 0);
    for seat in 0..orders.len() {
        table.reply(seat, FIRST_LINE, 0).unwrap();
    }
    loop {
        let lines = mail(&mut table, orders.len());
        if !lines[0].starts_with("1/1 ") {
            return (lines, table);
        }
        for (seat, order) in orders.iter().enumerate() {
            let _ = table.reply(seat, order, 0);
        }
    }
}

#[test]
fn both_dialects_give_the_same_orders() {
    assert_eq!(
        "+ - 1/360 -1 0.5".parse::<TankOrder>(),
        "7 -1 1/2 -1 1/2".parse()
    );
    assert_eq!("1 2 3".parse::<TankOrder>(), Err(BadOrder::FieldCount(3)));
    assert_eq!(
        "1 0 + 0 0".parse::<TankOrder>(),
        Err(BadOrder::BadField("turret"))
    );
}

#[test]
fn palette_names_have_their_own_order() {
    let colours = |line: &str| {
        line.parse::<Appearance>()
            .map(|appearance| appearance.colours)
    };
    assert_eq!(
        colours("t red1 GREEN blue9 white 0x010203 black"),
        colours("t #00ff00 #330000 #CCCCFF #010203 #ffffff #000000")
    );
    assert_eq!(
        colours("t red red red red red red0"),
        Err(BadAppearance::Colour("\"red0\"".into()))
    );
    assert_eq!(
        colours("\x1b red red red red red red"),
        Err(BadAppearance::Label)
    );
}

#[test]
fn a_full_shot_takes_a_twelfth_and_the_radar_reads_rim_to_rim() {
    let (lines, _) = fight("start=2,2,0;2,7,1/2", &["0 0 0 0 0", "0 0 0 0 1"]);
    assert_eq!(lines, ["11/12 0/1 4/1 -\n", "1/1 0/1 4/1 -\n"]);
}

#[test]
fn a_crash_and_a_ram_at_full_speed_take_a_twelfth_and_spare_bystanders() {
    let (lines, _) = fight("start=2,2,0;7,7,0", &["1 0 0 0 0", "0 0 0 0 0"]);
    assert!(lines[0].starts_with("11/12 0/1 - "), "{lines:?}");
    let (lines, _) = fight(
        "start=2,2,0;2,7,0;7,7,0",
        &["1 0 0 0 0", "0 0 0 0 0", "0 0 0 0 0"],
    );
    let lives: Vec<_> = lines
        .iter()
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    assert_eq!(lives, ["11/12", "11/12", "1/1"]);
}

#[test]
fn a_tank_with_a_bad_reply_becomes_a_wall_and_the_battle_goes_on() {
    let (lines, table) = fight(
        "start=2,7,0;2,2,0;7,7,0",
        &["1/0 0 0 0 0", "0 0 0 0 0", "0 0 0 0 0"],
    );
    assert_eq!(lines[..2], ["0/1 0/1 - -\n", "1/1 0/1 - 4/1\n"]);
    assert!(table.outcome().is_none() && table.is_out(0));
    let (lines, table) = fight("start=2,2,0;7,7,0", &["0 0 0 0 0", "hello"]);
    let placings = &table.outcome().unwrap().placings;
    assert_eq!(
        (lines[0].as_str(), placings[0].result, placings[1].fault),
        ("\n", Verdict::Win, Some(Fault::BadReply))
    );
}

#[test]
fn impossible_settings_are_refused_with_their_cause() {
    for (settings, cause) in [
        ("field=65x8", "from 0 to 64"),
        ("field=1e999x8", "from 0 to 64"),
        ("field=2x2 seats=3", "room for 1 of 3"),
        ("field=0x0", "room for 0 of 2"),
        ("obstacles=0,0,12,0,12,8,0,8", "room for 0 of 2"),
        ("obstacles=0,0,4,0,1,1,0,4", "concave"),
        ("obstacles=0,0,4,0,0,3,2,-1,4,3", "from 0 to 64"),
        ("obstacles=0,1,4,1,1,4,2,0,3,4", "concave"),
        ("obstacles=1,1,2,2", "three or more"),
        (
            &format!("obstacles={}", "0,0,1,0,0,1;".repeat(33)),
            "more than 32",
        ),
        ("obstacles=0,0,8,0,0,8 start=2,2,0;9,6,0", "seat 0 would be"),
        ("start=1/2,2,0;9,6,0", "seat 0 would be"),
        ("start=2,2,0;3,2,0", "would touch"),
        ("start=2,2,0", "2 parts, not 1"),
        ("start=2,2,90;9,6,0", "in turns"),
        ("arena=keep field=9x9", "not both"),
        ("arena=moon", "plaza, keep"),
        ("charge=2", "from 0 to 1"),
    ] {
        let error = try_rules("tankode", settings)
            .err()
            .map(|error| error.to_string())
            .unwrap_or_default();
        assert!(error.contains(cause), "{settings}: {error}");
    }
}

#[test]
fn every_arena_has_room_and_looks_the_same_from_every_start() {
    for (arena, seats) in ARENAS
        .iter()
        .flat_map(|arena| (2..=16).map(move |seats| (arena, seats)))
    {
        let mut battle = battle(seats, &format!("arena={arena}"), 1);
        assert!(
            Arena::starts(seats, 0)
                .iter()
                .all(|start| battle.field.has_room_at(start.position)),
            "{arena} {seats}"
        );
        let mut views = vec![0; seats];
        for _ in 0..500 {
            for tank in &mut battle.tanks {
                tank.apply_order(&TankOrder {
                    radar: TURN / 500,
                    ..TankOrder::NONE
                });
            }
            for (seat, view) in views.iter_mut().enumerate() {
                let sighting = battle.status(seat).sighting;
                *view += sighting.wall.or(sighting.enemy).unwrap();
            }
        }
        let least = views.iter().min().unwrap();
        let most = views.iter().max().unwrap();
        assert!(
            (most - least) * 50 < *least,
            "{arena} with {seats} seats: {views:?}"
        );
    }
}

#[test]
fn the_strong_bot_wins_90_of_100() {
    let wins = strong_wins(&rules("tankode", ""), 100);
    println!("the strong tank won {wins} of 100");
    assert!(wins >= 90, "{wins}");
}

fn random_order(random: &mut Random) -> String {
    let numbers = [
        "1",
        "1",
        "-1",
        "0",
        "1/3",
        "-0.77",
        "1e-9",
        "9e99",
        "-99999999999999999999999/7",
        "1/2147483647",
    ];
    [(); 5].map(|()| random.pick(&numbers).unwrap()).join(" ")
}

fn seats_and_settings() -> impl Strategy<Value = (usize, &'static str)> {
    prop_oneof![
        (2..=16usize, Just("ticks=1500")),
        Just((
            16,
            "ticks=2500 field=64x64 obstacles=0,0,64,1/120,64,7;9,9,55,57,9,11"
        )),
        Just((4, "ticks=1500 field=4x4 obstacles=2,2,3,2,2,3 charge=1")),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: RngSeed::Fixed(4),
        ..Default::default()
    })]

    #[test]
    fn tanks_stay_in_the_open_life_never_rises_and_battles_end(
        (seats, settings) in seats_and_settings(),
        seed: u64
    ) {
        let mut battle = battle(seats, settings, seed);
        let mut random = Random::new(seed, "test");
        let mut orders = vec![TankOrder::NONE; seats];
        let mut before = battle.tanks.clone();
        while battle.begin_tick().is_none() {
            for (seat, order) in orders.iter_mut().enumerate() {
                battle.status(seat);
                if random.below(120) == 0 {
                    *order = random_order(&mut random).parse().unwrap();
                }
            }
            let ending = battle.end_tick(&orders);
            for (tank, earlier) in battle.tanks.iter().zip(&before) {
                prop_assert!(battle.field.has_room_at(tank.position));
                prop_assert!((0..=earlier.life).contains(&tank.life));
            }
            before.clone_from(&battle.tanks);
            prop_assert!(battle.tick <= 2500);
            if ending.is_some() {
                break;
            }
        }
    }

    #[test]
    fn the_same_seed_and_replies_give_the_same_lines_in_any_order(
        seats in 2..6usize,
        seed: u64
    ) {
        let settings = format!("seats={seats} ticks=300");
        let mut tables = [(); 2].map(|()| table("tankode", &settings, seed));
        let mut random = Random::new(seed, "test");
        let mut replies = vec![FIRST_LINE.to_owned(); seats];
        while tables[0].outcome().is_none() {
            let asked: Vec<_> = (0..seats).filter(|&seat| tables[0].is_asked(seat)).collect();
            for &seat in &asked {
                tables[0].reply(seat, &replies[seat], 0).unwrap();
            }
            for &seat in asked.iter().rev() {
                tables[1].reply(seat, &replies[seat], 0).unwrap();
            }
            prop_assert_eq!(mail(&mut tables[0], seats), mail(&mut tables[1], seats));
            replies.fill_with(|| random_order(&mut random));
        }
        prop_assert_eq!(tables[0].outcome(), tables[1].outcome());
    }
}
