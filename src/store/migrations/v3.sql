-- The journal of a rated match is in `rated_journals` if it is kept at all, and its
-- `matches.journal` is 0.
UPDATE rated_journals SET journal = (SELECT journal FROM matches WHERE id = match)
    WHERE journal IS NULL;
UPDATE matches SET journal = 0
    WHERE id IN (SELECT match FROM rated_journals) AND journal IS NOT 0;
