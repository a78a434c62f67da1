//! Accounts, and the sessions and links by which browsers sign in to them.

use clap::ValueEnum;
use matchline_protocol::Name;
use rusqlite::{Connection, params};

use super::reader::Reader;
use super::sql::execute;
use crate::access::Role;
use crate::secret::SecretHash;

#[derive(Clone, Debug, PartialEq)]
pub struct Account {
    pub name: Name,
    /// A banned guest name has none.
    pub token_hash: Option<SecretHash>,
    pub banned: bool,
    pub role: Role,
    /// Each member of a team has a token of its own, which works as the account's does.
    pub member_token_hashes: Vec<SecretHash>,
    /// Whether it is only the neutral name under which an erased player's results stand.
    pub is_erased: bool,
}

/// A browser's session, or a link that begins one.
#[derive(Clone, Copy, PartialEq)]
pub struct SignIn {
    pub hash: SecretHash,
    pub is_link: bool,
    pub expires_ms: i64,
}

impl Account {
    /// One that is not registered yet.
    pub fn new(name: Name) -> Self {
        Self {
            name,
            token_hash: None,
            banned: false,
            role: Role::Player,
            member_token_hashes: Vec::new(),
            is_erased: false,
        }
    }

    pub fn token_hashes(&self) -> impl Iterator<Item = &SecretHash> {
        self.token_hash.iter().chain(&self.member_token_hashes)
    }

    /// Whether somebody has registered it, and has not been erased.
    pub fn has_holder(&self) -> bool {
        self.token_hash.is_some() && !self.is_erased
    }
}

pub fn write(db: &Connection, account: &Account) -> rusqlite::Result<()> {
    let values = params![
        account.name.as_str(),
        account.token_hash,
        account.banned,
        account.role.word(),
        account.member_token_hashes.concat(),
        account.is_erased
    ];
    execute(
        db,
        "REPLACE INTO accounts VALUES (?, ?, ?, ?, ?, ?)",
        values,
    )?;
    Ok(())
}

pub fn write_sign_ins(db: &Connection, name: &Name, sign_ins: &[SignIn]) -> rusqlite::Result<()> {
    execute(db, "DELETE FROM sign_ins WHERE player = ?", [name.as_str()])?;
    for it in sign_ins {
        let values = params![name.as_str(), it.hash, it.is_link, it.expires_ms];
        execute(db, "INSERT INTO sign_ins VALUES (?, ?, ?, ?)", values)?;
    }
    Ok(())
}

impl Reader {
    /// In alphabetical order.
    pub fn accounts(&self) -> anyhow::Result<Vec<Account>> {
        let sql = "SELECT name, token_hash, banned, role, member_tokens, erased
                   FROM accounts ORDER BY name";
        self.rows(sql, [], |row| {
            let role = Role::from_str(row.get_ref(3)?.as_str()?, false);
            Ok(Account {
                name: row.get_ref(0)?.as_str()?.parse()?,
                token_hash: row.get(1)?,
                banned: row.get(2)?,
                role: role.map_err(anyhow::Error::msg)?,
                member_token_hashes: row.get_ref(4)?.as_blob()?.as_chunks().0.into(),
                is_erased: row.get(5)?,
            })
        })
    }

    /// Those that end first come first.
    pub fn sign_ins(&self) -> anyhow::Result<Vec<(Name, SignIn)>> {
        let sql = "SELECT player, hash, is_link, expires_ms FROM sign_ins ORDER BY expires_ms";
        self.rows(sql, [], |row| {
            let (player, hash, is_link, expires_ms): (String, _, _, _) = row.try_into()?;
            let sign_in = SignIn {
                hash,
                is_link,
                expires_ms,
            };
            Ok((player.parse()?, sign_in))
        })
    }
}
