-- Times in UTC, from the text of a field or from an id.

-- The upper bits of Twitter's ids count milliseconds from November 2010. Smaller ids are older, or not Twitter's.
CREATE MACRO id_time(id) AS
    CASE WHEN try_cast(id AS BIGINT) >= 1e14 THEN epoch_ms((try_cast(id AS BIGINT) >> 22) + 1288834974657) END;

-- Scrapers and mirrors keep Twitter's /status/. So does Weibo, whose ids would fall in 2010.
CREATE MACRO is_twitters(url, id) AS
    regexp_matches(url, '(?i)^(https?://)?([\w-]+\.)*(twitter|x)\.com/')
    OR (contains(url, '/status/') AND year(id_time(id)) > 2010);

-- Spellings that give the second, and mean the same everywhere.
CREATE MACRO exact_time(text) AS
    CASE
        WHEN contains(text, ' +0000 ') THEN try_strptime(text, '%a %b %d %H:%M:%S +0000 %Y')
        WHEN regexp_full_match(text, '\d{4}-\d\d-\d\d[T ]\d\d?:\d\d:\d\d(\.\d+)?(Z|\+00(:00)?)?')
            THEN try_cast(text AS TIMESTAMP)
        WHEN regexp_full_match(text, '1\d{9}(\.\d+)?') THEN make_timestamp((try_cast(text AS DOUBLE) * 1e6)::BIGINT)
        -- Spreadsheets count days from the end of 1899.
        WHEN regexp_full_match(text, '[45]\d{4}\.\d{5,}')
            THEN make_timestamp(round((try_cast(text AS DOUBLE) - 25569) * 86400)::BIGINT * 1000000)
        WHEN regexp_full_match(text, '1\d{12}(\d{3}|\d{6}|\.0)?')
            THEN make_timestamp(try_cast(rpad(replace(text, '.', ''), 16, '0') AS BIGINT))
        WHEN regexp_full_match(text, '\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)? ?([+-]\d\d(:?\d\d)?|UTC|GMT)')
            THEN try_cast(regexp_replace(text, ' ([+-])', '\1') AS TIMESTAMPTZ)::TIMESTAMP
        WHEN regexp_matches(text, '^[A-Z][a-z][a-z],? .*([+-]\d{4}|GMT)')
            THEN try_strptime(
                replace(text, 'GMT', '+0000'), ['%a %b %d %H:%M:%S %z %Y', '%a, %d %b %Y %H:%M:%S %z']
            )::TIMESTAMP
    END;

CREATE MACRO with_slashes(text) AS
    regexp_replace(replace(text, ',', ''), '^(\d+)[./-](\d+)[./-](\d+)(?:T|\b) ?', '\1/\2/\3 ').trim();

-- A date as people and spreadsheets spell it, read both ways. Dots always put the day first.
CREATE MACRO day_first_time(text) AS
    CASE
        WHEN regexp_matches(text, '^\d\d?[./-]\d') THEN try_strptime(with_slashes(text), $day_first)
        ELSE try_strptime(with_slashes(text), $unambiguous)
    END;

CREATE MACRO month_first_time(text) AS
    CASE WHEN regexp_matches(text, '^\d\d?[/-]\d') THEN try_strptime(with_slashes(text), $month_first) END;

CREATE MACRO agrees(one, other) AS abs(epoch(one) - epoch(other)) <= 36 * 3600;
