//! Tests of Pentago's rules, lines, log and house bots.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::board::{Board, GameOver, Move, Twist, cell, coordinates, has_five};
use super::lines::{BoardReader, Illegal, NotAMove, RawMove, write_rows};
use crate::games::test_matches::{mail, rules, strong_wins, table};
use crate::games::{Fault, Random};

fn board(rows: &str) -> Board {
    let mut reader = BoardReader::default();
    rows.split_whitespace()
        .find_map(|row| reader.read(row))
        .unwrap()
}

fn play(rows: &str, line: &str) -> Result<Board, Illegal> {
    Ok(board(rows).after(line.parse::<RawMove>().unwrap().check(board(rows))?))
}

#[test]
fn quadrants_turn_the_stated_way() {
    let empty = "------ ------ ------ ------ ------ ------";
    assert_eq!(
        play(empty, "3 0 1 1"),
        Ok(board("-----o ------ ------ ------ ------ ------"))
    );
    assert_eq!(
        play(empty, "0 3 2 0"),
        Ok(board("------ ------ ------ ------ ------ o-----"))
    );
}

#[test]
fn a_winning_stone_turns_nothing_and_needs_no_valid_twist() {
    let rows = "oooo-- ------ ------ ------ ------ xxxx--";
    assert_eq!(
        play(rows, "4 0 0 1").unwrap().game_over(),
        Some(GameOver::Five(0))
    );
    assert_eq!(
        play(rows, "4 0 -7 99999999999999999999")
            .unwrap()
            .game_over(),
        Some(GameOver::Five(0))
    );
    assert_eq!(play(rows, "5 0 4 0"), Err(Illegal::Quadrant));
}

#[test]
fn a_twist_can_win_for_the_opponent_or_for_both() {
    let rows = "xxx--- ---x-- ---x-- o-o-o- ------ o-o---";
    assert_eq!(
        play(rows, "5 5 1 1").unwrap().game_over(),
        Some(GameOver::Five(1))
    );
    let rows = "xxx--- oooxo- ---x-- ------ ------ o-----";
    assert_eq!(
        play(rows, "4 2 1 1").unwrap().game_over(),
        Some(GameOver::BothFive)
    );
}

#[test]
fn only_four_integers_are_a_move() {
    for line in [
        "",
        "1 2 3",
        "1 2 3 4 5",
        "1.0 2 3 0",
        "a b c d",
        "99999999999999999999x 0 0 0",
    ] {
        assert_eq!(line.parse::<RawMove>(), Err(NotAMove), "{line}");
    }
}

#[test]
fn the_story_is_the_original_battle_log() {
    let mut table = table("pentago", "time=900", 0);
    table.reply(0, "1 1 0 0", 0).unwrap();
    table.reply(1, "1 1 0 0", 0).unwrap_err();
    let expected = "# Battle Information\nPlayer1: p0\nPlayer2: p1\nTime:    900\n\n# Battle Log\n\
        Turn 1: p0 [o]\nMove: 1 1 0 0\n------\n-o----\n------\n------\n------\n------\n\n\
        # Moves\n1 1 0 0\n\n# Result\nWinner: p0\n(Player p1: Invalid Move \"1 1 0 0\")\n";
    assert_eq!(table.story(), expected);
    assert_eq!(
        table.outcome().unwrap().placings[1].fault,
        Some(Fault::IllegalMove)
    );
}

#[test]
fn an_opening_follows_from_the_seed() {
    let first_prompt = |seed| mail(&mut table("pentago", "opening=3", seed), 2).remove(1);
    assert!(first_prompt(1).starts_with("6\n6\n1\n4\n60000\n"));
    assert_eq!(first_prompt(1), first_prompt(1));
    assert_ne!(first_prompt(1), first_prompt(2));
}

#[test]
fn the_strong_bot_wins_98_of_100() {
    let wins = strong_wins(&rules("pentago", ""), 100);
    println!("the strong Pentago bot won {wins} of 100");
    assert!(wins >= 98, "{wins}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), ..Default::default() })]

    #[test]
    fn bitboards_find_the_fives_that_counting_finds(bits: u64, more: u64) {
        let stones = (bits | more) & ((1 << 36) - 1);
        let has = |x: i32, y: i32| {
            (0..6).contains(&x) && (0..6).contains(&y) && stones & cell(x as _, y as _) != 0
        };
        let counted = coordinates(stones).any(|(x, y)| {
            let row = |(right, down): (i32, i32)| {
                (0..5).all(|n| has(x as i32 + n * right, y as i32 + n * down))
            };
            [(1, 0), (0, 1), (1, 1), (-1, 1)].into_iter().any(row)
        });
        prop_assert_eq!(has_five(stones), counted);
    }

    #[test]
    fn random_games_keep_their_stones_and_survive_the_wire(seed: u64) {
        let mut random = Random::new(seed, "test");
        let mut position = Board::default();
        while position.game_over().is_none() {
            let chosen = position.random_move(&mut random).unwrap();
            let line = RawMove::from(chosen).to_string();
            prop_assert_eq!(line.parse::<RawMove>().unwrap().check(position), Ok(chosen));
            let next = position.after(chosen);
            prop_assert_eq!((next.stones(), next.0[0] & next.0[1]), (position.stones() + 1, 0));
            if let Some(twist) = chosen.twist {
                let reversed = Twist { clockwise: !twist.clockwise, ..twist };
                let back = Move { cell: 0, twist: Some(reversed) };
                prop_assert_eq!(next.after(back), position.after(Move { twist: None, ..chosen }));
            }
            let mut rows = String::new();
            write_rows(next, &mut rows);
            prop_assert_eq!(board(&rows), next);
            position = next;
        }
    }
}
