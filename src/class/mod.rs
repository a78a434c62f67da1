//! A class: from a course system's export to accounts, and from a tournament to a sheet of marks.

mod columns;
mod enrolment;
mod identity;
mod list;
mod marks;
mod membership;
mod naming;
mod players;
mod table;
#[cfg(test)]
mod tests;

pub use enrolment::{AccountChange, Enrolment, ImportOptions, ImportReport};
pub use list::MOST_BYTES;
pub use marks::marks;
pub use players::{ListedPerson, ListedPlayer, players};
