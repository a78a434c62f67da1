-- `record` is JSON. `journal` is text, or a blob if it is compressed with zstd.
-- `expendable` is the size of a match that retention may delete, and null for any other.
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    tournament TEXT COLLATE NOCASE,
    void INTEGER NOT NULL DEFAULT 0,
    expendable INTEGER,
    record TEXT NOT NULL,
    journal ANY NOT NULL
) STRICT;
CREATE INDEX matches_by_game ON matches (game);
CREATE INDEX matches_by_tournament ON matches (tournament) WHERE tournament IS NOT NULL;
CREATE INDEX expendable_matches ON matches (id, expendable) WHERE expendable IS NOT NULL;

-- One row.
CREATE TABLE server (
    last_match INTEGER NOT NULL,
    expendable_matches INTEGER NOT NULL,
    expendable_bytes INTEGER NOT NULL,
    registration_open INTEGER NOT NULL
) STRICT;
INSERT INTO server VALUES (0, 0, 0, 1);

-- A banned guest name has no token.
CREATE TABLE accounts (
    name TEXT PRIMARY KEY COLLATE NOCASE,
    token_hash BLOB,
    banned INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- The next tables are about registered players. They are kept up with each match, so that no page needs a scan.
CREATE TABLE seats (
    player TEXT COLLATE NOCASE,
    match INTEGER REFERENCES matches ON DELETE CASCADE,
    game TEXT NOT NULL,
    tournament TEXT COLLATE NOCASE,
    PRIMARY KEY (player, match)
) STRICT, WITHOUT ROWID;
CREATE INDEX seats_by_match ON seats (match);
CREATE INDEX seats_by_game ON seats (player, game);
CREATE INDEX seats_by_tournament ON seats (player, tournament) WHERE tournament IS NOT NULL;

CREATE TABLE ratings (
    game TEXT,
    player TEXT COLLATE NOCASE,
    rating REAL NOT NULL,
    uncertainty REAL NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (game, player)
) STRICT, WITHOUT ROWID;
CREATE INDEX ladder ON ratings (game, rating - 2 * uncertainty DESC);

-- `played` counts a player's rated matches of a game from 1.
CREATE TABLE rating_history (
    game TEXT,
    player TEXT COLLATE NOCASE,
    played INTEGER,
    rating REAL NOT NULL,
    uncertainty REAL NOT NULL,
    PRIMARY KEY (game, player, played)
) STRICT, WITHOUT ROWID;

-- How far the rules favour one side, in games that have sides.
CREATE TABLE edges (
    game TEXT,
    seats INTEGER,
    rating REAL NOT NULL,
    uncertainty REAL NOT NULL,
    PRIMARY KEY (game, seats)
) STRICT, WITHOUT ROWID;

CREATE TABLE meetings (
    player TEXT COLLATE NOCASE,
    game TEXT,
    opponent TEXT COLLATE NOCASE,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (player, game, opponent)
) STRICT, WITHOUT ROWID;

CREATE TABLE faults (
    player TEXT COLLATE NOCASE,
    game TEXT,
    fault TEXT,
    count INTEGER NOT NULL,
    PRIMARY KEY (player, game, fault)
) STRICT, WITHOUT ROWID;

-- `event` is JSON. A tournament is its events, in order of id.
CREATE TABLE tournament_events (
    id INTEGER PRIMARY KEY,
    tournament TEXT NOT NULL COLLATE NOCASE,
    event TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_tournament ON tournament_events (tournament);
