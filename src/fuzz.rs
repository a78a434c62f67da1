//! Every parser of the project, behind one entry for the fuzzer in `checks/fuzz/`. The first byte
//! picks the parser.

use std::io::Cursor;
use std::task::{Context, Poll, Waker};

use matchline_bot_process::bundle;
use matchline_protocol::{LineReader, Name, ServerLine, Unconfirmed};

use crate::catalogue::Catalogue;
use crate::class::{Enrolment, ImportOptions};
use crate::config::Config;
use crate::games::{
    Audience, BUILT_IN, EngineMatch, EngineResult, Fault, FaultRule, FrameRecorder, HousePlayer,
    Judge, LATE_REPLY, Level, Manifest, Provenance, Random, Rules, Screen, Settings, Table,
    TimeControl, Verdict, referee_for,
};
use crate::local::GameSeed;
use crate::rating::Sprt;
use crate::runner::play_back;
use crate::server::{Command, Destination, PlayRequest, Verb};
use crate::upload;

pub fn anything(data: &[u8]) {
    let Some((&choice, bytes)) = data.split_first() else {
        return;
    };
    let text = String::from_utf8_lossy(bytes);
    let game = BUILT_IN[usize::from(choice / 8) % BUILT_IN.len()];
    let table = |settings: &str| {
        let rules = Rules::new(game, Settings::parse(settings.split_whitespace()).ok()?).ok()?;
        let players = players(rules.seats);
        let table = Table::recorded(
            &rules,
            &players,
            1,
            Audience::Everyone,
            FrameRecorder::of(0..3),
        );
        Some((table, rules))
    };
    match choice % 8 {
        0 => wire(bytes),
        1 => {
            if let Ok(Command::Play(words)) = Command::parse(&text) {
                let _ = PlayRequest::parse(&words, Verb::Play, &Catalogue::default())
                    .and_then(Destination::of);
            } else {
                let _ = text.parse::<GameSeed>();
                let _ = text.parse::<Sprt>();
                Name::resembling(&text, 2).as_str().parse::<Name>().unwrap();
            }
        }
        2 if choice == b'z' => manifest(&text),
        2 if choice == b'r' => engine_result(&text),
        2 => drop(Config::parse(&text)),
        3 if choice == b'c' => archive(bytes),
        3 if choice == b'k' => zip_file(bytes),
        3 if choice == b'C' => class_list(bytes),
        3 if choice == b's' => steps(&text),
        3 => {
            if let Some((mut table, _)) = table("") {
                let _ = play_back(&mut table, &text);
            }
        }
        4 => {
            let level = if choice < 8 {
                Level::Random
            } else {
                Level::Strong
            };
            let Some(HousePlayer::Bot(mut bot)) = game.source.house(level, Random::new(0, ""))
            else {
                return;
            };
            for line in text.lines() {
                if bot.hear(line) {
                    bot.answer();
                }
            }
        }
        // The first line has the settings, and the rest are replies. In mode 7, seat 0's go through
        // the guide, as a person's do.
        mode => {
            let (settings, replies) = text.split_once('\n').unwrap_or((&text, ""));
            if let Some((table, rules)) = table(settings) {
                play(table, &rules, replies, mode == 7);
            }
        }
    }
}

/// The input is tried as an upload, and as the tar inside one. What is accepted must unpack inside
/// its folder.
fn archive(bytes: &[u8]) {
    let _ = bundle::inspect(bytes, 1 << 20);
    let packed = zstd::encode_all(bytes, 1).unwrap();
    unpack_if_accepted(&packed);
}

/// The input is tried as a zip file, and as the paths and contents of a sound one, since checksums
/// would keep the fuzzer from most of the code.
fn zip_file(bytes: &[u8]) {
    let mut sound = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default();
    for line in String::from_utf8_lossy(bytes).lines() {
        let _ = match line.split_once('>') {
            Some((path, target)) => sound.add_symlink(path, target, options),
            None => sound.start_file(line, options),
        };
    }
    let limits = bundle::SizeLimits {
        packed_bytes: 1 << 20,
        unpacked_bytes: 1 << 20,
    };
    for upload in [bytes, sound.finish().unwrap().get_ref()] {
        let mut packed = Vec::new();
        let format = upload::Format::Zip(upload::GivenCommands::default());
        if upload::repack(
            Cursor::new(upload),
            format,
            BUILT_IN[0],
            limits,
            &mut packed,
        )
        .is_ok()
        {
            assert!(packed.len() as u64 <= limits.packed_bytes);
            unpack_if_accepted(&packed);
        }
    }
}

/// The first line chooses the columns. What is imported must be found again by a second import,
/// with no new token.
fn class_list(bytes: &[u8]) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    let choices = String::from_utf8_lossy(parts.next().unwrap_or_default());
    let mut choices = choices
        .split(',')
        .map(|it| (!it.is_empty()).then(|| it.into()));
    let mut options = ImportOptions::default();
    options.columns.name = choices.next().flatten();
    options.columns.team = choices.next().flatten();
    let list = parts.next().unwrap_or_default();
    let Ok(first) = Enrolment::plan(list, &options, &Default::default(), None, 1) else {
        return;
    };
    first.report.tokens.to_csv();
    let accounts = first.accounts.into_iter();
    let registered = accounts.map(|it| (it.name, it.details)).collect();
    if let Ok(second) = Enrolment::plan(list, &options, &registered, None, 2) {
        let pairs = first
            .report
            .placements
            .iter()
            .zip(&second.report.placements);
        assert!(pairs.into_iter().all(|(one, other)| one.name == other.name));
        assert!(second.report.tokens.rows.is_empty());
    }
}

fn unpack_if_accepted(packed: &[u8]) {
    let Ok(bundle::Contents { recipe, .. }) = bundle::inspect(packed, 1 << 20) else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let Ok(unpacked) = bundle::unpack(packed, folder.path()) else {
        return;
    };
    assert_eq!(unpacked, recipe);
    let root = folder.path().canonicalize().unwrap();
    for entry in walkdir::WalkDir::new(&root).into_iter().flatten() {
        if let Ok(real) = entry.path().canonicalize() {
            assert!(real.starts_with(&root));
        }
    }
}

fn manifest(text: &str) {
    let Ok(manifest) = Manifest::parse(text) else {
        return;
    };
    for setting in manifest.settings.values() {
        assert_eq!(
            setting.parse(&setting.default.to_string()).as_ref(),
            Ok(&setting.default)
        );
    }
    if let Judge::Engine(engine) = &manifest.judge {
        let players = players(*manifest.seats.start());
        let defaults = manifest.settings.iter().map(|(key, it)| (key, &it.default));
        let values = EngineMatch {
            folder: "f",
            origin: "o",
            seed: 1,
            lag_ms: 250,
            settings: &serde_json::json!(std::collections::BTreeMap::from_iter(defaults)),
            players: &players,
            stubs: &vec!["/stub".into(); players.len()],
        };
        let command = engine.command.fill(&values);
        assert!(command.iter().any(|word| word.contains("/stub")));
        if let Some(result) = &engine.result {
            assert!(!result.fill(&values).is_empty());
        }
    }
}

fn players(seats: usize) -> Vec<Name> {
    (1..=seats)
        .map(|seat| Name::resembling("p", seat))
        .collect()
}

/// Whatever is taken for a result has a first place, and no loser in it.
fn engine_result(line: &str) {
    if let Ok(result) = EngineResult::parse(line, 3) {
        let placings = result.outcome(&[false; 3], &players(3)).placings;
        assert!(placings.len() == 3 && placings.iter().any(|placing| placing.rank == 0));
        assert!(
            placings
                .iter()
                .all(|it| (it.rank > 0) == (it.result == Verdict::Loss))
        );
    }
}

/// Each line is a referee's step. Seats reply to what it asks, and forfeit when they are rejected.
fn steps(text: &str) {
    let players = players(3);
    for faults in [FaultRule::End, FaultRule::Referee, FaultRule::Engine] {
        let provenance = Provenance {
            folder: String::new(),
            digest: String::new(),
            faults,
        };
        let mut table = Table::with_referee(
            referee_for(&provenance, &players, 3, 64),
            players.len(),
            TimeControl::new(1000, 0),
            Audience::Everyone,
            FrameRecorder::of(0..9),
        );
        for step in text.lines() {
            if !table.awaits_step() {
                break;
            }
            let Ok(rejections) = table.step(step) else {
                break;
            };
            for rejection in rejections {
                table.forfeit(rejection.seat, Fault::IllegalMove, &rejection.detail, 0);
            }
            table.deliver(|_, mail| assert!(!mail.lines.contains('\r')));
            for seat in 0..players.len() {
                if table.is_asked(seat) {
                    let reply = if seat == 2 { LATE_REPLY } else { r#"["x"]"# };
                    let _ = table.reply(seat, reply, 1);
                }
            }
        }
        if let Some(outcome) = table.outcome() {
            assert_eq!(outcome.placings.len(), players.len());
        }
    }
}

fn wire(mut bytes: &[u8]) {
    let mut reader = LineReader::new(64);
    let mut sent = Unconfirmed::default();
    while let Poll::Ready(Some(line)) =
        reader.poll_line(&mut Context::from_waker(Waker::noop()), &mut bytes)
    {
        let line = line.unwrap_or_default();
        sent.push(&format!("{line}\n"));
        sent.confirm(line.parse().unwrap_or_default());
        if let ServerLine::Control(control) = ServerLine::parse(line) {
            let text = control.field("text").unwrap_or_default();
            for part in [control.word(), control.fields(), text] {
                assert!(!part.contains(char::is_control));
            }
        }
    }
    reader.take_rest();
}

fn play(mut table: Table, rules: &Rules, replies: &str, by_hand: bool) {
    let mut guide = rules.setup.guide();
    let mut replies = replies.lines();
    let mut held = None;
    for _ in 0..300 {
        table.deliver(|seat, mail| {
            if seat == 0 && by_hand {
                held = guide.present(mail.lines, mail.prompted, &mut Screen::default());
            }
        });
        let Some(seat) = (0..rules.seats).find(|&seat| table.is_asked(seat)) else {
            return;
        };
        if seat == 0
            && let Some(line) = held.take()
        {
            let _ = table.reply(seat, &line, 0);
            continue;
        }
        let Some(typed) = replies.next() else { return };
        let line = if seat == 0 && by_hand {
            guide.interpret(typed)
        } else {
            Ok(typed.into())
        };
        if let Ok(line) = line {
            let _ = table.reply(seat, &line, 0);
        }
    }
}
