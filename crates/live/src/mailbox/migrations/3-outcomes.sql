-- 1 once it was pushed to an agent that holds or refuses messages. Only that agent lets it in.
ALTER TABLE messages ADD COLUMN is_held INTEGER NOT NULL DEFAULT 0;
-- 1 if it was given up unseen. Its `seen_at` is then the time of that.
ALTER TABLE messages ADD COLUMN is_expired INTEGER NOT NULL DEFAULT 0;

-- A loan lasts only as long as the daemon does.
DROP INDEX by_token;
ALTER TABLE messages DROP COLUMN token;
