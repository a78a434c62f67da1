//! Tests of manifests and steps, which start no process.

use super::{FolderGame, Manifest};
use crate::games::test_matches::players;
use crate::games::{Audience, Fault, FrameRecorder, Rules, Settings, Table, Verdict};

const HEAD: &str = "name = 'duel'\nsummary = 's'\nreferee = ['r']\n";

fn rules(manifest: &str, settings: &str) -> anyhow::Result<Rules> {
    let manifest = Manifest::parse(&format!("{HEAD}{manifest}"))?;
    let game = FolderGame {
        download: None,
        folder: "f".into(),
        origin: "f".into(),
        digest: String::new(),
        manifest,
        readme: None,
        viewer: None,
        starter: None,
        run: None,
        run_files: Vec::new(),
    };
    let settings = Settings::parse(settings.split_whitespace())?;
    Ok(Rules::new(game.into_game(), settings)?)
}

fn table(manifest: &str, audience: Audience) -> Table {
    let rules = rules(manifest, "").unwrap();
    Table::recorded(
        &rules,
        &players(rules.seats),
        0,
        audience,
        FrameRecorder::of(0..9),
    )
}

fn results(table: &Table) -> Vec<(Verdict, usize)> {
    let placings = &table.outcome().unwrap().placings;
    placings
        .iter()
        .map(|placing| (placing.result, placing.rank))
        .collect()
}

#[test]
fn each_mistake_in_a_manifest_names_its_line() {
    for (rest, cause) in [
        ("seats = 25", "from 2 to 24"),
        ("seats = 'two'", "such as [2, 6]"),
        ("tme = 1\nseats = 2", "unknown field `tme`"),
        ("faults = 'ignore'\nseats = 2", r#""end" or "referee""#),
        ("house = 'python3 h.py'\nseats = 2", "in a list"),
        ("line_bytes = 2000000\nseats = 2", "1048576"),
        (
            "settings.time.default = 1\nseats = 2",
            "Matchline uses that name",
        ),
        (
            "settings.w = { default = 1, min = 4 }\nseats = 2",
            "at least 4",
        ),
        (
            "settings.w = { default = 'a', choices = ['b'] }\nseats = 2",
            "one of b",
        ),
        (
            "settings.w = { default = [1] }\nseats = 2",
            "a number, true or false",
        ),
        (
            "settings.w = { default = 1, max = 1.5 }\nseats = 2",
            "of the same type",
        ),
        ("patience = 'long'\nseats = 2", r#"such as "30s""#),
    ] {
        let error = Manifest::parse(&format!("{HEAD}{rest}"))
            .unwrap_err()
            .to_string();
        assert!(error.contains("line 4") && error.contains(cause), "{error}");
    }
    let error = Manifest::parse(&(HEAD.replace("duel", "Mafia") + "seats = 2"))
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("line 1: mafia is a built-in game"),
        "{error}"
    );
}

#[test]
fn settings_reach_the_referee_typed_and_secret_ones_stay_out_of_sight() {
    let manifest = "seats = 2\n\
                    [settings]\n\
                    w = { default = 7, max = 9 }\n\
                    wrap = { default = false }\n\
                    mode = { default = 'Fast', choices = ['Fast', 'Slow'] }\n\
                    word = { default = 'a', secret = true }";
    let chosen = rules(manifest, "W=08 wrap=YES mode=slow word=Hush").unwrap();
    assert_eq!(
        chosen.setup.program().unwrap().settings.to_string(),
        r#"{"mode":"Slow","w":8,"word":"Hush","wrap":true}"#
    );
    assert_eq!(
        (chosen.public.value("word"), chosen.secret.to_string()),
        (None, "word=Hush".into())
    );
    assert_eq!(
        rules(manifest, "w=10").err().unwrap().to_string(),
        r#"w cannot be "10": give a whole number of at most 9"#
    );
}

#[test]
fn each_bad_step_is_refused_with_its_cause() {
    for (step, cause) in [
        ("hello", "not a JSON object"),
        (r#"{"ask":{}} {}"#, "a line of its own"),
        (r#"{"aks":{}}"#, "unknown field `aks`"),
        (r#"{"log":["x"]}"#, "exactly one of"),
        (r#"{"ask":{"2":{}}}"#, "from 0 to 1"),
        (r#"{"ask":{"0":{"lines":0}}}"#, "ask.0: lines goes"),
        (r#"{"ask":{},"send":{"0":"x"}}"#, "expected a sequence"),
        (r#"{"ask":{},"send":{"0":["a\n@end"]}}"#, "line break"),
        (r#"{"ask":{},"send":{"0":["123456"]}}"#, "raise line_bytes"),
        (r#"{"ask":{},"choices":{"0":["a"]}}"#, "does not ask"),
        (
            r#"{"ask":{"0":{}},"choices":{"0":["a\n@end"]}}"#,
            "not one printable line",
        ),
        (r#"{"ask":{},"frames":[{}]}"#, "text, svg or data"),
        (r#"{"reject":{"0":"no"}}"#, "no reply in this round"),
        (
            r#"{"end":{"scores":[],"reason":"r"}}"#,
            "one for each of the 2 seats",
        ),
        (r#"{"end":{"scores":[1,0],"reason":"a b"}}"#, "not one word"),
        (
            r#"{"teams":[0,0],"end":{"scores":[1,0],"reason":"r"}}"#,
            "same score",
        ),
        (
            r#"{"end":{"scores":[1,1],"reason":"r","teams":[0,0]}}"#,
            "put `teams` in the first step",
        ),
        (r#"{"ask":{},"teams":[0]}"#, "teams has 1 entries"),
    ] {
        let mut table = table("seats = 2\nline_bytes = 5", Audience::Public);
        let error = table.step(step).unwrap_err();
        assert!(error.contains(cause), "{step}: {error}");
    }
}

#[test]
fn a_rejected_round_is_sent_again_and_a_fault_is_told_once() {
    let mut table = table("seats = 3\nfaults = 'referee'", Audience::Public);
    let ask = r#"{"ask":{"0":{},"1":{}}}"#;
    table.step(ask).unwrap();
    table.reply(0, r#"["a"]"#, 10).unwrap();
    table.reply(1, r#"["b"]"#, 0).unwrap();
    let first = r#"{"replies":{"0":{"lines":["a"],"bank":59990},"1":"#;
    assert_eq!(
        table.take_request().unwrap(),
        format!("{first}{}\n", r#"{"lines":["b"],"bank":60000}}}"#)
    );
    let rejection = table.step(r#"{"reject":{"1":"no b"}}"#).unwrap().remove(0);
    table.forfeit(1, Fault::IllegalMove, &rejection.detail, 0);
    assert_eq!(
        table.take_request().unwrap(),
        format!("{first}{}\n", r#"{"fault":"illegal-move"}}}"#)
    );

    table.step(ask).unwrap();
    table.reply(0, r#"["c"]"#, 0).unwrap();
    assert_eq!(
        table.take_request().unwrap(),
        "{\"replies\":{\"0\":{\"lines\":[\"c\"],\"bank\":59990}}}\n"
    );
    table
        .step(r#"{"end":{"scores":[1,9,0.5],"reason":"r"}}"#)
        .unwrap();
    assert_eq!(
        results(&table),
        [(Verdict::Win, 0), (Verdict::Loss, 2), (Verdict::Loss, 1)]
    );
    assert_eq!(
        table.outcome().unwrap().placings[1].detail.as_deref(),
        Some(r#"sent "b": no b"#)
    );
}

#[test]
fn seats_that_are_rejected_together_lose_together() {
    let mut table = table("seats = 3", Audience::Public);
    table.step(r#"{"ask":{"0":{},"1":{}}}"#).unwrap();
    for seat in 0..2 {
        table.reply(seat, r#"["x"]"#, 0).unwrap();
    }
    for rejection in table.step(r#"{"reject":{"0":"no","1":"no"}}"#).unwrap() {
        table.forfeit(rejection.seat, Fault::IllegalMove, &rejection.detail, 0);
    }
    assert_eq!(
        results(&table),
        [(Verdict::Loss, 1), (Verdict::Loss, 1), (Verdict::Win, 0)]
    );
}

#[test]
fn a_seat_that_is_out_leads_after_a_fault_only_if_nobody_else_is_left() {
    let after_fault = |out: &str| {
        let mut table = table("seats = 3", Audience::Public);
        table
            .step(&format!(r#"{{"ask":{{"0":{{}}}},"out":{{{out}}}}}"#))
            .unwrap();
        table.forfeit(0, Fault::Resign, &"resigned".into(), 0);
        results(&table)
    };
    assert_eq!(
        after_fault(r#""1":"bust""#),
        [(Verdict::Loss, 2), (Verdict::Loss, 1), (Verdict::Win, 0)]
    );
    assert_eq!(
        after_fault(r#""1":"bust","2":"bust""#),
        [(Verdict::Loss, 2), (Verdict::Draw, 0), (Verdict::Draw, 0)]
    );
}

#[test]
fn a_pardoned_seat_is_ranked_by_its_score_and_keeps_its_fault() {
    let mut table = table("seats = 2\nfaults = 'referee'", Audience::Public);
    table.step(r#"{"ask":{"0":{}}}"#).unwrap();
    table.forfeit(0, Fault::Timeout, &"ran out of time".into(), 0);
    let end = |seat| format!(r#"{{"end":{{"scores":[1,1],"reason":"r","pardon":[{seat}]}}}}"#);
    assert!(
        table
            .step(&end(2))
            .unwrap_err()
            .contains("pardon names seat 2")
    );
    table.step(&end(0)).unwrap();
    assert_eq!(results(&table), [(Verdict::Draw, 0); 2]);
    assert_eq!(
        table.outcome().unwrap().placings[0].fault,
        Some(Fault::Timeout)
    );
}

#[test]
fn team_mates_win_together_and_level_teams_draw() {
    for (scores, leaders) in [("[2,2,1,0]", Verdict::Win), ("[2,2,2,0]", Verdict::Draw)] {
        let mut table = table("seats = 4\nfaults = 'referee'", Audience::Public);
        let end = format!(r#"{{"end":{{"scores":{scores},"reason":"r","teams":[5,5,6,7]}}}}"#);
        table.step(&end).unwrap();
        assert_eq!(results(&table)[..2], [(leaders, 0), (leaders, 0)]);
    }
}

#[test]
fn a_fault_that_ends_the_match_is_never_a_win_for_a_team_mate() {
    use Verdict::{Draw, Loss, Win};
    let after_fault = |version, step: &str| {
        let game = rules("seats = 4", "").unwrap().game;
        let rules = Rules::stored(game, Settings::default(), version).unwrap();
        let mut table = Table::new(&rules, &players(4), 0);
        table.step(step).unwrap();
        table.forfeit(0, Fault::Resign, &"resigned".into(), 0);
        results(&table)
    };
    let with_teams = r#"{"ask":{"0":{}},"teams":[0,1,0,1],"out":{"3":"bust"}}"#;
    assert_eq!(
        after_fault(2, with_teams),
        [(Loss, 3), (Win, 0), (Loss, 2), (Win, 0)]
    );
    let without = r#"{"ask":{"0":{}}}"#;
    assert_eq!(
        after_fault(2, without),
        [(Loss, 3), (Draw, 0), (Draw, 0), (Draw, 0)]
    );
    // Matches that were stored under the first rules must replay to their results.
    assert_eq!(
        after_fault(1, without),
        [(Loss, 3), (Win, 0), (Win, 0), (Win, 0)]
    );
}

#[test]
fn secrets_and_afters_are_shown_only_when_it_is_over_and_change_no_frames_number() {
    let step_with_frames = concat!(
        r#"{"ask":{"0":{}},"log":["a\u001bb"],"#,
        r#""frames":[{"text":"?","after":{"text":"king"}},{"data":1}]}"#,
    );
    let [during, after] = [Audience::Public, Audience::Everyone].map(|audience| {
        let mut table = table("seats = 2", audience);
        table.step(r#"{"ask":{},"secret":["ace"]}"#).unwrap();
        table.step(step_with_frames).unwrap();
        table
    });
    let frames = &during.recorder().unwrap().frames;
    let frames: Vec<_> = frames.iter().map(|frame| frame.get()).collect();
    assert_eq!(
        frames,
        [
            r#"{"text":"?","told":[["a\\u{1b}b",false]]}"#,
            r#"{"data":1,"told":[]}"#
        ]
    );
    assert_eq!(during.story(), "a\\u{1b}b\n?\n");
    assert_eq!(after.story(), "ace\na\\u{1b}b\nking\n");
    assert_eq!(after.recorder().unwrap().frames.len(), 2);
}

#[test]
fn seats_at_fault_rank_last_and_by_score_among_themselves() {
    let provenance = rules("seats = 3\nfaults = 'referee'", "").unwrap();
    let provenance = &provenance.setup.program().unwrap().provenance;
    let ranks = |rules_version| {
        let referee = super::referee_for(provenance, &players(3), rules_version, 9);
        let recorder = FrameRecorder::of(0..0);
        let mut table =
            Table::with_referee(referee, 3, Default::default(), Audience::Everyone, recorder);
        table.step(r#"{"ask":{"0":{},"1":{}}}"#).unwrap();
        for seat in [0, 1] {
            table.forfeit(seat, Fault::Timeout, &"was slow".into(), 0);
        }
        table
            .step(r#"{"end":{"scores":[5,9,1],"reason":"r"}}"#)
            .unwrap();
        Vec::from_iter(results(&table).into_iter().map(|(_, rank)| rank))
    };
    assert_eq!(ranks(3), [2, 1, 0]);
    assert_eq!(ranks(2), [1, 1, 0]);
}

#[test]
fn a_decimal_setting_keeps_to_its_range_and_has_one_spelling() {
    let manifest = "seats = 2\nsettings.komi = { default = 6.5, min = -1, max = 10 }";
    let komi = |text: &str| {
        let rules = rules(manifest, &format!("komi={text}")).map_err(|why| why.to_string())?;
        let told = &rules.setup.program().unwrap().settings["komi"];
        Ok::<_, String>(format!("{} {told}", rules.public.value("komi").unwrap()))
    };
    assert_eq!(komi("07.50").unwrap(), "7.5 7.5");
    assert_eq!(komi("-0").unwrap(), "0 0.0");
    for text in ["10.5", "nan", "inf", "7,5"] {
        assert!(
            komi(text).unwrap_err().contains("a number from -1 to 10"),
            "{text}"
        );
    }
}
