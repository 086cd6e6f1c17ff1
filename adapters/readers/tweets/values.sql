-- Ids, texts and positions, from the text of a field.

CREATE MACRO filled(cell) AS
    CASE
        -- Most cells need no trimming, which is slow.
        WHEN cell IS NULL OR (strlen(cell) > 4 AND NOT starts_with(cell, ' ') AND NOT ends_with(cell, ' ')) THEN cell
        WHEN lower(trim(cell)) NOT IN ($no_value) THEN trim(cell)
    END;

-- Spreadsheets guard long numbers as '123 or ="123", and floats of small ids end in .0.
CREATE MACRO plain_id(id) AS
    nullif(regexp_replace(trim(id, ' ''="'), '^(\d{1,15})[.,]0+$$', '\1'), '');

CREATE MACRO is_rounded(id) AS
    regexp_full_match(id, '\d+([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|\d{16,}[.,]0+|\de1[5-9]');

CREATE MACRO ends_in_zeros(id) AS CASE WHEN ends_with(id, '000') THEN regexp_full_match(id, '\d{15}000+') ELSE false END;

CREATE MACRO unescaped(text) AS
    text.replace('&lt;', '<').replace('&gt;', '>').replace('&quot;', '"').replace('&#39;', '''')
        .replace('&amp;', '&').replace(chr(13) || chr(10), chr(10));

-- Labels count characters in the text as it stands.
CREATE MACRO kept_text(text, labels) AS CASE WHEN labels IS NULL THEN unescaped(ltrim(text, ' ')) ELSE text END;

CREATE MACRO degrees(cell) AS try_cast(replace(replace(rtrim(cell, '° '), ',', '.'), '−', '-') AS DOUBLE);

CREATE MACRO numbers(text) AS regexp_extract_all(text, '-?\d+(?:\.\d+)?(?:e-\d+)?')::DOUBLE[];

-- "29,5; -95,25" has decimal commas.
CREATE MACRO with_points(text) AS regexp_replace(text, '^(-?\d+),(\d+)[,; ]+(-?\d+),(\d+)$$', '\1.\2 \3.\4');

-- Two numbers, and perhaps a height: bare, in brackets, as WKT or in a GeoJSON point.
CREATE MACRO point(text) AS
    CASE WHEN regexp_full_match(
        with_points(text), '(?i)(point\s*\(|[\[(]|\{[^{\d]*\[)?["\s]*-?\d[\d.e-]*([,;"\s]+-?\d[\d.e-]*){1,2}[^\d{]*'
    ) THEN numbers(with_points(text))[1:2] END;

CREATE MACRO without_heights(text) AS regexp_replace(text, '(\[[^\[\],]+,[^\[\],]+),[^\[\],]+\]', '\1]', 'g');

-- A number whose partner is missing. `numbers` would pass over the gap, and pair the rest wrongly.
CREATE MACRO has_gap(text) AS
    regexp_matches(without_heights(text), '(?i)\b(nan|null|none|infinity), *-?\d|\d, *-?(nan|null|none|infinity)\b');

CREATE MACRO middle(degrees) AS (list_min(degrees) + list_max(degrees)) / 2;

-- A box that seems wider than half the world crosses the 180th meridian.
CREATE MACRO middle_longitude(degrees) AS
    CASE
        WHEN list_max(degrees) - list_min(degrees) NOT BETWEEN 180 AND 359 THEN middle(degrees)
        WHEN middle(degrees) > 0 THEN middle(degrees) - 180
        ELSE middle(degrees) + 180
    END;
