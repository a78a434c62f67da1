//! The log of the orders that staff have given.

use matchline_protocol::Name;
use rusqlite::{Connection, params};
use serde::Serialize;

use super::reader::{Reader, signed};
use super::sql::execute;
use crate::access::Viewer;

#[derive(Serialize)]
pub struct StaffOrder {
    pub unix_ms: i64,
    /// `None` for the command line.
    pub author: Option<Name>,
    /// The order, much as it would be typed. Each player's name is a word by itself.
    pub words: Vec<String>,
}

pub fn write(db: &Connection, order: &StaffOrder) -> anyhow::Result<()> {
    let author = order.author.as_ref().map(Name::as_str);
    let values = params![order.unix_ms, author, serde_json::to_string(&order.words)?];
    let sql = "INSERT INTO staff_orders (unix_ms, author, words) VALUES (?, ?, ?)";
    execute(db, sql, values)?;
    Ok(())
}

impl Reader {
    /// A page of the log, the latest first.
    pub fn staff_orders(
        &self,
        viewer: &Viewer,
        skip: u64,
        limit: u64,
    ) -> anyhow::Result<Vec<StaffOrder>> {
        viewer.ensure_staff()?;
        let sql = "SELECT unix_ms, author, words FROM staff_orders
                   ORDER BY id DESC LIMIT ? OFFSET ?";
        self.rows(sql, [signed(limit), signed(skip)], |row| {
            let (unix_ms, author, words): (_, Option<String>, String) = row.try_into()?;
            Ok(StaffOrder {
                unix_ms,
                author: author.map(|author| author.parse()).transpose()?,
                words: serde_json::from_str(&words)?,
            })
        })
    }
}
