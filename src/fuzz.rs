//! Every parser of the project, behind one entry for the fuzzer in `fuzz/`. The first byte picks the parser.

use std::task::{Context, Poll, Waker};

use matchline_protocol::{Control, LineReader, Name, Unconfirmed};

use crate::config::Config;
use crate::games::{Film, GAMES, Level, Random, Rules, Screen, Settings, Table};
use crate::local::GameSeed;
use crate::rating::Sprt;
use crate::runner::play_back;
use crate::server::{Command, Wish};

pub fn anything(data: &[u8]) {
    let Some((&choice, bytes)) = data.split_first() else { return };
    let (text, game) = (String::from_utf8_lossy(bytes), GAMES[usize::from(choice / 8) % GAMES.len()]);
    let table = |settings: &str| {
        let rules = Rules::new(game, Settings::parse(settings.split_whitespace()).ok()?).ok()?;
        let players: Vec<_> = (1..=rules.seats).map(|seat| Name::resembling("p", seat)).collect();
        Some((Table::filmed(&rules, &players, 1, true, Film::of(0..3)), rules))
    };
    match choice % 8 {
        0 => wire(bytes),
        1 => match Command::parse(&text) {
            Ok(Command::Play(words)) => drop(Wish::parse(&words, false)),
            _ => drop((
                text.parse::<GameSeed>(),
                text.parse::<Sprt>(),
                Name::resembling(&text, 2).as_str().parse::<Name>().unwrap(),
            )),
        },
        2 => drop(Config::parse(&text)),
        3 => table("").into_iter().for_each(|(mut table, _)| drop(play_back(&mut table, &text))),
        4 => {
            let mut bot = (game.house_bot)(if choice < 8 { Level::Random } else { Level::Strong }, Random::new(0, ""));
            text.lines().for_each(|line| drop(bot.hear(line).then(|| bot.answer())));
        }
        // Settings, and then replies: a program's, or with 7 a person's.
        mode => {
            let (settings, replies) = text.split_once('\n').unwrap_or((&text, ""));
            table(settings).into_iter().for_each(|(table, rules)| play(table, &rules, replies, mode == 7));
        }
    }
}

fn wire(mut bytes: &[u8]) {
    let (mut reader, mut sent) = (LineReader::new(64), Unconfirmed::default());
    while let Poll::Ready(Some(line)) = reader.poll_line(&mut Context::from_waker(Waker::noop()), &mut bytes) {
        let line = line.unwrap_or_default();
        sent.push(&format!("{line}\n"));
        sent.confirm(line.parse().unwrap_or_default());
        if let Ok(control) = Control::parse(line) {
            assert!(
                ![control.word(), control.fields(), control.field("text").unwrap_or_default()]
                    .concat()
                    .contains(char::is_control)
            );
        }
    }
    reader.take_rest();
}

fn play(mut table: Table, rules: &Rules, replies: &str, by_hand: bool) {
    let (mut guide, mut replies, mut held) = (rules.setup.guide(), replies.lines(), None);
    for _ in 0..300 {
        table.deliver(|seat, mail| {
            held = if seat == 0 && by_hand {
                guide.present(mail.lines, mail.prompted, &mut Screen::default())
            } else {
                held.take()
            }
        });
        let Some(seat) = (0..rules.seats).find(|&seat| table.is_asked(seat)) else { return };
        let Some(line) = held.take_if(|_| seat == 0).map(Ok).or_else(|| {
            replies.next().map(|line| if seat == 0 && by_hand { guide.interpret(line) } else { Ok(line.into()) })
        }) else {
            return;
        };
        let _ = line.map(|line| table.reply(seat, &line, 0));
    }
}
