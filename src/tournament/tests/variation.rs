//! A setting with a list of values.

use std::time::Instant;

use super::mock_server::{FORMATS, MockServer, by_seed, plan};
use crate::games::Settings;
use crate::tournament::{Format, Plan, PlanChanges, Tournament, Variation};

fn varied(plan: Plan, list: &str) -> Plan {
    Plan {
        vary: Some(Box::new(list.parse().unwrap())),
        ..plan
    }
}

#[test]
fn everyone_plays_each_value_equally_often_in_every_format_and_after_a_restart() {
    for format in FORMATS {
        let mut plan = varied(plan("tankode", format, 2, None), "time=100,200,300");
        if format.has_tables() {
            plan.settings = Settings::parse(["seats=4"]).unwrap();
        } else if format == Format::Gauntlet {
            plan.baselines = vec!["house-random".parse().unwrap()];
        }
        let mut server = MockServer::start(plan, 7, &[]);
        server.play(5, by_seed);
        // The gauntlet's baseline is entrant 7.
        server.crash_without(&[7]);
        server.finish(by_seed);
        for entrant in 0..7 {
            let count = |time, seats: std::ops::Range<usize>| {
                let matches = server.tables.iter().zip(&server.settings);
                let with_time =
                    matches.filter(|(_, settings)| settings.value("time") == Some(time));
                let seat =
                    |(table, _): (&Vec<usize>, _)| table.iter().position(|&it| it == entrant);
                with_time
                    .filter_map(seat)
                    .filter(|it| seats.contains(it))
                    .count()
            };
            let counts = ["100", "200", "300"].map(|time| count(time, 0..4));
            assert!(
                counts[0] > 0 && counts == [counts[0]; 3],
                "{format:?} {entrant} {counts:?}"
            );
            if !format.has_tables() {
                assert_eq!(count("200", 0..1), count("200", 1..2), "{format:?}");
            }
        }
    }
}

#[test]
fn a_list_that_cannot_be_played_equally_or_at_all_is_refused() {
    let refusal = |plan| {
        let created = Tournament::create(plan, &Default::default(), Instant::now());
        created.err().unwrap().to_string()
    };
    let tables = |rounds| plan("tankode", Format::Tables, 1, rounds);
    assert!(refusal(varied(tables(Some(4)), "time=1,2,3")).contains("a multiple of 3"));
    assert!(refusal(varied(tables(None), "arena=keep,moon")).contains("moon"));
    assert!(refusal(varied(tables(None), "seed=1,2")).contains("leave out `seed`"));
    for text in ["map", "map=a", "map=a,", "seats=2,3", "map=a b,c", "=a,b"] {
        assert!(text.parse::<Variation>().is_err(), "{text}");
    }
}

#[test]
fn setting_or_unsetting_its_key_ends_a_list() {
    let plan = varied(plan("pentago", Format::Swiss, 1, None), " Time = 1, 2,");
    assert_eq!(plan.vary.as_ref().unwrap().to_string(), "time=1,2");
    let set = PlanChanges {
        set: Settings::parse(["time=5"]).unwrap(),
        ..PlanChanges::default()
    };
    let unset = PlanChanges {
        unset: vec!["TIME".into()],
        ..PlanChanges::default()
    };
    for changes in [set, unset] {
        assert_eq!(plan.clone().changed(changes).unwrap().vary, None);
    }
}
