-- An index on a column costs a new match less than one that searches its record's text.
ALTER TABLE matches ADD COLUMN has_fault INTEGER NOT NULL DEFAULT 0;
UPDATE matches SET has_fault = 1 WHERE instr(record, '"fault":');
DROP INDEX faulty_matches;
CREATE INDEX faulty_matches ON matches (id) WHERE has_fault;
