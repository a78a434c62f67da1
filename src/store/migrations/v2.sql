-- `commits` numbers the writer's commits, so that a retry can tell whether the try before it reached the disk.
ALTER TABLE server ADD COLUMN commits INTEGER NOT NULL DEFAULT 0;

-- The rated matches whose journals are kept. They have a table of their own so that dropping one frees its space.
-- A `matches.journal` of 0 means that the journal is here if anywhere. Where `journal` is null here, the match was
-- stored under layout 1, and its journal is in `matches`.
CREATE TABLE rated_journals (
    match INTEGER PRIMARY KEY,
    bytes INTEGER NOT NULL,
    journal ANY
) STRICT;
INSERT INTO rated_journals (match, bytes)
SELECT id, octet_length(journal) FROM matches WHERE expendable IS NULL AND tournament IS NULL;

ALTER TABLE server ADD COLUMN rated_journal_bytes INTEGER NOT NULL DEFAULT 0;
UPDATE server SET rated_journal_bytes = (SELECT coalesce(sum(bytes), 0) FROM rated_journals);

-- Two players' meetings in the 24 hours from `day_began_ms`, and how far those past the first 30 moved `player`'s rating.
ALTER TABLE meetings ADD COLUMN day_began_ms INTEGER;
ALTER TABLE meetings ADD COLUMN day_meetings INTEGER NOT NULL DEFAULT 0;
ALTER TABLE meetings ADD COLUMN day_surplus REAL NOT NULL DEFAULT 0;

-- Seasons count from 1. The current one is in `ratings`, and has no row here.
CREATE TABLE past_seasons (
    season INTEGER PRIMARY KEY,
    ended_ms INTEGER NOT NULL
) STRICT;

CREATE TABLE past_ratings (
    season INTEGER,
    game TEXT,
    player TEXT COLLATE NOCASE,
    rating REAL NOT NULL,
    uncertainty REAL NOT NULL,
    wins INTEGER NOT NULL,
    draws INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    PRIMARY KEY (season, game, player)
) STRICT, WITHOUT ROWID;
CREATE INDEX past_ladder ON past_ratings (season, game, rating - 2 * uncertainty DESC);

-- Every game that a server on this folder has loaded, so that its records are found when it is gone.
CREATE TABLE games (name TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Archives of bots, by their SHA-256.
CREATE TABLE bundles (digest TEXT PRIMARY KEY, bytes BLOB NOT NULL) STRICT;

-- `details` is JSON. `log` is of the build and the trial. The results are of rated and tournament matches.
CREATE TABLE versions (
    player TEXT COLLATE NOCASE,
    game TEXT,
    number INTEGER,
    wins INTEGER NOT NULL DEFAULT 0,
    draws INTEGER NOT NULL DEFAULT 0,
    losses INTEGER NOT NULL DEFAULT 0,
    details TEXT NOT NULL,
    log TEXT NOT NULL,
    PRIMARY KEY (player, game, number)
) STRICT;

CREATE TABLE hosted_bots (
    player TEXT COLLATE NOCASE,
    game TEXT,
    disabled INTEGER NOT NULL,
    baseline INTEGER NOT NULL,
    PRIMARY KEY (player, game)
) STRICT, WITHOUT ROWID;

-- What hosted bots wrote to stderr, compressed with zstd. That of a tournament's match is `kept` for good.
CREATE TABLE bot_logs (
    player TEXT COLLATE NOCASE,
    match INTEGER,
    kept INTEGER NOT NULL,
    stderr BLOB NOT NULL,
    PRIMARY KEY (player, match)
) STRICT;
CREATE INDEX passing_bot_logs ON bot_logs (player, match) WHERE NOT kept;

CREATE TABLE worker_tokens (token_hash BLOB PRIMARY KEY) STRICT, WITHOUT ROWID;

CREATE TABLE display_names (player TEXT PRIMARY KEY COLLATE NOCASE, display_name TEXT NOT NULL) STRICT, WITHOUT ROWID;

CREATE INDEX faulty_matches ON matches (id) WHERE instr(record, '"fault":');

-- The ids of the matches that ended last, the latest first, as JSON. Ids are in the order of beginning.
ALTER TABLE server ADD COLUMN recently_ended TEXT NOT NULL DEFAULT '[]';
UPDATE server SET recently_ended = (SELECT json_group_array(id) FROM (SELECT id FROM matches ORDER BY id DESC LIMIT 12));
