//! A tournament's results as a sheet with a row for each person, which a course system takes in.

use std::collections::{HashMap, HashSet};

use anyhow::ensure;
use matchline_protocol::Name;

use crate::access::{Role, Viewer};
use crate::hosting::{HostedBots, Lack};
use crate::report::zoned_time;
use crate::sheet::{Cell, Row, Sheet};
use crate::store::{Details, Filter, Person, Reader};
use crate::tournament::{Format, Phase, Standing, Tournament};

struct Marking {
    tournament: Tournament,
    bots: HostedBots,
    /// In how many of the matches that count each player was at fault.
    faults: HashMap<Name, u32>,
    erased: HashSet<Name>,
}

/// Only the columns that say something are kept.
pub fn marks(reader: &Reader, name: &Name, viewer: &Viewer) -> anyhow::Result<Sheet> {
    let mut class = reader.class(viewer)?;
    let tournament = reader.tournament(name)?;
    ensure_markable(&tournament)?;
    let accounts = reader.accounts()?;
    let erased = accounts.iter().filter(|account| account.is_erased);
    let marking = Marking {
        bots: reader.hosted_bots()?,
        faults: count_faults(reader, name, viewer)?,
        erased: erased.map(|account| account.name.clone()).collect(),
        tournament,
    };
    let mut results = Vec::new();
    for standing in marking.tournament.standings() {
        let details = class.remove(&standing.name).unwrap_or_default();
        results.push((marking.cells_of_entrant(&standing), standing.name, details));
    }
    for account in accounts {
        let is_student = account.role == Role::Player && !account.banned;
        if let Some(details) = class.remove(&account.name)
            && is_student
            && !marking.tournament.plan.baselines.contains(&account.name)
        {
            results.push((
                marking.cells_of_outsider(&account.name),
                account.name,
                details,
            ));
        }
    }
    results.sort_by_cached_key(|(_, name, _)| name.as_str().to_ascii_lowercase());
    let mut sheet = Sheet::default();
    for (cells, name, details) in results {
        for person in people(details) {
            sheet.add_headings(person.columns.iter().map(|(heading, _)| heading.as_str()));
            sheet
                .rows
                .push([identity_cells(&name, person), cells.clone()].concat());
        }
    }
    // A course system needs all of its own columns, even the empty ones.
    let kept_columns = sheet.headings.len();
    let baselines = &marking.tournament.plan.baselines;
    let against: Vec<_> = baselines.iter().map(|name| format!("vs {name}")).collect();
    sheet.add_headings(["name", "display name", "rank", "points", "out of"]);
    sheet.add_headings(
        against
            .iter()
            .map(String::as_str)
            .filter(|_| against.len() > 1),
    );
    sheet.add_headings(["status", "faults", "version", "handed in", "deals"]);
    sheet.drop_empty_columns(kept_columns);
    Ok(sheet)
}

fn ensure_markable(tournament: &Tournament) -> anyhow::Result<()> {
    let headline = tournament.headline();
    let is_under_way = matches!(headline.state, Phase::Running | Phase::Paused);
    let has_some = is_under_way && headline.plan.format == Format::Gauntlet;
    ensure!(
        headline.state == Phase::Finished || has_some,
        "{} is {}, and has marks only when it is finished",
        headline.plan.name,
        headline.state_word()
    );
    Ok(())
}

fn count_faults(
    reader: &Reader,
    tournament: &Name,
    viewer: &Viewer,
) -> anyhow::Result<HashMap<Name, u32>> {
    let filter = Filter {
        tournament: Some(tournament.clone()),
        ..Filter::default()
    };
    let mut faults = HashMap::new();
    reader.for_each_match(&filter, viewer, u64::MAX, |record| {
        let counts = !record.void && !record.outcome.is_aborted();
        for (player, placing) in record.players.iter().zip(&record.outcome.placings) {
            if counts && placing.fault.is_some() {
                *faults.entry(player.clone()).or_default() += 1;
            }
        }
        Ok(())
    })?;
    Ok(faults)
}

/// A player who was in no class list counts as one person.
fn people(details: Details) -> Vec<Person> {
    if !details.people.is_empty() {
        return details.people;
    }
    vec![Person {
        display_name: details.display_name,
        ..Person::default()
    }]
}

fn identity_cells(name: &Name, person: Person) -> Row {
    let cells = person.columns.iter().map(|(_, cell)| cell);
    let is_in_columns = |word| cells.clone().any(|cell| cell.contains(word));
    let display_name = person.display_name.as_ref();
    let display_name = display_name.filter(|it| !it.split(' ').all(is_in_columns));
    let mut row = vec![("name".into(), Cell::text(name))];
    row.extend(display_name.map(|it| ("display name".into(), Cell::text(it))));
    row.extend(
        person
            .columns
            .iter()
            .map(|(heading, cell)| (heading.clone(), Cell::text(cell))),
    );
    row
}

impl Marking {
    fn cells_of_entrant(&self, standing: &Standing) -> Row {
        let name = &standing.name;
        let mut row = Row::new();
        let mut add = |heading: &str, cell| row.push((heading.into(), cell));
        if self.tournament.is_undecided_for(name) {
            add("status", Cell::text("not finished"));
            return row;
        }
        let faults = self.faults.get(name).copied().unwrap_or(0);
        add("points", Cell::Number(standing.points));
        add("status", Cell::text(self.status(standing, faults)));
        match self.most_points() {
            Some(most) => add("out of", most),
            None => add("rank", Cell::Number(standing.rank as f64)),
        }
        for score in &standing.baselines {
            add(&format!("vs {}", score.name), Cell::Number(score.points));
        }
        if faults > 0 {
            add("faults", Cell::Number(faults.into()));
        }
        if standing.fresh_deals {
            add("deals", Cell::text("fresh"));
        }
        let number = self.tournament.version_of(name);
        let game = &self.tournament.plan.game;
        if let Some(version) = number.and_then(|number| self.bots.version(game, name, number)) {
            add("version", Cell::Number(version.number.into()));
            add("handed in", Cell::text(zoned_time(version.submitted_ms)));
        }
        row
    }

    /// Of a student who is not in the standings. That is a zero only if anyone could have been.
    fn cells_of_outsider(&self, name: &Name) -> Row {
        if !self.tournament.is_open_to_all {
            return vec![("status".into(), Cell::text("not entered"))];
        }
        let mut row = vec![
            ("points".into(), Cell::Number(0.0)),
            ("status".into(), Cell::text(self.lack(name).word())),
        ];
        row.extend(self.most_points().map(|most| ("out of".into(), most)));
        row
    }

    fn most_points(&self) -> Option<Cell> {
        let plan = &self.tournament.plan;
        let matches = plan.match_count(1, 2);
        (plan.format == Format::Gauntlet).then_some(Cell::Number(matches as f64))
    }

    fn status(&self, standing: &Standing, faults: u32) -> &'static str {
        let name = &standing.name;
        if self.erased.contains(name) {
            "erased"
        } else if standing.withdrawn {
            "withdrawn"
        } else if self.tournament.plan.hosted && self.tournament.version_of(name).is_none() {
            self.lack(name).word()
        } else if standing.played == 0 && standing.forfeits > 0 {
            Lack::Absent.word()
        } else if standing.played > 0 && faults >= standing.played {
            Lack::Broken.word()
        } else {
            "played"
        }
    }

    /// Of a player for whom no version played.
    fn lack(&self, name: &Name) -> Lack {
        let deadline_ms = self.tournament.own_deadline_ms().unwrap_or(i64::MAX);
        let lack = self
            .bots
            .lack_at(&self.tournament.plan.game, name, deadline_ms);
        // A version that is in play now, and met the deadline, was disabled or not built then.
        lack.unwrap_or(Lack::Disabled)
    }
}
