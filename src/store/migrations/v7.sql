-- Every tournament, in order of creation. While one is at rest, `summary` is JSON that spares a
-- replay of its events. Any change to its events clears it.
CREATE TABLE tournaments (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    summary TEXT
) STRICT;
INSERT INTO tournaments (name) SELECT tournament FROM tournament_events GROUP BY 1 ORDER BY min(id);

-- `needs` is JSON: the versions that a hosted tournament keeps. It holds while `summary` does.
CREATE TABLE version_needs (
    tournament TEXT PRIMARY KEY COLLATE NOCASE,
    needs TEXT NOT NULL
) STRICT;

CREATE TRIGGER event_added AFTER INSERT ON tournament_events BEGIN
    INSERT INTO tournaments (name) VALUES (NEW.tournament)
    ON CONFLICT (name) DO UPDATE SET summary = NULL WHERE summary IS NOT NULL;
END;

CREATE TRIGGER event_changed AFTER UPDATE ON tournament_events BEGIN
    UPDATE tournaments SET summary = NULL WHERE name = NEW.tournament AND summary IS NOT NULL;
END;

CREATE TRIGGER summary_cleared AFTER UPDATE ON tournaments WHEN NEW.summary IS NULL BEGIN
    DELETE FROM version_needs WHERE tournament = NEW.name;
END;
