-- Ids and texts, from the text of a field.

CREATE MACRO filled(cell) AS
    CASE
        -- Most cells need no trimming, which is slow.
        WHEN cell IS NULL OR (strlen(cell) > 4 AND NOT starts_with(cell, ' ') AND NOT ends_with(cell, ' ')) THEN cell
        WHEN lower(trim(cell)) NOT IN ($no_value) THEN trim(cell)
    END;

CREATE MACRO or_blank(cell) AS coalesce(replace(cell, chr(31), ' '), '');

-- Long numbers are guarded as '123, ="123", x123 or ID:123, and floats of small ids end in .0.
CREATE MACRO plain_id(id) AS
    nullif(
        trim(id, ' ''="' || chr(9))
            .regexp_replace('^(\d{1,15})[.,]0+$$', '\1')
            .regexp_replace('(?i)^(?:x|id[:_ ]*|[_`]|NumberLong\("?|\{.\$$numberLong.: ?.)(\d{15,})[L"'')}]*$$', '\1')
            .regexp_replace('^(\d{15,})L$$', '\1'),
        ''
    );

CREATE MACRO linked_id(url) AS nullif(regexp_extract(url, '/status(?:es)?/(\d+)', 1), '');

CREATE MACRO is_rounded(id) AS
    regexp_full_match(id, '\d+([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}[.,]0+|\de1[5-9]');

CREATE MACRO ends_in_zeros(id) AS regexp_full_match(id, '\d{16,}00');

-- To a spreadsheet's 15 digits, JavaScript's 17, or the nearest float.
CREATE MACRO is_rounding_of(id, whole) AS
    abs(try_cast(id AS HUGEINT) - try_cast(whole AS HUGEINT)) < pow(10, strlen(whole) - 15)
    AND (ends_with(id, '0') OR try_cast(try_cast(id AS DOUBLE) AS HUGEINT) = try_cast(id AS HUGEINT));

-- An id that its platform gave names one post, whatever a copy's text. Any other may be a row's or a user's.
CREATE MACRO is_issued(id, posted_at) AS
    regexp_matches(id, '^(at|https?|tag|urn|mastodon|reddit|telegram|feed|x|row):')
    OR coalesce(abs(epoch(id_time(id)) - epoch(posted_at)) < 61, false);

-- What stays the same in every copy of a post, or in a cut one as far as it goes.
CREATE MACRO wording(text) AS
    lower(text).regexp_replace('^rt @\w+:|(https?:|pic\.twitter|@)\S*|&\w+;|\S*(…|\.\.\.)\s*$$|[^\pL\pN]', '', 'g');

CREATE MACRO without_suffix(id) AS regexp_replace(id, '~[0-9a-f]{8}$$', '');

CREATE MACRO unescaped(text) AS
    text.replace('&lt;', '<').replace('&gt;', '>').replace('&quot;', '"').replace('&#39;', '''')
        .replace('&amp;', '&').replace(chr(13) || chr(10), chr(10));

CREATE MACRO kept_text(text, shared, has_escapes) AS
    unescaped(ltrim(CASE
        WHEN shared IS NOT NULL OR starts_with(text, 'b''') OR starts_with(text, 'b"') OR contains(text, '<')
            OR (has_escapes AND contains(text, '\')) THEN as_written(text, shared, has_escapes)
        ELSE text
    END, ' '));

-- Posts with no time make a day of their own, which sorts last.
CREATE MACRO day_of(moment) AS coalesce(moment::DATE::VARCHAR, 'undated');
