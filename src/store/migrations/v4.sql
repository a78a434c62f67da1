-- Goes into every seed that an organiser chooses, so that nobody can find that seed by trying.
ALTER TABLE server ADD COLUMN secret INTEGER NOT NULL DEFAULT 0;
UPDATE server SET secret = random();

-- `acts` is JSON: what the player last did in each rated match whose referee then failed.
CREATE TABLE suspects (
    player TEXT PRIMARY KEY COLLATE NOCASE,
    acts TEXT NOT NULL
) STRICT, WITHOUT ROWID;
