//! Everyone meets everyone.

use super::{Slot, Tournament};

/// The circle method. With an odd field, each sits out one round, and all move first equally often.
pub fn schedule(tournament: &Tournament) -> Vec<Slot> {
    let field = &tournament.seeding;
    let circle = field.len().next_multiple_of(2) - 1;
    let pairing = |(round, table): (usize, usize)| {
        let mut places =
            [(round + table) % circle, if table == 0 { circle } else { (round + circle - table) % circle }];
        places.rotate_left(if table == 0 { round % 2 } else { table % 2 });
        Some(tournament.duel(round as u32 + 1, table as u32, &[*field.get(places[0])?, *field.get(places[1])?]))
    };
    (0..circle)
        .flat_map(|round| (0..=circle / 2).map(move |table| (round, table)))
        .filter_map(pairing)
        .flatten()
        .collect()
}
