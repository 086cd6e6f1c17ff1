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
        WHEN regexp_full_match(text, '[345]\d{4}(\.\d+)?')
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

-- Whether a stated time is that of an id on some zone's clock, to the second or the minute, or is its date alone.
CREATE MACRO fits(from_id, stated) AS
    CASE
        WHEN stated::TIME = '00:00:00' THEN agrees(from_id, stated)
        ELSE abs(epoch(from_id) - epoch(stated)) < 14 * 3600 + 61
            AND (epoch(from_id) - epoch(stated) + 86402) % 900 < CASE second(stated) WHEN 0 THEN 63 ELSE 4 END
    END;

CREATE MACRO fits_any(from_id, one, another, third) AS
    fits(from_id, one) OR fits(from_id, another) OR fits(from_id, third);

-- A spreadsheet gives a date as its midnight or its number, and a clock as a time in 1899 or a part of a day.
CREATE MACRO without_midnight(day) AS
    CASE
        WHEN regexp_full_match(day, '[345]\d{4}(\.0+)?') THEN (DATE '1899-12-30' + day::DOUBLE::INTEGER)::VARCHAR
        ELSE regexp_replace(day, '[ T]0?0:00(:00(\.0+)?)?$$', '')
    END;

CREATE MACRO clock_text(clock) AS
    CASE
        WHEN regexp_full_match(clock, '0\.\d+')
            THEN (TIME '00:00:00' + to_seconds(round(clock::DOUBLE * 86400)))::VARCHAR
        ELSE nullif(regexp_extract(clock, '\d\d?:\d\d.*'), '')
    END;

CREATE MACRO with_clock(day, clock) AS
    CASE
        WHEN regexp_matches(without_midnight(day), ':|^\d{9}|^\d+\.\d+$$') THEN day
        ELSE coalesce(without_midnight(day) || ' ' || clock_text(clock), day)
    END;

-- Unix time is UTC's, too.
CREATE MACRO names_zone(text) AS
    regexp_matches(text, '^\d{10,}(\.\d+)?$$|:\d\d(\.\d+)? ?([AP]M )?(Z|[+-]\d\d|[A-Z]{3,4}\b)');

-- `zone` is an offset such as -0500 or UTC-5, or a name such as America/Chicago.
CREATE MACRO in_utc(local, zone) AS
    CASE
        WHEN regexp_full_match(zone, '(UTC|GMT)? ?[+-]\d\d?(:?\d\d)?') THEN try_cast(
            local::VARCHAR || regexp_replace(regexp_replace(zone, '^(UTC|GMT)? ?', ''), '^([+-])(\d)(:|$$)', '\10\2\3')
            AS TIMESTAMPTZ
        )::TIMESTAMP
        WHEN contains(zone, '/') THEN try(timezone(zone, local))::TIMESTAMP
    END;
