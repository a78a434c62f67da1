-- Display names are private until the organiser publishes them. `holds_erased_data` is set from an
-- erasure until the file has been rewritten.
ALTER TABLE server ADD COLUMN publishes_display_names INTEGER NOT NULL DEFAULT 0;
ALTER TABLE server ADD COLUMN holds_erased_data INTEGER NOT NULL DEFAULT 0;

-- `member_tokens` has the SHA-256 of the token of each member of a team, end to end. An `erased`
-- account is the neutral name under which an erased player's results stand.
ALTER TABLE accounts ADD COLUMN role TEXT NOT NULL DEFAULT 'player';
ALTER TABLE accounts ADD COLUMN member_tokens BLOB NOT NULL DEFAULT x'';
ALTER TABLE accounts ADD COLUMN erased INTEGER NOT NULL DEFAULT 0;

-- `people` is JSON: those of a class list who play under this name.
CREATE TABLE people (
    player TEXT PRIMARY KEY COLLATE NOCASE,
    people TEXT NOT NULL
) STRICT, WITHOUT ROWID;

-- The sessions of browsers, and the links that begin one, by the SHA-256 of their secrets.
CREATE TABLE sign_ins (
    player TEXT COLLATE NOCASE,
    hash BLOB,
    is_link INTEGER NOT NULL,
    expires_ms INTEGER NOT NULL,
    PRIMARY KEY (player, hash)
) STRICT, WITHOUT ROWID;

-- `words` is JSON: the order, much as it would be typed. The command line has no `author`.
CREATE TABLE staff_orders (
    id INTEGER PRIMARY KEY,
    unix_ms INTEGER NOT NULL,
    author TEXT COLLATE NOCASE,
    words TEXT NOT NULL
) STRICT;

-- The part of `faults` that each tournament has, so that a private one can be left out.
CREATE TABLE tournament_faults (
    player TEXT COLLATE NOCASE,
    game TEXT,
    tournament TEXT COLLATE NOCASE,
    fault TEXT,
    count INTEGER NOT NULL,
    PRIMARY KEY (player, game, tournament, fault)
) STRICT, WITHOUT ROWID;
INSERT INTO tournament_faults
SELECT record -> 'players' ->> placing.key, game, tournament, placing.value ->> 'fault', count(*)
FROM matches, json_each(record, '$.outcome.placings') AS placing
WHERE tournament IS NOT NULL AND placing.value ->> 'fault' IS NOT NULL
GROUP BY 1, 2, 3, 4;

-- `contents` is JSON: a version's files and commands. The hook of this step fills it in.
ALTER TABLE versions ADD COLUMN contents TEXT;
