-- Archives of bots, by their SHA-256, in pieces that are numbered from 0. Each piece has a commit
-- of its own, so that no result waits for a whole archive. The hook of this step moves `bundles`
-- here.
CREATE TABLE archive_pieces (
    digest TEXT,
    number INTEGER,
    bytes BLOB NOT NULL,
    PRIMARY KEY (digest, number)
) STRICT;
